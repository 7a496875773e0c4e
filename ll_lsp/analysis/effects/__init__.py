"""All that code may do to memory, with its callees' bodies taken into account.

These are upper bounds, for moving code. `analysis/summaries.py` has what code is seen to do, for
warnings. No check uses this package, so an edit never waits for it.

One `Inference` answers one question: it walks the call graph, and solves each cycle from no effects
upwards. A body's summary is cached under its callees' summaries and reads no other function, so an
edit in any file recomputes only those that change.
"""
