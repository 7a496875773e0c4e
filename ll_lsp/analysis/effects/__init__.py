"""All that code may do to memory, with its callees' bodies taken into account.

These are upper bounds, for moving code. `analysis/summaries.py` has what code is seen to do, for
warnings. No check uses this package, so an edit never waits for it.
"""
