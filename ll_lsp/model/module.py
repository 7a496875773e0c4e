"""One module: its entities, its release, and the cache of all that is derived from them."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import wraps
from itertools import compress, count
from operator import is_not
from typing import TypeVar, TypeVarTuple, cast

from ll_lsp.llvm.data_layout import DataLayout
from ll_lsp.llvm.releases import Releases
from ll_lsp.llvm.types import NamedType, PointerType, StructType, Type
from ll_lsp.store import release as releases
from ll_lsp.store.dependencies import EVERYTHING, OUTLINE, Dependencies
from ll_lsp.store.dialects import dialect_for
from ll_lsp.store.node_heads import Head, heads_in, kinds_in
from ll_lsp.store.outline import NAMELESS, Body, Section, holding
from ll_lsp.store.read_ahead import is_a_flood, is_large, section_of, text_to_hold
from ll_lsp.store.recent import Recent
from ll_lsp.store.skimming import NodeRun
from ll_lsp.store.symbols import Entity, SymbolTable
from ll_lsp.syntax import ast
from ll_lsp.syntax.chunks import Chunk
from ll_lsp.syntax.dialect import Dialect
from ll_lsp.syntax.statement import Statement

T = TypeVar("T")
N = TypeVar("N", bound=ast.Node)
A = TypeVarTuple("A")

_OPENING = 500
"""How far into a module its `RUN` lines are looked for."""


def derived(compute: Callable[[Module, *A], T]) -> Callable[[Module, *A], T]:
    """Caches a function of a module and hashable arguments, until something that it read changes.

    Pass names, types, forms or nodes. A function or an instruction would outlive its text.
    """

    @wraps(compute)
    def cached(module: Module, *arguments: *A) -> T:
        return module.cache.get((compute, *arguments), compute, module, *arguments)

    return cached


class Module:
    """Every method that answers from the text records what it read in `cache`."""

    def __init__(self, chunks: list[Chunk], pinned: int | None, name: str | None = None) -> None:
        self.name = name
        """The name of the part, where a buffer holds several modules."""
        self.pinned = pinned
        self.release = 0
        """The release that it is judged by: the pinned one, or the one that its syntax shows."""
        self.typed_pointers = False
        self.has_upcoming_syntax = False
        self._unskimmed: set[Chunk] = set()
        """The chunks that skimming would misjudge, or learn too little of."""
        self._load(chunks, Dialect())
        self._settle()

    # Keeping up with the text

    def _load(self, chunks: list[Chunk], dialect: Dialect) -> None:
        self.chunks = chunks
        self.cache = Dependencies()
        self._dialect = dialect
        self._lately_read: dict[Chunk, None] = {}
        self._held_keys: dict[Chunk, set[Hashable]] = {}
        self._skims = self.is_large = is_large(chunks)
        self._recent = Recent(self._let_go, text_to_hold(self.is_large))
        self._sections = {chunk: self._read(chunk) for chunk in chunks}
        self._skims = False
        self._symbols = symbols = SymbolTable()
        clashing = set()
        for section in self._sections.values():
            if not isinstance(section, NodeRun):
                symbols.add(section.entities)
            elif not symbols.add_run(section):
                clashing.add(section.chunk)
        self._unconfirmed = [s for s in self._sections.values() if not s.is_read]
        if self._unconfirmed and (clashing := clashing | self._runs_with(symbols.first)):
            self._unskimmed |= clashing
            self._load(chunks, dialect)

    def _runs_with(self, names: Iterable[str]) -> set[Chunk]:
        return {run.chunk for run in map(self._symbols.run_of, names) if run}

    def _read(self, chunk: Chunk) -> Section:
        section = section_of(chunk, self._dialect, self._skims and chunk not in self._unskimmed)
        if section.bodies:
            self._recent.use(section)
        return section

    def _let_go(self, section: Section) -> None:
        section.let_go()
        section.chunk.let_go()
        for key in self._held_keys.pop(section.chunk, ()):
            self.cache.forget(key)

    def _settle(self) -> None:
        """Finds the release, and reads the text again if that changes what its types mean."""
        evidence = self._evidence = self._combined_evidence()
        if (verdict := self._verdict(evidence)) != self._judged:
            self.release, self.typed_pointers, self.has_upcoming_syntax = verdict
            self.cache = Dependencies()
        definitions = self.entities(ast.TypeDefinition)
        dialect = dialect_for(definitions, evidence, self.typed_pointers, self.layout)
        if dialect != self._dialect:
            self._load(self.chunks, dialect)

    @property
    def _judged(self) -> tuple[int, bool, bool]:
        return self.release, self.typed_pointers, self.has_upcoming_syntax

    def _verdict(self, evidence: releases.Evidence) -> tuple[int, bool, bool]:
        release = self.pinned or releases.apparent_release(evidence)
        return release, releases.has_typed_pointers(evidence, release), evidence.upcoming

    def _combined_evidence(self) -> releases.Evidence:
        found = releases.Evidence.combined([s.evidence for s in self._sections.values()])
        return releases.in_context(found, self.chunks[0].text[:_OPENING] if self.chunks else "")

    def confirm(self) -> bool:
        """Whether what was skimmed has held up, as far as it has been read since.

        If not, the module is made anew and whatever was derived from it must be derived again.
        """
        read = [s for s in self._unconfirmed if s.is_read and s.chunk in self._sections]
        self._unconfirmed = [s for s in self._unconfirmed if not s.is_read]
        if not read:
            return True
        cache = self.cache
        self._unskimmed |= _telling(read)
        if any(section.misled for section in read):
            self._load(self.chunks, Dialect())
        self._settle()
        return self.cache is cache

    def lessons(self) -> dict[Chunk, releases.Evidence | None]:
        """What a copy of this module must `learn`, to `confirm` as if it had read the same chunks.

        None is for a chunk that it must read itself.
        """
        read = [section for section in self._unconfirmed if section.is_read]
        sections = map(self._sections.__getitem__, _telling(read))
        return {s.chunk: None if s.misled else s.evidence for s in sections}

    def learn(self, chunk: Chunk, evidence: releases.Evidence) -> None:
        section = self._sections[chunk]
        section.evidence, section.is_read = evidence, True

    def in_reading_order(self, chunks: list[Chunk]) -> Iterator[Chunk]:
        """These chunks, and after each, the metadata that it brought into memory."""
        for chunk in chunks:
            yield chunk
            while self._lately_read:
                run, _ = self._lately_read.popitem()
                if run in self._sections:
                    yield run

    def update(self, chunks: list[Chunk]) -> None:
        """Takes the chunks after an edit, and forgets whatever the edit made stale."""
        if chunks == self.chunks:
            return
        self.confirm()
        known, (start, stop, new_stop) = self._sections, _changed_stretch(self.chunks, chunks)
        stretch, sections = dict.fromkeys(chunks[start:new_stop]), list(known.values())
        before = sections[start:stop]
        gone = [section for section in before if section.chunk not in stretch]
        for section in gone:
            for function in section.huge_functions:
                function.dismantle()
            self._unskimmed.discard(section.chunk)
            self._recent.drop(section)
            self._held_keys.pop(section.chunk, None)
        if is_a_flood([chunk for chunk in stretch if chunk not in known]):
            self._load(chunks, Dialect())
            self._settle()
            return
        self.chunks = chunks
        after = sections[start:stop] = [known.get(chunk) or self._read(chunk) for chunk in stretch]
        self._sections = dict(zip(chunks, sections, strict=True))
        names = self._symbols.replace(gone, [s for s in after if s.chunk not in known])
        places: list[Hashable] = [EVERYTHING, *(section.chunk for section in gone)]
        if len(before) != len(after) or any(
            old is not new and (NodeRun in (type(old), type(new)) or old.entities != new.entities)
            for old, new in zip(before, after, strict=True)
        ):
            names |= self._symbols.put_in_order(sections)
            places.append(OUTLINE)
        self.cache.invalidate(names, places)
        clashing = self._runs_with(names)
        self._unskimmed |= clashing
        if (
            clashing
            or (
                (start == 0 or {s.evidence for s in before} != {s.evidence for s in after})
                and self._combined_evidence() != self._evidence
            )
            or "datalayout" in names
            or any(name[0] == "%" for name in names)
            or (OUTLINE in places and self._dialect.aliases)
        ):
            if clashing or self._dialect != Dialect():
                self._load(chunks, Dialect())
            self._settle()

    # Entities

    def lookup(self, name: str) -> Entity | None:
        """The first definition of a name (`@f`, `%T`, `#0`, `!0`, `$c`…), sound or broken."""
        found = self._symbols.first.get(name)
        if found is None and (run := self._symbols.run_of(name)):
            self.cache.places.add(run.chunk)
            if run.wants_reading:
                self._entities_of(run)
                self._lately_read[run.chunk] = None
            return run.node(int(name[1:]))
        self.cache.names.add(name)
        return found

    def kinds_of(self, names: Iterable[str]) -> dict[str, str]:
        """The kinds of those `!N` that were skimmed, as far as `node_heads` can tell."""
        found = self._symbols.places_of(names)
        self.cache.places.update({chunk for _, chunk, _ in found})
        return {name: kind for name, chunk, index in found if (kind := kinds_in(chunk)[index])}

    def heads_near(self, name: str) -> dict[str, Head]:
        """What `node_heads` tells of a skimmed node and its neighbours."""
        run = self._symbols.run_of(name)
        if run is None:
            return {}
        self.cache.places.add(run.chunk)
        if not run.is_read:
            self._lately_read[run.chunk] = None
        return heads_in(run.chunk, run.numbers.start)

    def find(self, name: str, kind: type[N]) -> Statement[N] | None:
        """The definition of a name, if it parses and is of that kind."""
        found = self.lookup(name)
        return found if found and isinstance(found.node, kind) else None  # type: ignore[return-value]

    def find_all(self, name: str, kind: type[N]) -> list[Statement[N]]:
        """Like `find`, for named metadata, attribute groups and others that can be repeated."""
        first = self.lookup(name)
        entities = self._symbols.repeated.get(name) or ([first] if first else [])
        return [cast("Statement[N]", e) for e in entities if isinstance(e.node, kind)]

    def undefined(self, names: set[str]) -> set[str]:
        """Those of `names`, as operands spell them, that nothing defines or evidently meant to."""
        symbols = self._symbols
        missing = names.difference(symbols.first)
        skimmed = [name for name in missing if name[0] == "!"]
        runs = symbols.runs_of(skimmed)
        self.cache.places.update([run.chunk for run in runs if run])
        if None in runs:
            skimmed = list(filter(symbols.run_of, skimmed))
        self.cache.names.update(names.difference(skimmed))
        if len(skimmed) == len(missing):
            return set()
        missing.difference_update(skimmed)
        return set() if self.lookup(NAMELESS) else missing

    def names(self, sigil: str) -> list[str]:
        """The defined names of one kind, in no particular order."""
        self.cache.places.add(OUTLINE)
        found = [name for name in self._symbols.first if name[0] == sigil]
        for section in self._sections.values() if sigil == "!" else ():
            if isinstance(section, NodeRun):
                found += section.names
        return found

    def repeated_names(self) -> list[str]:
        self.cache.places.add(OUTLINE)
        return list(self._symbols.repeated)

    def entities(self, kind: type[N]) -> Iterator[Statement[N]]:
        """The top-level statements of one kind, in order."""
        self.cache.places.add(OUTLINE)
        for section in holding(self._sections.values(), kind):
            for entity in self._entities_of(section):
                if isinstance(entity.node, kind):
                    yield cast("Statement[N]", entity)

    def outline(self) -> Iterator[Entity]:
        """The top-level statements in order, but for most numbered metadata of a large module."""
        self.cache.places.add(OUTLINE)
        for section in self._sections.values():
            if not isinstance(section, NodeRun):
                yield from section.entities

    def _entities_of(self, section: Section) -> list[Entity]:
        if isinstance(section, NodeRun):
            self._recent.use(section)
        return section.entities

    def section(self, chunk: Chunk) -> Section:
        self.cache.places.add(chunk)
        section = self._sections[chunk]
        if isinstance(section, NodeRun):
            self._recent.use(section)
        return section

    def chunks_showing(self, sign: Callable[[releases.Evidence], bool]) -> list[Chunk]:
        """Those whose syntax has a sign of the release."""
        self.cache.places.add(EVERYTHING)
        if not self._unconfirmed and not sign(self._evidence):
            return []
        return [chunk for chunk, section in self._sections.items() if sign(section.evidence)]

    def all_chunks(self) -> list[Chunk]:
        """The chunks, for a computation that depends on all of the text."""
        self.cache.places.add(EVERYTHING)
        return self.chunks

    def __contains__(self, chunk: Chunk) -> bool:
        return chunk in self._sections

    def bodies(self, chunk: Chunk) -> list[Body]:
        self.cache.places.add(chunk)
        section = self._sections[chunk]
        if not section.has_bodies:
            return []
        bodies = section.bodies = section.bodies or section.read_bodies(self._dialect)
        self._recent.use(section)
        return bodies

    def holds(self, chunk: Chunk) -> bool:
        """Whether a chunk has bodies that are in memory."""
        return bool(self._sections[chunk].bodies)

    def let_go(self, chunk: Chunk) -> None:
        """Stops holding a chunk's bodies."""
        self._recent.drop(self._sections[chunk])

    def while_held(self, chunk: Chunk, compute: Callable[[Module, Chunk], T]) -> T:
        """Caches what refers to a chunk's statements for no longer than they are in memory."""
        key = Body, compute, chunk
        self._held_keys.setdefault(chunk, set()).add(key)
        return self.cache.get(key, compute, self, chunk)

    # Facts that all rules need

    def is_surely_for(self, wanted: Releases) -> bool:
        """Whether the release is pinned to one of these, or the syntax rules out all the others.

        `release` is only the newest that could read the module. A fix that writes newer syntax
        asks this instead, and must do so when its fixes are wanted, as the answer is not recorded.
        """
        if self.pinned:
            return self.pinned in wanted
        evidence = self._evidence
        if self.is_large:
            evidence = self.cache.get("outline evidence", self._evidence_in_outline)
        possible = releases.possible_releases(evidence)
        return bool(possible) and possible <= wanted

    def _evidence_in_outline(self) -> releases.Evidence:
        """Leaves out bodies and metadata, so that it does not depend on how much has been read."""
        forms = {e.form for e in self.outline() if not isinstance(e.node, ast.MetadataDefinition)}
        return releases.Evidence.combined(map(releases.evidence_of, forms))

    def directive(self, keyword: str) -> str | None:
        """The string of the last `triple`, `datalayout` or `source_filename`."""
        for found in reversed(self.find_all(keyword, ast.Directive)):
            return found.string(found.node.value) if found.node.value else None
        return None

    @property
    def triple(self) -> str:
        return self.cache.get("triple", self.directive, "triple") or ""

    @property
    def layout(self) -> DataLayout:
        return DataLayout.parse(self.cache.get("datalayout", self.directive, "datalayout") or "")

    def resolve(self, type_: Type) -> Type:
        """The body of a named struct. An opaque or undefined one, and any other type, is itself."""
        if isinstance(type_, NamedType):
            found = self.find(type_.name, ast.TypeDefinition)
            if found and found.node.body and isinstance(found.node.body.type, StructType):
                return found.node.body.type
        return type_

    def pointer_to(self, pointee: Type, space: int) -> PointerType:
        return PointerType(space, pointee if self.typed_pointers else None)


def _changed_stretch(old: list[Chunk], new: list[Chunk]) -> tuple[int, int, int]:
    """Where the lists begin to differ, and where that ends in each."""
    shorter = min(len(old), len(new))
    start = next(compress(count(), map(is_not, old, new)), shorter)
    alike = next(compress(count(), map(is_not, reversed(old), reversed(new))), shorter)
    alike = min(alike, shorter - start)
    return start, len(old) - alike, len(new) - alike


def _telling(read: list[Section]) -> set[Chunk]:
    """Those that misled, and the first with each kind of evidence."""
    firsts = {section.evidence: section.chunk for section in reversed(read)}
    return {*firsts.values(), *(section.chunk for section in read if section.misled)}
