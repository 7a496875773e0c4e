"""Rewrites a call for a callee that takes or returns its values in another way."""

from collections.abc import Sequence
from typing import NamedTuple

from ll_lsp.analysis.call_mismatches import convention_of
from ll_lsp.analysis.interfaces import Interface, Passed, passed
from ll_lsp.analysis.pairing import pairing
from ll_lsp.edit import casts, edits, headers
from ll_lsp.edit.changes import Change, Edit, Renaming
from ll_lsp.edit.naming import fresh_name
from ll_lsp.edit.refusal import Refusal
from ll_lsp.lazy import cached_property
from ll_lsp.llvm import types
from ll_lsp.llvm.types import VOID, FunctionType, PointerType, Type
from ll_lsp.model import Block, Instruction
from ll_lsp.model.availability import normal_destination
from ll_lsp.model.pointer_casts import Through, stripped
from ll_lsp.model.sizes import size_of
from ll_lsp.syntax import ast, names

Call = Instruction[ast.Call]

_NEED_MORE_THAN_A_VALUE = {"swifterror", "inalloca", "preallocated"}
_ZEROS: dict[type, str] = {types.IntType: "0", PointerType: "null"}


class Adaptation(NamedTuple):
    changes: list[Change]
    at_block_starts: list[Edit]
    """These go before the changes of every call, since a block may start with another call."""
    fillers: list[str]
    """The constants that stand in for values that are not there."""


class _Value(NamedTuple):
    type: Type
    text: str


def adapted(
    call: Call, wanted: Interface, signature: FunctionType, is_typed: bool, taken: set[str]
) -> Adaptation:
    """`wanted` is in the module's own types. `taken` has the names added to the caller so far."""
    node = call.node
    arguments = tuple(passed(call.module, a.type_ref.type, a.attributes) for a in node.arguments)
    result = passed(call.module, node.signature.result, node.result_attributes)
    given = Interface(result, arguments, convention=convention_of(node))
    fixed = given._replace(parameters=arguments[: len(signature.parameters)])
    differs = node.signature is not signature or not all(
        map(Passed.has_attributes_of, fixed.passed, wanted.passed)
    )
    differs |= len(fixed.passed) != len(wanted.passed)
    changes: list[Change] = []
    if given.convention != wanted.convention:
        changes.append(headers.set_convention(call, wanted.convention))
    if (changes or differs) and node.tail and node.tail.text == "musttail":
        raise Refusal("a `musttail` call must match its caller too")
    callee = stripped(node.callee, Through.WRAPPERS)
    if call.module.typed_pointers and (differs or callee is not node.callee):
        if not isinstance(callee, ast.GlobalRef):
            raise Refusal("the callee is a value with a type of its own")
        changes.append(Edit(call.span(node.callee), call.text(callee)))
    if not differs:
        return Adaptation(changes, [], [])
    if any(v.attributes.keys() & _NEED_MORE_THAN_A_VALUE for v in (*given.passed, *wanted.passed)):
        raise Refusal("an argument must be made in a special way")
    rewrite = _Rewrite(call, is_typed, taken)
    changes += rewrite.changes(given, wanted, signature)
    return Adaptation(changes, rewrite.at_block_starts, rewrite.fillers)


class _Rewrite:
    """Collects the instructions that go around one call."""

    def __init__(self, call: Call, is_typed: bool, taken: set[str]) -> None:
        self._module, self._call, self._function = call.module, call, call.function
        self._is_typed, self._taken = is_typed, taken
        self._allocas: list[str] = []
        self._lines: list[str] = []
        self._arguments = [_Value(a.type_ref.type, call.text(a.value)) for a in call.node.arguments]
        self._result_slot: tuple[_Value, Passed] | None = None
        self.at_block_starts: list[Edit] = []
        self.fillers: list[str] = []

    def changes(self, given: Interface, wanted: Interface, signature: FunctionType) -> list[Change]:
        call, node = self._call, self._call.node
        items = self._items(given, wanted)
        before, self._lines = self._lines, []
        found: list[Change] = []
        if self._allocas:
            entry = self._function.blocks[0]
            self.at_block_starts.append(edits.insert_at_start(entry, *self._allocas))
        if before:
            found.append(edits.insert_before(call, *before))
        if given.result.type is not wanted.result.type:
            found += self._result(given, wanted.result)
        if self._allocas and node.tail and node.tail.text == "tail":
            # `tail` promises that the callee reads none of the caller's allocas.
            found.append(Edit(call.span(ast.between(node.tail.start, node.keyword.start)), ""))
        written = signature if signature.variadic else signature.result
        found += headers.result_edit(call, given.result, wanted.result, node.type_ref, written)
        return [*found, *headers.relisted(call, node.argument_list, items)]

    def _items(self, given: Interface, wanted: Interface) -> list[int | str]:
        """The new arguments, as `headers.relisted` takes them."""
        call, pairs = self._call, pairing(given, wanted)
        olds, news = given.passed[1:], wanted.passed[1:]
        loaded: dict[int, str] = {}
        for source, targets in pairs.scattered.items():
            parts = [news[target].type for target in targets]
            pointers = self._fields(self._arguments[source], olds[source], parts)
            loaded.update(zip(targets, map(self._load, pointers, parts), strict=False))
        items: list[int | str] = []
        for index, (new, at) in enumerate(zip(news, pairs.sources, strict=True)):
            others: list[str] = []
            if at is not None and olds[at].type is new.type:
                keeps_result = given.result.type is wanted.result.type
                if olds[at].has_attributes_of(new) and keeps_result:
                    items.append(at)
                    continue
                written = call.node.arguments[at].attributes
                others = headers.other_words(call, written, new, keeps_result)
            value = loaded.get(index) if at is None else self._cast(self._arguments[at], new)
            if value is None and new.pointee:
                value = self._in_new_slot(new, pairs.gathered.get(index, ()))
            value = value or self._filler(new)
            items.append(" ".join([str(new.type), *others, *headers.abi_words(new), value]))
        used = [at for at in pairs.sources if at is not None]
        used += [at for group in pairs.gathered.values() for at in group] + [*pairs.scattered]
        rest = range(max(used, default=-1) + 1, len(olds)) if wanted.variadic else ()
        return [*items, *(at for at in rest if olds[at].in_memory != "sret")]

    def _in_new_slot(self, parameter: Passed, sources: Sequence[int]) -> str | None:
        """Memory for a `byval` or `sret` parameter, holding the arguments that it replaces."""
        type_, space = parameter.type, self._module.layout.alloca_space
        if not isinstance(type_, PointerType) or type_.space != space:
            return None
        slot = _Value(type_, self._name(parameter.in_memory or ""))
        align = f", align {parameter.align}" if parameter.align else ""
        place = f", addrspace({space})" if space else ""
        self._allocas.append(f"{slot.text} = alloca {parameter.pointee}{align}{place}")
        values = [self._arguments[source] for source in sources]
        pointers = self._fields(slot, parameter, [value.type for value in values])
        for value, pointer in zip(values, pointers, strict=False):
            self._store(value, pointer)
        if parameter.in_memory == "sret":
            self._result_slot = slot, parameter
        return slot.text

    def _result(self, given: Interface, new: Passed) -> list[Change]:
        """Gives the old result's uses, or the old `sret` memory, what the callee now returns."""
        call, function, old = self._call, self._function, given.result
        found: list[Change] = [edits.remove_word(call.span(flag)) for flag in call.node.flags]
        typed = ("!range", "!fpmath", "!nonnull")
        found += [Edit(call.span(a), "") for a in call.node.attachments if a.kind.text in typed]
        if old.type is VOID:
            result = _Value(new.type, self._raw_result)
            found.append(Edit(call.span().before, f"{result.text} = "))
            for argument, each in zip(self._arguments, given.passed[1:], strict=True):
                if each.in_memory == "sret":
                    for pointer in self._fields(argument, each, [new.type]):
                        self._store(result, pointer)
        elif function.uses.get(call.name or ""):
            found += self._for_uses(self._old_result(old, new) or self._filler(old), new)
        elif new.type is VOID:
            found.append(Renaming(function, call, None))
        if self._lines and call.node.is_terminator:
            self.at_block_starts.append(edits.insert_at_start(self._continuation(), *self._lines))
        elif self._lines:
            found.append(edits.insert_after(call, *self._lines))
        return found

    def _for_uses(self, value: str, new: Passed) -> list[Change]:
        """Has the result's uses take `value`: a constant, or what the last new line defines."""
        call, node = self._call, self._call.node
        if not node.result:
            raise Refusal("the result's number is not written")
        own = "" if new.type is VOID else f"{self._raw_result} = "
        name = Edit(call.span(ast.between(node.start, (node.tail or node.keyword).start)), own)
        # A number stays in sequence on the next line, but not in another block.
        if not self._lines or (node.is_terminator and names.is_numbered(call.name or "")):
            return [name, Renaming(self._function, call, value)]
        self._lines[-1] = f"{call.name}{self._lines[-1].removeprefix(value)}"
        return [name]

    @cached_property
    def _raw_result(self) -> str:
        return self._name("result")

    def _old_result(self, old: Passed, new: Passed) -> str | None:
        if new.type is not VOID:
            return self._cast(_Value(new.type, self._raw_result), old)
        pointers = self._fields(*self._result_slot, [old.type]) if self._result_slot else []
        return self._load(pointers[0], old.type) if pointers else None

    def _continuation(self) -> Block:
        block = normal_destination(self._call)
        if block is None or block.phis or block.predecessors[1:] or not block.instructions:
            raise Refusal("no block runs only after this call")
        return block

    def _fields(self, pointer: _Value, memory: Passed, parts: list[Type]) -> list[_Value]:
        """Pointers to values that lie one after another in memory; none unless all fit in it."""
        whole = types.StructType(tuple(parts), False)
        size, room = size_of(self._module, whole), memory.attributes[memory.in_memory or ""]
        if not (size and room and size.stored <= room and isinstance(pointer.type, PointerType)):
            return []
        space = pointer.type.space
        found = []
        for part, offset in zip(parts, size.offsets, strict=True):
            field = pointer
            if offset:
                byte = self._as_pointer_to(pointer, types.I8, space)
                address = f"getelementptr i8, {byte.type} {byte.text}, i64 {offset}"
                field = _Value(byte.type, self._define("field", address))
            found.append(self._as_pointer_to(field, part, space))
        return found

    def _as_pointer_to(self, pointer: _Value, pointee: Type, space: int) -> _Value:
        wanted = PointerType(space, pointee if self._is_typed else None)
        if pointer.type is wanted:
            return pointer
        cast = f"bitcast {pointer.type} {pointer.text} to {wanted}"
        return _Value(wanted, self._define("cast", cast))

    def _load(self, pointer: _Value, type_: Type) -> str:
        return self._define("loaded", f"load {type_}, {pointer.type} {pointer.text}, align 1")

    def _store(self, value: _Value, pointer: _Value) -> None:
        address = f"{pointer.type} {pointer.text}"
        self._lines.append(f"store {value.type} {value.text}, {address}, align 1")

    def _cast(self, value: _Value, target: Passed) -> str | None:
        """Integers are taken as signed, as C's `int` is, unless they are marked otherwise."""
        if value.type is target.type:
            return value.text
        is_signed = value.type is not types.I1 and "zeroext" not in target.attributes
        opcodes = casts.casts_between(value.type, target.type, is_signed)
        if not opcodes or (target.in_memory and not isinstance(value.type, PointerType)):
            return None
        return self._define(opcodes[0], f"{opcodes[0]} {value.type} {value.text} to {target.type}")

    def _filler(self, value: Passed) -> str:
        """Zero for what is `noundef`, where `poison` would make the call undefined behaviour."""
        filler = edits.filler(self._module, value.type)
        if filler is None:
            raise Refusal(f"no constant has the type `{value.type}`")
        if value.is_noundef:
            filler = _ZEROS.get(type(value.type), "zeroinitializer")
        self.fillers.append(filler)
        return filler

    def _define(self, stem: str, instruction: str) -> str:
        name = self._name(stem)
        self._lines.append(f"{name} = {instruction}")
        return name

    def _name(self, stem: str) -> str:
        return fresh_name(self._function, f"%{stem}", "", self._taken)
