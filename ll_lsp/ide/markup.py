"""Text with a little structure, written out as Markdown or as plain text.

No part is ever read as markup, so any of them may hold a user's text.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from urllib.parse import quote, urljoin

from ll_lsp import lazy
from ll_lsp.model.program import other_file_with
from ll_lsp.syntax import Buffer, Position, Span

_SPECIAL = lazy.regex(r"[\\`*_\[\]<>&~|#$!]|^[-+=]|(?<=:)/|(?<=www)\.|(?<=\d)[.)](?= )")
_UNPRINTABLE = "[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]"
"""It is slow to compile, and most commands need not."""
_BACKTICKS = lazy.regex("`+")
_WINDOWS_ROOT = lazy.regex(r"[a-zA-Z]:[\\/]")


@dataclass(frozen=True)
class Code:
    text: str

    @staticmethod
    def clipped(text: str, limit: int) -> "Code":
        return Code(clipped(text, limit))


@dataclass(frozen=True)
class Strong:
    text: str


@dataclass(frozen=True)
class Link:
    """A link into the document or a linked file. With no label, it reads `line 12 of b.ll`."""

    span: Span
    label: Code | None = None


@dataclass(frozen=True)
class SourceLink:
    """A link to a source file. A relative path starts at the document's folder."""

    path: str
    line: int
    """Counted from 1, like the column; 0 if unknown."""
    column: int = 0
    checksum: str = field(default="", compare=False)
    """Of the text that was compiled, if the debug info has one."""

    @property
    def label(self) -> str:
        numbers = [self.line, self.column] if self.line else []
        file = re.split(r"[\\/]", self.path)[-1]
        return ":".join([file, *(str(number) for number in numbers if number)])

    def uri(self, document_uri: str) -> str:
        path = self.path
        if _WINDOWS_ROOT.match(path):
            path = "/" + path.replace("\\", "/")
        # Quoting leaves no scheme, and one leading slash no host.
        escaped = quote(re.sub("^/+", "/", path), errors="replace")
        return urljoin(document_uri if document_uri.startswith("file:") else "file:///", escaped)


@dataclass(frozen=True)
class WebLink:
    label: str
    url: str


Inline = str | Code | Strong | Link | SourceLink | WebLink
Line = tuple[Inline, ...]


@dataclass(frozen=True)
class Listing:
    text: str
    language: str = "llvm"


@dataclass(frozen=True)
class Paragraph:
    line: Line
    items: tuple[Line, ...] = ()
    """A list below the line."""


Block = Listing | Paragraph


def paragraph(*parts: Inline, items: Iterable[Line] = ()) -> Paragraph:
    return Paragraph(parts, tuple(items))


def prose(text: str) -> Line:
    """Our own words, with code between backticks."""
    pieces = enumerate(text.split("`"))
    return tuple(Code(piece) if index % 2 else piece for index, piece in pieces if piece)


def joined(parts: Iterable[Inline], separator: str = ", ") -> Line:
    return tuple(piece for part in parts for piece in (separator, part))[1:]


def first_few(parts: Sequence[Inline], limit: int) -> Line:
    """The first parts with commas between them, and a count of the rest."""
    rest = len(parts) - limit
    return joined(parts[:limit]) + ((f" and {rest:,} more",) if rest > 0 else ())


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def clipped(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"


def markdown(
    blocks: Iterable[Block],
    buffer: Buffer,
    uri: str,
    local: Callable[[SourceLink], SourceLink] = lambda link: link,
) -> str:
    """`local` gives the place on this machine of a source file."""

    def inline(part: Inline) -> str:
        match part:
            case Code():
                return _code_span(part.text)
            case Strong():
                return f"**{_escaped(part.text)}**"
            case Link():
                other = other_file_with(part.span.chunk)
                line, column = _start(part.span, buffer)
                label = inline(part.label or _line_name(part.span, buffer))
                return _link(label, f"{other.uri if other else uri}#L{line + 1},{column + 1}")
            case SourceLink():
                fragment = f"#L{part.line},{part.column or 1}" if part.line else ""
                return _link(_escaped(part.label), local(part).uri(uri) + fragment)
            case WebLink():
                return _link(_escaped(part.label), part.url)
        return _escaped(part)

    def fenced(listing: Listing) -> str:
        fence = _fence(listing.text, 3)
        return f"{fence}{listing.language}\n{listing.text}\n{fence}"

    texts = (fenced(b) if isinstance(b, Listing) else _with_items(b, inline, "- ") for b in blocks)
    return _separated(texts)


def plain_text(blocks: Iterable[Block], buffer: Buffer) -> str:
    def inline(part: Inline) -> str:
        match part:
            case Code() | Strong():
                return part.text
            case Link() if part.label:
                return part.label.text
            case Link():
                return _line_name(part.span, buffer)
            case SourceLink():
                return part.label
            case WebLink():
                return f"{part.label}: {part.url}"
        return part

    texts = (b.text if isinstance(b, Listing) else _with_items(b, inline, "  ") for b in blocks)
    return _separated(texts)


def buffer_with(span: Span, own: Buffer) -> Buffer:
    """The buffer that a place in an answer is in: a linked file's, or else the document's own."""
    other = other_file_with(span.chunk)
    return other.document.buffer if other else own


def _start(span: Span, own: Buffer) -> Position:
    return buffer_with(span, own).position(span.chunk, span.start)


def _line_name(span: Span, own: Buffer) -> str:
    other = other_file_with(span.chunk)
    return f"line {_start(span, own).line + 1}" + (f" of {other.label}" if other else "")


def _with_items(block: Paragraph, inline: Callable[[Inline], str], bullet: str) -> str:
    lines = ("".join(map(inline, line)) for line in (block.line, *block.items))
    return f"\n{bullet}".join(line.replace("\n", " ") for line in lines)


def _separated(texts: Iterable[str]) -> str:
    return re.sub(_UNPRINTABLE, "\ufffd", "\n\n".join(texts))


def _escaped(text: str) -> str:
    return _SPECIAL.sub(r"\\\g<0>", text)


def _fence(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in _BACKTICKS.findall(text))])


def _code_span(text: str) -> str:
    fence = _fence(text, 1)
    padding = " " if fence != "`" or not text or text != text.strip() else ""
    return f"{fence}{padding}{text}{padding}{fence}"


def _link(label: str, target: str) -> str:
    return f"[{label}]({quote(target, safe='%/:#,@?=&+~', errors='replace')})"
