"""Phis that are not at the start of their block. Mirrors `Verifier::visitPHINode`."""

from ll_lsp.checking import Findings, Fix, Related, Rule, Severity, instruction_check
from ll_lsp.edit.naming import moved
from ll_lsp.model import Instruction
from ll_lsp.syntax import ast

_EXAMPLE = "define i32 @f() {{\nentry:\n  br label %next\nnext:\n  {}\n  {}\n  ret i32 %v\n}}"
_PHI, _OTHER = "%v = phi i32 [ 0, %entry ]", "%slot = alloca i32"

MISPLACED_PHI = Rule(
    "misplaced-phi",
    Severity.ERROR,
    "Reports a phi that follows another kind of instruction in its block.",
    why="A block's phis all take their values at once, on entry, so LLVM's verifier wants them "
    "first.",
    bad=_EXAMPLE.format(_OTHER, _PHI),
    good=_EXAMPLE.format(_PHI, _OTHER),
    fix="Moves the phi up. Unsafe: a label may be missing instead.",
)


@instruction_check(MISPLACED_PHI, on=ast.Phi)
def misplaced_phi(phi: Instruction[ast.Phi]) -> Findings:
    block = phi.block
    if block.function.is_excerpt:
        return
    previous = block.function.statements[phi.index - 1]
    if phi is not block.instructions[0] and not isinstance(previous.node, ast.Phi | ast.Broken):
        title = "Move it to the start of the block"
        yield MISPLACED_PHI.at(
            phi.node.keyword,
            "a phi must come before every other instruction of its block",
            related=[Related(previous.span(), "this comes before it")],
            fixes=lambda: [Fix(title, moved(phi, block.first_statement, "phi"))],
        )
