"""Finds the words of a pattern that match one name and not another, without spelling either out."""

import re
import warnings
from collections.abc import Iterator
from functools import lru_cache

from ll_lsp import lazy
from ll_lsp.lit.patterns import Block, blocks_in
from ll_lsp.syntax.patterns import NAME_CHARACTER

_WORD = lazy.regex(rf"\0*[%@]?(?:{NAME_CHARACTER}|\0)+")
"""In a pattern whose blocks are zero bytes."""
_TELLING = lazy.regex("[A-Za-z_]{3}")
"""Without a sigil, a shorter piece is in too many names."""
_CLASSES = {
    "[:alnum:]": "A-Za-z0-9",
    "[:alpha:]": "A-Za-z",
    "[:digit:]": "0-9",
    "[:lower:]": "a-z",
    "[:upper:]": "A-Z",
    "[:space:]": r"\s",
}
_REPETITION = lazy.regex(r"(?<!\\)[*+{?]")
_REPEATED_GROUP = lazy.regex(r"\)[*+{]")
_MAX_REPETITIONS = 3
"""With more, or with a repeated group, Python's matcher could take for ever on a long name."""


def words_fitting(pattern: str, name: str, other: str) -> Iterator[tuple[int, int]]:
    """The bounds of each word that matches `name` and not `other`. Both have their sigils.

    FileCheck looks for a pattern anywhere in a line, so its first word may be only the end of a
    name, and its last only the start.
    """
    blocks, masked = blocks_in(pattern, 0, len(pattern)), pattern
    for at, block in blocks:
        masked = masked[:at] + "\0" * len(block.text) + masked[at + len(block.text) :]
    for word in _WORD.finditer(masked):
        start, end = word.span()
        is_whole = word[0].strip("\0") == name[1:] and not name[1:].isdigit()
        if not (name[0] in pattern[start:end] or is_whole or _TELLING.search(word[0])):
            continue
        regex = _compiled(pattern[start:end], start == 0, end == len(pattern))
        if regex and regex.search(name) and not regex.search(other):
            yield start, end


@lru_cache(maxsize=1024)
def _compiled(word: str, is_first: bool, is_last: bool) -> re.Pattern[str] | None:
    regex, end = "", 0
    for at, block in blocks_in(word, 0, len(word)):
        inner = _regex_of(block)
        if inner is None:
            return None
        regex, end = f"{regex}{re.escape(word[end:at])}(?:{inner})", at + len(block.text)
    if len(_REPETITION.findall(regex.replace("(?:", ""))) > _MAX_REPETITIONS:
        return None
    regex = ("" if is_first else "^") + regex + re.escape(word[end:]) + ("" if is_last else "$")
    with warnings.catch_warnings():
        warnings.simplefilter("error")  # Python warns of sets that it may come to read otherwise.
        try:
            return None if _REPEATED_GROUP.search(regex) else re.compile(regex)
        except (re.error, FutureWarning):
            return None


def _regex_of(block: Block) -> str | None:
    """None for the use of a variable, which matches what its definition did."""
    if block.fault:
        return None
    if block.text.startswith("[[#"):
        return "[0-9]+" if all(each.defines for each in block.variables) else None
    regex = block.text[2:-2] if block.is_regex else block.text[2:-2].partition(":")[2]
    for name, members in _CLASSES.items():
        regex = regex.replace(name, members)
    return regex or None
