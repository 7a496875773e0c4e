"""Comments that look like directives but that no run reads, told apart from prose."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from ll_lsp import lazy
from ll_lsp.lit.directives import MODIFIERS, SUFFIX, Suffix
from ll_lsp.lit.runs import DEFAULT_PREFIX
from ll_lsp.llvm.opcodes import OPCODES
from ll_lsp.syntax import Chunk, Span

_ANY_COMMENT = lazy.regex(";.*")
_ANY_LINE = lazy.regex(".+")
_COMMENT = lazy.regex(
    r"[ \t;/#]*+(?P<head>(?P<word>[-\w]{0,200}+"
    r"(?:[ \t]++-?(?:NEXT|SAME|NOT|DAG|LABEL|EMPTY)(?=:))?)"
    r"(?P<modifiers>\{[\w, \t]*\})?(?P<colon>[ \t]*:(?!:)|[;.,](?=\s))?)(?P<rest>.*)",
    re.ASCII,
)
_WITH_SUFFIX = lazy.regex(rf"(.+?)({SUFFIX})?")
_MODIFIERS = lazy.regex(MODIFIERS)
_SEPARATOR = lazy.regex(r"[-_\s]+")
_DIGITS = lazy.regex(r"[0-9]+")
_REMARK = lazy.regex(
    r"(?:.*[-_])?(?:NOTES?|TODO|FIXME|XXX+|HACK|BUG|NB|DISABLED?|XFAIL|WARNING|IMPORTANT)(?:[-_].*)?"
    r"|BEFORE|AFTER|EXAMPLE|ORIGINAL|SOURCE|LHS|RHS|DO|UTC_ARGS"
    r"|COM|.?RUN.?|RUN-.*|.UN|(?:RE)?DEFINE|REQUIRES|UNSUPPORTED|ALLOW_RETRIES|PR[0-9]+|(?-i:[-A-Z_]{5,}x)",
    re.IGNORECASE,
)
"""Words that mark prose, lit's keywords, and directives that are switched off on purpose."""
_HEADING = lazy.regex(
    r"INFO|GOAL|AIM|PURPOSE|REASON|WHY|CAUTION|ATTENTION|CAVEAT|HINT|SEE|REF|URL|LINK|ISSUE"
    r"|GH[0-9]+|CMD|COMMAND|USAGE|TEST|CASE|STEP|INPUT|OUTPUT|EXPECTED|ACTUAL|RESULT|ORIG|CHECKING"
)
"""Words that often start prose about code, but that some tests do have as prefixes."""
_ABOUT_DIRECTIVES = lazy.regex(
    r"\s+(?:lines?|directives?|checks|patterns|is|are|because|would|will|can|cannot|does|should"
    r"|here|below|above)[ ,.]+[A-Za-z]"
)
"""How a sentence goes on whose subject is a directive: `CHECK-NOT lines make sure…`."""
_BLOCK = lazy.regex(r"\{\{|\[\[")
_CODE = lazy.regex(r'[%@!#$][\w."{]|\w:\s*$|^\s*[}\].]|^\s*[a-z][\w.]*\s+[\w.]*[0-9]\w*\s*(?:,|$)')
_ENGLISH = lazy.regex(
    r"(?<![-%@.\w])(?:that|the|this|these|is|are|an|we|it|if|of|for|has|have|does|should|when|be"
    r"|whether|because|with|can|will|may|must|was|which|since|but|only|fold(?:s|ed)?"
    r"|in|on|no|a(?= [a-z]))(?![-.:\w])",
    re.IGNORECASE,
)
_LONG_ENOUGH = 4
"""Too many words are one slip away from a shorter prefix."""


class NearMiss(NamedTuple):
    head: Span
    """What stands in the place of a prefix, its suffix and the colon."""
    prefix: str
    """The one that was meant."""
    meant: str | None
    """The head, mended. None if the head is well formed, and no run has its prefix."""
    rest: str
    is_evident: bool = True
    """False if it is a directive only provided that other lines with its prefix are."""

    @property
    def prefix_span(self) -> Span:
        """Where the head is well formed."""
        return Span(self.head.chunk, self.head.start, self.head.start + len(self.prefix))


def near_misses_in(
    chunk: Chunk, prefixes: tuple[str, ...], taken: set[int], is_ir: bool
) -> Iterator[NearMiss]:
    """`taken` has the ends of the lines that some run reads. Only in IR does a line need a `;`."""
    text = chunk.text
    for comment in (_ANY_COMMENT if is_ir else _ANY_LINE).finditer(text):
        found = None if comment.end() in taken else _COMMENT.match(text, comment.start())
        if not found or not (reading := _reading(found["word"], prefixes)):
            continue
        is_in_string = text.count('"', chunk.line_start(found.start()), found.start()) % 2
        if not is_in_string and (miss := _near_miss(chunk, found, reading, prefixes, taken)):
            yield miss


class _Reading(NamedTuple):
    prefix: str
    suffix: str


@lru_cache(maxsize=4096)
def _reading(word: str, prefixes: tuple[str, ...]) -> _Reading | None:
    """The directive that a word could be meant as. Its prefix need not be one of `prefixes`."""
    if not word:
        return None
    written = _split(word)
    if written.prefix in prefixes:
        return written
    is_crossed_out = word[0] in "xX" and written.prefix[1:] in prefixes
    if is_crossed_out or _REMARK.fullmatch(written.prefix):
        return None
    longest_first = sorted(prefixes, key=len, reverse=True)
    for prefix in longest_first:
        if _plain(word).startswith(_plain(prefix)):
            suffix = _suffix_like(_plain(word)[len(_plain(prefix)) :])
            if suffix is not None:
                return _Reading(prefix, suffix)
    for prefix in longest_first:
        if len(prefix) >= _LONG_ENOUGH and _is_misspelling(written.prefix, prefix):
            return _Reading(prefix, written.suffix)
    is_in_capitals = written.prefix.isupper() or word.startswith(DEFAULT_PREFIX)
    return written if (written.suffix or is_in_capitals) and word.split() == [word] else None


def _split(word: str) -> _Reading:
    found = _WITH_SUFFIX.fullmatch(word)
    assert found
    return _Reading(found[1], found[2] or "")


def _plain(word: str) -> str:
    return _SEPARATOR.sub("-", word.upper())


def _suffix_like(tail: str) -> str | None:
    if tail in ("", "-"):
        return ""
    count = _DIGITS.search(tail)
    bare = _DIGITS.sub("", tail).strip("-")
    if _is_one_slip_from(bare, "COUNT"):
        return f"-COUNT-{max(int(count[0][:9]), 1) if count else 1}"
    near = [s for s in Suffix if s and not count and _is_one_slip_from(bare, s[1:])]
    first, _, second = bare.partition("-")
    if f"-{first}" in list(Suffix) and f"-{second}" in list(Suffix):
        return Suffix.NOT if "NOT" in (first, second) else f"-{first}"
    return min(near, key=lambda suffix: suffix[1:] != bare, default=None)


def _is_misspelling(written: str, prefix: str) -> bool:
    """Prefixes that differ in a number, like `RV32` and `RV64`, are different prefixes."""
    return _DIGITS.findall(written) == _DIGITS.findall(prefix) and _is_one_slip_from(
        _plain(written), _plain(prefix)
    )


def _is_one_slip_from(one: str, other: str) -> bool:
    """Whether they differ in at most one character, or in the order of two neighbours."""
    while one and one[:1] == other[:1]:
        one, other = one[1:], other[1:]
    while one and one[-1:] == other[-1:]:
        one, other = one[:-1], other[:-1]
    return max(len(one), len(other)) <= 1 or (len(one) == 2 and one == other[::-1])


def _near_miss(
    chunk: Chunk,
    found: re.Match[str],
    reading: _Reading,
    prefixes: tuple[str, ...],
    taken: set[int],
) -> NearMiss | None:
    prefix, suffix = reading
    head, rest, colon = Span(chunk, *found.span("head")), found["rest"], found["colon"] or ""
    is_code = _is_code(rest)
    is_plausible = bool(rest.strip()) and not _ENGLISH.search(rest)
    is_among_directives = (
        chunk.line_start(found.start()) - 1 in taken or chunk.line_end(found.end() + 1) in taken
    )
    if prefix not in prefixes:
        if colon != ":":
            return None
        if suffix:
            is_evident = is_code or not (prefix.isalpha() and prefix.istitle() and prefix[1:])
        else:
            is_evident = not _HEADING.fullmatch(prefix) and (
                DEFAULT_PREFIX in prefix
                or (is_code and len(prefix) > 1)
                or (is_plausible and is_among_directives)
            )
        return NearMiss(head, prefix, None, rest, is_evident)
    meant = prefix + suffix + ("{LITERAL}" if found["modifiers"] else "") + ":"
    is_exact = found["word"] == prefix + suffix
    if is_exact and colon == ":" and _MODIFIERS.fullmatch(found["modifiers"] or "{LITERAL}"):
        return None
    is_shouted = found["word"][:3].isupper() or found["word"].startswith(prefix)
    if colon.endswith(":"):
        is_evident = is_code or bool(suffix) or (is_shouted and len(prefix) >= _LONG_ENOUGH)
        is_evident = is_evident or (is_shouted and is_plausible)
    elif suffix:
        is_evident = is_shouted and (is_exact or is_code) and not _ABOUT_DIRECTIVES.match(rest)
    else:
        is_likely = is_among_directives or prefix.startswith(DEFAULT_PREFIX)
        is_evident = is_exact and (is_code or (is_plausible and is_likely))
    return NearMiss(head, prefix, meant, rest) if is_evident else None


def _is_code(text: str) -> bool:
    """Whether it reads like a pattern for IR or assembly, and not like a sentence."""
    if _BLOCK.search(text):
        return True
    first = text.split(None, 1)[:1]
    return bool(_CODE.search(text) or OPCODES & {*first}) and not _ENGLISH.search(text)
