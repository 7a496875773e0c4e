"""Which sections hold their statements: the recently used ones."""

from collections import OrderedDict
from collections.abc import Callable

from ll_lsp.ir import read_ahead
from ll_lsp.ir.outline import Section


class Recent:
    def __init__(self, let_go: Callable[[Section], None]) -> None:
        self._let_go = let_go
        self._sections: OrderedDict[Section, None] = OrderedDict()
        self._text = 0
        self._largest: Section | None = None
        """This is held on top of the rest: a huge function is the slowest to read again."""

    def use(self, section: Section) -> None:
        if section in self._sections:
            self._sections.move_to_end(section)
            return
        self._sections[section] = None
        self._text += _size(section)
        if _size(section) >= _size(self._largest):
            self._largest = section
        while self._text > read_ahead.MAX_HELD_TEXT + _size(self._largest):
            self.drop(next(old for old in self._sections if old is not self._largest))

    def drop(self, section: Section) -> None:
        if section in self._sections:
            del self._sections[section]
            self._text -= _size(section)
            if section is self._largest:
                self._largest = max(self._sections, key=_size, default=None)
            self._let_go(section)


def _size(section: Section | None) -> int:
    return len(section.chunk.text) if section else 0
