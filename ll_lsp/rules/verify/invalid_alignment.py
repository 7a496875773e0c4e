"""Mirrors `LLParser::parseOptionalAlignment`, `parseLoad` and `parseStore`."""

from ll_lsp.checking import Findings, Fix, Rule, Severity, form_check
from ll_lsp.checking.first_fault import Stage, first_fault
from ll_lsp.checking.fixes.spelling import changes_to
from ll_lsp.checking.instructions import accessed_type
from ll_lsp.edit import Edit
from ll_lsp.llvm import ALL, features
from ll_lsp.model import Module
from ll_lsp.model.sizes import bits_of
from ll_lsp.syntax import ast

INVALID_ALIGNMENT = Rule(
    "invalid-alignment",
    Severity.ERROR,
    "Reports an alignment that is not a power of two, is too large, or is missing from an atomic.",
    why="An alignment is in bytes, from 1 to 4,294,967,296. An atomic load or store must state it.",
    bad="@table = global [3 x i32] zeroinitializer, align 12",
    good="@table = global [3 x i32] zeroinitializer, align 4",
    fix="Takes the largest power of two that divides the number, or adds an atomic's natural "
    "alignment. Unsafe: other code may rely on more, or provide less.",
)

_GREATEST_ALIGNMENTS = ((1 << 32, ALL), (1 << 29, ALL - features.LARGE_ALIGNMENTS))


@form_check(INVALID_ALIGNMENT, on=ast.Align)
def alignment(module: Module, node: ast.Align) -> Findings:
    number = node.literal
    if number.value <= 0 or number.value.bit_count() != 1:
        # The largest power of two that divides it promises nothing new.
        mends = [number.value & -number.value] if number.value > 0 else []
        message = "an alignment must be a power of two"
        yield INVALID_ALIGNMENT.at(number, message, fixes=changes_to(number, *mends))
        return
    for limit, releases in _GREATEST_ALIGNMENTS:
        if number.value > limit:
            message = f"an alignment can be at most {limit}"
            fixes = changes_to(number, limit)
            yield INVALID_ALIGNMENT.at(number, message, releases=releases, fixes=fixes)
            return


@form_check(INVALID_ALIGNMENT, on=(ast.Load, ast.Store))
@first_fault(Stage.FLAGS)
def atomic_access(module: Module, node: ast.Load | ast.Store) -> Findings:
    if (atomicity := node.atomicity) and node.align is None:
        size = (bits_of(module.layout, accessed_type(node).type) or 8) // 8
        edit = Edit(ast.between(atomicity.end, atomicity.end), f", align {size}")
        fix = Fix(f"Add `align {size}`", [edit])
        message = f"an atomic `{node.opcode}` needs an `align`"
        yield INVALID_ALIGNMENT.at(atomicity, message, fixes=lambda: [fix])
