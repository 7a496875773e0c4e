"""What completion offers."""

import re
from collections.abc import Iterable, Iterator
from enum import Enum, auto
from typing import NamedTuple

from ll_lsp.edit import Edit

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

    @property
    def text(self) -> str:
        parts = (part if isinstance(part, str) else part.text for part in self.template)
        return "".join(parts) or self.label


def pattern_for(typed: str) -> re.Pattern[str]:
    """Matches a label that has the typed characters in their order, and the same sigil if any."""
    anchor = "" if typed[:1] not in ("%", "@", "!", "#", "$") else f"(?={re.escape(typed[0])})"
    steps = (f"[^{re.escape(c)}]*+{re.escape(c)}" for c in typed[:100])
    return re.compile(anchor + "".join(steps), re.IGNORECASE)


def best(typed: str, labels: Iterable[str]) -> list[str]:
    """The labels that match, in their order but with the ones that start as typed first."""
    matching = filter(pattern_for(typed).match, labels)
    return sorted(matching, key=lambda label: not label.startswith(typed))[:MAX_ITEMS]


def joined(parts: Iterable[Template]) -> Iterator[str | Blank]:
    for index, part in enumerate(parts):
        yield from (", ", *part) if index else part
