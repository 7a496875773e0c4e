"""The rule `invalid-constant`."""
