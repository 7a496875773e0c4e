"""The operands and results of instructions that compute a value, such as `add` and `select`."""

from collections.abc import Iterator

from ll_lsp.checking import Findings, Fix, form_check, show
from ll_lsp.checking.first_fault import Stage, first_fault
from ll_lsp.checking.fixes.spelling import changes_to
from ll_lsp.checking.instructions import at_type, opcode_and_flags, type_of
from ll_lsp.edit import Edit
from ll_lsp.llvm import casts, features, opcodes, types
from ll_lsp.model import Module
from ll_lsp.model.type_facts import acting_as_token, is_opaque, is_value_type
from ll_lsp.model.value_types import member_type, result_type
from ll_lsp.rules.verify.invalid_operand.rule import INVALID_OPERAND, same_type
from ll_lsp.syntax import ast

_COUNTERPARTS = {
    **{opcode: (f"f{opcode}",) for opcode in ("add", "sub", "mul")},
    **{f"f{opcode}": (opcode,) for opcode in ("add", "sub", "mul")},
    **{sign + stem: (f"f{stem}",) for stem in ("div", "rem") for sign in "su"},
    **{f"f{stem}": (f"s{stem}", f"u{stem}") for stem in ("div", "rem")},
}


@form_check(INVALID_OPERAND, on=(ast.Binary, ast.Unary))
@first_fault(Stage.OPERANDS)
def arithmetic(module: Module, node: ast.Binary | ast.Unary) -> Findings:
    opcode = node.opcode
    operand = node.left if isinstance(node, ast.Binary) else node.operand
    scalar = type_of(operand).scalar
    integers = opcode in opcodes.INTEGER_BINARY
    wanted, other = (types.IntType, types.FloatType)[:: 1 if integers else -1]
    if opcode != "freeze" and not isinstance(scalar, wanted):
        kind = "integers" if integers else "floating-point numbers"
        mends = _COUNTERPARTS.get(opcode, ()) if isinstance(scalar, other) else ()
        message = f"`{opcode}` works on {kind}, not {show(operand.type)}"
        fixes = changes_to(opcode_and_flags(node), *mends)
        yield INVALID_OPERAND.at(at_type(operand), message, fixes=fixes)
    if isinstance(node, ast.Binary):
        yield from same_type(node.right, type_of(operand), "like the first operand")


@form_check(INVALID_OPERAND, on=ast.Compare)
@first_fault(Stage.OPERANDS)
def comparison(module: Module, node: ast.Compare) -> Findings:
    opcode, scalar = node.opcode, type_of(node.left).scalar
    right = None
    if isinstance(scalar, types.FloatType):
        right = "fcmp"
    elif isinstance(scalar, types.IntType | types.PointerType):
        right = "icmp"
    if right != opcode:
        kind = "integers and pointers" if opcode == "icmp" else "floating-point numbers"
        message = f"`{opcode}` compares {kind}, not {show(node.left.type)}"
        yield INVALID_OPERAND.at(at_type(node.left), message, fixes=lambda: _turn_into(node, right))
    yield from same_type(node.right, type_of(node.left), "like the first operand")


def _turn_into(node: ast.Compare, opcode: str | None) -> Iterator[Fix]:
    if opcode is None:
        return
    written = node.predicate.text
    kept = (written,) if written in opcodes.PREDICATES[opcode] else ()
    head = ast.between(node.keyword.start, node.predicate.end)
    for predicate in kept or opcodes.NEAREST_PREDICATES[opcode].get(written, ()):
        yield Fix(f"Change to `{opcode} {predicate}`", [Edit(head, f"{opcode} {predicate}")])


@form_check(INVALID_OPERAND, on=ast.Select)
@first_fault(Stage.OPERANDS)
def select(module: Module, node: ast.Select) -> Findings:
    condition, chosen = type_of(node.condition), type_of(node.if_true)
    place = at_type(node.condition)
    if condition.scalar is not types.I1:
        message = f"a condition must be `i1` or a vector of `i1`, not {show(condition)}"
        yield INVALID_OPERAND.at(place, message)
    yield from same_type(node.if_false, chosen, "like the other choice")
    if casts.lanes(condition) not in (None, casts.lanes(chosen)):
        message = f"{show(condition)} chooses between vectors of its length, not {show(chosen)}"
        yield INVALID_OPERAND.at(place, message)
    if chosen is types.TOKEN:
        message = "`select` cannot choose a `token`: its origin must stay evident"
        yield INVALID_OPERAND.at(at_type(node.if_true), message)


@form_check(INVALID_OPERAND, on=ast.Phi)
@first_fault(Stage.OPERANDS)
def phi(module: Module, node: ast.Phi) -> Findings:
    ref = node.type_ref
    if releases := acting_as_token(ref.type):
        message = f"`phi` cannot merge a {show(ref.type)}: its origin must stay evident"
        yield INVALID_OPERAND.at(ref, message, releases=releases)


@form_check(
    INVALID_OPERAND, on=(ast.Phi, ast.VaArg, ast.Unary, ast.Select, ast.Cast, ast.ExtractValue)
)
@first_fault(Stage.RESULT)
def result(module: Module, node: ast.Instruction) -> Findings:
    given, opcode = result_type(module, node), node.opcode
    if given is types.METADATA:
        yield INVALID_OPERAND.at(node.keyword, f"`{opcode}` cannot give `metadata`")
    elif is_opaque(module, given):
        message = f"{show(given)} is opaque, so `{opcode}` cannot give it"
        yield INVALID_OPERAND.at(node.keyword, message, releases=features.OPAQUE_VALUE_CHECK)


@form_check(INVALID_OPERAND, on=(ast.ExtractValue, ast.InsertValue))
@first_fault(Stage.OPERANDS)
def member(module: Module, node: ast.ExtractValue | ast.InsertValue) -> Findings:
    reached = type_of(node.aggregate)
    if not isinstance(reached, types.StructType | types.ArrayType | types.NamedType):
        message = f"`{node.opcode}` works on structs and arrays, not {show(reached)}"
        if isinstance(reached, types.VectorType):
            message += f": use `{node.opcode.replace('value', 'element')}`"
        yield INVALID_OPERAND.at(at_type(node.aggregate), message)
    elif isinstance(node, ast.InsertValue):
        inner = member_type(module, reached, [index.value for index in node.indices])
        if inner and is_value_type(module, inner):
            yield from same_type(node.element, inner, "like the member that it replaces")


@form_check(INVALID_OPERAND, on=(ast.ExtractElement, ast.InsertElement, ast.ShuffleVector))
@first_fault(Stage.OPERANDS)
def vector(
    module: Module, node: ast.ExtractElement | ast.InsertElement | ast.ShuffleVector
) -> Findings:
    value = node.left if isinstance(node, ast.ShuffleVector) else node.vector
    if not isinstance(value.type, types.VectorType):
        message = f"`{node.opcode}` works on vectors, not {show(value.type)}"
        yield INVALID_OPERAND.at(at_type(value), message)
    elif isinstance(node, ast.InsertElement):
        yield from same_type(node.element, value.type.element, "like the other elements")
    elif isinstance(node, ast.ShuffleVector):
        yield from same_type(node.right, value.type, "like the first vector")
