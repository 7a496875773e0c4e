"""Runs a test under real lit, and LLVM's scripts that rewrite its check lines.

Both execute what the test's repository chose, so they are for when the user asks.

lit is started on a suite of our own, which asks it for the project's test, and points that at a
copy of the buffer.
"""
