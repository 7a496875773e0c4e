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
    "A specialised node, such as `!DIFile`, where an attachment or module flag needs a tuple.",
    "`!mmra` on a call that touches no memory, and `!DIAssignID` on an intrinsic that stores "
    "nothing.",
    "A `!DIAssignID` that is used in two functions, or by a record other than `#dbg_assign`. LLVM "
    "discards the debug info.",
    "A `!DILocation` among the operands of a debug node, a function's attachment or a `metadata` "
    "argument.",
    "A faulty debug node under `!llvm.loop` that leads to no location. It gets a warning, although "
    "LLVM rejects it.",
    "Before LLVM 19, a `!DISubrange` with neither `count:` nor `upperBound:` outside Fortran, and "
    "a unit in which only some files have `source:`.",
    "The fields of a node in which a field's name is quoted.",
    "The order and the values of the fields of ThinLTO summary entries (`^0 = …`).",
    "What only folding shows of a constant expression, such as two `switch` cases that come out "
    "equal, or a struct index that comes out beyond the last field.",
    "The number of indices in a `uselistorder` for a constant, for a global that is used inside a "
    "constant or ordered inside a function, and for a block in a module with `blockaddress`.",
    "A use of a name that is defined as just another named struct (`%A = type %B`).",
    "With release 13 or 15 pinned, a mix of `ptr` and typed pointers that it refuses.",
    "The operands and attributes of a call to an old intrinsic form that LLVM rewrites into other "
    "instructions or other parameters.",
    "The signatures of the `llvm.dbg.*` intrinsics.",
    "That no `llvm.experimental.noalias.scope.decl` dominates another of the same scope, which "
    "LLVM checks only with `-verify-noalias-scope-decl-dom`.",
    "Before LLVM 15, that each indirect label of a `callbr` is among its `blockaddress` arguments.",
    "The rules of forks of LLVM. The editor setting `externalVerifier` runs a fork's own tool.",
)
"""The checks that LLVM makes and ll-lsp does not."""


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
    return "\n".join([INTRODUCTION, table, *map(page, rules), ending])


def _cell(text: str) -> str:
    return text.replace("|", "\\|")


if __name__ == "__main__":
    main()
