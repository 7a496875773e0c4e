r"""C's escapes in a string. IR has only `\\` and `\XX`, and keeps any other backslash as a byte."""

import re

C_STRING = re.compile(r'"(?>(?:[^"\\\n]|\\.)*)"')
"""A string as C reads it, in which `\\"` is not the end."""

_NAMED = dict(zip("0abefnrtv\"'?", b"\0\a\b\x1b\f\n\r\t\v\"'?", strict=True))
_ESCAPE = re.compile(r"\\(?:[0-3][0-7]{2}|[0-9a-fA-F]{2}|x[0-9a-fA-F]{1,2}|.)")


def replacements(quoted: str, octal: bool = False) -> dict[str, str]:
    r"""IR's spelling of each C escape in a string.

    IR reads `\033` as `\03` and then `3`, so it is taken for C's only if `octal` is set.
    """
    found = {match[0]: _spelling(match[0], octal) for match in _ESCAPE.finditer(quoted[1:-1])}
    return {escape: spelling for escape, spelling in found.items() if spelling != escape}


def as_ir(quoted: str, octal: bool = False) -> str:
    return '"' + _ESCAPE.sub(lambda match: _spelling(match[0], octal), quoted[1:-1]) + '"'


def _spelling(escape: str, octal: bool) -> str:
    body = escape[1:]
    if body in _NAMED:
        return f"\\{_NAMED[body]:02X}"
    if body[0] == "x" and body[1:]:
        return f"\\{int(body[1:], 16):02X}"
    return f"\\{int(body, 8):02X}" if octal and len(body) == 3 else escape
