"""Hover on a call: what it calls, and each argument beside its parameter."""

from collections.abc import Iterator
from itertools import groupby

from ll_lsp.analysis.call_mismatches import RESULT, Kind, Mismatch, convention_of, mismatches
from ll_lsp.analysis.call_targets import targets_of
from ll_lsp.ide.cursor import Cursor
from ll_lsp.ide.demangling import MAX_SPELLING, demangled
from ll_lsp.ide.hover.excerpts import (
    MAX_ITEMS,
    attribute_text,
    capped,
    one_line,
    short_names,
    signature,
)
from ll_lsp.ide.markup import Block, Code, Line, Link, Listing, Strong, paragraph
from ll_lsp.ide.navigation import callees_at, is_on_call_head, parameter_span
from ll_lsp.ide.short_names import ShortNames
from ll_lsp.llvm import conventions
from ll_lsp.model import Callee, Header, Instruction, Module
from ll_lsp.syntax import Statement, ast

_MAX_ROWS = 40
_ROWS_IN_SIGHT = 5
"""VS Code shows about 13 lines of a hover, and a row of C++ arguments takes two."""
_PROBLEMS = {
    Kind.CONVENTION: "the conventions differ",
    Kind.MISSING_ARGUMENT: "no argument is passed",
    Kind.SURPLUS_ARGUMENT: "no parameter takes it",
    Kind.ARGUMENT_TYPE: "the types differ",
    Kind.RESULT_TYPE: "the types differ",
    Kind.FUNCTION_TYPE: "the function types differ",
}


def is_on_call(cursor: Cursor) -> bool:
    """Whether the cursor is on a call's opcode, convention or callee, not a type or attribute."""
    parts = (ast.Attribute, ast.StringAttribute, ast.TypeRef)
    is_flag = cursor.token is not None and cursor.token.type == "FLAG"
    return is_on_call_head(cursor) and not is_flag and not any(map(cursor.enclosing, parts))


def called_at(cursor: Cursor) -> list[Header]:
    return callees_at(cursor) if is_on_call(cursor) else []


def function_summary(module: Module, header: Header) -> Iterator[Block]:
    yield Listing(signature(module, header))
    if readable := demangled(header[header.node.name]):
        yield paragraph(Code.clipped(readable, MAX_SPELLING))


def callee(cursor: Cursor) -> Iterator[Block]:
    if not cursor.call or not is_on_call(cursor):
        return
    headers, complete = targets_of(cursor.call)
    if len(headers) == 1 and complete:
        yield from function_summary(cursor.module, headers[0])
    elif headers:
        shorts = short_names(cursor, (each[each.node.name] for each in headers))
        lines = (_target(cursor.call, header, shorts) for header in headers)
        title = "Calls one of:" if complete else "Calls, among others:"
        yield paragraph(title, items=capped(lines, len(headers)))


def _target(call: Instruction[ast.Call], header: Header, shorts: ShortNames) -> Line:
    link = Link(header.span(header.node.name), Code(shorts[header[header.node.name]]))
    found = mismatches(call, Callee(call.module, header))
    return (link, ": ", Code.clipped(str(header.node.signature), 80), *_marks(found))


def comparison(cursor: Cursor) -> Iterator[Block]:
    module, call, headers = cursor.module, cursor.call, called_at(cursor)
    if call is None or len(headers) != 1:
        return
    target = call.callee or Callee(module, headers[0])
    if rows := _warnings_in_sight(list(_rows(call, target.header, mismatches(call, target)))):
        more = [(f"and {len(rows) - _MAX_ROWS:,} more",)] if rows[_MAX_ROWS:] else []
        name = Code(short_names(cursor, [target.name])[target.name])
        yield paragraph("This call → ", name, ":", items=[*rows[:_MAX_ROWS], *more])


def _warnings_in_sight(rows: list[Line]) -> list[Line]:
    """Where a warning would need scrolling to, runs of rows without one are only counted."""

    def warns(row: Line) -> bool:
        return any(isinstance(part, Strong) for part in row)

    if not any(map(warns, rows[_ROWS_IN_SIGHT:])):
        return rows
    shown: list[Line] = []
    for is_warning, group in groupby(rows, warns):
        run = list(group)
        shown += run if is_warning or len(run) == 1 else [(f"{len(run):,} without a fault",)]
    return shown


def attributes(cursor: Cursor) -> Iterator[Block]:
    call = cursor.call
    if call and is_on_call(cursor) and call.node.attributes:
        text = attribute_text(cursor.module, call, call.node.attributes)
        yield paragraph("Attributes of this call: ", Code(text))


def _rows(call: Statement[ast.Call], header: Header, found: list[Mismatch]) -> Iterator[Line]:
    def of(*kinds: Kind, index: int = RESULT) -> list[Mismatch]:
        return [m for m in found if m.kind in kinds and m.position == index]

    if differences := of(Kind.CONVENTION):
        ours, theirs = (conventions.spelling(convention_of(s.node)) for s in (call, header))
        yield (Code(ours), " → ", Code(theirs), *_marks(differences))
    if differences := of(Kind.FUNCTION_TYPE):
        ours, theirs = str(call.node.signature), str(header.node.signature)
        yield (Code(ours), " → ", Code(theirs), *_marks(differences))
    for given, taken in _pairs(call.node, header.node, found):
        if given is None:
            assert taken is not None
            differences = of(Kind.MISSING_ARGUMENT, index=taken)
        else:
            differences = of(Kind.SURPLUS_ARGUMENT, Kind.ARGUMENT_TYPE, Kind.ATTRIBUTE, index=given)
        argument = "nothing" if given is None else _code(call, call.node.arguments[given])
        yield (argument, " → ", _parameter(header, taken), *_marks(differences))
    if differences := of(Kind.RESULT_TYPE, Kind.ATTRIBUTE):
        yield ("result ", _result(call), " → ", _result(header), *_marks(differences))


def _pairs(
    call: ast.Call, header: ast.FunctionHeader, found: list[Mismatch]
) -> Iterator[tuple[int | None, int | None]]:
    """The positions of each argument and its parameter, with a gap where one is left out."""
    missing = {m.position for m in found if m.kind is Kind.MISSING_ARGUMENT}
    surplus = {m.position for m in found if m.kind is Kind.SURPLUS_ARGUMENT}
    given = taken = 0
    while given < len(call.arguments) or taken < len(header.parameters):
        has_argument = given < len(call.arguments) and taken not in missing
        has_parameter = given not in surplus
        yield given if has_argument else None, taken if has_parameter else None
        given, taken = given + has_argument, taken + has_parameter


def _code(statement: Statement, node: ast.Node) -> Code:
    return Code.clipped(one_line(statement, node), 70)


def _parameter(header: Header, index: int | None) -> Link | str:
    span = None if index is None else parameter_span(header, index)
    if index is None or span is None:
        return "nothing"
    parameter = header.node.parameters[index : index + 1]
    return Link(span, _code(header, parameter[0]) if parameter else Code("..."))


def _result(statement: Statement[ast.Call] | Header) -> Code:
    node = statement.node
    written = [one_line(statement, attribute) for attribute in node.result_attributes]
    return Code(" ".join([*written, str(node.signature.result)]))


def _marks(found: list[Mismatch]) -> Iterator[str | Strong]:
    for mismatch in found[:MAX_ITEMS]:
        problem = _PROBLEMS.get(mismatch.kind) or _attribute_problem(mismatch)
        yield " "
        yield f"({problem}, which is harmless)" if mismatch.harmless else Strong(f"⚠ {problem}")


def _attribute_problem(mismatch: Mismatch) -> str:
    ours, theirs = mismatch.at_call, mismatch.at_callee
    if ours and theirs:
        same = ours.name == theirs.name
        return f"the types of {ours.name} differ" if same else f"{ours.name} against {theirs.name}"
    if ours:
        return f"only the call has {ours.name}"
    return f"only the callee has {theirs and theirs.name}"


def receiving_parameter(cursor: Cursor) -> Iterator[Block]:
    """Describes the parameter that receives the argument at the cursor."""
    call, index = cursor.call, cursor.argument_index
    if call is None or index is None or not cursor.is_on(call.node.arguments[index].value):
        return
    target = call.callee
    if target is None or not parameter_span(target.header, index):
        return
    differences = [
        mismatch
        for mismatch in mismatches(call, target)
        if mismatch.position == index and mismatch.kind in (Kind.ARGUMENT_TYPE, Kind.ATTRIBUTE)
    ]
    parameter = _parameter(target.header, index)
    function = Code(short_names(cursor)[target.name])
    yield paragraph("Passed to ", function, " as ", parameter, *_marks(differences))
