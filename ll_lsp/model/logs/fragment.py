"""A module that is one dump, and takes the names that it leaves out from earlier dumps."""

from collections.abc import Callable, Hashable
from typing import TypeVar, cast

from ll_lsp.model.module import Module
from ll_lsp.store.dependencies import EVERYTHING, OUTLINE, Dependencies, _Entry
from ll_lsp.store.outline import Body, Section
from ll_lsp.store.symbols import Entity, SymbolTable
from ll_lsp.syntax import ast
from ll_lsp.syntax.chunks import Chunk
from ll_lsp.syntax.dialect import Dialect
from ll_lsp.syntax.reader import Stretch
from ll_lsp.syntax.statement import Form, Statement

N = TypeVar("N", bound=ast.Node)

Earlier = Callable[[str], Chunk | None]
"""The chunk that holds the latest earlier definition of a name."""

_LOOP_MARKS = ("\n; Preheader:", "\n; Loop:")


class Fragment(Module):
    """It calls no name undefined. Groups, metadata and numbered globals are never borrowed,
    because their numbers mean something else in each dump."""

    def __init__(self, chunks: list[Chunk], pinned: int | None, earlier: Earlier) -> None:
        self._earlier = earlier
        self._borrowed: dict[Chunk, tuple[Section, SymbolTable]] = {}
        super().__init__(chunks, pinned)

    def _read(self, chunk: Chunk) -> Section:
        is_loop = any(mark in chunk.text for mark in _LOOP_MARKS)
        return (_LoopSection if is_loop else Section)(chunk, self._dialect)

    def lookup(self, name: str) -> Entity | None:
        if own := super().lookup(name):
            return own
        chunk = None if name[0] in "#!" or name[1:].isdigit() else self._earlier(name)
        if chunk is None:
            return None
        if chunk not in self._borrowed:
            section, symbols = Section(chunk, self._dialect), SymbolTable()
            symbols.add(section.entities)
            self._borrowed[chunk] = section, symbols
        return self._borrowed[chunk][1].first.get(name)

    def find(self, name: str, kind: type[N]) -> Statement[N] | None:
        found = self.lookup(name)
        return cast("Statement[N]", found) if found and isinstance(found.node, kind) else None

    def undefined(self, names: set[str]) -> set[str]:
        return set()

    def section(self, chunk: Chunk) -> Section:
        return self._borrowed[chunk][0] if chunk in self._borrowed else super().section(chunk)

    def bodies(self, chunk: Chunk) -> list[Body]:
        return self.section(chunk).bodies or []


class _LoopSection(Section):
    """Reads a loop's blocks as the body of a function whose header is unknown."""

    def _sort(self, stretches: list[Stretch], places: dict[Form, int], bodies: list[Body]) -> None:
        statements = [statement for stretch in stretches for statement in stretch.statements]
        word = ast.Word("WORD", "", 0, 0)
        header = ast.Broken("a loop's dump has no header", word, "define", None, opens_body=True)
        self.entities.append(Statement(self.chunk, 0, Form(header, [header], [word]), []))
        bodies.append(Body(0, statements, None))


class Stage(Fragment):
    """Holds one entity after another, and keeps what it derived from the rest in between.

    It borrows only headers: a callee's body may be out of date.
    """

    def __init__(self, release: int, typed_pointers: bool, earlier: Earlier) -> None:
        self._judged_by = release, typed_pointers
        super().__init__([], release, earlier)

    def _settle(self) -> None:
        self.release, self.typed_pointers = self._judged_by
        self.cache = _IndexedByName()

    def show(self, chunk: Chunk) -> None:
        """Makes this the only chunk."""
        gone = [*self.chunks, *self._symbols.first]
        self.chunks, self._sections = [chunk], {chunk: Section(chunk, Dialect())}
        self._symbols = SymbolTable()
        self._symbols.add(self._sections[chunk].entities)
        self.cache.invalidate(set(), [EVERYTHING, OUTLINE, *gone, *self._symbols.first])

    def forget(self, name: str, borrowed: Chunk | None) -> None:
        """Call it when `earlier` has a new answer for a name."""
        self.cache.invalidate(set(), [name, borrowed])
        if borrowed:
            self._borrowed.pop(borrowed, None)

    def bodies(self, chunk: Chunk) -> list[Body]:
        return [] if chunk in self._borrowed else super().bodies(chunk)


class _IndexedByName(Dependencies):
    """Here names change as often as places do, so they are invalidated as places."""

    def _compute(
        self, key: Hashable, compute: Callable[..., object], arguments: tuple[object, ...]
    ) -> _Entry:
        entry = super()._compute(key, compute, arguments)
        for name in entry.names:
            self._readers.setdefault(name, set()).add(key)
        return entry
