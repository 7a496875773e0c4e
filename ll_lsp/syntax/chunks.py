"""Cuts text into chunks: a function, or a run of other entities.

Every cut falls before a line that can only start a top-level entity or a module, so no statement
or function spans two chunks and no result depends on where the optional cuts fall.
"""

import re
from array import array
from bisect import bisect_right
from collections.abc import Callable, Iterator
from functools import partial
from itertools import compress, count, pairwise
from operator import is_not
from typing import TypeVar

from ll_lsp import lazy
from ll_lsp.lazy import cached_property
from ll_lsp.pausing import checkpoint, one_by_one
from ll_lsp.syntax import slots
from ll_lsp.syntax.banners import BANNER_START
from ll_lsp.syntax.offsets import OffsetMap, OffsetsByLine, line_starts
from ll_lsp.syntax.patterns import LOOSE_NAME
from ll_lsp.syntax.pieces import Pieces, is_long
from ll_lsp.syntax.remembering import remembered_on

T = TypeVar("T")

_TARGET_SIZE = 32 * 1024
_WINDOW = 1024 * 1024
"""How much text is searched between two checkpoints."""
_LOOK_AHEAD = 16 * 1024

MODULE_MARKER = (
    r";--- (?P<part>[^\n]+)|; __CLANG_OFFLOAD_BUNDLE____(?P<edge>START|END)__ (?P<bundle>[^\n]*)"
)
_DEFINE = r"[ \t]*+define[ \t]"
_OTHER_ENTITY = rf"[ \t]*+(?:[@!$^]{LOOSE_NAME}[ \t]*=|declare[ \t]|attributes[ \t])"
YAML_EDGE = r"---(?:\s|\Z)|\.\.\.[ \t]*+(?:\n|\Z)(?!\s*\))"
"""A line that starts or ends one of the YAML documents in a `.mir` file."""
_NO_INSTRUCTION = "(?!  [%bcirs])"
"""Most lines start so, and no cut falls before them. Asking that first spares the other tests."""
_REQUIRED_CUT = lazy.regex(
    rf"\n(?!!){_NO_INSTRUCTION}(?={_DEFINE}|{MODULE_MARKER}|{BANNER_START}|{YAML_EDGE})", re.ASCII
)
EMBEDDED_IR = lazy.regex(r"--- \|(?<![^\n]--- \|).*\n")
"""The line before the IR of a `.mir` file."""
_COMPILERS_MESSAGE = lazy.regex(r"^[^\s;/].*:[0-9]+:[0-9]+: (?:warning|remark): ", re.MULTILINE)
_BANNER = lazy.regex(rf"\n{BANNER_START}")
_AFTER_FUNCTION = lazy.regex(rf"\n{_NO_INSTRUCTION}(?={_OTHER_ENTITY})", re.ASCII)
_OPTIONAL_CUT = lazy.regex(rf"\n(?={_OTHER_ENTITY}|%{LOOSE_NAME} = type )", re.ASCII)
_CLOSING = lazy.regex(r"\*/")
_STARTS_FUNCTION = lazy.regex(_DEFINE)
_MARKER = lazy.regex(MODULE_MARKER)


class Chunk:
    """Whole lines of text that never change. An edit replaces the chunks that it touches."""

    __slots__ = ("__dict__", "is_ascii", "marker", "newlines", "read_ahead", "text", "unpack")

    def __init__(self, text: str) -> None:
        checkpoint()
        self.text = text
        self.is_ascii = text.isascii()
        self.newlines = text.count("\n")
        self.marker = _MARKER.match(text)
        """The comment that starts a new module, if this chunk begins with one."""
        self.read_ahead: object = None
        """What was made of it before its module was, until that takes it over."""
        self.unpack: Callable[[], None] | None = None
        """Set while `packing` holds its text."""

    shape = ""
    """Set while its statements are held, to find a few places quickly."""

    @cached_property
    def pieces(self) -> Pieces | None:
        return Pieces(self.text, []) if is_long(self.text) else None

    def succeed(self, old: "Chunk") -> None:
        """Takes over the pieces that an edit has left as they were."""
        if (held := vars(old).get("pieces")) and "pieces" not in vars(self) and is_long(self.text):
            self.pieces = Pieces(self.text, held.each)

    def let_go(self) -> None:
        """Forgets what is large, and needed only along with its statements."""
        for name in ("offsets", "pieces", "shape"):
            vars(self).pop(name, None)

    @cached_property
    def offsets(self) -> OffsetMap | OffsetsByLine | Pieces:
        if self.shape and not self.pieces:
            return OffsetsByLine(self.text, self.shape, self.line_starts)
        return self.pieces or OffsetMap(self.text)

    @cached_property
    def line_starts(self) -> "array[int]":
        return self.pieces.line_starts() if self.pieces else line_starts(self.text)

    def line_start(self, offset: int) -> int:
        return self.text.rfind("\n", 0, offset) + 1

    def line_end(self, offset: int) -> int:
        """Where the line around `offset` ends, before its newline."""
        end = self.text.find("\n", offset)
        return len(self.text) if end < 0 else end


def per_chunk(compute: Callable[[Chunk], T]) -> Callable[[Chunk], T]:
    """Remembers a fact that follows from a chunk's text alone, for as long as the chunk lives."""

    def after_checkpoint(chunk: Chunk) -> T:
        checkpoint()
        return compute(chunk)

    return remembered_on(Chunk, after_checkpoint)


def cut(text: str) -> list[str]:
    """`text` in pieces that join to it."""
    cuts = _outside_block_comments(text, list(_cuts(text)))
    return [text[start:end] for start, end in one_by_one(pairwise([0, *cuts, len(text)]))]


def stays_one_function(text: str, start: int, end: int) -> bool:
    """Whether a chunk without block comments, now edited between two offsets, needs no cut."""
    lines = text.rfind("\n", 0, start), text.find("\n", end) + 1
    if min(lines) <= 0 or not _STARTS_FUNCTION.match(text):
        return False
    return not (_REQUIRED_CUT.search(text, *lines) or _AFTER_FUNCTION.search(text, *lines))


def has_banner(text: str) -> bool:
    return "***" in text and bool(_BANNER.search(f"\n{text}"))


def _cuts(text: str) -> Iterator[int]:
    required = list(_match_ends(_REQUIRED_CUT, text))
    openings = filter(None, map(partial(EMBEDDED_IR.match, text), [0, *required]))
    if embedded := [found.end() for found in openings if found.end() < len(text)]:
        required = sorted({*required, *embedded})
    for start, end in zip([0, *required], [*required, len(text)], strict=True):
        checkpoint()
        if start:
            yield start
        if _STARTS_FUNCTION.match(text, start):
            found = _AFTER_FUNCTION.search(text, start, end)
        else:
            found = _OPTIONAL_CUT.search(text, start + _TARGET_SIZE, end)
        while found:
            yield found.end()
            found = _OPTIONAL_CUT.search(text, found.end() + _TARGET_SIZE, end)


def _match_ends(pattern: re.Pattern[str], text: str) -> Iterator[int]:
    for start in range(0, len(text), _WINDOW):
        checkpoint()
        found = pattern.finditer(text, start, start + _WINDOW + _LOOK_AHEAD)
        yield from (match.end() for match in found if match.start() < start + _WINDOW)


def _outside_block_comments(text: str, cuts: list[int]) -> list[int]:
    if not any(_match_ends(_CLOSING, text)):
        return cuts
    kept: list[int] = []
    comment_end, opening, last_closing = 0, text.find("/*"), text.rfind("*/")
    if opening >= 0 and (message := _COMPILERS_MESSAGE.search(text, 0, text.find("\n", opening))):
        # A log may start with warnings, whose excerpts of the source leave comments open.
        banner = _BANNER.search(text, message.end())
        opening = text.find("/*", banner.start()) if banner else opening
    for start, end in zip([0, *cuts], cuts, strict=False):
        if 0 <= opening < min(end, last_closing):
            for slot in slots.SLOT.finditer(text, max(start, comment_end)):
                if slot.start() >= end:
                    break
                comment_end = slot.end()
            opening = text.find("/*", max(end, comment_end))
        if comment_end <= end:
            kept.append(end)
    return kept


def line_of(chunk: Chunk, offset: int) -> int:
    """The line of `offset`, counted from the chunk's first."""
    return bisect_right(chunk.line_starts, offset) - 1


def changed_stretch(old: list[Chunk], new: list[Chunk]) -> tuple[int, int, int]:
    """Where the lists begin to differ, and where that ends in each."""
    shorter = min(len(old), len(new))
    start = next(compress(count(), map(is_not, old, new)), shorter)
    alike = next(compress(count(), map(is_not, reversed(old), reversed(new))), shorter)
    alike = min(alike, shorter - start)
    return start, len(old) - alike, len(new) - alike
