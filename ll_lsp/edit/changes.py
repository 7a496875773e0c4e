"""What a fix, a rename or a refactoring asks for. `printing.printed` turns it into text."""

from typing import NamedTuple

from ll_lsp.syntax import ast
from ll_lsp.syntax.statement import Span

Place = Span | ast.Node
"""A node stands for its place in the statement that a shape or statement check was given."""


class Edit(NamedTuple):
    """Replaces a stretch of text. Insertions at one place go in in the order given."""

    place: Place
    text: str
    """Its line ends are `\\n`, whatever the file's are."""

    @property
    def span(self) -> Span:
        assert isinstance(self.place, Span), "only a finding's fix may give a node as its place"
        return self.place


Change = Edit
