"""`musttail` calls that cannot become a jump. Mirrors `Verifier::verifyMustTailCall`."""

from collections.abc import Iterator
from itertools import islice

from ll_lsp.analysis.call_mismatches import convention_of
from ll_lsp.checking import Findings, Fix, Rule, Severity, instruction_check
from ll_lsp.edit import Edit
from ll_lsp.edit.changes import Place
from ll_lsp.llvm import conventions, features
from ll_lsp.llvm.types import PointerType, Type
from ll_lsp.model import Instruction, Module
from ll_lsp.model.calls import instructions_after, is_musttail
from ll_lsp.model.intrinsic_calls import INTRINSIC_PREFIX
from ll_lsp.model.operands import is_keyword
from ll_lsp.syntax import ast

_EXAMPLE = """\
declare void @g(i64)
define void @f(i32 %n) {
  musttail call void @g(i64 0)
  ret void
}"""

MUSTTAIL = Rule(
    "musttail",
    Severity.ERROR,
    "Reports a `musttail` call that cannot reuse its caller's frame.",
    why="Such a call must be followed by a `ret` of its result, and must pass its arguments just "
    "as its caller received them: same convention, types and ABI attributes. LLVM rejects the "
    "module.",
    bad=_EXAMPLE,
    good=_EXAMPLE.replace("i64", "i32"),
    fix="Weakens `musttail` to `tail`. Unsafe: the program may rely on its stack not growing.",
)

_ABI_ATTRIBUTES = (
    *("sret", "byval", "byref", "inalloca", "preallocated", "inreg", "alignstack"),
    *("swiftself", "swiftasync", "swifterror"),
)
_TAIL_CONVENTIONS = ("tailcc", "swifttailcc")
_NOT_IN_TAIL_CONVENTIONS = ("inalloca", "inreg", "swifterror", "preallocated", "byref")

_Problem = tuple[Place, str]


@instruction_check(MUSTTAIL, on=ast.Call, when=is_musttail)
def musttail(call: Instruction[ast.Call]) -> Findings:
    caller, forwards = call.function.node, call.node.argument_list.ellipsis
    if caller is None or call.node.tail is None or caller.signature.variadic != bool(forwards):
        return  # A missing or surplus `...` is reported with the arguments.
    weaken = Fix("Change `musttail` to `tail`", [Edit(call.node.tail, "tail")])
    problems = (*_signature_problems(call, caller), *_return_problems(call))
    for place, message in problems[:1]:
        yield MUSTTAIL.at(place, message, fixes=None if forwards else lambda: [weaken])


def _passed_alike(one: Type, other: Type) -> bool:
    if isinstance(one, PointerType) and isinstance(other, PointerType):
        return one.space == other.space
    return one is other


def _signature_problems(
    call: Instruction[ast.Call], caller: ast.FunctionHeader
) -> Iterator[_Problem]:
    node, convention = call.node, conventions.spelling(convention_of(caller))
    ours, theirs = caller.signature, node.signature
    if isinstance(node.callee, ast.InlineAsm):
        yield node.callee, "inline assembly cannot be the target of `musttail`"
    if convention_of(node) != convention_of(caller):
        message = f"`musttail` needs the caller's convention, `{convention}`"
        yield node.convention or node.callee, message
    if ours.variadic != theirs.variadic:
        yield node.callee, "with `musttail`, both functions take variable arguments or neither does"
    if not _passed_alike(ours.result, theirs.result):
        yield node.type_ref, f"`musttail` needs the caller's result type, `{ours.result}`"
    if convention in _TAIL_CONVENTIONS and call.module.release in features.TAILCC_MUSTTAIL:
        yield from _tail_convention_problems(call, caller, convention)
        return
    if not call.callee_name.startswith(INTRINSIC_PREFIX):
        if len(ours.parameters) != len(theirs.parameters):
            count = len(ours.parameters)
            yield node.argument_list, f"`musttail` needs as many parameters as the caller's {count}"
        for argument, type_ in zip(node.arguments, ours.parameters, strict=False):
            if not _passed_alike(argument.type_ref.type, type_):
                yield argument, f"`musttail` needs the type of the caller's parameter, `{type_}`"
    for argument, parameter in zip(node.arguments, caller.parameters, strict=False):
        passed = _abi(call.module, argument.attributes)
        received = _abi(call.module, parameter.attributes)
        if differing := sorted({name for name, _ in passed.items() ^ received.items()}):
            yield argument, f"`musttail` needs `{differing[0]}` to be as on the caller's parameter"


def _tail_convention_problems(
    call: Instruction[ast.Call], caller: ast.FunctionHeader, convention: str
) -> Iterator[_Problem]:
    if caller.signature.variadic:
        yield call.node.callee, f"`musttail` with `{convention}` cannot pass variable arguments"
    items: tuple[ast.Argument | ast.Parameter, ...] = (*call.node.arguments, *caller.parameters)
    for item in items:
        for attribute in item.attributes:
            name = attribute.name if isinstance(attribute, ast.Attribute) else None
            if name in _NOT_IN_TAIL_CONVENTIONS:
                message = f"`musttail` with `{convention}` allows `{name}` on neither side"
                yield attribute if isinstance(item, ast.Argument) else call.node.callee, message


def _abi(module: Module, attributes: ast.Attributes) -> dict[str, object]:
    """The attributes that decide how an argument is passed, each with its own argument."""
    written = {a.name: a for a in attributes if isinstance(a, ast.Attribute)}
    in_memory = "byval" in written or "byref" in written
    return {
        name: (
            attribute.type_ref.type
            if attribute.type_ref and module.release in features.TYPED_ABI_ATTRIBUTES
            else None,
            tuple(number.value for number in attribute.numbers),
            tuple(word.text for word in attribute.arguments.inner) if attribute.arguments else (),
        )
        for name, attribute in written.items()
        if name in _ABI_ATTRIBUTES or (name == "align" and in_memory)
    }


def _return_problems(call: Instruction[ast.Call]) -> Iterator[_Problem]:
    rest = list(islice(instructions_after(call), 2))
    result: Instruction = call
    may_cast = rest and call.module.release in features.MUSTTAIL_BITCAST
    if may_cast and isinstance(cast := rest[0].node, ast.Cast) and cast.opcode == "bitcast":
        if rest[0].operand(cast.operand).source not in (None, call):
            yield rest[0].span(cast.operand), "a `bitcast` after `musttail` must be of its result"
        result = rest.pop(0)
    if not rest or isinstance(rest[0].node, ast.Broken):
        return
    if not isinstance(rest[0].node, ast.Ret):
        yield call.node.tail or call.node, "a `musttail` call must be followed directly by `ret`"
    elif value := rest[0].node.value:
        returned = rest[0].operand(value).source
        if returned not in (None, result) and not is_keyword(returned, "undef", "poison"):
            yield rest[0].span(value), "after `musttail`, this must be the result of that call"
