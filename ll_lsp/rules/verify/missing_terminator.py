"""Blocks with no terminator or with two, and branches to the entry block."""

from bisect import bisect_right
from collections.abc import Iterator

from ll_lsp.checking.checks import Findings, function_check
from ll_lsp.checking.finding import Fix, Related, Rule, Severity
from ll_lsp.edit import edges, edits
from ll_lsp.edit.changes import Change, Removal, removal
from ll_lsp.llvm.types import VOID
from ll_lsp.model.funclets import pad_of
from ll_lsp.model.function import Block, Function, Instruction
from ll_lsp.syntax import ast, comments
from ll_lsp.syntax.statement import Statement

MISSING_TERMINATOR = Rule(
    "missing-terminator",
    Severity.ERROR,
    "Reports a block that does not end in `br`, `ret` or another terminator.",
    why="Control never falls through to the next block. LLVM refuses to read the module, and says "
    "only that it expected an instruction at the next label.",
    bad="define void @f() {\nentry:\n  %x = alloca i32\nexit:\n  ret void\n}",
    good="define void @f() {\nentry:\n  %x = alloca i32\n  br label %exit\nexit:\n  ret void\n}",
    fix="Branches to the next block, returns, or adds `unreachable`. Unsafe: it guesses.",
)
HIDDEN_BLOCK = Rule(
    "hidden-block",
    Severity.WARNING,
    "Reports instructions that follow a terminator with no label between.",
    why="LLVM silently puts them in a new, nameless block that nothing reaches. They never run, "
    "and the block takes a number, which shifts every later one. A front end that emits a branch "
    "after a `ret`, or a pass that leaves the old terminator in place, causes this.",
    bad="define void @f() {\n  ret void\n  unreachable\n}",
    good="define void @f() {\n  ret void\n}",
    fix="Removes the instructions that never run, or the terminator before them. Unsafe: either "
    "may be the one that was meant.",
)
BRANCH_TO_ENTRY = Rule(
    "branch-to-entry",
    Severity.ERROR,
    "Reports a branch to a function's first block.",
    why="The entry block runs once, so LLVM's verifier allows it no predecessor. A loop needs a "
    "block of its own.",
    bad="define void @spin() {\nloop:\n  br label %loop\n}",
    good="define void @spin() {\nentry:\n  br label %loop\nloop:\n  br label %loop\n}",
    fix="Adds an entry block that goes to it. Unsafe: the branch may be what is wrong.",
)


@function_check(MISSING_TERMINATOR, HIDDEN_BLOCK, BRANCH_TO_ENTRY)
def block_ends(function: Function) -> Findings:
    for block in function.blocks:
        if not block.terminated:
            yield from _unterminated(block)
        if block.label is None and block.index and not block.predecessors:
            yield from _hidden(block)
    for source in dict.fromkeys(function.blocks[0].predecessors) if function.blocks else ():
        yield from _to_entry(source)


def _unterminated(block: Block) -> Findings:
    function = block.function
    last = block.instructions[-1] if block.instructions else None
    is_last = block is function.blocks[-1]
    if last and isinstance(last.node, ast.Broken):
        return
    if (is_last and function.end is None) or (not function.names_known and not last):
        return
    if not is_last and function.blocks[block.index + 1] in function.redefinitions:
        return
    if block in function.redefinitions:
        return
    final = _last_statement(block)
    place = final.span() if final else block.name_span
    state = "ends without a terminator" if final else "is empty"
    message = f"block `{block.name}` {state}; every block must end in `br`, `ret` or the like"
    yield MISSING_TERMINATOR.at(place, message, fixes=lambda: _terminators(block))


def _last_statement(block: Block) -> Instruction[ast.Node] | None:
    """Debug records count too."""
    statements = block.function.statements
    end = bisect_right(statements, block.index, key=lambda statement: statement.block.index)
    return statements[end - 1] if end and statements[end - 1].block is block else None


def _terminators(block: Block) -> Iterator[Fix]:
    function = block.function
    own = _last_statement(block)
    last: Statement[ast.Node] = own or block.label or function.header
    indent = "  " if not own and edits.indentation(last) is not None else ""

    def ending(text: str) -> Fix:
        return Fix(f"End it with `{text}`", [edits.insert_after(last, indent + text)])

    expecting = [other for other in edges.claiming(function, block.name) if other.index]
    following = function.blocks[block.index + 1 : block.index + 2]
    for target in [other for other in expecting or following if not pad_of(other)][:1]:
        fix = ending(f"br label {target.name}")
        yield fix._replace(edits=[*fix.edits, *edges.added(block, target)])
    if function.node and function.node.signature.result is VOID:
        yield ending("ret void")
    yield ending("unreachable")


def _hidden(block: Block) -> Findings:
    function = block.function
    before = function.blocks[block.index - 1].terminator
    if not block.instructions or before is None or not function.edges_known:
        return
    first = block.instructions[0]
    between = comments.comments_in(before.span().after.to(first.span().before))
    if any(comment.text.startswith(comments.OLD_LABEL) for comment in between):
        return
    yield HIDDEN_BLOCK.at(
        first.span(),
        f"this follows a terminator, so it never runs: it starts a nameless block, `{block.name}`, "
        "that nothing reaches",
        related=[Related(before.span(), "the block already ends here")],
        fixes=lambda: _unhide(block, before),
    )


def _unhide(block: Block, before: Instruction[ast.Node]) -> Iterator[Fix]:
    function = block.function
    last = _last_statement(block)
    assert last is not None
    inside = function.statements[block.first_statement.index : last.index + 1]
    defined = [block.name, *(statement.name for statement in inside if statement.name)]
    uses = [use for name in defined for use in function.uses.get(name, [])]
    if function.locals.get(block.name) is not block:
        uses = [use for use in uses if use.user[use.value] != block.name]
    if all(use.user.block is block for use in uses):
        changes: list[Change] = [Removal(function, block), *map(removal, inside)]
        yield Fix("Remove what never runs", changes + _unlisted(block))
    targets = before.block.successors + block.successors
    if before.name is None and not any(target.phis for target in [block, *targets]):
        yield Fix(
            "Remove the earlier terminator",
            [Removal(function, block), removal(before), *_unlisted(block)],
        )


def _unlisted(block: Block) -> list[Change]:
    """Takes a block out of its successors' comments."""
    successors = dict.fromkeys(block.successors)
    return [edit for target in successors for edit in edges.relisted(target, {block.name}, [])]


def _to_entry(source: Block) -> Findings:
    last, entry = source.instructions[-1], source.function.blocks[0]
    for ref in last.form.local_uses:
        if source.function.block(last, ref) is entry:
            message = f"`{entry.name}` is the entry block, which nothing may branch to"
            yield BRANCH_TO_ENTRY.at(
                last.span(ref),
                message,
                related=[Related(entry.name_span, "the entry block")],
                fixes=lambda: [Fix("Add an entry block", edges.new_entry(entry, entry))],
            )
