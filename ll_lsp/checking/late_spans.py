"""Places for findings that come by the thousand, of which few are ever shown."""

from ll_lsp.syntax import Chunk, Span, Statement


class LateSpan(Span):
    """Statements of a body. Its offsets wait for a reader, as they cost a pass over the chunk."""

    __slots__ = ("_first", "_is_located", "_last")

    def __init__(self, first: Statement, last: Statement | None = None) -> None:
        self.anchor = self._first = first
        self._last = last or first
        self._is_located = False

    @property
    def rank(self) -> tuple[int, int]:
        """It grows with `start` and `end` within a chunk, and costs nothing."""
        first, last = self._first, self._last
        return first.at + first.node.start, last.at + last.node.end

    def locate(self) -> tuple[Chunk, int, int]:
        if not self._is_located:
            first, last = self._first, self._last
            super().__init__(first, first.offset(first.node.start), last.offset(last.node.end))
            self._is_located = True
        return super().locate()

    def detached(self) -> "LateSpan":
        """The same, without a reference to the function."""
        last = None if self._last is self._first else self._last.placed(self.chunk)
        return LateSpan(self._first.placed(self.chunk), last)
