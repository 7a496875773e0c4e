"""Text to statements: chunks, shapes, the grammar and recovery. Knows nothing of meaning."""
