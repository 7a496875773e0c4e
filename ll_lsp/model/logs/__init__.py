"""Pass logs: the dumps in one, and how each differs from those before it."""
