"""Stores for the dumps of a pass log, which hold all of their text and borrow earlier dumps'."""

from collections.abc import Callable, Hashable

from ll_lsp.pausing import unbroken
from ll_lsp.store.dating import Dating
from ll_lsp.store.dependencies import EVERYTHING, OUTLINE, Dependencies, _Entry, entities_of
from ll_lsp.store.eviction import HeldSections
from ll_lsp.store.module_store import ModuleStore
from ll_lsp.store.outline import Body, Section
from ll_lsp.store.symbols import SymbolTable
from ll_lsp.syntax import Chunk, Form, Statement, ast
from ll_lsp.syntax.reader import Stretch

_LOOP_MARKS = ("\n; Preheader:", "\n; Loop:")


class FragmentStore(ModuleStore):
    def __init__(self, chunks: list[Chunk], pinned: int | None) -> None:
        self._borrowed: dict[Chunk, tuple[Section, SymbolTable]] = {}
        super().__init__(chunks, pinned)

    def _read(self, chunk: Chunk) -> Section:
        is_loop = any(mark in chunk.text for mark in _LOOP_MARKS)
        return (_LoopSection if is_loop else Section)(chunk, self.dialect)

    @unbroken()
    def borrow(self, chunk: Chunk) -> tuple[Section, SymbolTable]:
        if chunk not in self._borrowed:
            self._borrowed[chunk] = self._read_alone(chunk)
        return self._borrowed[chunk]

    def _read_alone(self, chunk: Chunk) -> tuple[Section, SymbolTable]:
        section, symbols = Section(chunk, self.dialect), SymbolTable()
        symbols.add(section.entities)
        return section, symbols

    def section(self, chunk: Chunk) -> Section:
        return self._borrowed[chunk][0] if chunk in self._borrowed else super().section(chunk)

    def bodies(self, chunk: Chunk) -> list[Body]:
        return self.section(chunk).bodies or []


class _LoopSection(Section):
    """Reads a loop's blocks as the body of a function whose header is unknown."""

    def _sort(self, stretches: list[Stretch], places: dict[Form, int], bodies: list[Body]) -> None:
        word = ast.Word("WORD", "", 0, 0)
        header = ast.Broken("a loop's dump has no header", word, "define", None, opens_body=True)
        self.entities.append(Statement(self.chunk, 0, Form(header, [header], [word]), []))
        bodies.append(Body(0, [(each.start, each.statements) for each in stretches], None))


class StageStore(FragmentStore):
    """Holds one entity after another, and keeps what it derived from the rest in between.

    It borrows only headers: a callee's body may be out of date.
    """

    def __init__(self, release: int, typed_pointers: bool) -> None:
        super().__init__([], release)
        self.dating, self.cache = Dating(release, typed_pointers, False), _IndexedByName()

    def show(self, chunk: Chunk) -> None:
        """Makes this the only chunk."""
        gone = [*self.chunks, *self.symbols.first]
        section, self.symbols = self._read_alone(chunk)
        self.rare.replace(self.chunks, [chunk])
        self.chunks, self.in_order, self.sections = [chunk], [section], {chunk: section}
        self.held = HeldSections(0, lambda: self.cache)
        outline = OUTLINE, *map(entities_of, self._listed_kinds)
        self.cache.invalidate(set(), [EVERYTHING, *outline, *gone, *self.symbols.first])

    def forget(self, name: str, borrowed: Chunk | None) -> None:
        """Call it when there is a new earlier definition of a name."""
        self.cache.invalidate(set(), [name, borrowed])
        if borrowed:
            self._borrowed.pop(borrowed, None)

    def bodies(self, chunk: Chunk) -> list[Body]:
        return [] if chunk in self._borrowed else super().bodies(chunk)


class _IndexedByName(Dependencies):
    """Here names change as often as places do, so they are invalidated as places."""

    _only_edits_invalidate = False

    def _compute(
        self, key: Hashable, compute: Callable[..., object], arguments: tuple[object, ...]
    ) -> _Entry:
        entry = _value, names, _places = super()._compute(key, compute, arguments)
        for name in names:
            self._readers.setdefault(name, set()).add(key)
        return entry

    def forget(self, key: Hashable) -> None:
        entry = self._entries.get(key)
        for name in entry[1] if entry else ():
            if readers := self._readers.get(name):
                readers.discard(key)
                if not readers:
                    del self._readers[name]
        super().forget(key)
