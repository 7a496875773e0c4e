"""What `!tbaa`, `!alias.scope` and `!noalias` say about two accesses."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from ll_lsp.analysis import tbaa
from ll_lsp.model import Instruction
from ll_lsp.model.metadata.nodes import Metadata, Unresolved
from ll_lsp.syntax import ast

_MAX_DEPTH = 100


class _Tag(NamedTuple):
    base: Metadata
    access: Metadata
    offset: int


def types_differ(one: Instruction, other: Instruction) -> bool:
    """Mirrors `matchAccessTags`. Tags in the newer format, which has sizes, prove nothing here."""
    with suppress(Unresolved):
        ours, theirs = _tag(one), _tag(other)
        if ours is None or theirs is None:
            return False
        above = list(_ancestors(theirs.access))
        common = next((a for a in _ancestors(ours.access) if any(map(a.same, above))), None)
        if common is None:
            return False
        for outer, inner in ((ours, theirs), (theirs, ours)):
            if (overlaps := _as_subobject(outer, inner, common)) is not None:
                return not overlaps
        return True
    return False


def _tag(instruction: Instruction) -> _Tag | None:
    tag = _attached(instruction, "!tbaa")
    if tag is None or any(tbaa.attached_tag(tag)):
        return None
    operands = tag.operands
    if not operands[0].is_node:
        return _Tag(tag, tag, 0) if len(operands) == 2 else None
    is_sized = any(first.is_node for first in operands[1].operands[:1])
    return None if is_sized else _Tag(operands[0], operands[1], operands[2].integer or 0)


def _ancestors(scalar: Metadata) -> Iterator[Metadata]:
    yield scalar
    while len(operands := scalar.operands) >= 2:
        yield (scalar := operands[1])


def _as_subobject(outer: _Tag, inner: _Tag, common: Metadata) -> bool | None:
    """Whether they overlap, if `inner`'s base type is on `outer`'s path; else None."""
    if outer.access.same(outer.base) and outer.access.same(common):
        return True
    type_, offset = outer.base, outer.offset
    for _ in range(_MAX_DEPTH):
        if type_.same(inner.base):
            is_whole = type_.same(outer.access) or inner.base.same(inner.access)
            return offset == inner.offset or is_whole
        operands = type_.operands
        if len(operands) < 2:
            return None
        starts = [each.integer or 0 for each in operands[2::2]] or [0]
        field = max((i for i, start in enumerate(starts) if start <= offset), default=0)
        type_, offset = operands[1 + 2 * field], offset - starts[field]
    return True


def scopes_differ(one: Instruction, other: Instruction) -> bool:
    """Whether, in some domain, one is `!noalias` with every scope that the other is in."""
    with suppress(Unresolved):
        for inside, outside in ((one, other), (other, one)):
            excluded = _scopes(outside, "!noalias")
            scopes = _scopes(inside, "!alias.scope") if excluded else []
            for _, domain in scopes:
                own = [scope for scope, its in scopes if _is_same(its, domain)]
                if all(any(_is_same(scope, each) for each, _ in excluded) for scope in own):
                    return True
    return False


def _scopes(instruction: Instruction, kind: str) -> list[tuple[Metadata, Metadata]]:
    """Each scope with its domain."""
    listed = _attached(instruction, kind)
    scopes = listed.operands if listed else []
    return [(s, parts[1]) for s in scopes if len(parts := s.operands) >= 2 and parts[1].is_node]


def _is_same(one: Metadata, other: Metadata) -> bool:
    """A node that starts with itself is like no other, whether or not it says `distinct`."""
    is_unique = any(first.key == one.key for first in one.operands[:1])
    return one.key == other.key if is_unique else one.same(other)


def _attached(instruction: Instruction, kind: str) -> Metadata | None:
    node = instruction.node
    attachments = node.attachments if isinstance(node, ast.Instruction) else ()
    last = next((each for each in reversed(attachments) if each.kind.text == kind), None)
    return Metadata(instruction.module, instruction, last.metadata) if last else None
