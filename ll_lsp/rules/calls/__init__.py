"""Rules that set a call against the function that it calls."""
