"""Hover's list of a name's uses and a function's callers."""

from collections.abc import Iterator, Sequence
from itertools import accumulate

from ll_lsp.analysis.call_targets import calls_reaching, chunks_that_may_call
from ll_lsp.ide.cursor import Cursor
from ll_lsp.ide.hover.calls import called_at
from ll_lsp.ide.hover.excerpts import MAX_ITEMS, capped, short_names, site
from ll_lsp.ide.markup import Block, counted, paragraph
from ll_lsp.ide.short_names import ShortNames
from ll_lsp.model import Instruction, Module
from ll_lsp.model.mentions import (
    Mention,
    Symbol,
    chunks_near_with,
    chunks_with,
    definitions,
    is_vast,
    occurrences,
)
from ll_lsp.syntax import Chunk, ast
from ll_lsp.syntax.name_search import spellings

_MAX_TEXT = 400_000
"""Past this much text, only the first uses are read, and the rest are counted by their spelling."""
_MAX_TEXT_IF_LARGE = 80_000
"""Little of a large module is in memory."""
_MAX_COUNTED = 200
"""Past this many chunks, they are counted in an even sample."""


def uses(cursor: Cursor) -> Iterator[Block]:
    module, symbol = cursor.module, cursor.symbol
    if symbol is None and len(called := called_at(cursor)) == 1:
        symbol = Symbol(called[0][called[0].node.name])
    if symbol is None or not definitions(module, symbol):
        return
    if module.find(symbol.name, ast.NamedMetadata) or _is_declared_parameter(symbol):
        return
    if symbol.name[0] == "!" and is_vast(module):
        yield _nearby(cursor, symbol)
        return
    chunks = chunks_with(module, symbol)
    header = module.find(symbol.name, ast.FunctionHeader)
    calling = chunks_that_may_call(module, symbol.name) if header else []
    size = sum(len(chunk.text) for chunk in {*chunks, *calling})
    if not symbol.scope and size > _max_text(module):
        yield _sampled(cursor, symbol, chunks)
        return
    found = _uses_in(module, symbol, chunks)
    if header is None:
        yield _listed(found, "use", _names_for(cursor, found)) if found else paragraph("No uses.")
        return
    calls = list(calls_reaching(module, header, calling))
    callees = {(call.chunk, call.at): call.node.callee for call in calls}
    others = [use for use in found if not _is_within(use, callees)]
    shorts = _names_for(cursor, others, calls)
    if calls:
        callers = counted(len({call.function.header for call in calls}), "function")
        lines = capped((site(call, call.node.callee, shorts) for call in calls), len(calls))
        yield paragraph(f"{counted(len(calls), 'call')} from {callers}:", items=lines)
    if others:
        yield _listed(others, "other use" if calls else "use", shorts)
    if not calls and not others:
        yield paragraph("No calls or other uses in this module.")


def _max_text(module: Module) -> int:
    return _MAX_TEXT_IF_LARGE if module.is_large else _MAX_TEXT


def _nearby(cursor: Cursor, symbol: Symbol) -> Block:
    """Most of such a module is metadata, and any of it could name a node."""
    module, here = cursor.module, cursor.chunk
    homes = [mention.statement.chunk for mention in definitions(module, symbol)]
    return _sampled(cursor, symbol, chunks_near_with(module, symbol, [here, *homes]), "nearby use")


def _is_declared_parameter(symbol: Symbol) -> bool:
    node = symbol.scope.node if symbol.scope else None
    return isinstance(node, ast.FunctionHeader) and node.is_declaration


def _is_within(use: Mention, callees: dict[tuple[Chunk, int], ast.Value]) -> bool:
    callee = callees.get((use.statement.chunk, use.statement.at))
    return callee is not None and callee.start <= use.node.start < callee.end


def _uses_in(module: Module, symbol: Symbol, chunks: list[Chunk]) -> list[Mention]:
    return [mention for mention in occurrences(module, symbol, chunks) if not mention.defines]


def _names_for(
    cursor: Cursor, found: list[Mention], calls: Sequence[Instruction] = ()
) -> ShortNames:
    shown = [*(use.statement for use in found[:MAX_ITEMS]), *calls[:MAX_ITEMS]]
    return short_names(cursor, (s.function.name for s in shown if isinstance(s, Instruction)))


def _listed(found: list[Mention], noun: str, shorts: ShortNames, unread: int = 0) -> Block:
    total = len(found) + unread
    lines = (site(use.statement, use.node, None if use.symbol.scope else shorts) for use in found)
    about = "about " if unread else ""
    title = f"{about.capitalize()}{counted(total, noun)}{':' if found else '.'}"
    return paragraph(title, items=capped(lines, total, about) if found else ())


def _sampled(cursor: Cursor, symbol: Symbol, chunks: list[Chunk], noun: str = "use") -> Block:
    module = cursor.module
    found: list[Mention] = []
    read = 0
    for text_read in accumulate(len(chunk.text) for chunk in chunks):
        if len(found) >= MAX_ITEMS or (found and text_read > _max_text(module)):
            break
        found += _uses_in(module, symbol, [chunks[read]])
        read += 1
    unread = chunks[read:]
    counted_in = unread[:: len(unread) // _MAX_COUNTED + 1]
    spelled = sum(len(spellings(symbol.name)[0].findall(chunk.text)) for chunk in counted_in)
    spelled = spelled and spelled * len(unread) // len(counted_in)
    defining = sum(mention.statement.chunk in unread for mention in definitions(module, symbol))
    return _listed(found, noun, _names_for(cursor, found), max(spelled - defining, 0))
