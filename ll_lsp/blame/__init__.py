"""Runs a pipeline with the user's `opt`, and finds the first pass that breaks a module.

    search = await Search.start(Request(path, text, pipeline, toolchain), on_progress)
    verdict = await search.verdict()
    print(*report.as_text(verdict))

Each step raises `ToolError` if it cannot be done, and cancelling it leaves nothing behind.
"""

from ll_lsp.blame.request import Request
from ll_lsp.blame.search import Search
from ll_lsp.blame.verdict import Culprit, Kind, Verdict

__all__ = ["Culprit", "Kind", "Request", "Search", "Verdict"]
