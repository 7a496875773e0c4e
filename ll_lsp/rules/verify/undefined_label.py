"""Uses of values and blocks that their function does not define."""

from collections.abc import Iterator
from typing import cast

from ll_lsp.checking.checks import Findings, function_check, statement_check
from ll_lsp.checking.finding import Fix, Related, Rule, Severity
from ll_lsp.checking.fixes import labels as label_fixes
from ll_lsp.checking.fixes import operands as value_fixes
from ll_lsp.edit.changes import Edit
from ll_lsp.edit.edges import Jump
from ll_lsp.llvm.types import LABEL
from ll_lsp.model.bindings import means_displaced_entry
from ll_lsp.model.bodies import function_named
from ll_lsp.model.function import Block, Function, Instruction
from ll_lsp.model.module import Module
from ll_lsp.rules.verify.redefinition import renumbering_fixes
from ll_lsp.syntax import ast, names
from ll_lsp.syntax.lookalikes import nearest
from ll_lsp.syntax.statement import Statement

UNDEFINED_VALUE = Rule(
    "undefined-value",
    Severity.ERROR,
    "Reports a `%name` that is neither a parameter nor the result of an instruction.",
    why="LLVM refuses to read the module. After a pass, it means that a definition was erased or "
    "moved to another function while this use remained.",
    bad="define i32 @f(i32 %amount) {\n  ret i32 %amuont\n}",
    good="define i32 @f(i32 %amount) {\n  ret i32 %amount\n}",
    fix="Uses the nearest name or another value of the right type, or `poison`, or removes an "
    "instruction that nothing uses. Unsafe: it guesses.",
)
UNDEFINED_LABEL = Rule(
    "undefined-label",
    Severity.ERROR,
    "Reports a branch, phi or `blockaddress` that names a block which does not exist.",
    why="LLVM refuses to read the module.",
    bad="define void @f() {\n  br label %finsh\nfinish:\n  ret void\n}",
    good="define void @f() {\n  br label %finish\nfinish:\n  ret void\n}",
    fix="Goes to the nearest name or to where the missing block led, drops the edge, or creates "
    "the block, each with the phi entries concerned. In a phi, retargets or removes the entry. "
    "Unsafe: it guesses.",
)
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


@function_check(UNDEFINED_LABEL, UNDEFINED_VALUE)
def undefined_locals(function: Function) -> Findings:
    defined = function.locals
    if not function.names_known:
        return
    for user, ref in function.doubtful_uses:
        if user[ref] not in defined:
            yield from _undefined(user, ref)


def _undefined(user: Instruction[ast.Node], ref: ast.LocalRef) -> Findings:
    name, function = user[ref], user.block.function
    if function.damaged and names.is_numbered(name):
        return  # A broken statement may have taken that number, or opened that block.
    rule, what = (UNDEFINED_LABEL, "block") if ref.type is LABEL else (UNDEFINED_VALUE, "value")
    message = f"`{function.name}` has no {what} `{name}`"
    yield rule.at(user.span(ref), message, fixes=lambda: operand_fixes(user, ref))


@statement_check(PLACEHOLDER, on=ast.Placeholder)
def placeholder(module: Module, statement: Statement[ast.Node], node: ast.Placeholder) -> Findings:
    meaning = _MEANINGS.get(node.text, "something that it could not name")
    yield PLACEHOLDER.at(
        node,
        f"`{node.text}` is what LLVM prints for {meaning}",
        fixes=lambda: operand_fixes(statement, node) if isinstance(statement, Instruction) else (),
    )


@statement_check(UNDEFINED_LABEL, on=ast.BlockAddress)
def block_address(
    module: Module, statement: Statement[ast.Node], node: ast.BlockAddress
) -> Findings:
    function, name = function_named(module, statement[node.function]), statement[node.block]
    if not function or not function.names_known or isinstance(function.locals.get(name), Block):
        return

    def fixes() -> Iterator[Fix]:
        for other in nearest(name, function.block_names.of(name)):
            yield Fix(f"Change to `{other}`", [Edit(node.block, other)])
        yield from label_fixes.creation(function, name)

    yield UNDEFINED_LABEL.at(
        node.block,
        f"`{function.name}` has no block `{name}`",
        related=[Related(function.header.span(), "the function")],
        fixes=fixes,
    )


def operand_fixes(user: Instruction[ast.Node], operand: ast.Value) -> Iterator[Fix]:
    """For an operand that names nothing, or a block in place of a value, or the reverse."""
    for attachment in user.node.attachments if isinstance(user.node, ast.Instruction) else ():
        if attachment.start <= operand.start < attachment.end:
            yield Fix(f"Remove `{attachment.kind.text}`", [Edit(user.span(attachment), "")])
            return
    if isinstance(operand, ast.LocalRef) and means_displaced_entry(user, operand):
        yield from renumbering_fixes(user.block.function)
    if operand.type is not LABEL:
        yield from value_fixes.stand_ins(user, operand)
    elif isinstance(user.node, ast.Phi):
        yield from label_fixes.in_phi(cast("Instruction[ast.Phi]", user), operand)
    elif isinstance(operand, ast.LocalRef) and user is user.block.terminator:
        yield from label_fixes.in_terminator(cast(Jump, user), operand)
