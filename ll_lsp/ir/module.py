"""One module: its entities, its release, and the cache of all that is derived from them."""

from __future__ import annotations

from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterator
from functools import wraps
from typing import TypeVar, TypeVarTuple, cast

from ll_lsp.ir import release as releases
from ll_lsp.ir.dependencies import EVERYTHING, OUTLINE, Dependencies
from ll_lsp.ir.dialects import dialect_for
from ll_lsp.ir.outline import NAMELESS, Body, Section
from ll_lsp.ir.read_ahead import MAX_BODY_TEXT, section_of
from ll_lsp.ir.symbols import Entity, SymbolTable
from ll_lsp.llvm.data_layout import DataLayout
from ll_lsp.llvm.types import NamedType, PointerType, StructType, Type
from ll_lsp.syntax import ast
from ll_lsp.syntax.chunks import Chunk
from ll_lsp.syntax.dialect import Dialect
from ll_lsp.syntax.statement import Statement

T = TypeVar("T")
N = TypeVar("N", bound=ast.Node)
A = TypeVarTuple("A")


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
        self._load(chunks, Dialect())
        self._settle()

    # Keeping up with the text

    def _load(self, chunks: list[Chunk], dialect: Dialect) -> None:
        self.chunks = chunks
        self.cache = Dependencies()
        self._dialect = dialect
        self._held: OrderedDict[Chunk, Section] = OrderedDict()
        self._held_text = 0
        self._sections = {chunk: self._read(chunk) for chunk in chunks}
        self._symbols = SymbolTable()
        for section in self._sections.values():
            self._symbols.add(section.entities)

    def _read(self, chunk: Chunk) -> Section:
        section = section_of(chunk, self._dialect)
        if section.bodies:
            self._hold(section)
        return section

    def _hold(self, section: Section) -> None:
        self._held[section.chunk] = section
        self._held_text += len(section.chunk.text)
        while self._held_text > MAX_BODY_TEXT and len(self._held) > 1:
            self._let_go(next(iter(self._held)))

    def _let_go(self, chunk: Chunk) -> None:
        if section := self._held.pop(chunk, None):
            section.bodies = None
            self._held_text -= len(chunk.text)
            self.cache.forget((Body, chunk))

    def _settle(self) -> None:
        """Finds the release, and reads the text again if that changes what its types mean."""
        evidence = self._evidence = self._combined_evidence()
        release = self.pinned or releases.apparent_release(evidence)
        typed = releases.has_typed_pointers(evidence, release)
        if (release, typed) != (self.release, self.typed_pointers):
            self.release, self.typed_pointers = release, typed
            self.cache = Dependencies()
        dialect = dialect_for(self.entities(ast.TypeDefinition), evidence, typed, self.layout)
        if dialect != self._dialect:
            self._load(self.chunks, dialect)

    def _combined_evidence(self) -> releases.Evidence:
        return releases.Evidence.combined([section.evidence for section in self._sections.values()])

    def update(self, chunks: list[Chunk]) -> None:
        """Takes the chunks after an edit, and forgets whatever the edit made stale."""
        if chunks == self.chunks:
            return
        before = list(self._sections.values())
        known = self._sections
        self.chunks = chunks
        self._sections = {chunk: known.get(chunk) or self._read(chunk) for chunk in chunks}
        after = list(self._sections.values())
        gone = [section for section in before if section.chunk not in self._sections]
        names = self._symbols.replace(gone, [s for s in after if s.chunk not in known])
        places: list[Hashable] = [EVERYTHING, *(section.chunk for section in gone)]
        if len(before) != len(after) or any(
            old is not new and old.entities != new.entities
            for old, new in zip(before, after, strict=True)
        ):
            names |= self._symbols.put_in_order(after)
            places.append(OUTLINE)
        self.cache.invalidate(names, places)
        for section in gone:
            self._let_go(section.chunk)
        if (
            self._combined_evidence() != self._evidence
            or "datalayout" in names
            or any(name[0] == "%" for name in names)
            or (OUTLINE in places and self._dialect.aliases)
        ):
            if self._dialect != Dialect():
                self._load(chunks, Dialect())
            self._settle()

    # Entities

    def lookup(self, name: str) -> Entity | None:
        """The first definition of a name (`@f`, `%T`, `#0`, `!0`, `$c`…), sound or broken."""
        self.cache.names.add(name)
        return self._symbols.first.get(name)

    def find(self, name: str, kind: type[N]) -> Statement[N] | None:
        """The definition of a name, if it parses and is of that kind."""
        self.cache.names.add(name)
        found = self._symbols.first.get(name)
        return cast("Statement[N]", found) if found and isinstance(found.node, kind) else None

    def find_all(self, name: str, kind: type[N]) -> list[Statement[N]]:
        """Like `find`, for named metadata, attribute groups and others that can be repeated."""
        first = self.lookup(name)
        entities = self._symbols.repeated.get(name) or ([first] if first else [])
        return [cast("Statement[N]", e) for e in entities if isinstance(e.node, kind)]

    def undefined(self, names: set[str]) -> set[str]:
        """Those of `names` that nothing defines, or evidently meant to."""
        self.cache.names.update(names)
        missing = {name for name in names if name not in self._symbols.first}
        return set() if missing and self.lookup(NAMELESS) else missing

    def names(self, sigil: str) -> list[str]:
        """The defined names of one kind, in no particular order."""
        self.cache.places.add(OUTLINE)
        return [name for name in self._symbols.first if name[0] == sigil]

    def repeated_names(self) -> list[str]:
        self.cache.places.add(OUTLINE)
        return list(self._symbols.repeated)

    def entities(self, kind: type[N]) -> Iterator[Statement[N]]:
        """The top-level statements of one kind, in order."""
        self.cache.places.add(OUTLINE)
        for section in self._sections.values():
            if not section.may_hold(kind):
                continue
            for entity in section.entities:
                if isinstance(entity.node, kind):
                    yield cast("Statement[N]", entity)

    def section(self, chunk: Chunk) -> Section:
        self.cache.places.add(chunk)
        return self._sections[chunk]

    def all_chunks(self) -> list[Chunk]:
        """The chunks, for a computation that depends on all of the text."""
        self.cache.places.add(EVERYTHING)
        return self.chunks

    def __contains__(self, chunk: Chunk) -> bool:
        return chunk in self._sections

    def bodies(self, chunk: Chunk) -> list[Body]:
        section = self.section(chunk)
        if section.bodies is None:
            section.bodies = Section(chunk, self._dialect).bodies or []
            self._hold(section)
        elif section.has_bodies:
            self._held.move_to_end(chunk)
        return section.bodies

    # Facts that all rules need

    def directive(self, keyword: str) -> str | None:
        """The string of the last `triple`, `datalayout` or `source_filename`."""
        for found in reversed(self.find_all(keyword, ast.Directive)):
            return found.string(found.node.value) if found.node.value else None
        return None

    @property
    def triple(self) -> str:
        return self.directive("triple") or ""

    @property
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
