"""The places where a test may still depend on a name, after a rename has changed what it can."""

import re
from collections.abc import Iterable, Iterator

from ll_lsp import lazy
from ll_lsp.edit import Change, Edit
from ll_lsp.ide.filecheck.arguments import commands_about
from ll_lsp.ide.filecheck.fitting import words_fitting
from ll_lsp.ide.filecheck.owners import (
    directives_about,
    directives_by_function,
    has_head,
    is_about,
    is_of_llc,
)
from ll_lsp.lit import Directive, LitTest, Suffix, Text, is_lit_test, lit_test
from ll_lsp.lit.runs import IMPLICIT_CHECK_NOT
from ll_lsp.lit.shell import BESIDE_TEST
from ll_lsp.llvm.opcodes import OPCODES
from ll_lsp.llvm.vocabulary import WORDS
from ll_lsp.model import Block, Document, Function, Module, all_functions, function_of
from ll_lsp.model.mentions import Symbol, local_of
from ll_lsp.syntax import Span, names
from ll_lsp.syntax.patterns import NAME_CHARACTER

_SYNTAX = OPCODES | {"x", "label", "define", "declare", "align", "global", "ptr", "to"}
"""Words that a check line has whatever the names are."""
_TYPE = lazy.regex(r"i[0-9]+|void|half|float|double")
_MAX_LINES = 8


def left_behind(
    document: Document, module: Module, symbol: Symbol, new: str, changes: Iterable[Change]
) -> list[Span]:
    """Patterns that fit the name, names that a pass derives from it, and words of commands."""
    if symbol.name[0] not in "@%" or not is_lit_test(document.buffer):
        return []
    test = lit_test(document.buffer)
    function = function_of(module, symbol.scope) if symbol.scope else None
    if symbol.scope and not function:
        return []
    is_bare = symbol.name[0] == "@" or isinstance(local_of(module, symbol), Block)
    found = [
        *_in_directives(test, module, function, symbol.name, is_bare),
        *_fitting(test, module, function, symbol.name, new),
        *(_in_other_functions(test, function, symbol.name) if function else ()),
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


def _directives(test: LitTest, module: Module, function: Function | None) -> list[Directive]:
    if not function:
        return directives_about(test, module)
    owned = directives_by_function(test, module)
    return owned.get(function.name, []) + owned.get(None, [])


def _fitting(
    test: LitTest, module: Module, function: Function | None, old: str, new: str
) -> Iterator[Span]:
    """Words that match only the old name, as `%{{[0-9]+}}` may; and those that forbid the new."""
    patterns = [
        (Text.of(*each.pattern.locate()), each.suffix is Suffix.NOT)
        for each in _directives(test, module, function)
        if not (function and is_of_llc(test, each))
    ]
    for run in test.runs:
        if run.command and is_about(test, run.producers, module):
            patterns += ((value, True) for value in run.command.values(IMPLICIT_CHECK_NOT))
    for text, forbids in patterns:
        for bounds in words_fitting(text.text, *((new, old) if forbids else (old, new))):
            word = text.part(*bounds)
            meant = {word.text, old[0] + word.text} - {old}
            is_known = any(module.lookup(n) or (function and n in function.locals) for n in meant)
            is_syntax = word.text in _SYNTAX or word.text in WORDS or _TYPE.fullmatch(word.text)
            if not is_known and not is_syntax:
                yield word.span


def _in_other_functions(test: LitTest, function: Function, name: str) -> Iterator[Span]:
    """Copies that the inliner makes, and lines that may be about either of two functions."""
    owned = directives_by_function(test, function.module)
    functions = {each.name: each for each in all_functions(function.module)} if owned else {}
    unchecked = {n for n, each in functions.items() if n not in owned and name in each.locals}
    inlined = re.compile(rf"{re.escape(name)}\.i[0-9]*\b")
    exact = re.compile(rf"{re.escape(name)}(?!{NAME_CHARACTER})")
    for owner, directives in owned.items():
        other = functions.get(owner or "")
        if other is None:
            continue
        is_own = owner == function.name
        is_contested = bool(unchecked) if is_own else function.name in unchecked
        if is_contested and not has_head(directives, other):
            chunk, start, end = other.span.locate()
            outside = (d for d in directives if not (d.chunk is chunk and start < d.start < end))
            yield from (each.head for each in outside if exact.search(each.text))
        for directive in () if is_own else directives:
            if any(copy not in other.locals for copy in inlined.findall(directive.text)):
                yield directive.head


def _in_directives(
    test: LitTest, module: Module, function: Function | None, name: str, is_bare: bool
) -> Iterator[Span]:
    pattern = _pattern_for(name)
    for directive in _directives(test, module, function):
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
    is_mnemonic = is_mnemonic and directive.text != word
    is_plain = word in _SYNTAX or names.is_numbered(name) or (is_mnemonic and word == found["name"])
    return is_bare and (not is_plain or found.string.startswith(":", found.end()))


def _in_commands(test: LitTest, module: Module, name: str, is_bare: bool) -> Iterator[Span]:
    pattern = _pattern_for(name)
    for command in commands_about(test, module):
        if name == "@main" and "lli" in command.tool and not any(command.values("entry-function")):
            yield command.program.span
        if name[0] == "@":
            yield from (each.span for each in command.values("rfunc", "rglob", "ralias"))
        if name[0] == "@" or command.tool in ("diff", "cmp"):
            words = (*command.arguments, command.stdin)
            yield from (word.span for word in words if word and BESIDE_TEST.search(word.text))
        for word in command.arguments:
            start = word.text.find("=") + 1 if word.text.startswith("-") else 0
            is_path = (
                word.text.startswith(("%s", "%t", "%S", "%p/"), start) and "," not in word.text
            )
            if is_path or word.text.startswith("-", start):
                continue
            is_pipeline = "-passes=" in word.text
            is_pattern = word.text.startswith("-D") or command.tool.endswith("grep")
            for found in pattern.finditer(word.text, start):
                if is_pipeline and not word.text.endswith("=", start, found.start()):
                    continue
                has_sigil = found["word"][0] == name[0]
                if has_sigil or ((is_bare or is_pattern) and found["word"] == found["name"]):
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
