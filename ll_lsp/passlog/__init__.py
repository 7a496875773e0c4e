"""Finds the faults in a pass log, and the pass that introduced each.

Machine IR and the bodies of `-print-changed=diff` are changes of a step like any other, but are not
in its `dump`, so no module is made of them. `diffs.py` checks such bodies under a made-up header,
and `whole_modules.py` checks a sample of the whole modules for what needs metadata.
"""
