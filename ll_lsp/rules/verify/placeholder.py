"""The marks that LLVM prints for a broken operand.

Mirrors `LLParser::parseValID`, which reads none of them.
"""

from functools import partial

from ll_lsp.checking import Findings, Rule, Severity, statement_check
from ll_lsp.checking.fixes.operands import operand_fixes
from ll_lsp.model import Instruction, Module
from ll_lsp.syntax import Statement, ast

PLACEHOLDER = Rule(
    "placeholder",
    Severity.ERROR,
    "Reports `<badref>`, `<null operand!>` and the other marks that LLVM prints for a broken "
    "operand.",
    why="LLVM prints these but cannot read them. They show that a pass left a use behind when it "
    "unlinked, deleted or never inserted the definition.",
    bad="define i32 @f(ptr %p) {\n  %v = load i32, ptr <badref>\n  ret i32 %v\n}",
    good="define i32 @f(ptr %p) {\n  %v = load i32, ptr %p\n  ret i32 %v\n}",
    fix="As for an undefined value or label. Unsafe: it guesses.",
)

_MEANINGS = {
    "<badref>": "a value or block that is in no function: it was unlinked, or never inserted",
    "<null operand!>": "an operand that was never set, or was dropped with `dropAllReferences`",
}


@statement_check(PLACEHOLDER, on=ast.Placeholder)
def placeholder(module: Module, user: Statement, node: ast.Placeholder) -> Findings:
    meaning = _MEANINGS.get(node.text, "something that it could not name")
    fixes = partial(operand_fixes, user, node) if isinstance(user, Instruction) else None
    yield PLACEHOLDER.at(node, f"`{node.text}` is what LLVM prints for {meaning}", fixes=fixes)
