#!/usr/bin/env python3
"""Writes docs/rules.md from the rules' own pages."""

import argparse
from pathlib import Path

from ll_lsp.checking.pages import page
from ll_lsp.checking.registry import all_rules

TARGET = Path(__file__).resolve().parent.parent / "docs" / "rules.md"
INTRODUCTION = """\
<!-- Written by scripts/generate_rule_docs.py. Edit the rules, then run it. -->
# Rules

`ll-lsp explain CODE` prints a rule's page. [Configuration](configuration.md) says how to select
rules, change their severities and ignore a finding.

An *error* means that LLVM rejects the file. A *warning* means that LLVM accepts it, but it is
undefined behaviour, silently loses something, or is almost certainly a bug. A *hint* is worth
knowing. The table has each rule's usual severity; a finding's own follows what LLVM does with it.
"""
UNCHECKED = (
    # One sentence of Markdown each, which says what `llvm-as` would reject.
    "The order and the values of the fields of ThinLTO summary entries (`^0 = …`).",
    "What only folding shows of a constant expression, such as two `switch` cases that come out "
    "equal, or a struct index that comes out beyond the last field.",
    "The number of indices in a `uselistorder` for a constant, for a global that is used inside a "
    "constant or ordered inside a function, and for a block in a module with `blockaddress`.",
    "The operands of a call to an old intrinsic that LLVM expands into other instructions. It "
    "checks none of them itself, and may crash on a wrong one.",
    "That no `llvm.experimental.noalias.scope.decl` dominates another of the same scope. LLVM "
    "accepts that too, unless it is given `-verify-noalias-scope-decl-dom`.",
    "The rules of forks of LLVM. The editor setting `externalVerifier` runs a fork's own tool.",
)
"""The checks that LLVM makes and ll-lsp does not."""
UNREPORTED = {
    # What LLVM's manuals call undefined or demand, by why no rule reports it.
    "It depends on values at run time": (
        "Memory that is written on only some paths, or that a callee may have written.",
        "A division, a shift, an index, an `llvm.assume` or a flag such as `nsw`, `exact` or "
        "`inbounds` that fails only for some operands, and fixed-point overflow.",
        "`!range`, `!nonnull`, `!align`, `!dereferenceable`, `!callees` and `!noalias.addrspace` "
        "that a value breaks.",
        "`willreturn`, `mustprogress`, `speculatable`, `returned` and `initializes`.",
        "Resuming or destroying a coroutine that is not suspended, and resuming a finished one.",
        "A rounding mode or floating-point environment that is not the one declared.",
    ),
    "It needs to know which pointers alias, across functions or threads": (
        "`!tbaa`, `!alias.scope`, `!invariant.load`, `!invariant.group`, `!captures`, `inrange` "
        "and `llvm.loop.parallel_accesses` that accesses break.",
        "A `noalias` parameter whose object is also reached through a global or through memory, or "
        "at indices that may not meet.",
        "Use after `free`, data races, `nofree`, `nosync`, and `norecurse` through another "
        "function.",
        "A trampoline that is too small or is changed, and a pointer that is used after a "
        "statepoint without `gc.relocate`.",
    ),
    "It depends on code outside the module": (
        "A declaration's size, alignment or section that its definition does not have.",
        "Inline assembly that has effects, unwinds or clobbers without saying so.",
        "A landing pad that is not ready for selectors which it did not ask for.",
    ),
    "LLVM does what is meant in practice, or compilers write it on purpose": (
        "A load of `i1` or another type that is not whole bytes, after a store of another type.",
        "`llvm.assume(i1 false)`, `llvm.va_start` without `llvm.va_end`, and comparing two "
        "`blockaddress` constants.",
        "A call or ordinary arithmetic without `strictfp` in a function that has it.",
        "A vector length beyond the vector in `llvm.vp.*`, and a result too narrow for "
        "`llvm.experimental.cttz.elts`.",
    ),
    "It needs the order of calls along every path": (
        "The nesting of `inalloca` and `llvm.call.preallocated.setup`.",
        "`llvm.coro.await.suspend.*` outside a save and its suspend, and a second suspend in "
        "`llvm.coro.id.retcon.once`.",
    ),
}


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    TARGET.write_text(rules_page(), encoding="utf-8", newline="\n")


def rules_page() -> str:
    rules = all_rules().values()
    table = "| Code | Severity | Summary |\n|---|---|---|\n" + "".join(
        f"| [{rule.code}](#{rule.code}) | {rule.severity} | {_cell(rule.summary)} |\n"
        for rule in rules
    )
    lacking = "".join(f"- {check}\n" for check in UNCHECKED)
    ending = f"## Checks of LLVM's that ll-lsp lacks\n\n{lacking}"
    return "\n".join([INTRODUCTION, table, *map(page, rules), _unreported(), ending])


def _unreported() -> str:
    reasons = "".join(
        f"\n{reason}:\n\n" + "".join(f"- {fault}\n" for fault in faults)
        for reason, faults in UNREPORTED.items()
    )
    return (
        "## Undefined behaviour that no rule reports\n\n"
        "LLVM's LangRef, Coroutines and Exception Handling manuals and its Frontend Performance "
        f"Tips rule these out too, and the verifier does not check them.\n{reasons}"
    )


def _cell(text: str) -> str:
    return text.replace("|", "\\|")


if __name__ == "__main__":
    main()
