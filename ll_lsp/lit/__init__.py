"""Reads a test's RUN lines as lit does and its check lines as FileCheck does. It runs nothing.

`lit_test(buffer)` gives a test's commands, its runs of FileCheck and the directives that each
reads. A word of a command is a `Text`, which keeps where it was written through continuations,
quotes and `DEFINE:`. Directives are found once per chunk and prefix. A `lit_check` sees the whole
test after each edit. A test that `sed` fills in is checked as a second document, whose findings
`checking/templates.py` moves back.
"""

from ll_lsp.lit.directives import Directive, Suffix
from ll_lsp.lit.reading import LitTest, is_lit_test, lit_test
from ll_lsp.lit.runs import Run
from ll_lsp.lit.script import RunLine
from ll_lsp.lit.shell import Command
from ll_lsp.lit.text import Text

__all__ = [
    "Command",
    "Directive",
    "LitTest",
    "Run",
    "RunLine",
    "Suffix",
    "Text",
    "is_lit_test",
    "lit_test",
]
