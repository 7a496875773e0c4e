"""Mirrors `LLParser::parseInstruction`, `parseValID` and `parseCmpPredicate`."""

from ll_lsp.checking import Finding, Findings, Fix, Rule, Severity, form_check, show
from ll_lsp.checking.first_fault import Stage, first_fault
from ll_lsp.checking.fixes.spelling import changes_to
from ll_lsp.checking.instructions import in_function
from ll_lsp.edit import Edit
from ll_lsp.llvm import ALL, Releases, features, keywords, opcodes, types
from ll_lsp.llvm.releases import NONE
from ll_lsp.model import Module
from ll_lsp.model.value_types import result_type
from ll_lsp.syntax import ast

INVALID_FLAG = Rule(
    "invalid-flag",
    Severity.ERROR,
    "Reports a flag or predicate that its instruction does not have.",
    why="`nsw` and `nuw` are for arithmetic that can wrap, `exact` for division and right shifts, "
    "and fast-math flags for floating-point results. `icmp` and `fcmp` have their own predicates.",
    bad=in_function("i32 %x", "%half = sdiv nsw i32 %x, 2"),
    good=in_function("i32 %x", "%half = sdiv i32 %x, 2"),
    fix="Removes the flag, which is safe because a flag only promises something. Changing a "
    "predicate is unsafe: it guesses at signs and NaNs.",
)

_FAST = keywords.FAST_MATH_FLAGS
_NOT_IN_CONSTANTS = _FAST | {"disjoint", "samesign", "nneg"}
_FLAGGED = (
    *(ast.Binary, ast.Unary, ast.Compare, ast.Select),
    *(ast.Phi, ast.Cast, ast.GetElementPtr, ast.Call),
)


@form_check(INVALID_FLAG, on=ast.Compare)
@first_fault(Stage.OPERATION)
def predicate(module: Module, node: ast.Compare) -> Findings:
    opcode, word = node.opcode, node.predicate
    if word.text not in opcodes.PREDICATES[opcode]:
        fixes = changes_to(word, *opcodes.NEAREST_PREDICATES[opcode].get(word.text, ()))
        yield INVALID_FLAG.at(word, f"`{opcode}` has no predicate `{word.text}`", fixes=fixes)


@form_check(INVALID_FLAG, on=_FLAGGED)
@first_fault(Stage.FLAGS)
def flags(module: Module, node: ast.Instruction) -> Findings:
    opcode, seen = node.opcode, set()
    allowed = opcodes.FLAGS_BY_OPCODE.get(opcode, frozenset())
    for flag in node.flags:
        word = flag.text
        if word not in allowed:
            yield _remove(node, [flag], f"`{opcode}` has no flag `{word}`")
        elif node.constant and word in _NOT_IN_CONSTANTS:
            yield _remove(node, [flag], f"a constant expression cannot be `{word}`")
        elif word in seen and word not in _FAST and opcode != "getelementptr":
            yield _remove(node, [flag], f"`{word}` is given twice")
        seen.add(word)
    result = result_type(module, node) if node.flags and opcode in opcodes.FAST_BY_RESULT else None
    if result and (releases := _without_fast_math(result)):
        message = f"fast-math flags need a floating-point result, and this gives {show(result)}"
        yield _remove(node, list(node.flags), message, releases)


def _without_fast_math(result: types.Type) -> Releases:
    refusing = NONE
    if isinstance(result, types.StructType) and len(set(result.fields)) == 1:
        result, refusing = result.fields[0], ALL - features.STRUCT_FAST_MATH
    else:
        while isinstance(result, types.ArrayType):
            result, refusing = result.element, ALL - features.ARRAY_FAST_MATH
    return refusing if isinstance(result.scalar, types.FloatType) else ALL


def _remove(
    node: ast.Instruction, flags: list[ast.Word], message: str, releases: Releases = ALL
) -> Finding:
    before = (node.keyword, *node.flags)[node.flags.index(flags[0])]
    title = f"Remove `{' '.join(flag.text for flag in flags)}`"
    fix = Fix(title, [Edit(ast.between(before.end, flags[-1].end), "")], safe=True)
    place = ast.between(flags[0].start, flags[-1].end)
    return INVALID_FLAG.at(place, message, releases=releases, fixes=lambda: [fix])
