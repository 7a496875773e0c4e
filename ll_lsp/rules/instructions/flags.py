"""Which instruction takes which flags. An instruction's check asks once its operands are right."""

from collections.abc import Iterator

from ll_lsp.checking.finding import Finding, Fix
from ll_lsp.checking.wording import show
from ll_lsp.edit.changes import Edit
from ll_lsp.llvm import features, keywords, opcodes, types
from ll_lsp.llvm.releases import ALL, NONE, Releases
from ll_lsp.model.module import Module
from ll_lsp.model.value_types import result_type
from ll_lsp.rules.instructions.codes import INVALID_FLAG
from ll_lsp.syntax import ast

_FAST = keywords.FAST_MATH_FLAGS
_BY_RESULT = ("select", "phi", "call")
"""These take fast-math flags only if they give floating-point numbers."""
FLAGS_BY_OPCODE = {
    **dict.fromkeys(("add", "sub", "mul", "shl", "trunc"), frozenset({"nuw", "nsw"})),
    **dict.fromkeys(("udiv", "sdiv", "lshr", "ashr"), frozenset({"exact"})),
    **dict.fromkeys((*opcodes.FLOAT_BINARY, *_BY_RESULT), _FAST),
    **dict.fromkeys(("fneg", "fcmp", "fptrunc", "fpext", "sitofp"), _FAST),
    "or": frozenset({"disjoint"}),
    "icmp": frozenset({"samesign"}),
    "zext": frozenset({"nneg"}),
    "uitofp": _FAST | {"nneg"},
    "getelementptr": frozenset({"inbounds", "nusw", "nuw"}),
}
_NOT_IN_CONSTANTS = _FAST | {"disjoint", "samesign", "nneg"}


def flag_faults(module: Module, node: ast.Instruction) -> Iterator[Finding]:
    opcode = node.opcode
    allowed = FLAGS_BY_OPCODE.get(opcode, frozenset())
    seen = set()
    for flag in node.flags:
        word = flag.text
        if word not in allowed:
            yield _remove(node, [flag], f"`{opcode}` has no flag `{word}`")
        elif node.constant and word in _NOT_IN_CONSTANTS:
            yield _remove(node, [flag], f"a constant expression cannot be `{word}`")
        elif word in seen and word not in _FAST and opcode != "getelementptr":
            yield _remove(node, [flag], f"`{word}` is given twice")
        seen.add(word)
    result = result_type(module, node) if node.flags and opcode in _BY_RESULT else None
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
