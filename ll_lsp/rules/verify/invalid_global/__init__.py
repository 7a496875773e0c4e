"""The rule `invalid-global`."""
