"""Facts about debug info: its version, scopes, records and what leads to a node."""
