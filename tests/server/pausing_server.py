"""A server whose time is counted in checkpoints. Its arguments: how many make a slice, and how
much text a module may have before it is skimmed.
"""

import itertools
import runpy
import sys

from ll_lsp import pausing
from ll_lsp.model import program
from ll_lsp.server import work
from ll_lsp.store import read_ahead

if __name__ == "__main__":
    per_slice, held = map(int, sys.argv[1:])
    pausing.monotonic = itertools.count().__next__
    work.SLICE_SECONDS = work._FIRST_SLICE_SECONDS = per_slice - 1
    work.PAUSE_SECONDS = 0
    read_ahead.MAX_HELD_TEXT = program._MAX_READ_WHOLE = held
    del sys.argv[1:]
    runpy.run_module("ll_lsp", run_name="__main__")
