"""Holds one module's chunks as sections and symbols, and keeps them up with its text."""

from collections.abc import Hashable, Iterable, Iterator
from typing import TypeVar

from ll_lsp.llvm.data_layout import DataLayout
from ll_lsp.pausing import checkpoint, unbroken
from ll_lsp.store.dating import Dating, dated, evidence_in
from ll_lsp.store.dependencies import EVERYTHING, OUTLINE, Dependencies, entities_of
from ll_lsp.store.dialects import dialect_for
from ll_lsp.store.eviction import HeldSections
from ll_lsp.store.excerpts import as_excerpt
from ll_lsp.store.outline import Body, Section, holding
from ll_lsp.store.read_ahead import is_cheaper_to_reload, is_large, section_of, text_to_hold
from ll_lsp.store.skimming import NodeRun, chunks_with_new_evidence
from ll_lsp.store.symbols import SymbolTable, directive_string
from ll_lsp.syntax import Chunk, Statement, ast
from ll_lsp.syntax.chunks import changed_stretch
from ll_lsp.syntax.dialect import Dialect
from ll_lsp.syntax.rare_facts import RareFacts

N = TypeVar("N", bound=ast.Node)


class ModuleStore:
    """Only a module, its document and the engine use it. Features read through `Module`."""

    def __init__(self, chunks: list[Chunk], pinned: int | None, skims: bool = False) -> None:
        self.pinned = pinned
        self._always_skims = skims
        self.dating = Dating(0, False, False)
        self._unskimmed: set[Chunk] = set()
        """The chunks that skimming would misjudge, or learn too little of."""
        self._listed_kinds: set[type[ast.Node]] = set()
        """Those that `entities` has been asked for."""
        self._load(chunks, Dialect())
        self._settle()

    def _load(self, chunks: list[Chunk], dialect: Dialect) -> None:
        self.chunks, self.dialect = chunks, dialect
        self.rare = RareFacts()
        self.lately_read: dict[Chunk, None] = {}
        """The runs of metadata that are in memory now, and so are best checked next."""
        self._skims = self.is_large = self._always_skims or is_large(chunks)
        self.held = HeldSections(text_to_hold(self.is_large), lambda: self.cache)
        self.cache = Dependencies()
        self.in_order = [self._read(chunk) for chunk in chunks]
        """The section of each chunk. An edit makes a new list."""
        self.sections = dict(zip(chunks, self.in_order, strict=True))
        """In no particular order."""
        self._skims = False
        self.symbols = symbols = SymbolTable()
        clashing = set()
        for section in self.in_order:
            if not isinstance(section, NodeRun):
                symbols.add(section.entities)
            elif not symbols.add_run(section):
                clashing.add(section.chunk)
        self.unconfirmed = [s for s in self.in_order if not s.is_read]
        if self.unconfirmed and (clashing := clashing | self._runs_with(symbols.first)):
            self._unskimmed |= clashing
            self._load(chunks, dialect)

    def _runs_with(self, names: Iterable[str]) -> set[Chunk]:
        return {run.chunk for run in map(self.symbols.run_of, names) if run}

    def _read(self, chunk: Chunk) -> Section:
        checkpoint()
        section = section_of(chunk, self.dialect, self._skims and chunk not in self._unskimmed)
        section = as_excerpt(section, self.dialect)
        if section.bodies:
            self.held.use(section)
        return section

    def _settle(self) -> None:
        """Dates the text, and reads it again if that changes what its types mean."""
        evidence = self.evidence = evidence_in(self.in_order)
        if (dating := dated(evidence, self.pinned)) != self.dating:
            self.dating = dating
            self.cache = Dependencies()
        definitions = self.entities(ast.TypeDefinition)
        layout = DataLayout.parse(directive_string(self.symbols.definitions("datalayout")) or "")
        dialect = dialect_for(definitions, evidence, dating.typed_pointers, layout)
        if dialect != self.dialect:
            self._load(self.chunks, dialect)

    @unbroken()
    def confirm(self) -> bool:
        """Whether what was skimmed has held up, as far as it has been read since.

        If not, the module is made anew and whatever was derived from it must be derived again.
        """
        read = [s for s in self.unconfirmed if s.is_read and s.chunk in self.sections]
        self.unconfirmed = [s for s in self.unconfirmed if not s.is_read]
        if not read:
            return True
        cache = self.cache
        self._unskimmed |= chunks_with_new_evidence(read)
        if any(section.misled for section in read):
            self._load(self.chunks, Dialect())
        self._settle()
        return self.cache is cache

    def update(self, chunks: list[Chunk]) -> None:
        """Takes the chunks after an edit, and forgets whatever the edit made stale."""
        if chunks == self.chunks:
            return
        self.confirm()
        known, (start, stop, new_stop) = self.sections, changed_stretch(self.chunks, chunks)
        stretch, sections = dict.fromkeys(chunks[start:new_stop]), self.in_order.copy()
        before = sections[start:stop]
        gone = [section for section in before if section.chunk not in stretch]
        self._unskimmed.difference_update(section.chunk for section in gone)
        self.cache.invalidate(set(), [EVERYTHING, *(section.chunk for section in gone)])
        self.held.remove(gone)
        if is_cheaper_to_reload([chunk for chunk in stretch if chunk not in known]):
            self._load(chunks, Dialect())
            self._settle()
            return
        self.rare.replace(self.chunks[start:stop], stretch)
        self.chunks = chunks
        after = sections[start:stop] = [known.get(chunk) or self._read(chunk) for chunk in stretch]
        new = {section.chunk: section for section in after if section.chunk not in known}
        for section in gone:
            del known[section.chunk]
        known |= new
        self.in_order = sections
        names = self.symbols.replace(gone, list(new.values()))
        places: list[Hashable] = []
        if len(before) != len(after) or any(
            old is not now and (NodeRun in (type(old), type(now)) or old.entities != now.entities)
            for old, now in zip(before, after, strict=True)
        ):
            names |= self.symbols.put_in_order(sections)
            changed = [k for k in self._listed_kinds if any(holding([*before, *after], k))]
            places += [OUTLINE, *map(entities_of, changed)]
        self.cache.invalidate(names, places)
        clashing = self._runs_with(names)
        self._unskimmed |= clashing
        if (
            clashing
            or (
                (start == 0 or {s.evidence for s in before} != {s.evidence for s in after})
                and evidence_in(self.in_order) != self.evidence
            )
            or "datalayout" in names
            or any(name[0] == "%" for name in names)
            or (OUTLINE in places and self.dialect.aliases)
        ):
            if clashing or self.dialect != Dialect():
                self._load(chunks, Dialect())
            self._settle()

    def read_run(self, run: NodeRun) -> None:
        self.held.use(run)
        run.read()
        self.lately_read[run.chunk] = None

    def in_reading_order(self, chunks: list[Chunk]) -> Iterator[Chunk]:
        """These chunks, and after each, the metadata that it brought into memory."""
        for chunk in chunks:
            yield chunk
            while self.lately_read:
                run, _ = self.lately_read.popitem()
                if run in self.sections:
                    yield run

    def entities(self, kind: type[N]) -> Iterator[Statement[N]]:
        self._listed_kinds.add(kind)
        self.cache.places.add(entities_of(kind))
        for section in holding(self.in_order, kind):
            if isinstance(section, NodeRun):
                self.held.use(section)
            for entity in section.entities:
                if isinstance(entity.node, kind):
                    yield entity  # type: ignore[misc]

    def section(self, chunk: Chunk) -> Section:
        checkpoint()
        self.cache.places.add(chunk)
        section = self.sections[chunk]
        if isinstance(section, NodeRun):
            self.held.use(section)
        return section

    def bodies(self, chunk: Chunk) -> list[Body]:
        checkpoint()
        self.cache.places.add(chunk)
        section = self.sections[chunk]
        if not section.has_bodies:
            return []
        bodies = section.bodies = section.bodies or section.read_bodies(self.dialect)
        self.held.use(section)
        return bodies

    def holds(self, chunk: Chunk) -> bool:
        """Whether a chunk has bodies that are in memory."""
        return bool(self.sections[chunk].bodies)

    def evict(self, chunk: Chunk) -> None:
        """Stops holding a chunk's bodies, and frees its functions unless a caller holds them."""
        if self.holds(chunk):
            self.cache.memo.clear()
            self.held.evict(self.sections[chunk])
