"""The places where a test may still depend on a name, after a rename has changed what it can."""

import re
from collections.abc import Iterable, Iterator

from ll_lsp.edit import Change, Edit
from ll_lsp.ide.filecheck.arguments import commands_about
from ll_lsp.ide.filecheck.owners import (
    directives_about,
    directives_by_function,
    is_about,
    is_of_llc,
)
from ll_lsp.lit import Directive, LitTest, is_lit_test, lit_test
from ll_lsp.llvm.opcodes import OPCODES
from ll_lsp.model import Block, Document, Function, Module, function_of
from ll_lsp.model.mentions import Symbol, local_of
from ll_lsp.syntax import Span, names

_SYNTAX = OPCODES | {"x", "label", "define", "declare", "align", "global", "ptr", "to"}
"""Words that a check line has whatever the names are."""
_MAX_LINES = 8


def left_behind(
    document: Document, module: Module, symbol: Symbol, changes: Iterable[Change]
) -> list[Span]:
    """Mentions in regular expressions, names that a pass derives from it, and words of commands."""
    if symbol.name[0] not in "@%" or not is_lit_test(document.buffer):
        return []
    test = lit_test(document.buffer)
    function = function_of(module, symbol.scope) if symbol.scope else None
    if symbol.scope and not function:
        return []
    is_bare = symbol.name[0] == "@" or isinstance(local_of(module, symbol), Block)
    found = [
        *_in_directives(test, module, function, symbol.name, is_bare),
        *_in_commands(test, module, symbol.name, is_bare),
        *_in_other_files(document, test, module, symbol),
    ]
    edited = {(c.span.chunk, c.span.end) for c in changes if isinstance(c, Edit)}
    return [span for span in found if (span.chunk, span.end) not in edited]


def notice(document: Document, name: str, places: list[Span]) -> str:
    lines = sorted({document.buffer.range(place).start.line + 1 for place in places})
    listed = ", ".join(map(str, lines[:_MAX_LINES])) + ", …" * (len(lines) > _MAX_LINES)
    noun = "line" if len(lines) == 1 else "lines"
    return f"The test may still depend on the name `{name}`: see {noun} {listed}, and run it."


def _pattern_for(name: str) -> re.Pattern[str]:
    """Matches a word that has the name as one of its pieces, as `@f.cold.1` and `%p1` do."""
    bare = re.escape(names.bare(name).removeprefix("\x01")).replace(r"\.", r"\\?\.")
    after = "" if names.is_numbered(name) else r"(?:(?:\\?[._$]|[0-9])[-\w$.]*)?"
    before = r"(?:[-\w$.]*?(?:[._$]|\.L))??"
    return re.compile(rf"(?<![-\w$.])(?P<word>[%@]?{before}(?P<name>{bare}){after})(?![-\w])")


def _in_directives(
    test: LitTest, module: Module, function: Function | None, name: str, is_bare: bool
) -> Iterator[Span]:
    if function:
        owned = directives_by_function(test, module)
        directives = owned.get(function.name, []) + owned.get(None, [])
    else:
        directives = directives_about(test, module)
    pattern = _pattern_for(name)
    for directive in directives:
        chunk, start, end = directive.pattern.locate()
        for found in pattern.finditer(chunk.text, start, end):
            word = found["word"]
            others = (word, f"%{word}", f"@{word.removeprefix('_')}")
            is_anothers = any(
                other != name and (module.lookup(other) or (function and other in function.locals))
                for other in others
                if word != found["name"]
            )
            if not is_anothers and _may_mean(test, directive, found, name, is_bare):
                yield Span(chunk, *found.span("name"))
        if any(not is_about(test, run.producers, module) for run in test.readers[directive]):
            # Another module's run reads this line too, and still has the old name.
            shared = pattern.search(chunk.text, start, end)
            yield from [directive.head] if shared else []


def _may_mean(
    test: LitTest, directive: Directive, found: re.Match[str], name: str, is_bare: bool
) -> bool:
    word, at = found["word"], found.start("name")
    for start, block in directive.blocks:
        if any(start + v.offset <= at < start + v.offset + len(v.name) for v in block.variables):
            return False
        if start <= at < start + len(block.text) and not names.is_numbered(name):
            is_bare = True
    if word.startswith(("%ir.", "%ir-block.")):
        return name[0] == "%"
    if word[0] in "%@":
        return word[0] == name[0] and not (is_of_llc(test, directive) and names.is_numbered(name))
    is_mnemonic = is_of_llc(test, directive) and found.start() == directive.pattern.start
    is_plain = word in _SYNTAX or names.is_numbered(name) or (is_mnemonic and word == found["name"])
    return is_bare and (not is_plain or found.string.startswith(":", found.end()))


def _in_commands(test: LitTest, module: Module, name: str, is_bare: bool) -> Iterator[Span]:
    pattern = _pattern_for(name)
    for command in commands_about(test, module):
        if name == "@main" and "lli" in command.tool and not any(command.values("entry-function")):
            yield command.program.span
        for word in command.arguments:
            start = word.text.find("=") + 1 if word.text.startswith("-") else 0
            is_path = (
                word.text.startswith(("%s", "%t", "%S", "%p/"), start) and "," not in word.text
            )
            if is_path or word.text.startswith("-", start) or "-passes=" in word.text:
                continue
            for found in pattern.finditer(word.text, start):
                has_sigil = found["word"][0] == name[0]
                if has_sigil or (is_bare and found["word"] == found["name"]):
                    yield word.part(*found.span("name")).span


def _in_other_files(
    document: Document, test: LitTest, module: Module, symbol: Symbol
) -> Iterator[Span]:
    """Runs whose check lines are elsewhere, or that also read a part with the same global."""
    namesakes = [
        other
        for other in document.modules
        if other is not module and symbol.name[0] == "@" and other.lookup(symbol.name)
    ]
    for run in test.runs:
        if run.command and is_about(test, run.producers, module):
            parts = [part for command in run.producers for part in test.parts_given_to(command)]
            is_linked = any(part[0] in other for part in parts for other in namesakes)
            if is_linked or not (run.is_understood and test.check_file(run)):
                yield run.command.program.span
