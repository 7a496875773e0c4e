"""Semantic tokens: all of a file, a range, or what changed since the last answer."""

from array import array
from collections.abc import Callable
from itertools import chain, count
from typing import NamedTuple
from weakref import WeakKeyDictionary

from lsprotocol import types

from ll_lsp.ide.differences import same_at_both_ends
from ll_lsp.ide.filecheck.colours import coloured_prefixes, with_test_lines
from ll_lsp.ide.semantic_tokens import Kind, tokens_in
from ll_lsp.model import Module, derived
from ll_lsp.rules.verify.unreadable_file import why_unreadable
from ll_lsp.server import checking
from ll_lsp.server.open_file import OpenFile
from ll_lsp.server.server import ContentModified, Server
from ll_lsp.syntax import Chunk, Position
from ll_lsp.syntax.buffer import Range

MAX_LINES = 200_000
"""A longer file is coloured by range only: all of its tokens would be over 20 MB of JSON."""

_LEGEND = types.SemanticTokensLegend(token_types=[kind.value for kind in Kind], token_modifiers=[])
_INDEX = {kind: index for index, kind in enumerate(Kind)}
_FIELDS = 5

Json = dict[str, object]
"""lsprotocol's classes would convert each of a million integers by itself."""


class _Encoded(NamedTuple):
    """Some tokens in LSP's form, with lines counted from their chunk's first."""

    data: "array[int]"
    last_line: int


def register(server: Server) -> None:
    sent: WeakKeyDictionary[OpenFile, tuple[str, list[array[int]]]] = WeakKeyDictionary()
    result_ids = map(str, count())

    async def answer(uri: str, known_id: str | None) -> Json | None:
        file = server.file(uri)
        buffer = file.document.buffer
        if buffer.line_count > MAX_LINES or why_unreadable(buffer):
            return None
        pieces = _joined(file, await _encode_all(file))
        last_id, last = sent.get(file, ("", []))
        result_id = next(result_ids)
        sent[file] = result_id, pieces
        if known_id and known_id == last_id:
            return {"resultId": result_id, "edits": _edits(last, pieces)}
        return {"resultId": result_id, "data": list(chain.from_iterable(pieces))}

    @server.feature(types.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL, _LEGEND)
    async def full(params: types.SemanticTokensParams) -> Json | None:
        return await answer(params.text_document.uri, None)

    @server.feature(types.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL_DELTA, _LEGEND)
    async def delta(params: types.SemanticTokensDeltaParams) -> Json | None:
        return await answer(params.text_document.uri, params.previous_result_id)

    @server.feature(types.TEXT_DOCUMENT_SEMANTIC_TOKENS_RANGE, _LEGEND)
    def in_range(params: types.SemanticTokensRangeParams) -> Json | None:
        file = server.file(params.text_document.uri)
        buffer = file.document.buffer
        if why_unreadable(buffer):
            return None
        start, end = sorted(file.own_range(params.range))
        encoded, prefixes = {}, coloured_prefixes(file.document)
        for span in buffer.spans(Range(Position(start.line, 0), end)):
            module, wanted = file.document.module_of(span.chunk), range(span.start, span.end)
            encoded[span.chunk] = _encode(module, span.chunk, prefixes, file.mapper.length, wanted)
        return {"data": list(chain.from_iterable(_joined(file, encoded)))}


async def _encode_all(file: OpenFile) -> dict[Chunk, _Encoded]:
    document, version = file.document, file.version
    if file.is_large:  # Colouring takes as long as checking, and matters less.
        await checking.current_diagnostics(file)
        if file.is_closed or (file.document, file.version) != (document, version):
            raise ContentModified
    encoded, prefixes = {}, coloured_prefixes(document)
    modules = document.log.modules() if document.log and not file.is_large else document.modules
    for module in modules:
        for chunk in module.chunks:
            own = tuple(prefix for prefix in prefixes if prefix in chunk.text)
            encoded[chunk] = _encode_whole(module, chunk, own, file.mapper.length)
    return encoded


@derived
def _encode_whole(
    module: Module, chunk: Chunk, prefixes: tuple[str, ...], length: Callable[[str], int]
) -> _Encoded:
    return _encode(module, chunk, prefixes, length, range(len(chunk.text)))


def _encode(
    module: Module | None,
    chunk: Chunk,
    prefixes: tuple[str, ...],
    length: Callable[[str], int],
    wanted: range,
) -> _Encoded:
    """The tokens that start at one of the `wanted` offsets."""
    text, data = chunk.text, array("I")
    previous = line = 0
    tokens = tokens_in(module, chunk) if module else ()
    for start, end, kind in with_test_lines(tokens, chunk, prefixes):
        if start >= wanted.stop:
            break
        if start < wanted.start:
            continue
        lines = text.count("\n", previous, start)
        origin = chunk.line_start(start) if lines else previous
        data.extend((lines, length(text[origin:start]), length(text[start:end]), _INDEX[kind], 0))
        previous, line = start, line + lines
    return _Encoded(data, line)


def _joined(file: OpenFile, encoded: dict[Chunk, _Encoded]) -> "list[array[int]]":
    """Pieces that make one list. Only a chunk's first number depends on what comes before it."""
    pieces, line = [], 0
    for chunk, (data, last_line) in encoded.items():
        if data:
            first_line = file.document.buffer.first_line(chunk)
            pieces.append(array("I", [first_line + data[0] - line]) + data[1:])
            line = first_line + last_line
    return pieces


def _edits(old: "list[array[int]]", new: "list[array[int]]") -> list[Json]:
    """One replacement of whole tokens, found among the pieces and then within them."""
    head, tail = same_at_both_ends(old, new)
    gone, come = (list(chain.from_iterable(p[head : len(p) - tail])) for p in (old, new))
    if not gone and not come:
        return []
    lead, trail = (same - same % _FIELDS for same in same_at_both_ends(gone, come))
    start = sum(map(len, old[:head])) + lead
    data = come[lead : len(come) - trail]
    return [{"start": start, "deleteCount": len(gone) - lead - trail, "data": data}]
