"""The rule `invalid-debug-info`."""
