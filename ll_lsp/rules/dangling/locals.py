"""Uses of values and blocks that their function does not define."""

from collections.abc import Iterator
from itertools import islice
from typing import cast

from ll_lsp.edit import edits
from ll_lsp.edit.changes import Edit
from ll_lsp.ir.bodies import function_named
from ll_lsp.ir.function import Block, Function, Instruction
from ll_lsp.ir.module import Module
from ll_lsp.llvm.types import LABEL
from ll_lsp.rules.checks import Findings, function_check, statement_check
from ll_lsp.rules.finding import Fix, Related, Rule, Severity
from ll_lsp.rules.mending import phis, values
from ll_lsp.syntax import ast, names
from ll_lsp.syntax.lookalikes import nearest
from ll_lsp.syntax.statement import Span, Statement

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
    fix="Uses the nearest name or creates the block; in a phi, retargets or removes the entry. "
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


@function_check
def undefined_locals(module: Module, function: Function) -> Findings:
    defined = function.locals
    if not function.names_known:
        return
    for user, ref in function.doubtful_uses:
        if user[ref] not in defined:
            yield from _undefined(module, user, ref)


def _undefined(module: Module, user: Instruction[ast.Node], ref: ast.LocalRef) -> Findings:
    name, function = user[ref], user.block.function
    if function.damaged and names.is_numbered(name):
        return  # A broken statement may have taken that number, or opened that block.
    rule, what = (UNDEFINED_LABEL, "block") if ref.type is LABEL else (UNDEFINED_VALUE, "value")
    message = f"`{function.name}` has no {what} `{name}`"
    yield rule.at(user.span(ref), message, fixes=lambda: _fixes(module, user, ref))


@statement_check(ast.Placeholder)
def placeholder(module: Module, statement: Statement[ast.Node], node: ast.Placeholder) -> Findings:
    meaning = _MEANINGS.get(node.text, "something that it could not name")
    yield PLACEHOLDER.at(
        node,
        f"`{node.text}` is what LLVM prints for {meaning}",
        fixes=lambda: _fixes(module, statement, node) if isinstance(statement, Instruction) else (),
    )


@statement_check(ast.BlockAddress)
def block_address(
    module: Module, statement: Statement[ast.Node], node: ast.BlockAddress
) -> Findings:
    function, name = function_named(module, statement[node.function]), statement[node.block]
    if not function or not function.names_known or isinstance(function.locals.get(name), Block):
        return
    labels = function.block_names.of(name)
    yield UNDEFINED_LABEL.at(
        node.block,
        f"`{function.name}` has no block `{name}`",
        related=[Related(function.header.span(), "the function")],
        fixes=lambda: (
            Fix(f"Change to `{n}`", [Edit(node.block, n)]) for n in nearest(name, labels)
        ),
    )


def _fixes(module: Module, user: Instruction[ast.Node], operand: ast.Value) -> Iterator[Fix]:
    for attachment in user.form.all(ast.Attachment):
        if attachment.start <= operand.start < attachment.end:
            yield Fix(f"Remove `{attachment.kind.text}`", [Edit(user.span(attachment), "")])
            return
    if operand.type is not LABEL:
        yield from values.stand_ins(module, user, operand)
    elif isinstance(user.node, ast.Phi):
        yield from _entry_fixes(module, next(p for p in user.block.phis if p is user), operand)
    elif isinstance(operand, ast.LocalRef):
        yield from _branch_fixes(module, user, operand)


def _entry_fixes(module: Module, phi: Instruction[ast.Phi], label: ast.Value) -> Iterator[Fix]:
    entry = next((entry for entry in phi.node.entries if entry.block is label), None)
    if entry is None:
        return
    for block in dict.fromkeys(phis.unlisted_predecessors(phi)):
        if phis.can_come_from(phi, entry.value, block):
            yield Fix(f"Change to `{block.name}`", [Edit(phi.span(label), block.name)])
    yield Fix("Remove this entry", phis.remove_entries(module, phi, [entry]))


def _branch_fixes(module: Module, user: Instruction[ast.Node], ref: ast.LocalRef) -> Iterator[Fix]:
    name, function, node = user[ref], user.block.function, user.node
    if not isinstance(node, ast.Br | ast.Switch | ast.IndirectBr | ast.Call):
        return
    unwinds = isinstance(node, ast.Call) and node.opcode.text == "invoke" and ref is node.targets[1]
    alike = [] if names.is_numbered(name) else function.block_names.of(name)
    blocks = {n: b for n in alike if _is_pad(b := cast(Block, function.locals[n])) == unwinds}
    similar = [blocks[other] for other in nearest(name, blocks)]
    # A block that nothing branches to is the likeliest to have been meant.
    similar.sort(key=lambda block: bool(block.predecessors))
    orphans = islice((block for block in function.orphans if _is_pad(block) == unwinds), 2)
    for other in dict.fromkeys([*similar, *orphans]):
        entries = phis.entries_for_new_edge(module, user.block, other)
        yield Fix(f"Change to `{other.name}`", [Edit(user.span(ref), other.name), *entries])
    if function.end and not unwinds and not names.is_numbered(name):
        brace = function.end.span()
        own_line = edits.indentation(function.end) is not None
        start = brace.chunk.line_start(brace.start) if own_line else brace.start
        block = f"{name[1:]}:\n{edits.indentation(user) or '  '}unreachable\n"
        yield Fix(f"Create the block `{name}`", [Edit(Span(function.end, start, start), block)])


def _is_pad(block: Block) -> bool:
    first = block.first_non_phi
    return first is not None and isinstance(
        first.node, ast.LandingPad | ast.FuncletPad | ast.CatchSwitch
    )
