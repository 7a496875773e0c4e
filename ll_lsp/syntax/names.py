"""The spelling of names and strings.

A name is held with its sigil and in one canonical spelling, so `@"f"` and `@f` are equal strings.
"""

from functools import lru_cache

from ll_lsp import lazy
from ll_lsp.syntax.patterns import BARE

DELETED = "deleted."
"""`%deleted.3` is what an edit calls a dangling `%3` whose number it needs."""

_BARE = lazy.regex(BARE)
_LONE_BACKSLASH = lazy.regex(rb"\\(?![0-9a-fA-F]{2})")
_SURROGATE = lazy.regex(r"[\ud800-\udfff]")
_NEEDS_ESCAPE = lazy.regex(r'["\\\x00-\x1f\x7f\udc80-\udcff]')


def string_bytes(quoted: str) -> bytes:
    """The bytes that a quoted string stands for."""
    raw = quoted[1:-1].encode("utf-8", "surrogateescape")
    if b"\\" not in raw:
        return raw
    # Embedded data has millions of escapes, so they become Python's, which decodes them at once.
    in_hex = _LONE_BACKSLASH.sub(rb"\\5C", raw.replace(b"\\\\", b"\\5C"))
    return in_hex.replace(b"\\", b"\\x").decode("unicode_escape").encode("latin-1")


def unquote(quoted: str) -> str:
    """The text that a quoted string stands for."""
    if "\\" not in quoted:
        return quoted[1:-1]
    return string_bytes(quoted).decode("utf-8", "surrogateescape")


def as_unicode(text: str) -> str:
    """With U+FFFD for each byte that is not UTF-8, whose escape strict JSON readers refuse."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def quote(text: str) -> str:
    return '"' + _NEEDS_ESCAPE.sub(lambda m: f"\\{ord(m[0]) & 0xFF:02X}", text) + '"'


def spell(sigil: str, text: str) -> str:
    """The canonical name for `text`, quoted only if it must be."""
    return sigil + (text if _BARE.fullmatch(text) else quote(text))


@lru_cache(maxsize=4096)
def canonical(name: str) -> str:
    """The canonical spelling of a name as written, sigil included."""
    body = name[1:]
    if body.startswith('"'):
        return spell(name[0], unquote(body))
    if body.isdigit():
        return name[0] + (body.lstrip("0") or "0")
    return name


def label_name(written: str) -> str:
    """The name that the label `written:` defines."""
    if written.startswith('"') or written.isdigit():
        return canonical("%" + written)
    return spell("%", written)


def bare(name: str) -> str:
    """A canonical name without its sigil, quotes and escapes: what a linker would see."""
    return unquote(name[1:]) if name[1:2] == '"' else name[1:]


def is_numbered(name: str) -> bool:
    return name[1:].isdigit()


def is_positional(name: str) -> bool:
    """Whether it is or was a number, so that its spelling says nothing of what was meant."""
    return name[1:].removeprefix(DELETED).isdigit()
