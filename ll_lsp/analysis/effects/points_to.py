"""The objects that each pointer of one function may point into, and where those escape.

It follows pointers through the fields of stack objects, so unoptimised code gives what `sroa`
would leave. It ignores the order of instructions.
"""

from collections.abc import Callable
from typing import cast

from ll_lsp.analysis import contracts
from ll_lsp.analysis.accesses import definite_accesses, is_volatile, memory_intrinsic
from ll_lsp.analysis.effects.summary import (
    ADDRESS,
    ESCAPES,
    NULLNESS,
    PROVENANCE,
    RETURNED,
    Summary,
)
from ll_lsp.analysis.pointers import Base, address_of, derivation, merged_operands, node_of
from ll_lsp.llvm.memory_effects import READ, WRITE
from ll_lsp.llvm.types import PointerType
from ll_lsp.model import Argument, Function, Instruction
from ll_lsp.model.operands import is_keyword, is_null
from ll_lsp.syntax import ast

Targets = dict[Base, int | None]
"""Objects, each with the offset into it if that is constant. None is any that has escaped."""
_Field = tuple[int, int] | None
"""A start and an end in bytes; None for anywhere in the object."""

ANY: Targets = {None: None}
_MAX_ROUNDS = 24


def is_whole(function: Function) -> bool:
    """Whether every instruction, edge and operand of a body is known."""
    is_sound = function.edges_known and not function.damaged and not function.has_dangling_uses
    return is_sound and bool(function.blocks and function.end) and not function.redefinitions


def points_to(
    function: Function, of_call: Callable[[Instruction[ast.Call]], Summary]
) -> "PointsTo | None":
    """None if the function is broken, or its pointers pass through too long a chain of loops."""
    if not is_whole(function):
        return None
    found = PointsTo(function, of_call)
    return found if found.solve() else None


def constant_targets(user: Instruction, value: ast.Value) -> Targets:
    """What a value points into if it is based on a global; else `ANY`."""
    base, offset = address_of(user, value)
    return {base: offset} if isinstance(node_of(base), ast.Variable | ast.FunctionHeader) else ANY


class PointsTo:
    def __init__(
        self, function: Function, of_call: Callable[[Instruction[ast.Call]], Summary]
    ) -> None:
        self.captures: dict[Base, int] = {}
        self.escapes: dict[Base, set[Instruction]] = {}
        """For a local object, the instructions before which no other code has its address."""
        self.returned: Targets = {}
        self._function = function
        self._of_call = of_call
        self._values: dict[Instruction, Targets] = {}
        self._contents: dict[Base, dict[_Field, Targets]] = {}
        self._null_is_valid = "null_pointer_is_valid" in contracts.of_function(function).properties
        self._changed = False

    def of(self, user: Instruction, value: ast.Value) -> Targets:
        """Empty for a pointer that cannot be used, such as null."""
        if type(value) is ast.LocalRef:
            local = self._function.locals.get(user.slots[value.slot])
            if local is None or type(local.type) is not PointerType:
                return ANY
            return self._values.get(local, {}) if type(local) is Instruction else {local: 0}
        type_ = value.type
        if type(type_) is not PointerType:
            return ANY
        if is_null(value) and not type_.space and not self._null_is_valid:
            return {}
        return {} if is_keyword(value, "undef", "poison") else constant_targets(user, value)

    def solve(self) -> bool:
        instructions = [i for block in self._function.dominators.order for i in block.instructions]
        for _ in range(_MAX_ROUNDS):
            self._changed = False
            for instruction in instructions:
                result = self._step(instruction)
                if type(instruction.type) is PointerType:
                    self._add(self._values.setdefault(instruction, {}), result)
            for base, sites in list(self.escapes.items()):
                for held in list(self._contents.get(base, {}).values()):
                    self._escape(held, *sites)
                self._write({base: None}, None, ANY, None)
            if not self._changed:
                return True
        return False

    def _step(self, instruction: Instruction) -> Targets:
        """Records what an instruction does with pointers, and gives what its result points into."""
        node = instruction.node
        if type(node) is ast.Alloca:
            return {instruction: 0}
        if type(node) is ast.Load or type(node) is ast.Store:
            place, size = self.of(instruction, node.pointer), definite_accesses(instruction)[0].size
            if node.flags and node.has("volatile"):
                self._escape(place, instruction)
            if type(node) is ast.Store:
                self._write(place, size, self.of(instruction, node.value), instruction)
                return ANY
            return self._read(place, size, instruction, type(instruction.type) is PointerType)
        if type(instruction.type) is PointerType:
            if step := derivation(instruction):
                source = self.of(instruction, step[0])
                is_from_null = type(step[0]) is not ast.LocalRef and not source
                return ANY if is_from_null else _shifted(source, step[1])
            if merged := merged_operands(instruction):
                result: Targets = {}
                for operand in merged:
                    _merge(result, self.of(*operand))
                return result
        if type(node) is ast.Call:
            return self._call(cast("Instruction[ast.Call]", instruction))
        if type(node) is ast.Compare:
            for ours, theirs in ((node.left, node.right), (node.right, node.left)):
                is_test = is_null(theirs) and node.predicate.text in ("eq", "ne")
                for base, offset in self.of(instruction, ours).items():
                    self._capture(base, NULLNESS if is_test and offset == 0 else NULLNESS | ADDRESS)
        elif type(node) is ast.Ret:
            if node.value:
                _merge(self.returned, self.of(instruction, node.value))
        else:
            accessed = [access.pointer for access in definite_accesses(instruction)]
            for value in instruction.form.operands:
                targets = self.of(instruction, value)
                if value in accessed and not is_volatile(instruction):
                    self._expose(targets, READ | WRITE, instruction)
                else:
                    self._escape(targets, instruction)
        return ANY

    def _call(self, call: Instruction[ast.Call]) -> Targets:
        node, name = call.node, memory_intrinsic(call.callee_name)
        if name.startswith("lifetime"):
            return ANY
        if name in ("memcpy", "memmove") and not is_volatile(call):
            accesses = definite_accesses(call)
            if len(accesses) == 2:
                to, source = (self.of(call, access.pointer) for access in accesses)
                self._copy(to, source, accesses[0].size, call)
                return ANY
        for bundle in node.bundles if call.callee_name != "@llvm.assume" else ():
            for value in bundle.operands:
                self._escape(self.of(call, value), call)
        effects = self._of_call(call)
        result: Targets = {}
        if effects.returns_other:
            result = {call: 0} if "noalias" in contracts.of_call(call).result else {None: None}
        for argument, mode, captured in zip(
            node.arguments, effects.modes, effects.captures, strict=True
        ):
            if not mode and not captured:
                continue
            targets = self.of(call, argument.value)
            self._expose(targets, mode, call)
            is_lost = captured & RETURNED and type(call.type) is not PointerType
            if captured & PROVENANCE or is_lost or is_volatile(call):
                self._escape(targets, call)
            for base in targets:
                self._capture(base, captured & ESCAPES)
            if captured & RETURNED and not (captured & PROVENANCE and effects.returns_other):
                _merge(result, _shifted(targets, None))
        return result

    def _read(
        self, place: Targets, size: int | None, reader: Instruction, as_pointer: bool
    ) -> Targets:
        """A pointer that is read as anything else, or only in part, is lost from sight."""
        result: Targets = {}
        for base, offset in list(place.items()):
            if not _is_alloca(base):
                result[None] = None
                continue
            wanted = _field(offset, size)
            for field, held in self._contents.get(base, {}).items():
                if field and wanted and (field[1] <= wanted[0] or wanted[1] <= field[0]):
                    continue
                if as_pointer and (field == wanted or not field or not wanted):
                    _merge(result, held)
                else:
                    self._escape(held, reader)
                    result[None] = None
        return result

    def _write(
        self, place: Targets, size: int | None, value: Targets, writer: Instruction | None
    ) -> None:
        for base, offset in place.items():
            if _is_alloca(base):
                fields = self._contents.setdefault(base, {})
                self._add(fields.setdefault(_field(offset, size), {}), value)
            elif writer:
                self._escape(value, writer)

    def _copy(self, to: Targets, source: Targets, size: int | None, call: Instruction) -> None:
        for base, offset in source.items():
            if not _is_alloca(base):
                self._write(to, size, ANY, call)
                continue
            copied = _field(offset, size)
            for field, held in list(self._contents.get(base, {}).items()):
                if field and copied and copied[0] <= field[0] and field[1] <= copied[1]:
                    self._write(_shifted(to, field[0] - copied[0]), field[1] - field[0], held, call)
                elif not field or not copied or (field[0] < copied[1] and copied[0] < field[1]):
                    self._write(to, size, ANY, call)
                    self._escape(held, call)

    def _expose(self, place: Targets, mode: int, user: Instruction) -> None:
        """Code that is not followed reads or writes what these objects hold."""
        anywhere = _shifted(place, None)
        if mode & READ:
            self._read(anywhere, None, user, as_pointer=False)
        if mode & WRITE:
            self._write(anywhere, None, ANY, user)

    def _escape(self, targets: Targets, *sites: Instruction) -> None:
        for base in targets:
            if isinstance(base, Argument | Instruction):
                self._capture(base, ESCAPES)
                known = self.escapes.setdefault(base, set())
                if not known.issuperset(sites):
                    known.update(sites)
                    self._changed = True

    def _capture(self, base: Base, captured: int) -> None:
        self.captures[base] = self.captures.get(base, 0) | captured

    def _add(self, known: Targets, more: Targets) -> None:
        self._changed |= _merge(known, more)


def _merge(known: Targets, more: Targets) -> bool:
    """Whether `known` grew."""
    grew = False
    for base, offset in more.items():
        if base not in known:
            known[base], grew = offset, True
        elif known[base] is not None and known[base] != offset:
            known[base], grew = None, True
    return grew


def _shifted(targets: Targets, distance: int | None) -> Targets:
    if distance == 0:
        return targets
    return {
        base: None if offset is None or distance is None else offset + distance
        for base, offset in targets.items()
    }


def _field(offset: int | None, size: int | None) -> _Field:
    return None if offset is None or size is None else (offset, offset + size)


def _is_alloca(base: Base) -> bool:
    return type(base) is Instruction and type(base.node) is ast.Alloca
