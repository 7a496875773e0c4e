"""Syntax that belongs to another release than the one that a module is judged by."""
