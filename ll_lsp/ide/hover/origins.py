"""Hover's lines from debug info: source locations, inlined calls and variables' names."""

from collections.abc import Iterator

from ll_lsp.ide import source_places
from ll_lsp.ide.cursor import Cursor
from ll_lsp.ide.hover.excerpts import MAX_ITEMS, capped
from ll_lsp.ide.markup import Block, Code, Line, paragraph
from ll_lsp.ide.source_places import DebugNode, Frame, Variable
from ll_lsp.model import Instruction, function_of
from ll_lsp.syntax import ast


def location(cursor: Cursor) -> Iterator[Block]:
    """Describes the source location of the `!dbg` or the metadata node at the cursor."""
    return _located(source_places.node_at(cursor))


def source_of_name(cursor: Cursor) -> Iterator[Block]:
    module, symbol = cursor.module, cursor.symbol
    if symbol is None:
        return
    if symbol.scope and (function := function_of(module, symbol.scope)):
        variables = source_places.variables_of(function, symbol.name)
        yield from map(_described, variables[:MAX_ITEMS])
        if isinstance(local := cursor.local, Instruction):
            yield from _located(source_places.attached_node(module, local))
    elif variable := cursor.entity(ast.Variable):
        yield from map(_described, source_places.global_variables_of(module, variable))
    elif header := cursor.entity(ast.FunctionHeader):
        yield from _located(source_places.attached_node(module, header))


def _located(node: DebugNode | None) -> Iterator[Block]:
    if frames := source_places.frames(node) if node else []:
        calls = (("inlined at ", *_frame(frame)) for frame in frames[1:])
        yield paragraph("From ", *_frame(frames[0]), items=capped(calls, len(frames) - 1))


def _frame(frame: Frame) -> Line:
    within: Line = (" in ", Code.clipped(frame.function, 80)) if frame.function else ()
    return (frame.place, *within)


def _described(variable: Variable) -> Block:
    line: Line = (f"{variable.relation} the source variable ", Code.clipped(variable.name, 80))
    if variable.type_name:
        line += (" of type ", Code.clipped(variable.type_name, 80))
    return paragraph(*line, *((", declared at ", variable.place) if variable.place else ()))
