"""`ll-lsp explain`."""

import argparse

from ll_lsp.checking.pages import page
from ll_lsp.checking.registry import all_rules
from ll_lsp.cli.options import argument_type
from ll_lsp.workspace.settings import known_code


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "code",
        nargs="?",
        type=argument_type(known_code),
        metavar="CODE",
        help="a finding's code, such as `syntax`",
    )


def run(arguments: argparse.Namespace) -> int:
    rules = all_rules()
    if arguments.code:
        print(page(rules[arguments.code]), end="", flush=True)
        return 0
    width = max(map(len, rules))
    for rule in rules.values():
        print(f"{rule.code:{width}}  {rule.severity:7}  {rule.summary}", flush=True)
    return 0
