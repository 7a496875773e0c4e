"""Changes the names of IR that a test's commands are given, as in `llvm-extract -func=f`."""

import re
from collections.abc import Callable, Iterable, Iterator

from ll_lsp import lazy
from ll_lsp.edit import Edit
from ll_lsp.ide.filecheck.owners import is_about
from ll_lsp.lit import Command, LitTest, Text
from ll_lsp.model import Function, Module
from ll_lsp.syntax import names
from ll_lsp.syntax.patterns import NAME_CHARACTER

_TAKING_GLOBALS = (
    *("func", "glob", "alias", "entry-function", "exported-symbol", "disassemble-symbols"),
    *("filter-print-funcs", "internalize-public-api-list", "cfg-func-name", "trap-func"),
)
_TAKING_FUNCTION_FIRST = ("bb", "force-attribute", "force-remove-attribute")
"""Their values are of the form `function:…`."""
_WORD = lazy.regex(f"{NAME_CHARACTER}+")
_BEFORE_COLON = lazy.regex(f"^{NAME_CHARACTER}+(?=:)")
_BLOCK = lazy.regex(f"(?<=[:;]){NAME_CHARACTER}+")
_RESOLVED = lazy.regex(f"(?<=,){NAME_CHARACTER}+(?=,[plrx]*$)")
"""In `llvm-lto2 -r=FILE,SYMBOL,FLAGS`."""
_WITH_SIGIL = lazy.regex(f"(?<=@){NAME_CHARACTER}+")
_NEEDS_NO_QUOTES = lazy.regex(r"[A-Za-z_.][-\w.]*", re.ASCII)


def of_global(test: LitTest, module: Module, old: str, new: str) -> Iterator[Edit]:
    """Where a flag takes a global's name, and wherever a word has it with its sigil."""
    words = (word for command in commands_about(test, module) for word in _globals(command))
    return _edits((word, new) for word in words if word.text == old[1:])


def of_blocks(test: LitTest, function: Function, new_name: Callable[[str], str]) -> Iterator[Edit]:
    """In `llvm-extract -bb=FUNCTION:BLOCK;BLOCK`."""
    return _edits(
        (block, new_name(f"%{block.text}"))
        for command in commands_about(test, function.module)
        for value in command.values("bb")
        if value.text.startswith(f"{function.name[1:]}:")
        for block in value.matches(_BLOCK)
    )


def commands_about(test: LitTest, module: Module) -> Iterator[Command]:
    for line in test.run_lines:
        for pipeline in line.pipelines:
            if is_about(test, pipeline, module):
                yield from pipeline


def _globals(command: Command) -> Iterator[Text]:
    for values, pattern in (
        (command.values(*_TAKING_GLOBALS), _WORD),
        (command.values(*_TAKING_FUNCTION_FIRST), _BEFORE_COLON),
        (command.values("r"), _RESOLVED),
        (command.arguments, _WITH_SIGIL),
    ):
        for value in values:
            yield from value.matches(pattern)


def _edits(changes: Iterable[tuple[Text, str]]) -> Iterator[Edit]:
    """Several commands may share a word, through `DEFINE:` or `%if`."""
    by_place = {
        word.span.locate(): Edit(word.span, names.bare(new))
        for word, new in changes
        if word.is_written_whole and word.text != new[1:] and _NEEDS_NO_QUOTES.fullmatch(new, 1)
    }
    return iter(by_place.values())
