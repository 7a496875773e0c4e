"""Compares two versions of IR by what their uses refer to.

`compare` takes two texts: modules, functions or any other fragments, broken or not. `unified` and
`unified_text` print its result, and `aligned` renumbers the old text for a side-by-side view.
"""

from ll_lsp.diff.alignment import aligned
from ll_lsp.diff.comparison import Change, Diff, Status, compare
from ll_lsp.diff.rendering import DiffLine, unified, unified_text

__all__ = ["Change", "Diff", "DiffLine", "Status", "aligned", "compare", "unified", "unified_text"]
