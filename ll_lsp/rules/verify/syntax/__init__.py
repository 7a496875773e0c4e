"""The rule `syntax`."""
