"""Builds instructions and the other statements of a body."""

from typing import Any

from ll_lsp.llvm import keywords, types
from ll_lsp.syntax import ast
from ll_lsp.syntax.build.base import AttributeRun, BaseBuilder, Malformed, Parts, Typed, builds

_ACCESS_FLAGS = ("ATOMIC", "VOLATILE", "ELEMENTWISE")


class InstructionBuilder(BaseBuilder):
    def instruction(self, parts: Parts) -> ast.Instruction:
        instruction = parts.one(ast.Instruction)
        if instruction is not parts[0]:
            instruction.result = self.name(parts[0])
        instruction.attachments = parts.all(ast.Attachment)
        instruction.start, instruction.end = parts[0].start, parts[-1].end
        return instruction

    @builds
    def unary(self, parts: Parts) -> ast.Unary:
        return ast.Unary(parts[0], parts.values[0], flags=parts.tokens("FLAG"))

    @builds
    def binary(self, parts: Parts) -> ast.Binary:
        return ast.Binary(parts[0], *_operand_pair(parts), flags=parts.tokens("FLAG"))

    @builds
    def compare(self, parts: Parts) -> ast.Compare:
        (predicate,) = parts.tokens("PREDICATE", "CONSTANT")
        return ast.Compare(parts[0], predicate, *_operand_pair(parts), flags=parts.tokens("FLAG"))

    @builds
    def cast(self, parts: Parts) -> ast.Cast:
        to = parts.one(ast.TypeRef)
        return ast.Cast(parts[0], parts.values[0], to, flags=parts.tokens("FLAG"))

    @builds
    def select(self, parts: Parts) -> ast.Select:
        return ast.Select(parts[0], *parts.values, flags=parts.tokens("FLAG"))

    @builds
    def extract_element(self, parts: Parts) -> ast.ExtractElement:
        return ast.ExtractElement(parts[0], *parts.values)

    @builds
    def insert_element(self, parts: Parts) -> ast.InsertElement:
        return ast.InsertElement(parts[0], *parts.values)

    @builds
    def bit_extract(self, parts: Parts) -> ast.BitExtract:
        return ast.BitExtract(parts[0], parts[1], *parts.values)

    @builds
    def bit_insert(self, parts: Parts) -> ast.BitInsert:
        return ast.BitInsert(parts[0], *parts.values)

    @builds
    def shuffle_vector(self, parts: Parts) -> ast.ShuffleVector:
        return ast.ShuffleVector(parts[0], *parts.values)

    @builds
    def extract_value(self, parts: Parts) -> ast.ExtractValue:
        return ast.ExtractValue(parts[0], parts.values[0], parts.all(ast.Number))

    @builds
    def insert_value(self, parts: Parts) -> ast.InsertValue:
        aggregate, element = parts.values
        return ast.InsertValue(parts[0], aggregate, element, parts.all(ast.Number))

    @builds
    def in_range(self, parts: Parts) -> ast.InRange:
        return ast.InRange(parts.all(ast.Number))

    @builds
    def get_element_ptr(self, parts: Parts) -> ast.GetElementPtr:
        values, flags = parts.values, parts.tokens("FLAG")
        source, in_range = parts.one(ast.TypeRef), parts.find(ast.InRange)
        return ast.GetElementPtr(parts[0], source, values[0], values[1:], in_range, flags=flags)

    @builds
    def phi_entry(self, parts: Parts) -> ast.PhiEntry:
        return ast.PhiEntry(parts[1], parts[3])

    @builds
    def phi(self, parts: Parts) -> ast.Phi:
        type_ref, entries = parts.one(ast.TypeRef), parts.all(ast.PhiEntry)
        for entry in entries:
            entry.value.type = type_ref.type
        return ast.Phi(parts[0], type_ref, entries, flags=parts.tokens("FLAG"))

    @builds
    def va_arg(self, parts: Parts) -> ast.VaArg:
        return ast.VaArg(parts[0], parts[1].value, parts[3])

    @builds
    def alloca(self, parts: Parts) -> ast.Alloca:
        flags = parts.tokens("TYPE_ATTRIBUTE", "WORD")
        for flag in flags:
            if flag.text not in ("inalloca", "swifterror"):
                raise Malformed(flag, f"expected a type, found `{flag.text}`")
        count = next(iter(parts.values), None)
        align, space = parts.find(ast.Align), parts.find(ast.AddressSpace)
        return ast.Alloca(parts[0], parts.one(ast.TypeRef), count, align, space, flags=flags)

    @builds
    def atomicity(self, parts: Parts) -> ast.Atomicity:
        return ast.Atomicity(parts.find(ast.String), parts.tokens("ORDERING"))

    @builds
    def load(self, parts: Parts) -> ast.Load:
        type_ref, flags = parts.one(ast.TypeRef), parts.tokens(*_ACCESS_FLAGS)
        return ast.Load(parts[0], type_ref, parts.values[0], *_access(parts), flags=flags)

    @builds
    def store(self, parts: Parts) -> ast.Store:
        value, pointer = parts.values
        flags = parts.tokens(*_ACCESS_FLAGS)
        return ast.Store(parts[0], value, pointer, *_access(parts), flags=flags)

    @builds
    def fence(self, parts: Parts) -> ast.Fence:
        return ast.Fence(parts[0], _orderings(parts, 1))

    @builds
    def cmp_xchg(self, parts: Parts) -> ast.CmpXchg:
        if (word := parts.token("MODIFIER")) and word.text != "weak":
            raise Malformed(word, f"expected `weak`, `volatile` or a type, found `{word.text}`")
        pointer, old, new = parts.values
        flags, align = parts.tokens("MODIFIER", "VOLATILE"), parts.find(ast.Align)
        return ast.CmpXchg(parts[0], pointer, old, new, _orderings(parts, 2), align, flags=flags)

    @builds
    def atomic_rmw(self, parts: Parts) -> ast.AtomicRmw:
        (operation,) = parts.tokens("BINARY", "WORD")
        if operation.text not in keywords.ATOMIC_OPERATIONS:
            raise Malformed(operation, f"`{operation.text}` is not an atomic operation")
        pointer, value = parts.values
        atomicity, align = _orderings(parts, 1), parts.find(ast.Align)
        flags = parts.tokens(*_ACCESS_FLAGS)
        return ast.AtomicRmw(parts[0], operation, pointer, value, atomicity, align, flags=flags)

    @builds
    def argument(self, parts: Parts) -> ast.Argument:
        return ast.Argument(parts[0], parts.attributes, Typed(parts[0], parts[-1]).value)

    @builds
    def metadata_argument(self, parts: Parts) -> ast.Argument:
        return ast.Argument(parts[0].type_ref, (), parts[0])

    @builds
    def argument_list(self, parts: Parts) -> ast.ArgumentList:
        return ast.ArgumentList(parts.all(ast.Argument), parts.word("..."))

    @builds
    def bundle(self, parts: Parts) -> ast.Bundle:
        return ast.Bundle(parts[0], parts.values)

    @builds
    def call(self, parts: Parts) -> ast.Call:
        tail, type_ref = parts.token("TAIL"), parts.one(ast.TypeRef)
        arguments = parts.one(ast.ArgumentList)
        signature = type_ref.type
        if not isinstance(signature, types.FunctionType):
            parameters = tuple([argument.type_ref.type for argument in arguments.items])
            signature = types.FunctionType(signature, parameters, False)
        runs = {run.start < type_ref.start: run.items for run in parts.all(AttributeRun)}
        values = parts.values
        return ast.Call(
            keyword=parts[1 if tail else 0],
            flags=parts.tokens("FLAG"),
            tail=tail,
            convention=parts.find(ast.Convention),
            result_attributes=runs.get(True, ()),
            space=parts.find(ast.AddressSpace),
            type_ref=type_ref,
            signature=signature,
            callee=values[0],
            argument_list=arguments,
            arguments=arguments.items,
            attributes=runs.get(False, ()),
            bundles=parts.all(ast.Bundle),
            destinations=values[1:],
        )

    @builds
    def clause(self, parts: Parts) -> ast.Clause:
        return ast.Clause(parts[0], parts[1].value)

    @builds
    def landing_pad(self, parts: Parts) -> ast.LandingPad:
        clauses = parts.all(ast.Clause)
        return ast.LandingPad(parts[0], parts[1], clauses, flags=parts.tokens("CLEANUP"))

    @builds
    def funclet_pad(self, parts: Parts) -> ast.FuncletPad:
        return ast.FuncletPad(parts[0], parts[2], parts.values[1:])

    @builds
    def ret(self, parts: Parts) -> ast.Ret:
        type_ref = parts[1]
        if type_ref.type is types.VOID and parts[2:]:
            raise Malformed(parts[2], "`ret void` takes no value")
        if type_ref.type is not types.VOID and not parts[2:]:
            raise Malformed(type_ref, "expected a value after this type")
        return ast.Ret(parts[0], type_ref, Typed(type_ref, parts[2]).value if parts[2:] else None)

    @builds
    def resume(self, parts: Parts) -> ast.Resume:
        return ast.Resume(parts[0], parts[1].value)

    @builds
    def unreachable(self, parts: Parts) -> ast.Unreachable:
        return ast.Unreachable(parts[0])

    @builds
    def br(self, parts: Parts) -> ast.Br:
        values = parts.values
        return ast.Br(parts[0], values[-2:], values[0] if values[1:] else None)

    @builds
    def switch(self, parts: Parts) -> ast.Switch:
        values = parts.values
        return ast.Switch(parts[0], values[1::2], values[0], values[2::2])

    @builds
    def indirect_br(self, parts: Parts) -> ast.IndirectBr:
        return ast.IndirectBr(parts[0], parts.values[1:], parts.values[0])

    @builds
    def funclet_ret(self, parts: Parts) -> ast.FuncletRet:
        return ast.FuncletRet(parts[0], parts.values[1:], parts.values[0])

    @builds
    def catch_switch(self, parts: Parts) -> ast.CatchSwitch:
        destinations = parts.values[1:]
        if parts.word("caller"):
            return ast.CatchSwitch(parts[0], destinations, parts[2], destinations, None)
        handlers, unwind = destinations[:-1], destinations[-1]
        return ast.CatchSwitch(parts[0], destinations, parts[2], handlers, unwind)

    def token(self, children: list[Any]) -> ast.Value:
        value: ast.Value = children[0]
        value.type = types.TOKEN
        return value

    @builds
    def block(self, parts: Parts) -> ast.Value:
        token = parts[0]
        value = ast.LocalRef(token.slot) if token.type == "LOCAL" else ast.Placeholder(token.text)
        value.type = types.LABEL
        return value

    def target(self, children: list[Any]) -> Typed:
        return Typed(self.add(ast.TypeRef(types.LABEL), children[0]), children[1])

    @builds
    def label(self, parts: Parts) -> ast.Label:
        token = parts[0]
        return ast.Label(self.add(ast.Name(0), ast.between(token.start, token.end - 1)))

    @builds
    def record(self, parts: Parts) -> ast.DebugRecord:
        if parts[0].text not in keywords.DEBUG_RECORDS:
            raise Malformed(parts[0], f"`{parts[0].text}` is not a kind of debug record")
        return ast.DebugRecord(parts[0], parts.all(ast.Metadata))

    @builds
    def use_list_order(self, parts: Parts) -> ast.UseListOrder:
        return ast.UseListOrder(parts[0], parts.values[0], parts.all(ast.Number))

    @builds
    def end_of_function(self, parts: Parts) -> ast.EndOfFunction:
        return ast.EndOfFunction()


def _operand_pair(parts: Parts) -> tuple[ast.Value, ast.Value]:
    left, right = parts.values
    right.type = right.type or left.type
    return left, right


def _access(parts: Parts) -> tuple[ast.Atomicity | None, ast.Align | None]:
    atomic, atomicity = parts.token("ATOMIC"), parts.find(ast.Atomicity)
    if atomic and not atomicity:
        raise Malformed(atomic, "an atomic access needs an ordering, such as `seq_cst`")
    if atomicity and not atomic:
        raise Malformed(atomicity, f"an ordering needs `atomic` after `{parts[0].text}`")
    return atomicity and _orderings(parts, 1), parts.find(ast.Align)


def _orderings(parts: Parts, count: int) -> ast.Atomicity:
    atomicity = parts.one(ast.Atomicity)
    if len(atomicity.orderings) != count:
        wanted = "one ordering" if count == 1 else "two orderings: for success and for failure"
        raise Malformed(atomicity.orderings[-1], f"`{parts[0].text}` takes {wanted}")
    return atomicity
