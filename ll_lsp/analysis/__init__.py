"""Facts that span instructions or functions. Knows nothing of messages or fixes."""
