"""Casts between types that they cannot convert. Mirrors `CastInst::castIsValid`."""

from ll_lsp.checking import Findings, Rule, Severity, form_check, show
from ll_lsp.checking.first_fault import Stage, first_fault
from ll_lsp.checking.fixes.spelling import changes_to
from ll_lsp.checking.instructions import in_function, opcode_and_flags, type_of
from ll_lsp.llvm import ALL, casts, features, types
from ll_lsp.model import Module
from ll_lsp.syntax import ast

INVALID_CAST = Rule(
    "invalid-cast",
    Severity.ERROR,
    "Reports a cast that cannot convert between its two types.",
    why="Each cast does one thing: `trunc` narrows integers, `bitcast` keeps every bit, and "
    "`addrspacecast` alone changes a pointer's address space.",
    bad=in_function("i32 %x", "%wide = trunc i32 %x to i64"),
    good=in_function("i32 %x", "%wide = zext i32 %x to i64"),
    fix="Offers each cast that does convert the types. Unsafe: it guesses at the sign.",
)

_KINDS = {
    types.IntType: "an integer",
    types.FloatType: "a floating-point number",
    types.PointerType: "a pointer",
}
_SIGNED = ("sext", "sitofp", "fptosi")
_UNSIGNED = ("zext", "uitofp", "fptoui")


@form_check(INVALID_CAST, on=ast.Cast)
@first_fault(Stage.OPERATION)
def cast(module: Module, node: ast.Cast) -> Findings:
    opcode, source, target = node.opcode, type_of(node.operand), node.to.type
    old, new = source.scalar, target.scalar
    if not casts.converts(opcode, source, target):
        reason = _bitcast_limit(source, target) if opcode == "bitcast" else _limit(node)
        message = f"`{opcode}` cannot turn {show(source)} into {show(target)}: {reason}"
        fixes = changes_to(opcode_and_flags(node), *_right_casts(opcode, source, target))
        yield INVALID_CAST.at(node.keyword, message, fixes=fixes)
    elif opcode == "ptrtoaddr" and isinstance(old, types.PointerType):
        wanted = types.IntType(module.layout.pointer(old.space).index_bits)
        if new is not wanted:
            message = f"an address of {show(old)} is {show(wanted)}, and `ptrtoaddr` cannot resize"
            fixes = changes_to(node.to, types.with_scalar(target, wanted))
            yield INVALID_CAST.at(node.to, message, fixes=fixes)
    elif opcode in ("ptrtoint", "inttoptr"):
        pointer = old if opcode == "ptrtoint" else new
        assert isinstance(pointer, types.PointerType)
        if pointer.space in module.layout.non_integral_spaces and not node.constant:
            message = f"the data layout says that {show(pointer)} has no integer value"
            yield INVALID_CAST.at(node.keyword, message, releases=ALL - features.NON_INTEGRAL_CASTS)


def _right_casts(written: str, source: types.Type, target: types.Type) -> list[str]:
    opcodes = [*(opcode for opcode in casts.CONVERSIONS if opcode != "ptrtoaddr"), "bitcast"]
    valid = [opcode for opcode in opcodes if casts.converts(opcode, source, target)]
    alike = next((family for family in (_SIGNED, _UNSIGNED) if written in family), ())
    return sorted(valid, key=lambda opcode: opcode not in alike)


def _limit(node: ast.Cast) -> str:
    source, target = type_of(node.operand), node.to.type
    takes, gives, growth = casts.CONVERSIONS[node.opcode]
    if not isinstance(source.scalar, takes):
        return f"it takes {_KINDS[takes]}"
    if not isinstance(target.scalar, gives):
        return f"it gives {_KINDS[gives]}"
    if casts.lanes(source) != casts.lanes(target):
        return "it keeps the number of elements"
    if growth is None:
        return "the address space must change"
    return f"the result must be {'wider' if growth > 0 else 'narrower'}"


def _bitcast_limit(source: types.Type, target: types.Type) -> str:
    old, new = source.scalar, target.scalar
    if isinstance(old, types.PointerType) and isinstance(new, types.PointerType):
        return f"it keeps the {'number of pointers' if old.space == new.space else 'address space'}"
    if isinstance(old, types.PointerType) or isinstance(new, types.PointerType):
        return "a pointer stays a pointer"
    old_bits, new_bits = casts.width(source), casts.width(target)
    if not old_bits or not new_bits:
        return "it works on scalars and vectors"
    if old_bits == new_bits:
        return "a scalable size stays scalable"
    return f"it keeps the size, and these have {old_bits} and {new_bits} bits"
