"""One module, read-only: its entities by name, its release and its data layout."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import wraps
from typing import TypeVar, TypeVarTuple, cast

from ll_lsp.llvm import NEWEST, Releases, features
from ll_lsp.llvm.data_layout import DataLayout
from ll_lsp.llvm.types import NamedType, PointerType, StructType, Type
from ll_lsp.store import release as releases
from ll_lsp.store.dependencies import EVERYTHING, OUTLINE, cached_by_arguments, existence_of
from ll_lsp.store.module_store import ModuleStore
from ll_lsp.store.outline import NAMELESS, Section
from ll_lsp.store.skimming import NodeRun
from ll_lsp.store.symbols import Entity, directive_string
from ll_lsp.syntax import Chunk, Statement, ast

T = TypeVar("T")
N = TypeVar("N", bound=ast.Node)
A = TypeVarTuple("A")


def derived(compute: Callable[[Module, *A], T]) -> Callable[[Module, *A], T]:
    """Caches a function of a module and hashable arguments, until something that it read changes.

    Pass names, types, forms or nodes. A function or an instruction would outlive its text.
    """
    return cast("Callable[[Module, *A], T]", cached_by_arguments(compute))


def while_held(compute: Callable[[Module, Chunk], T]) -> Callable[[Module, Chunk], T]:
    """Like `derived`, for what refers to a chunk's statements: it goes when they are evicted."""

    @wraps(compute)
    def cached(module: Module, chunk: Chunk) -> T:
        module.store.held.keys[chunk].add((compute, chunk))
        return module.store.cache.get((compute, chunk), compute, module, chunk)

    return cached


class Module:
    """Every method that answers from the text records what it read in the store's cache."""

    def __init__(self, store: ModuleStore, name: str | None = None) -> None:
        self.store = store
        self.name = name
        """The name of the part, where a buffer holds several modules."""
        self.pinned = store.pinned

    # Entities

    def lookup(self, name: str) -> Entity | None:
        """The first definition of a name (`@f`, `%T`, `#0`, `!0`, `$c`…), sound or broken."""
        store = self.store
        found = store.symbols.first.get(name)
        if found is None and (run := store.symbols.run_of(name)):
            store.cache.places.add(run.chunk)
            if run.wants_reading:
                store.read_run(run)
            return run.node(int(name[1:]))
        store.cache.names.add(name)
        return found

    def find(self, name: str, kind: type[N]) -> Statement[N] | None:
        """The definition of a name, if it parses and is of that kind."""
        store = self.store
        if found := store.symbols.first.get(name):
            store.cache.names.add(name)
        else:
            found = self.lookup(name)
        return found if found and isinstance(found.node, kind) else None  # type: ignore[return-value]

    def find_all(self, name: str, kind: type[N]) -> list[Statement[N]]:
        """Like `find`, for named metadata, attribute groups and others that can be repeated."""
        first = self.lookup(name)
        entities = self.store.symbols.repeated.get(name) or ([first] if first else [])
        return [cast("Statement[N]", e) for e in entities if isinstance(e.node, kind)]

    def defines_type(self, name: str) -> bool:
        """Whether `find` gives a definition. The answer says nothing of its body."""
        found = self.store.symbols.first.get(name)
        if found and type(found.node) is ast.TypeDefinition:
            self.store.cache.names.add(existence_of(name))
            return True
        return self.find(name, ast.TypeDefinition) is not None

    def undefined(self, names: set[str]) -> set[str]:
        """Those of `names`, as operands spell them, that nothing defines or evidently meant to."""
        symbols = self.store.symbols
        missing = names.difference(symbols.first)
        skimmed = [name for name in missing if name[0] == "!"]
        runs = symbols.runs_of(skimmed)
        self.store.cache.places.update([run.chunk for run in runs if run])
        if None in runs:
            skimmed = list(filter(symbols.run_of, skimmed))
        self.store.cache.names.update(names.difference(skimmed))
        if len(skimmed) == len(missing):
            return set()
        missing.difference_update(skimmed)
        return set() if self.lookup(NAMELESS) else missing

    def names(self, sigil: str) -> list[str]:
        """The defined names of one kind, in no particular order."""
        self.store.cache.places.add(OUTLINE)
        found = [name for name in self.store.symbols.first if name[0] == sigil]
        for section in self.store.in_order if sigil == "!" else ():
            if isinstance(section, NodeRun):
                found += section.names
        return found

    def repeated_names(self) -> list[str]:
        self.store.cache.places.add(OUTLINE)
        return list(self.store.symbols.repeated)

    def entities(self, kind: type[N]) -> Iterator[Statement[N]]:
        """The top-level statements of one kind, in order."""
        return self.store.entities(kind)

    def outline(self) -> Iterator[Entity]:
        """The top-level statements in order, but for most numbered metadata of a large module."""
        self.store.cache.places.add(OUTLINE)
        for section in self.store.in_order:
            if not isinstance(section, NodeRun):
                yield from section.entities

    # Chunks

    @property
    def chunks(self) -> list[Chunk]:
        return self.store.chunks

    @property
    def is_large(self) -> bool:
        """Whether the module is skimmed, and only a part of it is held in memory."""
        return self.store.is_large

    def text_of(self, chunk: Chunk) -> str:
        self.store.cache.places.add(chunk)
        return chunk.text

    def section(self, chunk: Chunk) -> Section:
        return self.store.section(chunk)

    def chunks_showing(self, sign: Callable[[releases.Evidence], bool]) -> list[Chunk]:
        """The chunks whose syntax has a sign of the release."""
        self.store.cache.places.add(EVERYTHING)
        if not self.store.unconfirmed and not sign(self.store.evidence):
            return []
        return [section.chunk for section in self.store.in_order if sign(section.evidence)]

    def all_chunks(self) -> list[Chunk]:
        """The chunks, for a computation that depends on all of the text."""
        self.store.cache.places.add(EVERYTHING)
        return self.chunks

    def chunks_having(self, fact: Callable[[Chunk], object]) -> list[Chunk]:
        """Like filtering `all_chunks` by a rare fact of their text, but quick after an edit."""
        chunks = self.all_chunks()
        found = self.store.rare.having(fact, chunks)
        return list(filter(found.__contains__, chunks)) if found else []

    def __contains__(self, chunk: Chunk) -> bool:
        return chunk in self.store.sections

    # The release and the target

    @property
    def release(self) -> int:
        """The release that it is judged by: the pinned one, or the one that its syntax shows."""
        return self.store.dating.release

    @property
    def typed_pointers(self) -> bool:
        return self.store.dating.typed_pointers

    @property
    def may_be_ahead(self) -> bool:
        """Whether it shows our newest release, and so may come from one that we do not know."""
        return self.store.dating.shows_newest and self.release == NEWEST

    def is_surely_for(self, wanted: Releases) -> bool:
        """Whether the release is pinned to one of these, or the syntax rules out all the others.

        `release` is only the newest that could read the module. A fix that writes newer syntax
        asks this instead, and must do so when its fixes are wanted, as the answer is not recorded.
        """
        if self.pinned:
            return self.pinned in wanted
        evidence = self._evidence_in_outline() if self.is_large else self.store.evidence
        possible = releases.possible_releases(evidence)
        return bool(possible) and possible <= wanted

    @derived
    def _evidence_in_outline(self) -> releases.Evidence:
        """The evidence outside bodies and metadata: it is the same however much has been read."""
        forms = {e.form for e in self.outline() if not isinstance(e.node, ast.MetadataDefinition)}
        return releases.Evidence.combined(map(releases.evidence_of, forms))

    @derived
    def directive(self, keyword: str) -> str | None:
        """The string of the last `triple`, `datalayout` or `source_filename`."""
        return directive_string(self.find_all(keyword, ast.Directive))

    @property
    @derived
    def triple(self) -> str:
        """With `amdgcn` for the names that newer releases have for it."""
        written = self.directive("triple") or ""
        if written.startswith("amdgpu") and self.release in features.AMDGPU_TRIPLES:
            return "amdgcn-" + written.partition("-")[2]
        return written

    @property
    @derived
    def layout(self) -> DataLayout:
        return DataLayout.parse(self.directive("datalayout") or "")

    def resolve(self, type_: Type) -> Type:
        """The body of a named struct. An opaque or undefined one, and any other type, is itself."""
        if isinstance(type_, NamedType):
            found = self.find(type_.name, ast.TypeDefinition)
            if found and found.node.body and isinstance(found.node.body.type, StructType):
                return found.node.body.type
        return type_

    def pointer_to(self, pointee: Type, space: int) -> PointerType:
        return PointerType(space, pointee if self.typed_pointers else None)
