"""Which sections hold their statements: the recently used ones."""

from collections import OrderedDict
from collections.abc import Callable

from ll_lsp.store.outline import Section

_MAX_BIG = 3


class Recent:
    """Big sections are the slowest to read again, so a few are held on top of the limit."""

    def __init__(self, let_go: Callable[[Section], None], limit: int) -> None:
        """`limit` is in characters of text."""
        self._let_go = let_go
        self._limit = limit
        self._small: OrderedDict[Section, None] = OrderedDict()
        self._big: OrderedDict[Section, None] = OrderedDict()
        self._text = 0

    def use(self, section: Section) -> None:
        held = self._big if _size(section) > self._limit // 4 else self._small
        if section in held:
            held.move_to_end(section)
            return
        held[section] = None
        if held is self._small:
            self._text += _size(section)
        while self._text > self._limit:
            self.drop(next(iter(self._small)))
        if len(self._big) > _MAX_BIG:
            largest = max(self._big, key=_size)
            self.drop(next(old for old in self._big if old is not largest))

    def drop(self, section: Section) -> None:
        if section in self._small:
            del self._small[section]
            self._text -= _size(section)
            self._let_go(section)
        elif section in self._big:
            del self._big[section]
            self._let_go(section)


def _size(section: Section) -> int:
    return len(section.chunk.text)
