"""Files that are not IR of any supported release. Each gets one finding, and no other check.

Mirrors no one check: `LLParser::parseTopLevelEntities` would reject nearly every line.
"""

import re
from itertools import chain
from typing import NamedTuple

from ll_lsp import lazy
from ll_lsp.checking import Diagnostic, Fix, Rule, Severity
from ll_lsp.edit import Edit
from ll_lsp.lit import lit_test
from ll_lsp.llvm.releases import OLDEST
from ll_lsp.model import Document
from ll_lsp.model.bodies import statements_in
from ll_lsp.model.logs.log import is_log
from ll_lsp.syntax import Buffer, Chunk, Span, ast, per_chunk
from ll_lsp.syntax.patterns import NAME_CHARACTER
from ll_lsp.syntax.slots import SLOT

UNREADABLE_FILE = Rule(
    "unreadable-file",
    Severity.ERROR,
    "Reports a file that is bitcode, UTF-16, a flex scanner, coloured for a terminal or in the "
    "syntax of LLVM 3.",
    why="Nearly every line of such a file would be an error, so this is its only finding. The "
    "message says how to convert it. For a flex scanner, which shares the extension `.ll`, add "
    "the file to the `exclude` setting.",
    bad="define i32 @get(i32* %p) {\n  %v = load i32* %p\n  ret i32 %v\n}",
    good="define i32 @get(ptr %p) {\n  %v = load i32, ptr %p\n  ret i32 %v\n}",
    fix="Removes a terminal's colour codes. Unsafe: one in a string may be meant.",
    ends_check=True,
)

# A byte that is not UTF-8 comes escaped from the command line, and from an editor either replaced
# or as Latin-1.
_C0, _DE, _FE, _FF = (f"[{chr(b)}{chr(0xDC00 + b)}\ufffd]" for b in b"\xc0\xde\xfe\xff")
_BITCODE = lazy.regex(f"BC{_C0}{_DE}|{_DE}{_C0}\x17\x0b")
_SIGNATURES = (
    (
        _BITCODE,
        "this is LLVM bitcode, not text: run `llvm-dis FILE -o NEW.ll` and check the result",
    ),
    (
        lazy.regex(f"{_FF}{_FE}|{_FE}{_FF}|\0?(?:[^\0]\0){{4}}"),
        "this file is UTF-16 or UTF-32, which LLVM does not read: save it as UTF-8",
    ),
    (
        lazy.regex("\x7fELF|\x1f[\x8b\udc8b\ufffd]\x08|PK\x03\x04|!<arch>\n"),
        "this is an object file, an archive or compressed data, not LLVM IR",
    ),
)
_COLOUR = lazy.regex(r"\x1b\[[0-9;:]*[mK]")
_COLOUR_OR_SLOT = lazy.regex(f"(?P<colour>{_COLOUR.pattern})|{SLOT.pattern}", SLOT.flags)
_FLEX_DIVIDER = lazy.regex(r"^%%(?=[ \t]*(?:$|/\*))", re.MULTILINE)
_EVIDENTLY_IR = lazy.regex(
    rf"^[ \t]*(?:(?:define|declare) [^@\n]*+@|target \w+ =|[@!]{NAME_CHARACTER}++ = |; RUN:)",
    re.MULTILINE,
)
_ACCESS = lazy.regex(
    rf"""^[ \t]*+(?:
        %{NAME_CHARACTER}++\ =\ (?P<opcode>load|getelementptr)\ (?:
            (?P<old>[^,;\n*]*+\*++\ [%@])
          | [^,;\n{{(<]*+,)
      | ![0-9]++\ =\ (?P<metadata>metadata)\ !)""",
    re.MULTILINE | re.VERBOSE,
)
_SLOT_OR_CONSTANT = lazy.regex(
    rf"{SLOT.pattern}|(?P<opcode>getelementptr) (?:inbounds )?\("
    r'(?:(?P<old>[^,;"\n(*]*+\*++ @)|[^,;\n{(<*]*+\**+,)',
    SLOT.flags,
)
"""A constant can be anywhere in a line, so strings and comments must be stepped over."""


class _Age(NamedTuple):
    is_modern: bool
    """Whether a `load` or `getelementptr` spells out its type, as they have since LLVM 3.7."""
    old: tuple[int, int] | None = None
    """A keyword that is used as it was before."""


def why_unreadable(buffer: Buffer) -> Diagnostic | None:
    first = buffer.chunks[0]
    if message := why_not_text(first.text):
        return _finding(Span(first, 0, 0), message)
    if len(buffer.chunks) == 1 and (divider := _flex_divider(first)):
        message = "this is a flex scanner, not LLVM IR: add it to the `exclude` setting"
        return _finding(Span(first, *divider), message)
    if span := _first_colour(buffer):
        message = (
            "this text has a terminal's colour codes, which LLVM does not read: remove them, or "
            "write it again without colour"
        )
        return _finding(span, message)._replace(find_fixes=lambda: [_without_colours(buffer)])
    if span := _llvm_3_keyword(buffer):
        message = (
            f"this `{span.text}` is written as in LLVM 3.6 or earlier, and ll-lsp reads LLVM "
            f"{OLDEST} and later: assemble the file with the `llvm-as` of its own release, then "
            "run a newer `llvm-dis` on the bitcode"
        )
        return _finding(span, message)
    return None


def why_not_ir(document: Document) -> str | None:
    """Why a command should leave a text alone: it is unreadable, or not one line of it is IR."""
    if unreadable := why_unreadable(document.buffer):
        return unreadable.message
    has_text = False
    for module in document.modules:
        for chunk in module.chunks:
            nodes = [statement.node for statement in statements_in(module, chunk)]
            is_parsed = any(isinstance(node, ast.Entity | ast.Instruction) for node in nodes)
            if is_parsed or _EVIDENTLY_IR.search(chunk.text):
                return None
            has_text |= bool(nodes)
    return "no line of this is LLVM IR" if has_text else None


def is_bitcode(opening: str) -> bool:
    return _BITCODE.match(opening) is not None


def why_not_text(opening: str) -> str | None:
    return next((message for signature, message in _SIGNATURES if signature.match(opening)), None)


def _finding(span: Span, message: str) -> Diagnostic:
    return Diagnostic(UNREADABLE_FILE.code, UNREADABLE_FILE.severity, span, message, (), None, None)


@per_chunk
def _flex_divider(chunk: Chunk) -> tuple[int, int] | None:
    divider = _FLEX_DIVIDER.search(chunk.text)
    return divider.span() if divider and not _EVIDENTLY_IR.search(chunk.text) else None


def _first_colour(buffer: Buffer) -> Span | None:
    """A log may be coloured, and so may the parts of a `split-file` test that are not IR."""
    coloured = buffer.having(_colour_in_code)
    if not coloured or is_log(buffer.chunks) or lit_test(buffer).parts:
        return None
    return _colour_in_code(coloured[0])


def _colour_in_code(chunk: Chunk) -> Span | None:
    found = _COLOUR_OR_SLOT.finditer(chunk.text) if "\x1b" in chunk.text else ()
    return next((Span(chunk, *each.span()) for each in found if each["colour"]), None)


def _without_colours(buffer: Buffer) -> Fix:
    codes = (Span(c, *code.span()) for c in buffer.chunks for code in _COLOUR.finditer(c.text))
    return Fix("Remove all colour codes", (Edit(code, "") for code in codes))


def _llvm_3_keyword(buffer: Buffer) -> Span | None:
    """One old line among modern ones is a slip, and is left to the parser."""
    first = None
    for chunk in buffer.chunks:
        age = _age_of(chunk)
        if age.is_modern:
            return None
        if age.old and not first:
            first = Span(chunk, *age.old)
    return first


@per_chunk
def _age_of(chunk: Chunk) -> _Age:
    old = None
    constants = _SLOT_OR_CONSTANT.finditer(chunk.text) if "getelementptr" in chunk.text else ()
    for found in chain(_ACCESS.finditer(chunk.text), (c for c in constants if c["opcode"])):
        if found["opcode"] and not found["old"]:
            return _Age(is_modern=True)
        old = old or found.span("opcode" if found["opcode"] else "metadata")
    return _Age(False, old)
