#!/usr/bin/env python3
"""Writes docs/rules.md from the rules' own pages."""

import argparse
from pathlib import Path

from ll_lsp.checking.pages import page
from ll_lsp.checking.registry import all_rules
from ll_lsp.rules.unchecked import UNCHECKED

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
