"""Metadata: its syntax, attachments, module flags and debug info."""
