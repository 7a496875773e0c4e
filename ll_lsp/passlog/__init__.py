"""Finds the faults in a pass log, and the pass that introduced each."""
