"""Runs the user's LLVM on an open file, and keeps the result up to date."""
