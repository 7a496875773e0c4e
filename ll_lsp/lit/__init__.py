"""Reads a test's RUN lines as lit does and its check lines as FileCheck does. It runs nothing."""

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
