"""Changes the names that check lines spell out, outside `{{…}}` and `[[…]]`."""

import re
from collections.abc import Callable, Iterator

from ll_lsp import lazy
from ll_lsp.edit import Edit
from ll_lsp.ide.filecheck import arguments
from ll_lsp.ide.filecheck.owners import directives_about, directives_by_function, is_of_llc
from ll_lsp.lit import Directive, Suffix, lit_test
from ll_lsp.model import Document, Function, Module
from ll_lsp.model.bodies import function_named
from ll_lsp.syntax import Span, names
from ll_lsp.syntax.patterns import LOOSE_NAME, NAME_CHARACTER

NewName = Callable[[str], str]

_NAME = lazy.regex(f"[%@$]{LOOSE_NAME}|!{NAME_CHARACTER}+")
_NAME_OR_WORD = lazy.regex(rf'[%@]{LOOSE_NAME}|"[^"]*"|DEBUG_VALUE:.*|([A-Za-z_.][\w$.]*)')
"""A string or a `DEBUG_VALUE` in assembly has the names of the debug info, which stay."""
_IN_MACHINE_IR = lazy.regex(
    rf"(?:%ir\.|(?P<block>%ir-block\.)|(?P<plain>(?<![\w.])(?:bb|stack)\.(?:[0-9]+|\0+)\.))"
    rf"(?P<name>{LOOSE_NAME})"
)
_LABEL = lazy.regex(rf"[ \t]*({LOOSE_NAME}):(?=\s|\{{\{{|$)")
_BEFORE_TYPE = lazy.regex(
    r"(?:\b(?:load|volatile|atomic|alloca|getelementptr|inbounds|nuw|phi|to|x)|[({])\s*$"
)
_AFTER_TYPE = lazy.regex(r"\*|\s+(?:[%@]|\[\[|undef|poison|zeroinitializer|= type)")
_COMMENT_MARKS = ("# ", "; ", "// ", "@ ")
_SYMBOL = lazy.regex(r"[A-Za-z_.][\w$.]*", re.ASCII)
"""Targets differ in how they print any other name."""
_PRINTED_BARE = lazy.regex(r"[-\w.]+", re.ASCII)
_PRINTED_ESCAPED = lazy.regex(rb'[^ !#-~]|"')


def of_locals(document: Document, function: Function, new_name: NewName) -> Iterator[Edit]:
    """Renames locals in a function's check lines. Assembly names only blocks, in comments."""
    test = lit_test(document.buffer)
    yield from arguments.of_blocks(test, function, new_name)
    for directive in directives_by_function(test, function.module).get(function.name, ()):
        pattern, is_machine = directive.pattern, is_of_llc(test, directive)
        chunk = pattern.chunk
        label = _LABEL.match(chunk.text, pattern.start, pattern.end)
        if label and not is_machine:
            old = names.label_name(label[1])
            if (new := new_name(old)) != old:
                yield Edit(Span(chunk, *label.span(1)), _as_printed(new)[1:])
        if is_machine:
            yield from _in_machine_ir(directive, new_name)
        for old, span in _names_in(directive, "%"):
            if is_machine:
                is_ours = chunk.text.endswith(_COMMENT_MARKS, pattern.start, span.start)
            else:
                is_ours = not (function.module.lookup(old) and _stands_as_type(directive, span))
            if is_ours and (new := new_name(old)) != old:
                yield Edit(span, _as_printed(new))


def of_type(document: Document, module: Module, old: str, new: str) -> Iterator[Edit]:
    test = lit_test(document.buffer)
    for owner, directives in directives_by_function(test, module).items():
        function = function_named(module, owner) if owner else None
        is_ambiguous = function is not None and old in function.locals
        for directive in (each for each in directives if not is_of_llc(test, each)):
            for name, span in _names_in(directive, "%"):
                if name == old and (not is_ambiguous or _stands_as_type(directive, span)):
                    yield Edit(span, _as_printed(new))


def of_global(document: Document, module: Module, old: str, new_name: NewName) -> Iterator[Edit]:
    """Renames a global, a comdat or named metadata.

    In assembly and in a `-LABEL`, a global may lack its sigil."""
    test = lit_test(document.buffer)
    if old[0] == "@":
        yield from arguments.of_global(test, module, old, new_name(old))
    for directive in directives_about(test, module):
        for name, span in _names_in(directive, old[0]):
            if (new := new_name(name)) != name:
                yield Edit(span, new if new[0] == "!" else _as_printed(new))
        is_bare_label = directive.suffix is Suffix.LABEL and "@" not in directive.text
        if old[0] == "@" and old[1:] in directive.text and _SYMBOL.fullmatch(new_name(old), 1):
            is_bare = is_bare_label or is_of_llc(test, directive)
            for span in _as_symbol(directive, old[1:]) if is_bare else ():
                yield Edit(span, new_name(old)[1:])


def _outside_blocks(
    directive: Directive, regex: re.Pattern[str], group: int | str = 0
) -> Iterator[tuple[re.Match[str], Span]]:
    """Each match in the pattern, whose blocks count as zero bytes, and the place of its group."""
    text, origin = directive.text, directive.pattern.start
    for start, block in directive.blocks:
        start, length = start - origin, len(block.text)
        text = text[:start] + "\0" * length + text[start + length :]
    for found in regex.finditer(text):
        if found[group]:
            start, end = found.span(group)
            yield found, Span(directive.chunk, origin + start, origin + end)


def _names_in(directive: Directive, sigil: str) -> Iterator[tuple[str, Span]]:
    for found, span in _outside_blocks(directive, _NAME):
        if found[0][0] == sigil:
            yield names.canonical(found[0]), span


def _in_machine_ir(directive: Directive, new_name: NewName) -> Iterator[Edit]:
    """`%ir.p`, `%ir-block.entry`, `bb.0.entry` and `%stack.0.p`.

    A block that gains or loses a name is printed in another form, which is left to the user.
    """
    for found, span in _outside_blocks(directive, _IN_MACHINE_IR, "name"):
        old = names.canonical("%" + found["name"])
        new = new_name(old)
        changes_form = names.is_numbered(old) != names.is_numbered(new)
        if new != old and not (changes_form and (found["block"] or found["plain"])):
            yield Edit(span, names.bare(new) if found["plain"] else _as_printed(new)[1:])


def _as_symbol(directive: Directive, bare: str) -> Iterator[Span]:
    """Some targets put `_` before it. A line's first word may be a mnemonic."""
    for found, span in _outside_blocks(directive, _NAME_OR_WORD, 1):
        if found[1] in (bare, f"_{bare}"):
            is_no_mnemonic = found.string.startswith((":", "(", "@", "+"), found.end())
            if found.start() or is_no_mnemonic or directive.suffix is Suffix.LABEL:
                yield Span(span.chunk, span.end - len(bare), span.end)


def _stands_as_type(directive: Directive, name: Span) -> bool:
    """Whether a spelling that both a type and a value have means the type in this line."""
    text, pattern = name.chunk.text, directive.pattern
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
