"""Instructions that follow a terminator with no label between."""

from collections.abc import Iterator
from itertools import takewhile

from ll_lsp.checking import Findings, Fix, Related, Rule, Severity, function_check
from ll_lsp.edit import Change, Removal, edges
from ll_lsp.edit.changes import removal
from ll_lsp.model import Block, Function, Instruction
from ll_lsp.syntax import comments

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


@function_check(HIDDEN_BLOCK)
def hidden_blocks(function: Function) -> Findings:
    for block in function.blocks:
        if block.label is None and block.index and not block.predecessors:
            yield from _hidden(block)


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


def _unhide(block: Block, before: Instruction) -> Iterator[Fix]:
    function = block.function
    onward = function.statements[block.first_statement.index :]
    inside = list(takewhile(lambda statement: statement.block is block, onward))
    defined = [block.name, *(statement.name for statement in inside if statement.name)]
    uses = [use for name in defined for use in function.uses.get(name, [])]
    if function.locals.get(block.name) is not block:
        uses = [use for use in uses if use.user[use.value] != block.name]
    if all(use.user.block is block for use in uses):
        changes: list[Change] = [Removal(function, block), *map(removal, inside)]
        yield Fix("Remove what never runs", changes + _unlisted(block))
    targets = before.block.successors + block.successors
    if before.name is None and not any(target.phis for target in [block, *targets]):
        changes = [Removal(function, block), removal(before)]
        yield Fix("Remove the earlier terminator", changes + _unlisted(block))


def _unlisted(block: Block) -> list[Change]:
    """Takes a block out of its successors' comments."""
    successors = dict.fromkeys(block.successors)
    return [edit for target in successors for edit in edges.relisted(target, {block.name}, [])]
