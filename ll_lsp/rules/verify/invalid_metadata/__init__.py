"""The rule `invalid-metadata`."""
