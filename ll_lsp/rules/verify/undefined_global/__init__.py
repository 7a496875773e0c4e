"""The rule `undefined-global`."""
