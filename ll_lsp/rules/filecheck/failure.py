"""How a test failed under lit. `ide.lit_verdicts` places it in the text."""

from ll_lsp.checking import Rule, Severity

FAILURE = Rule(
    "filecheck-failure",
    Severity.ERROR,
    "Reports where a test failed, when you run it from an editor.",
    why="FileCheck's error is on its check line, with the nearest actual output. Any other "
    "failure is on its RUN line. It lasts until the next edit or run.",
    bad="",
    good="",
)
