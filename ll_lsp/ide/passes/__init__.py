"""The editor's features for pass logs."""
