"""What completion offers."""

import re
from collections.abc import Iterable, Iterator
from enum import Enum, auto
from typing import NamedTuple

from ll_lsp.edit import Edit
from ll_lsp.ide.demangling import looks_mangled

MAX_ITEMS = 200


class Kind(Enum):
    VALUE = auto()
    BLOCK = auto()
    FUNCTION = auto()
    GLOBAL = auto()
    TYPE = auto()
    KEYWORD = auto()
    ATTRIBUTE = auto()
    FIELD = auto()
    REFERENCE = auto()
    TEMPLATE = auto()


class Blank(NamedTuple):
    """Text that the user is expected to type over."""

    text: str
    twin: str = ""
    """Blanks with the same one are typed over together."""


Template = tuple[str | Blank, ...]


class Item(NamedTuple):
    label: str
    """What the typed word is matched against."""
    kind: Kind
    detail: str = ""
    documentation: str = ""
    template: Template = ()
    """What replaces the word, if that is not just the label."""
    also: tuple[Edit, ...] = ()
    """Edits elsewhere."""
    short_name: str = ""
    """What is listed in place of a mangled label."""

    @property
    def text(self) -> str:
        parts = (part if isinstance(part, str) else part.text for part in self.template)
        return "".join(parts) or self.label

    def filter_text(self, typed: str) -> str:
        """VS Code matches only 128 characters, and a mangled name's own name may come later."""
        if not self.short_name or self.label.startswith(typed):
            return self.label
        at = self.label.find(typed[1:])
        return f"@{self.label[at:]}" if at > 0 else self.label


def pattern_for(typed: str) -> re.Pattern[str]:
    """Matches a label that has the typed characters in their order, and the same sigil if any."""
    anchor = "" if typed[:1] not in ("%", "@", "!", "#", "$") else f"(?={re.escape(typed[0])})"
    steps = (f"[^{re.escape(c)}]*+{re.escape(c)}" for c in typed[:100])
    return re.compile(anchor + "".join(steps), re.IGNORECASE)


def best(typed: str, labels: Iterable[str]) -> list[str]:
    """The labels that match, the closest first and otherwise in their order."""
    closest: list[str] = []
    others: list[str] = []
    for label in filter(pattern_for(typed).match, labels):
        (closest if label.startswith(typed) else others).append(label)
        if len(closest) == MAX_ITEMS:
            return closest
    return [*closest, *sorted(others, key=lambda label: distance(typed, label))][:MAX_ITEMS]


def distance(typed: str, label: str) -> int:
    """A long mangled name has the letters of almost any word, so it counts to have it whole."""
    if label.startswith(typed):
        return 0
    word = typed[1:]
    if word not in label or not looks_mangled(label):
        return 3
    return 1 if f"{len(word)}{word}" in label else 2


def joined(parts: Iterable[Template]) -> Iterator[str | Blank]:
    for index, part in enumerate(parts):
        yield from (", ", *part) if index else part
