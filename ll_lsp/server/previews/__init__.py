"""Runs the user's LLVM on an open file, and keeps the result up to date.

A `Result` (`server/results.py`) is a read-only document that the server can rewrite. A preview
(`server/previews/`) is one that runs the user's LLVM again after each edit. `ide/preview/` makes
the text that a program is given, and reads its answer.
"""
