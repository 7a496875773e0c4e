"""Pairs instructions with the lines of source that their `!dbg` names, in both directions."""

import re
from collections.abc import Callable, Iterator
from itertools import islice

from ll_lsp import lazy
from ll_lsp.analysis.debug_info.scopes import debug_attachment
from ll_lsp.ide import source_places
from ll_lsp.ide.cursor import cursor_at
from ll_lsp.ide.markup import SourceLink
from ll_lsp.ide.reading.noise import is_debug_record, lines_of, statements_touching
from ll_lsp.ide.source_places import DebugNode
from ll_lsp.model import Document, Instruction, Module, derived, functions_in
from ll_lsp.pausing import checkpoint
from ll_lsp.syntax import Chunk, Position, Range, Span, Statement, ast

IsWanted = Callable[[SourceLink], bool]

_MAX_LOOK_BACK = 1000
_DEFINED = lazy.regex(r"[ \t]*(![0-9]+)\s*=\s*(?:distinct\s+)?(!DI\w+)")


def places_at(document: Document, line: int) -> list[SourceLink]:
    """Where the statement on a line comes from, and then each call that this was inlined at."""
    text = document.buffer.line(line)
    cursor = cursor_at(document, Position(line, len(text) - len(text.lstrip())))
    return _places(cursor.module, cursor.statement) if cursor and cursor.statement else []


def changes_of_line(document: Document, where: Range) -> Iterator[tuple[Span, SourceLink]]:
    """The end of each line whose source line is not that of the one before it in its block."""
    for span in document.buffer.spans(where):
        if (module := document.module_of(span.chunk)) is None:
            continue
        for statement in statements_touching(module, span):
            checkpoint()
            place = _own_place(module, statement)
            if place and _line_of(place) != _line_before(module, statement):
                end = span.chunk.line_end(statement.span().end)
                yield Span(span.chunk, end, end), place


def lines_from(document: Document, line: int, is_wanted: IsWanted) -> Iterator[int]:
    """The lines of IR that come from a line of the wanted source file, or were inlined at it.

    Only the functions that matter are read: a search of the text finds the nodes with that line,
    and those lead to their subprograms.
    """
    for module in document.modules:
        subprograms: set[str] = set()
        candidates = set()
        for chunk in module.chunks:
            for name in _nodes_with_line(chunk, line):
                node = source_places.named_node(module, name) if name else None
                if node is None:
                    candidates.add(chunk)  # The location is written in its instruction.
                elif (place := source_places.place_of(node)) and is_wanted(place):
                    subprograms.add(_subprogram_of(node))
            checkpoint()
        for header, subprogram in _definitions(module):
            chunk = header.chunk
            if subprogram in subprograms or chunk in candidates or (subprograms and not subprogram):
                first = document.buffer.first_line(chunk)
                found = _by_source_line(module, chunk).get(line, ())
                yield from (first + own for own, place in found if is_wanted(place))


def _places(module: Module, statement: Statement) -> list[SourceLink]:
    """Line 0 stands for code that the compiler made up."""
    node = None if is_debug_record(statement) else source_places.attached_node(module, statement)
    return [frame.place for frame in source_places.frames(node) if frame.place.line] if node else []


def _own_place(module: Module, statement: Statement) -> SourceLink | None:
    node = None if is_debug_record(statement) else source_places.attached_node(module, statement)
    place = node and source_places.place_of(node.child("var") or node)
    return place if place and place.line else None


def _line_of(place: SourceLink) -> tuple[str, int]:
    return place.path, place.line


def _line_before(module: Module, statement: Statement) -> tuple[str, int] | None:
    if not isinstance(statement, Instruction):
        return None
    function = statement.function
    for index in islice(range(statement.index - 1, -1, -1), _MAX_LOOK_BACK):
        if function.statements[index].block is not statement.block:
            break
        if place := _own_place(module, function.statements[index]):
            return _line_of(place)
    is_first = statement.block is function.blocks[0]
    place = _own_place(module, function.header) if is_first else None
    return _line_of(place) if place else None


def _nodes_with_line(chunk: Chunk, line: int) -> Iterator[str]:
    """The names of locations and subprograms. One that has no name is empty."""
    text = chunk.text
    for found in re.finditer(rf"line:\s*{line}\b", text):
        at = found.start()
        defined = _DEFINED.match(text, chunk.line_start(at))
        defined = defined or _DEFINED.match(text, text.rfind("\n!", 0, at) + 1)
        if defined is None:
            yield ""
        elif defined[2] in ("!DILocation", "!DISubprogram"):
            yield defined[1]


def _subprogram_of(node: DebugNode) -> str:
    """That of the function which has a location's instructions, after all inlining."""
    scopes = node.chain("inlinedAt")[-1].chain("scope")
    found = next((scope for scope in scopes if scope.kind == "!DISubprogram"), node).statement
    return found[found.node.name] if isinstance(found.node, ast.Definition) else ""


@derived
def _definitions(module: Module) -> list[tuple[Statement, str]]:
    """Each function's header, and the name of its subprogram if it shows one."""
    found = []
    for entity in module.outline():
        node = entity.node
        if isinstance(node, ast.Broken) and node.opens_body:
            found.append((entity, ""))
        elif isinstance(node, ast.FunctionHeader) and not node.is_declaration:
            attached = debug_attachment(node)
            named = attached.metadata if attached else None
            if isinstance(named, ast.MetadataRef):
                found.append((entity, entity[named]))
            elif "!dbg" in module.text_of(entity.chunk):
                found.append((entity, ""))
    return found


@derived
def _by_source_line(module: Module, chunk: Chunk) -> dict[int, list[tuple[int, SourceLink]]]:
    """For each number of a source line, the chunk's lines that have it, and in which file."""
    found: dict[int, list[tuple[int, SourceLink]]] = {}
    for function in functions_in(module, chunk):
        for statement in (function.header, *function.statements):
            checkpoint()
            for place in _places(module, statement):
                found.setdefault(place.line, []).extend((n, place) for n in lines_of(statement))
    return found
