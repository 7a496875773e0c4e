r"""C's escapes in a string. IR has only `\\` and `\XX`, and keeps any other backslash as a byte."""

from functools import lru_cache

from ll_lsp import lazy


def _batch(alternatives: str) -> str:
    """`re` keeps about 100 bytes for each repetition of a group, until an atomic group ends."""
    return f"(?>(?:{alternatives}){{1,999}})"


C_STRING = lazy.regex('"(?>(?:' + _batch(r'[^"\\\n]++|\\.') + ')*)"')
"""A string as C reads it, in which `\\"` is not the end."""

_NAMED = dict(zip("0abefnrtv\"'?", b"\0\a\b\x1b\f\n\r\t\v\"'?", strict=True))
_PIECE = lazy.regex(
    _batch(r"[^\\]++|\\\\|\\(?![0-3][0-7]{2})[0-9a-fA-F]{2}")
    + r"|(\\(?:[0-3][0-7]{2}|x[0-9a-fA-F]{1,2}|.))"
)
"""A run of text that is IR already, or else an escape that may be C's."""


def replacements(quoted: str, octal: bool = False) -> dict[str, str]:
    r"""IR's spelling of each C escape in a string.

    IR reads `\033` as `\03` and then `3`, so it is taken for C's only if `octal` is set.
    """
    escapes = dict.fromkeys(match[1] for match in _PIECE.finditer(quoted[1:-1]) if match[1])
    return {each: new for each in escapes if (new := _spelling(each, octal)) != each}


def as_ir(quoted: str, octal: bool = False) -> str:
    text = _PIECE.sub(lambda it: _spelling(it[1], octal) if it[1] else it[0], quoted[1:-1])
    return f'"{text}"'


@lru_cache(maxsize=1024)
def _spelling(escape: str, octal: bool) -> str:
    body = escape[1:]
    if body in _NAMED:
        return f"\\{_NAMED[body]:02X}"
    if body[0] == "x" and body[1:]:
        return f"\\{int(body[1:], 16):02X}"
    return f"\\{int(body, 8):02X}" if octal and len(body) == 3 else escape
