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
        self._largest = 0
        """There is room for this on top, or one huge function would push itself out."""

    def use(self, section: Section) -> None:
        if section in self._sections:
            self._sections.move_to_end(section)
            return
        self._sections[section] = None
        self._text += len(section.chunk.text)
        self._largest = max(self._largest, len(section.chunk.text))
        while self._text > read_ahead.MAX_HELD_TEXT + self._largest:
            self.drop(next(iter(self._sections)))

    def drop(self, section: Section) -> None:
        if section in self._sections:
            del self._sections[section]
            self._text -= len(section.chunk.text)
            self._let_go(section)
