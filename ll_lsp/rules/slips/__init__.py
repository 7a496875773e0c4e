"""Finds the slips that keep a statement from parsing, and what the writer meant."""
