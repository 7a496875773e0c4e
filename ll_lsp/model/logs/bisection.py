"""The numbers that `-opt-bisect-limit` gives to passes, and which dump each belongs to."""

import re
from typing import NamedTuple

from ll_lsp import lazy
from ll_lsp.syntax.banners import Banner, When

_MARK = "BISECT: "
_LINE = lazy.regex(
    r"BISECT: (?P<skipped>NOT )?running pass \((?P<number>[0-9]{1,18})\) (?P<subject>.*)"
)
_CLASSES = {"mem2reg": "promote", "function-attrs": "post-order-function-attrs"}
"""The passes whose names on the command line do not start as those of their classes do."""


class Announcement(NamedTuple):
    number: int
    subject: str
    """The pass and what it runs on."""
    line: int


class Bisection:
    """LLVM announces each optional pass before it runs. Required passes have no number."""

    def __init__(self) -> None:
        self.first_skipped: Announcement | None = None
        self._latest: Announcement | None = None

    def take(self, banner: Banner | None, text: str, line: int) -> int | None:
        """The number of an entry's pass."""
        number = self._number_of(banner) if banner else None
        self._read(text, line)
        # The legacy pass manager announces a pass after the dump from before it.
        if banner and banner.when is When.BEFORE and not banner.unit:
            return self._number_of(banner)
        return number

    def _number_of(self, banner: Banner) -> int | None:
        latest = self._latest
        if latest is None or not banner.pass_name or not _announces(latest.subject, banner):
            return None
        if banner.when not in (When.BEFORE, When.RUNNING):
            self._latest = None
        return latest.number

    def _read(self, text: str, line: int) -> None:
        at = text.rfind(_MARK)
        if at < 0 or not (found := _LINE.match(text, at)):
            return
        self._latest = _announcement(found, line)
        if found["skipped"] and self.first_skipped is None:
            first = next(each for each in _LINE.finditer(text) if each["skipped"])
            self.first_skipped = _announcement(first, line)


def _announcement(found: re.Match[str], line: int) -> Announcement:
    row = found.string.count("\n", 0, found.start())
    return Announcement(int(found["number"]), found["subject"], line + row)


def _announces(subject: str, banner: Banner) -> bool:
    """A banner has a pass's class, or its description and then its name on the command line."""
    description, _, argument = banner.pass_name.removesuffix(")").rpartition(" (")
    spellings = (description, argument) if description else (banner.pass_name,)
    if subject.startswith(tuple(f"{each} on " for each in spellings)):
        return True
    name, _, unit = subject.partition(" on ")
    if description or unit != banner.unit:
        return False
    words = _CLASSES.get(name, name).lower().split("-")
    own = banner.pass_name.lower()
    return own[0] == words[0][:1] and 2 * sum(_abbreviates(w, own) for w in words) >= len(words)


def _abbreviates(word: str, name: str) -> bool:
    letters = iter(name)
    return all(letter in letters for letter in word)
