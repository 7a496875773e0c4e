"""Branches to a function's first block. Mirrors `Verifier::visitFunction`."""

from ll_lsp.checking import Findings, Fix, Related, Rule, Severity, function_check
from ll_lsp.edit import edges
from ll_lsp.model import Function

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


@function_check(BRANCH_TO_ENTRY)
def branches_to_entry(function: Function) -> Findings:
    if not function.blocks:
        return
    entry = function.blocks[0]
    for source in dict.fromkeys(entry.predecessors):
        last = source.instructions[-1]
        for ref in last.form.local_uses:
            if function.block(last, ref) is entry:
                yield BRANCH_TO_ENTRY.at(
                    last.span(ref),
                    f"`{entry.name}` is the entry block, which nothing may branch to",
                    related=[Related(entry.name_span, "the entry block")],
                    fixes=lambda: [Fix("Add an entry block", edges.new_entry(entry, entry))],
                )
