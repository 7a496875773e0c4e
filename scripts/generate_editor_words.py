#!/usr/bin/env python3
"""Writes the editors' lists of LLVM's words from the server's tables and grammar."""

import argparse
import json
import re
import sys
import textwrap
from collections.abc import Iterable
from importlib import resources
from pathlib import Path
from typing import NamedTuple

from ll_lsp.llvm import keywords, opcodes
from ll_lsp.llvm.attributes import ATTRIBUTES
from ll_lsp.llvm.conventions import CONVENTIONS
from ll_lsp.llvm.types import KEYWORD_TYPES

ROOT = Path(__file__).resolve().parent.parent
SCRIPT = "scripts/generate_editor_words.py"
TEXTMATE = ROOT / "editors/vscode/syntaxes/words.tmLanguage.json"
EMACS = ROOT / "editors/emacs/ll-lsp.el"

OPTIONS = """
    sideeffect inteldialect async sync argmem inaccessiblemem errnomem read write readwrite
    address address_is_null provenance read_provenance
    all nan snan qnan inf pinf norm nnorm pnorm nsub psub zero nzero pzero
"""
"""Those of inline assembly and of attributes, which the grammar takes as any word."""


class WordClass(NamedTuple):
    name: str
    scope: str
    """TextMate's."""
    words: list[str]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="write nothing; fail if out of date")
    check = parser.parse_args().check
    classes = word_classes()
    wanted = {
        TEXTMATE: textmate_grammar(classes),
        EMACS: emacs_package(classes, EMACS.read_text(encoding="utf-8")),
    }
    for path, text in wanted.items():
        if not check:
            path.write_text(text, encoding="utf-8")
        elif path.read_text(encoding="utf-8") != text:
            sys.exit(f"{path.relative_to(ROOT)} is out of date: run {SCRIPT}")


def word_classes() -> list[WordClass]:
    """A word that plays several parts goes to the first class that has it."""
    modifiers = {*ATTRIBUTES, *CONVENTIONS, *keywords.MODIFIERS, *keywords.FLAGS, *OPTIONS.split()}
    candidates: list[tuple[str, str, Iterable[str]]] = [
        ("types", "support.type.primitive", KEYWORD_TYPES),
        ("constants", "constant.language", keywords.CONSTANTS),
        ("instructions", "keyword.control.instruction", opcodes.OPCODES | keywords.TAIL_MARKERS),
        ("modifiers", "storage.modifier", modifiers),
        ("keywords", "keyword.control", _every_keyword()),
    ]
    classes = []
    taken: set[str] = set()
    for name, scope, words in candidates:
        classes.append(WordClass(name, scope, sorted(set(words) - taken)))
        taken.update(words)
    return classes


def _every_keyword() -> set[str]:
    grammar = (resources.files("ll_lsp.syntax") / "grammar.lark").read_text(encoding="utf-8")
    words = set(re.findall(r'"(\w+)"', re.sub(r"//.*", "", grammar)))
    words.update(*(table for table in vars(keywords).values() if isinstance(table, frozenset)))
    return {word for word in words if word.isidentifier()}


def textmate_grammar(classes: list[WordClass]) -> str:
    in_name = "[-a-zA-Z$._0-9]"
    grammar = {
        "comment": f"Written by {SCRIPT}.",
        "scopeName": "source.llvm.words",
        "patterns": [
            {"name": f"{scope}.llvm", "match": f"(?<!{in_name})(?:{'|'.join(words)})(?!{in_name})"}
            for _, scope, words in classes
        ],
    }
    return json.dumps(grammar, indent=2) + "\n"


def emacs_package(classes: list[WordClass], source: str) -> str:
    start, end = f";; Start of what {SCRIPT} writes.\n", f";; End of what {SCRIPT} writes.\n"
    before, rest = source.split(start)
    _, after = rest.split(end)
    return before + start + "\n".join(map(_lisp_list, classes)) + end + after


def _lisp_list(word_class: WordClass) -> str:
    strings = " ".join(f'"{word}"' for word in word_class.words)
    body = textwrap.fill(strings, 80, initial_indent="  '(", subsequent_indent="    ")
    return f'(defconst ll-lsp--{word_class.name}\n{body})\n  "The {word_class.name} of LLVM IR.")\n'


if __name__ == "__main__":
    main()
