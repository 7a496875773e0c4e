"""What shows, without demangling, that a name may have the same short form as another."""

import re
from collections.abc import Iterator

from ll_lsp import lazy
from ll_lsp.ide.demangling import demangled

_WORD = lazy.regex(r"[A-Za-z_]\w+", re.ASCII)
_ABBREVIATED = lazy.regex(r"allocator|std|(basic_)?(string|[io]+stream)")
"""Words that another mangled name can mean without spelling them out."""
_OPERATOR = lazy.regex(r"operator(?: (?:new|delete)(?:\[\])?|[^\w ]+?)(?= ?(?:<…>)?$)")
_TWO_LETTERS = lazy.regex(r"(?=([a-z][a-zA-Z]))")
_TWINS = ("ps", "pl", "ng", "mi", "de", "ml", "ad", "an")
_STRUCTOR = lazy.regex(r"(\w+)(?:<…>)?::~?\1(?:<…>)?")
_STRUCTOR_CODE = lazy.regex(r"[CD][0-5][EIB]|CI[12]")


def signs_of(name: str, short: str) -> Iterator[re.Pattern[str]]:
    """Patterns that every mangled name with the short form of this one has."""
    for word in reversed(_WORD.findall(short)):
        spellings = (f"{len(word)}{word}", f"{len(word)}_{word}", f"{word}@")
        if any(each in name for each in spellings) and not _ABBREVIATED.fullmatch(word):
            yield re.compile(word)
    if not name.startswith("@_Z"):
        return
    if _STRUCTOR.fullmatch(short) and _STRUCTOR_CODE.search(name):
        yield _STRUCTOR_CODE
    elif (operator := _OPERATOR.search(short)) and (codes := _codes_of(operator[0], name)):
        # `ng` is a minus, and also the end of every `basic_string`.
        yield re.compile(f"(?:{codes})(?<!basic_string)[EIB]|^@_Z(?:St)?L?(?:{codes})")


def _codes_of(operator: str, name: str) -> str:
    """The letters that stand for an operator in a name, and for its unary or binary twin."""
    pairs = {*_TWO_LETTERS.findall(name), *_TWINS}
    return "|".join(pair for pair in sorted(pairs) if demangled(f"@_Z{pair}v") == f"{operator}()")
