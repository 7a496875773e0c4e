"""The language server: protocol, position encodings, scheduling and settings."""
