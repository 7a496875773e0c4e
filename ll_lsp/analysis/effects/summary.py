"""An upper bound on what a function or a call does."""

from __future__ import annotations

from collections.abc import Iterable
from operator import or_
from typing import NamedTuple

from ll_lsp.analysis import contracts
from ll_lsp.llvm import types
from ll_lsp.llvm.memory_effects import NOTHING, READ, WRITE, MemoryEffects
from ll_lsp.model import Instruction, attribute_arguments
from ll_lsp.syntax import ast

# What may outlast a call, of a pointer that is passed to it.
NULLNESS, ADDRESS, PROVENANCE, RETURNED = 1, 2, 4, 8
ESCAPES = NULLNESS | ADDRESS | PROVENANCE
_COMPONENTS = {"none": 0, "address_is_null": NULLNESS, "address": NULLNESS | ADDRESS}

_MAX_GLOBALS = 32


class Summary(NamedTuple):
    modes: tuple[int, ...]
    """How memory may be accessed through each parameter, or each argument of a call."""
    captures: tuple[int, ...]
    globals: tuple[tuple[str, int], ...] = ()
    """The variables that it accesses by name, in order, each with its mode."""
    beyond: MemoryEffects = NOTHING
    """All else. `other` is every global, and any memory whose address has escaped."""
    unwinds: bool = False
    hangs: bool = False
    """Whether it may neither return nor unwind."""
    returns_other: bool = False
    """Whether its result may be a pointer that is not based on a `RETURNED` argument."""

    @property
    def global_mode(self) -> int:
        return union(mode for _, mode in self.globals)

    @property
    def mode(self) -> int:
        return union(self.modes) | self.global_mode | self.beyond.anywhere

    def hidden_by(self, declared: MemoryEffects) -> int:
        """How it accesses variables that `declared` can only mean as inaccessible memory."""
        return (self.beyond.other | self.global_mode) & ~declared.other

    def join(self, other: Summary) -> Summary:
        """What either allows."""
        return Summary(
            tuple(map(or_, self.modes, other.modes)),
            tuple(map(or_, self.captures, other.captures)),
            (),
            self.beyond.join(other.beyond),
            self.unwinds or other.unwinds,
            self.hangs or other.hangs,
            self.returns_other or other.returns_other,
        ).with_globals([*self.globals, *other.globals])

    def with_globals(self, accessed: Iterable[tuple[str, int]]) -> Summary:
        """Names those that `beyond` does not cover. If they are many, `beyond` grows instead."""
        modes: dict[str, int] = {}
        for name, mode in accessed:
            if mode & ~self.beyond.other:
                modes[name] = modes.get(name, 0) | mode
        named = self._replace(globals=tuple(sorted(modes.items())))
        if len(modes) <= _MAX_GLOBALS:
            return named
        written = [each for each in named.globals if each[1] & WRITE]
        mode = READ if len(written) <= _MAX_GLOBALS else named.global_mode
        return self._replace(beyond=self.beyond.join(shared(mode))).with_globals(written)


def union(modes: Iterable[int]) -> int:
    found = 0
    for mode in modes:
        found |= mode
    return found


def shared(mode: int) -> MemoryEffects:
    """The effect of an access through a pointer of which nothing is known."""
    return MemoryEffects(0, 0, mode, mode)


def at_call(call: Instruction[ast.Call], body: Summary | None) -> Summary:
    """What the attributes of a call and its callee allow, narrowed by the callee's `body`."""
    contract = contracts.of_call(call)
    modes, captures = [], []
    for index, argument in enumerate(call.node.arguments):
        mode = captured = 0
        if isinstance(argument.type_ref.type.scalar, types.PointerType):
            mode, captured = contract.through(index), _declared_capture(call, contract, index)
            if body and index < len(body.modes) and "byval" not in contract.parameter(index):
                mode, captured = mode & body.modes[index], captured & body.captures[index]
        modes.append(mode)
        captures.append(captured)
    allowed = contract.memory._replace(argument=0)
    unwinds, hangs = (name not in contract.properties for name in ("nounwind", "willreturn"))
    if body is None:
        return Summary(tuple(modes), tuple(captures), (), allowed, unwinds, hangs, True)
    beyond = allowed.meet(body.beyond.join(MemoryEffects(0, body.hidden_by(allowed), 0, 0)))
    return Summary(
        tuple(modes),
        tuple(captures),
        (),
        beyond,
        unwinds and body.unwinds,
        hangs and body.hangs,
        body.returns_other or any(own & PROVENANCE for own in body.captures),
    ).with_globals((name, mode & (allowed.other | allowed.errno)) for name, mode in body.globals)


def _declared_capture(call: Instruction[ast.Call], contract: contracts.Contract, index: int) -> int:
    names = contract.parameter(index)
    if "nocapture" in names or "byval" in names:
        return RETURNED if "returned" in names else 0
    written = call.argument_attribute(index, "captures") if "captures" in names else None
    parts = written and attribute_arguments.readable(attribute_arguments.captures, written)
    if not parts:
        return ESCAPES | RETURNED
    captured = union(_COMPONENTS.get(component, ESCAPES) for component in parts[""])
    return captured | (0 if parts.get("ret", parts[""]) == ["none"] else RETURNED)
