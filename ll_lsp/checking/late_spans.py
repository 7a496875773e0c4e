"""Places for findings that come by the thousand, of which few are ever shown."""

from ll_lsp.syntax import Chunk, Span, Statement


class LateSpan(Span):
    """A whole instruction. Its offsets wait for a reader, as they cost a pass over the chunk."""

    __slots__ = ("_is_located", "statement")

    def __init__(self, instruction: Statement) -> None:
        self.anchor = self.statement = instruction
        self._is_located = False

    @property
    def rank(self) -> int:
        """It grows with `start` within a chunk, and costs nothing."""
        return self.statement.at + self.statement.node.start

    def locate(self) -> tuple[Chunk, int, int]:
        if not self._is_located:
            statement, node = self.statement, self.statement.node
            super().__init__(statement, statement.offset(node.start), statement.offset(node.end))
            self._is_located = True
        return super().locate()

    def detached(self) -> "LateSpan":
        """The same, without a reference to the function."""
        return LateSpan(self.statement.placed(self.chunk))
