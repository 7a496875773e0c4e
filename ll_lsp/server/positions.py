"""The one place where a client's columns become code points, and back."""

from lsprotocol import types

from ll_lsp import lazy
from ll_lsp.syntax import Buffer, Chunk, Position, Span

_CODECS: dict[str, tuple[str, int]] = {
    types.PositionEncodingKind.Utf8: ("utf-8", 1),
    types.PositionEncodingKind.Utf16: ("utf-16-le", 2),
    types.PositionEncodingKind.Utf32: ("utf-32-le", 4),
}
_HALF_CHARACTER = lazy.regex(r"[\ud800-\udc7f\udd00-\udfff]")
"""The surrogates that stand for no stray byte."""


def well_formed(text: str) -> str:
    """With U+FFFD for half of a UTF-16 pair, which JSON can carry but no file can."""
    return text if text.isascii() else _HALF_CHARACTER.sub("\ufffd", text)


class Mapper:
    def __init__(self, encoding: str) -> None:
        self._codec, self._unit = _CODECS[encoding]

    def length(self, text: str) -> int:
        """In the client's units. A byte that was not UTF-8 is one."""
        if text.isascii():
            return len(text)
        return len(text.encode(self._codec, "replace")) // self._unit

    def position(self, buffer: Buffer, position: types.Position) -> Position:
        """One that is beyond its line or the text, or inside a character, is moved back."""
        chunk, offset = buffer.locate(Position(position.line, position.character))
        if chunk.is_ascii or position.line >= buffer.line_count:
            return buffer.position(chunk, offset)
        before = chunk.text[chunk.line_start(offset) : offset].encode(self._codec, "replace")
        column = len(before[: position.character * self._unit].decode(self._codec, "ignore"))
        return Position(position.line, column)

    def client_position(self, buffer: Buffer, position: Position) -> types.Position:
        character = self._character(*buffer.locate(position), position.column)
        return types.Position(position.line, character)

    def plain_range(self, buffer: Buffer, span: Span) -> dict[str, dict[str, int]]:
        """As JSON has it. Making lsprotocol's objects by the thousand takes too long."""
        chunk, start, end = span.locate()
        return {"start": self._plain(buffer, chunk, start), "end": self._plain(buffer, chunk, end)}

    def _plain(self, buffer: Buffer, chunk: Chunk, offset: int) -> dict[str, int]:
        line, column = buffer.position(chunk, offset)
        return {"line": line, "character": self._character(chunk, offset, column)}

    def _character(self, chunk: Chunk, offset: int, column: int) -> int:
        if chunk.is_ascii:
            return column
        return self.length(chunk.text[chunk.line_start(offset) : offset])
