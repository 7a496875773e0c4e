"""Editing a lit test: its prefixes and variables, and the names of IR that it spells out."""
