"""Runs a test under real lit, and LLVM's scripts that rewrite its check lines.

Both execute what the test's repository chose, so they are for when the user asks.
"""
