"""Changes the names that check lines spell out, outside `{{…}}` and `[[…]]`."""

import re
from collections.abc import Callable, Iterator

from ll_lsp.edit import Edit
from ll_lsp.ide.filecheck.lines import Check, checks_in, runs_of, whole
from ll_lsp.ide.filecheck.owners import checks_by_function
from ll_lsp.model import Document, Function, Module
from ll_lsp.model.bodies import function_named
from ll_lsp.syntax import Span, names
from ll_lsp.syntax.patterns import LOOSE_NAME

NewName = Callable[[str], str]

_PATTERN = r"\{\{.*?\}\}|\[\[[#$@]?[%A-Za-z_].*?\]\]"
_PATTERN_OR_NAME = re.compile(rf"{_PATTERN}|([%@$]{LOOSE_NAME})")
_PATTERN_OR_WORD = re.compile(rf"{_PATTERN}|[%@]{LOOSE_NAME}|([A-Za-z_.][\w$.]*)")
_LABEL = re.compile(rf"[ \t]*({LOOSE_NAME}):(?=\s|\{{\{{|$)")
_BEFORE_TYPE = re.compile(
    r"(?:\b(?:load|volatile|atomic|alloca|getelementptr|inbounds|nuw|phi|to|x)|[({])\s*$"
)
_AFTER_TYPE = re.compile(r"\*|\s+(?:[%@]|\[\[|undef|poison|zeroinitializer|= type)")
_COMMENT_MARKS = ("# ", "; ", "// ", "@ ")
_PRINTED_BARE = re.compile(r"[-\w.]+", re.ASCII)
_PRINTED_ESCAPED = re.compile(rb'[^ !#-~]|"')


def of_locals(document: Document, function: Function, new_name: NewName) -> Iterator[Edit]:
    """Renames locals in a function's check lines. Assembly names only blocks, in comments."""
    for check in checks_by_function(function.module, runs_of(document)).get(function.name, ()):
        chunk = check.pattern.chunk
        label = _LABEL.match(chunk.text, check.pattern.start, check.pattern.end)
        if label and not check.is_of_llc:
            old = names.label_name(label[1])
            if (new := new_name(old)) != old:
                yield Edit(Span(chunk, *label.span(1)), _as_printed(new)[1:])
        for old, span in _names_in(check, "%"):
            if check.is_of_llc:
                is_ours = chunk.text.endswith(_COMMENT_MARKS, check.pattern.start, span.start)
            else:
                is_ours = not (function.module.lookup(old) and _stands_as_type(check, span))
            if is_ours and (new := new_name(old)) != old:
                yield Edit(span, _as_printed(new))


def of_type(document: Document, module: Module, old: str, new: str) -> Iterator[Edit]:
    for owner, checks in checks_by_function(module, runs_of(document)).items():
        function = function_named(module, owner) if owner else None
        is_ambiguous = function is not None and old in function.locals
        for check in (check for check in checks if not check.is_of_llc):
            for name, span in _names_in(check, "%"):
                if name == old and (not is_ambiguous or _stands_as_type(check, span)):
                    yield Edit(span, _as_printed(new))


def of_global(document: Document, module: Module, old: str, new_name: NewName) -> Iterator[Edit]:
    """Renames a global or a comdat. In assembly and in a `-LABEL`, a global may lack its sigil."""
    for check in checks_in(runs_of(document), whole(module.chunks)):
        for name, span in _names_in(check, old[0]):
            if (new := new_name(name)) != name:
                yield Edit(span, _as_printed(new))
        is_bare = check.is_of_llc or (check.is_label and "@" not in check.pattern.text)
        if old[0] == "@" and is_bare:
            for span in _as_symbol(check, old[1:]):
                yield Edit(span, new_name(old)[1:])


def _names_in(check: Check, sigil: str) -> Iterator[tuple[str, Span]]:
    pattern = check.pattern
    for found in _PATTERN_OR_NAME.finditer(pattern.chunk.text, pattern.start, pattern.end):
        if found[1] and found[1][0] == sigil:
            yield names.canonical(found[1]), Span(pattern.chunk, *found.span(1))


def _as_symbol(check: Check, bare: str) -> Iterator[Span]:
    """Some targets put `_` before it. A line's first word is a mnemonic unless it is a label."""
    pattern, text = check.pattern, check.pattern.chunk.text
    for found in _PATTERN_OR_WORD.finditer(text, pattern.start, pattern.end):
        if found[1] in (bare, f"_{bare}"):
            is_first = not text[pattern.start : found.start()].strip()
            if check.is_label or not is_first or text.startswith(":", found.end()):
                yield Span(pattern.chunk, found.end() - len(bare), found.end())


def _stands_as_type(check: Check, name: Span) -> bool:
    """Whether a spelling that both a type and a value have means the type in this line."""
    text, pattern = name.chunk.text, check.pattern
    return bool(
        _BEFORE_TYPE.search(text, pattern.start, name.start)
        or _AFTER_TYPE.match(text, name.end, pattern.end)
    )


def _as_printed(name: str) -> str:
    """LLVM quotes and escapes more than it must."""
    if _PRINTED_BARE.fullmatch(name, 1):
        return name
    raw = names.bare(name).encode("utf-8", "surrogateescape").replace(b"\\", b"\\\\")
    escaped = _PRINTED_ESCAPED.sub(lambda found: b"\\%02X" % found[0][0], raw).decode()
    return f'{name[0]}"{escaped}"'
