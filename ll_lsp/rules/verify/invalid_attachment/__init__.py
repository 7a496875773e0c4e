"""The rule `invalid-attachment`."""
