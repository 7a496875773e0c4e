"""Type-based alias analysis: access tags, and the type nodes that they lead to."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ll_lsp.model import Module, derived
from ll_lsp.model.memos import memo_of
from ll_lsp.model.metadata.nodes import STRING, Metadata, Unresolved, named
from ll_lsp.syntax import Span, ast

Problems = Iterator[tuple[Span, str]]
"""What makes a tag malformed, and where. Only the first holds: do not go on after it."""

_LAYOUTS = {True: (3, 3), False: (1, 2)}
"""Where a struct type's members start and how many operands each has, by whether it has sizes."""
_DEEP = 16
"""More ancestors than a compiler gives a type."""
_OWN_ANCESTOR = "this type is its own ancestor"


def attached_tag(tag: Metadata) -> Problems:
    """Like `access_tag`, but LLVM upgrades a scalar type that is attached in place of a tag."""
    operands = tag.operands
    if not operands or _is_path(operands):
        yield from access_tag(tag)
    elif len(operands) != 3:
        yield from _scalar(tag)
    else:
        yield from _mutability(operands[2])
        if operands[0].kind != STRING or not operands[1].is_node:
            yield tag.home, "a scalar type must hold a name and its parent"
        elif not _is_root(operands[1]):
            yield from _scalar(operands[1])


def _is_path(operands: list[Metadata]) -> bool:
    return len(operands) >= 3 and operands[0].is_node


def access_tag(tag: Metadata) -> Problems:
    operands = tag.operands
    if not _is_path(operands):
        yield tag.home, "a tag must hold a base type, an access type and an offset"
    base, access, offset, *rest = operands
    if not access.is_node:
        yield access.span, "the access type must be a node"
    sized = _is_path(access.operands)
    if len(rest) - sized not in (0, 1):
        yield tag.home, f"this tag must have {3 + sized} or {4 + sized} operands"
    if sized and rest[0].integer is None:
        yield rest[0].span, "the size of the access must be an integer"
    for flag in rest[sized:]:
        yield from _mutability(flag)
    if not sized:
        yield from _scalar(access)
    if offset.integer is None:
        yield offset.span, "the offset must be an integer"
    yield from _path(base, access, offset, sized)


def _mutability(flag: Metadata) -> Problems:
    if flag.integer not in (0, 1):
        yield flag.span, "the flag that marks constant memory must be 0 or 1"


def _is_root(node: Metadata) -> bool:
    return len(node.operands) < 2


class _Ancestry(NamedTuple):
    """What lies between a scalar type and its root."""

    problem: tuple[Span, str] | None = None
    widths: frozenset[int] = frozenset()
    """Those of the offsets that the types on the way hold."""


_Key = tuple[object, int]
_Ancestries = dict[_Key, _Ancestry | None]
"""By a type's `key`. None if a node on the way is undefined or broken."""


def _scalar(node: Metadata) -> Problems:
    if problem := _ancestry(node).problem:
        yield problem


def _ancestry(node: Metadata) -> _Ancestry:
    """Goes up to a type that is known already, and takes note of each on the way."""
    tables: list[_Ancestries] = [memo_of(node.module).setdefault(_ancestry, {})]
    way: dict[_Key, tuple[Metadata, frozenset[int]]] = {}
    try:
        while (key := node.key) not in tables[-1] and key not in way:
            operands = node.operands
            if problem := _own_problem(node, operands):
                tables[-1][key] = _Ancestry(problem)
                break
            way[key] = node, frozenset(offset.bits for offset in operands[2:])
            node = operands[1]
            if _is_root(node):
                break
            if len(way) == _DEEP:
                tables.append(_deep_ancestries(node.module))
        found = tables[-1].get(key, _Ancestry())
    except Unresolved:
        found = None
    is_in_cycle = node.key in way
    for key, (each, widths) in reversed(way.items()):
        if is_in_cycle:
            found, is_in_cycle = _Ancestry((each.home, _OWN_ANCESTOR)), key != node.key
        found = found and found._replace(widths=found.widths | widths)
        for table in tables:
            table[key] = found
    if found is None:
        raise Unresolved
    return found


@derived
def _deep_ancestries(module: Module) -> _Ancestries:
    """What all tags share of long chains. Any edit empties it, so short ones do without."""
    module.all_chunks()
    return {}


def _own_problem(node: Metadata, operands: list[Metadata]) -> tuple[Span, str] | None:
    if len(operands) not in (2, 3) or operands[0].kind != STRING or not operands[1].is_node:
        return node.home, "a scalar type must hold a name, its parent and at most a 0"
    if operands[2:] and operands[2].integer != 0:
        return operands[2].span, "a scalar type's offset must be 0"
    return None


class _Member(NamedTuple):
    type: Metadata
    offset: Metadata


def _members(operands: list[Metadata], sized: bool) -> list[_Member]:
    start, step = _LAYOUTS[sized]
    return [_Member(*operands[i : i + 2]) for i in range(start, len(operands), step)]


def _aggregate(node: Metadata, operands: list[Metadata], sized: bool) -> Problems:
    if len(operands) % 3 if sized else len(operands) % 2 == 0:
        each = "a type, an offset and a size" if sized else "a type and an offset"
        yield node.home, f"a struct type must hold {each} for each member"
    if not sized and operands[0].kind != STRING:
        yield operands[0].span, "a struct type must start with its name"
    for size in (operands[1], *operands[5::3]) if sized else ():
        if size.integer is None:
            yield size.span, "a size must be an integer"
    members = _members(operands, sized)
    previous = 0
    for type_, offset in members:
        if not type_.is_node:
            yield type_.span, "a member's type must be a node"
        if offset.integer is None or offset.bits != members[0].offset.bits:
            yield offset.span, "the offsets of a struct type must be integers of one type"
        elif offset.integer < previous:
            yield offset.span, "the offsets of a struct type cannot decrease"
        previous = offset.integer or 0


class _Struct(NamedTuple):
    problem: tuple[Span, str] | None
    offsets: list[int]
    """Those of its members, which do not decrease."""
    width: int


def _struct(node: Metadata, sized: bool) -> _Struct:
    name = node.name
    return _named_struct(node.module, name, sized) if name else _read_struct(node, sized)


@derived
def _named_struct(module: Module, name: str, sized: bool) -> _Struct:
    """Each member may have a tag, so they share one reading of the type."""
    return _read_struct(named(module, name), sized)


def _read_struct(node: Metadata, sized: bool) -> _Struct:
    operands = node.operands
    if problem := next(_aggregate(node, operands, sized), None):
        return _Struct(problem, [], 0)
    offsets = [member.offset for member in _members(operands, sized)]
    return _Struct(None, [each.integer or 0 for each in offsets], offsets[0].bits if offsets else 0)


def _elements(node: Metadata) -> Sequence[ast.Node]:
    """Its operands as they are written, which costs nothing however many they are."""
    return node.node.elements if isinstance(node.node, ast.MetadataTuple) else ()


def _path(base: Metadata, access: Metadata, offset: Metadata, sized: bool) -> Problems:
    """Walks from the base type, through the members at the offset, up to the root."""
    node, left = base, offset.integer or 0
    start, step = _LAYOUTS[sized]
    seen = set()
    reached = False
    while (count := len(_elements(node))) >= 2 or not _is_root(node):
        if node.key in seen:
            yield node.home, "this type contains itself"
        seen.add(node.key)
        is_pair = count == 2
        problem, offsets, width = (
            (_ancestry(node).problem, [], 0) if is_pair else _struct(node, sized)
        )
        if problem:
            yield problem
        is_access = count == len(_elements(access)) and node.same(access)
        reached |= is_access
        if left and (is_access or (count < 4 and not any(_scalar(node)))):
            yield offset.span, "this offset is not the start of a member of the base type"
        if offsets and width != offset.bits:
            yield offset.span, f"this offset must be `i{width}`, like those of the types"
        if reached and (sized or (is_access and _ancestry(access).widths <= {offset.bits})):
            return
        if is_pair:
            node = node.operands[1]
        elif before := bisect_right(offsets, left):
            member = _elements(node)[start + step * (before - 1)]
            node, left = Metadata(node.module, node.statement, member), left - offsets[before - 1]
        elif offsets:
            yield offset.span, "the base type has no member at this offset"
        else:
            node, left = node.operands[0], left - (node.operands[1].integer or 0)
    if not reached:
        yield access.span, "the base type does not have this access type at the offset"
