"""Types as they are written, and constants against their types."""
