"""The source language's spelling of a linker name. For lists, see `short_names/`."""

import re
from functools import lru_cache

from ll_lsp.ide.markup import clipped
from ll_lsp.syntax import names

MAX_SPELLING = 1000
"""A demangled name can be far longer than its mangled one."""

_LANGUAGES = ("itanium", "rust", "msvc", "swift", "d")
_PREFIXES = ("_Z", "__Z", "___Z", "_R", "__R", "?", "$s", "$S", "_$s", "_D")
_INNERMOST = (
    re.compile(r"(?:(?<=\w)(?<!operator)|(?<=operator<<))<[^<>]+>"),
    re.compile(r"(?<!operator)\((?!anonymous)[^()]+\)"),
)
_FOLDED = str.maketrans({"\0": "<…>", "\1": "(…)"})


def brief(name: str, limit: int) -> str:
    """As in its source. A long one loses template arguments, then parameters, and then its end."""
    text = demangled(name) if name.startswith("@") else None
    if text is None:
        return clipped(name, limit)
    for pattern, mark in zip(_INNERMOST, "\0\1", strict=True):
        count = int(len(text.translate(_FOLDED)) > limit)
        while count:
            text, count = pattern.subn(mark, text)
    return clipped(text.translate(_FOLDED), limit)


def in_full(name: str) -> str:
    """Both spellings of a name, for the detail or tooltip of its short form."""
    readable = demangled(name)
    return f"{clipped(readable, MAX_SPELLING)} · {name}" if readable else name


def looks_mangled(name: str) -> bool:
    """Much quicker than `demangled`, which may still fail."""
    return names.bare(name).removeprefix("\x01").startswith(_PREFIXES)


@lru_cache(maxsize=1 << 17)
def demangled(name: str) -> str | None:
    """A global's or comdat's name as in its source; None if it is not mangled, or badly."""
    if not looks_mangled(name):
        return None
    import demangle  # Slow to load, and many files have no mangled name.

    mangled = names.bare(name).removeprefix("\x01")
    readable = demangle.demangle(mangled, language=_LANGUAGES)
    return None if readable == mangled else readable
