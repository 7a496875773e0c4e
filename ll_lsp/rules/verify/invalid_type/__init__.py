"""The rule `invalid-type`."""
