"""Makes a declaration, and every call of it, agree with the definition in another file."""

from collections.abc import Container, Iterator, Sequence
from typing import NamedTuple

from ll_lsp.analysis.call_mismatches import convention_of
from ll_lsp.analysis.callees import calls_to
from ll_lsp.analysis.interfaces import Interface, Passed, of_header
from ll_lsp.analysis.pairing import pairing
from ll_lsp.edit.adapting import adapted
from ll_lsp.edit.changes import Change, Edit
from ll_lsp.edit.foreign_types import ForeignTypes
from ll_lsp.edit.headers import abi_words, other_words, result_edit, set_convention
from ll_lsp.edit.refusal import Refusal
from ll_lsp.llvm.types import FunctionType, PointerType, Type
from ll_lsp.model import Header, Module
from ll_lsp.model.mentions import Symbol, occurrences
from ll_lsp.syntax import ast


class Redeclaration(NamedTuple):
    changes: list[Change]
    adapted: int
    """How many calls change with the declaration."""
    left: int
    """How many cannot, such as a `musttail` call."""
    fillers: list[str]
    """The constants that stand in for arguments and results that are not there."""


def redeclared(module: Module, header: Header, definition: Interface) -> Redeclaration:
    structs = (struct for each in definition.passed for struct in each.structs)
    is_typed = any(each.type is not each.type.erased for each in definition.passed)
    foreign = ForeignTypes(module, structs, is_typed)
    own = of_header(module, header.node)
    sources = pairing(own, definition).sources
    parameters = tuple(
        _in_own_types(foreign, each, None if source is None else own.passed[source + 1])
        for each, source in zip(definition.parameters or (), sources, strict=True)
    )
    result = _in_own_types(foreign, definition.result, own.result)
    wanted = definition._replace(result=result, parameters=parameters)
    signature = FunctionType(result.type, tuple(p.type for p in parameters), wanted.variadic)

    changes: list[Change] = [*foreign.definitions(), *_in_header(header, own, wanted, sources)]
    count, left, retyped = 0, 0, set()
    first: list[Change] = []
    fillers: list[str] = []
    taken: dict[str, set[str]] = {}
    for call in calls_to(module, header):
        names = taken.setdefault(call.function.name, set())
        try:
            found = adapted(call, wanted, signature, foreign.is_typed, names)
        except Refusal:
            left += 1
            continue
        changes += found.changes
        first += found.at_block_starts
        fillers += found.fillers
        count += bool(found.changes)
        retyped.add(call.span(call.node.callee).locate())
    if module.typed_pointers and signature is not header.node.signature:
        changes += _casts_to_old_type(module, header, signature, retyped)
    return Redeclaration(first + changes, count, left, list(dict.fromkeys(fillers)))


def _in_own_types(foreign: ForeignTypes, theirs: Passed, own: Passed | None) -> Passed:
    """The declaration keeps its own name for a type wherever that agrees."""
    if own and own.has_type_of(theirs):
        if own.has_attributes_of(theirs):
            return own._replace(is_noundef=theirs.is_noundef)
        if not theirs.in_memory:
            return theirs._replace(type=own.type)
    if theirs.pointee is None or not isinstance(theirs.type, PointerType):
        return theirs._replace(type=foreign.local(theirs.type))
    pointer = foreign.local(PointerType(theirs.type.space, theirs.pointee))
    return theirs._replace(type=pointer, pointee=foreign.local(theirs.pointee))


def _in_header(
    header: Header, own: Interface, wanted: Interface, sources: Sequence[int | None]
) -> Iterator[Edit]:
    node = header.node
    if convention_of(node) != wanted.convention:
        yield set_convention(header, wanted.convention)
    yield from result_edit(header, own.result, wanted.result, node.result, wanted.result.type)
    items = []
    for new, source in zip(wanted.parameters or (), sources, strict=True):
        is_kept = source is not None and own.passed[source + 1].type is new.type
        written = node.parameters[source].attributes if is_kept and source is not None else ()
        others = other_words(header, written, new, own.result.type is wanted.result.type)
        items.append(" ".join([str(new.type), *others, *abi_words(new)]))
    if not own._replace(convention=wanted.convention).is_called_like(wanted):
        listed = ", ".join(items + ["..."] * wanted.variadic)
        yield Edit(header.span(node.parameter_list), f"({listed})")


def _casts_to_old_type(
    module: Module, header: Header, signature: Type, retyped: Container[object]
) -> Iterator[Edit]:
    """With typed pointers, each use of a function that is left spells out its old type."""
    name, space = header[header.node.name], module.layout.program_space
    new, old = PointerType(space, signature), PointerType(space, header.node.signature)
    for mention in occurrences(module, Symbol(name)):
        user = mention.statement
        callee = user.node.callee if isinstance(user.node, ast.Call) else None
        is_retyped = (
            callee is not None
            and callee.start <= mention.node.start < callee.end
            and user.span(callee).locate() in retyped
        )
        if isinstance(mention.node, ast.GlobalRef) and not is_retyped:
            yield Edit(mention.span, f"bitcast ({new} {mention.span.text} to {old})")
