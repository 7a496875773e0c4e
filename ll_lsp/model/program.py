"""Modules that are linked together, and what a global's name means among them.

A question is asked of a program inside `with program.linked():`. Anywhere else, and within
anything `@derived`, each module stands alone, so a module's own cache never reads another file.

What reads other modules is cached with `@per_program`, and goes with the program when any of its
files changes. `workspace/programs.py` makes a program from the disk, and `server/programs.py` keeps
the last one, with the files that have not changed. A closed file is skimmed like a large one. A
place in an answer finds its file with `other_file_with`.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cache, wraps
from typing import Any, NamedTuple, TypeVar, TypeVarTuple

from ll_lsp.lazy import cached_property
from ll_lsp.llvm.keywords import REPLACEABLE
from ll_lsp.model.document import Document
from ll_lsp.model.function import Instruction
from ll_lsp.model.module import Module, derived
from ll_lsp.model.name_index import Role, roles_in
from ll_lsp.model.operands import Callee, as_kind
from ll_lsp.model.pointer_casts import Through, passed_through, stripped
from ll_lsp.pausing import Resumable
from ll_lsp.store.dependencies import forget_memos
from ll_lsp.syntax import Chunk, Statement, ast, names, per_chunk
from ll_lsp.syntax.name_search import may_mention

T = TypeVar("T")
A = TypeVarTuple("A")

_MAX_READ_WHOLE = 20_000
_linked: ContextVar[Program | None] = ContextVar("linked", default=None)


@dataclass(eq=False)
class LinkedFile:
    """One version of a file. It is parsed only when a question leads into it."""

    label: str
    role_of: Callable[[str], Role | None]
    """What an index of the file says about a global's name."""
    load: Callable[[], Document]
    groups: frozenset[Hashable] = frozenset()
    """The link groups that it is in, where the program is the union of several."""

    uri: str = ""
    """For links in an editor."""

    @staticmethod
    def of_text(
        label: str, text: str, pinned: int | None = None, groups: frozenset[Hashable] = frozenset()
    ) -> LinkedFile:
        unread = [text]  # The document has its own copy.
        roles = cache(lambda: roles_in(unread[0]))

        def load() -> Document:
            roles()
            return for_reading(unread.pop(), pinned)

        return LinkedFile(label, lambda name: roles().get(name), load, groups)

    @staticmethod
    def of_document(
        label: str, document: Document, groups: frozenset[Hashable] = frozenset()
    ) -> LinkedFile:
        def role_of(name: str) -> Role | None:
            chunks = [chunk for chunk in document.buffer.chunks if may_mention(chunk, name)]
            roles = [role for chunk in chunks if (role := _roles_in_chunk(chunk).get(name))]
            return min(roles, key=lambda role: role is Role.DECLARED, default=None)

        return LinkedFile(label, role_of, lambda: document, groups)

    @cached_property
    def document(self) -> Document:
        return self._loading.result()

    @cached_property
    def _loading(self) -> Resumable[Document]:
        return Resumable(self.load)

    @property
    def is_read(self) -> bool:
        return "document" in vars(self)


@per_chunk
def _roles_in_chunk(chunk: Chunk) -> dict[str, Role]:
    return roles_in(chunk.text)


def for_reading(text: str, pinned: int | None) -> Document:
    """A linked file that will not be checked. A question needs few of its functions."""
    return Document(text, pinned, skims=len(text) > _MAX_READ_WHOLE)


class Definition(NamedTuple):
    module: Module
    entity: Statement[ast.Global]
    """Its linkage says whether something outside the program may still replace it."""


class Program:
    """It stands for one version of each file: after an edit in any of them, make another."""

    def __init__(self, files: Sequence[LinkedFile] = ()) -> None:
        """The first file is the one that the question is about."""
        self.files = files
        self.results: dict[Hashable, Any] = {}
        """What `@per_program` keeps."""
        self._loaded: dict[Module, LinkedFile] = {}
        self._caches: dict[Module, object] = {}
        """Those that `results` rest on. A check that overturns skimming gives a module another."""
        self._roles: dict[str, dict[LinkedFile, Role]] = {}

    @contextmanager
    def linked(self) -> Iterator[None]:
        """Makes `program_of` give this program. Do not `await` within it."""
        self._modules_in(self.files[:1])
        if any(module.store.cache is not old for module, old in self._caches.items()):
            self.results.clear()
            self._caches = {module: module.store.cache for module in self._loaded}
        forget_memos()  # Other work may link any module during a pause.
        token = _linked.set(self)
        try:
            yield
        finally:
            _linked.reset(token)
            forget_memos()

    def __contains__(self, module: Module) -> bool:
        return module in self._loaded

    def file_with(self, chunk: Chunk) -> LinkedFile | None:
        return next((file for module, file in self._loaded.items() if chunk in module), None)

    def module_with(self, chunk: Chunk, default: Module) -> Module:
        """The module of a statement's chunk; `default` where a module stands alone."""
        others = () if chunk in default else self._loaded
        return next((module for module in others if chunk in module), default)

    def definition(self, module: Module, name: str) -> Definition | None:
        """The definition that the linker would give a module's global, which may be its own.

        None if there is none, or a choice of them. A module keeps its own `_odr` copy, as all
        copies mean the same: compare globals with `identity`, not by their definitions.
        """
        entity = module.find(name, ast.Global)
        if entity is None:
            return None
        own = None if entity.node.is_declaration else Definition(module, entity)
        gives_way = entity.node.linkage in REPLACEABLE | {"available_externally"}
        file = self._loaded.get(module)
        if file is None or (own and not gives_way) or not is_shared(module, name):
            return own
        roles = {f: role for f, role in self._roles_of(name).items() if f is not file}
        strong = [other for other, role in roles.items() if role is Role.DEFINED]
        merged = [] if own else [other for other, role in roles.items() if role is Role.MERGED]
        # A library's declaration may mean something else in each program that it is part of.
        if strong[1:] or not all(file.groups <= other.groups for other in strong or merged):
            return own
        for other in self._modules_in(strong or merged[:1]):
            found = other.find(name, ast.Global)
            if found and not found.node.is_declaration and is_shared(other, name):
                return Definition(other, found)
        return own

    def callee(self, call: Instruction) -> Callee | None:
        """A call's `callee`, with the definition from another module if that has it."""
        callee = call.callee
        return self.defining(callee) if callee else None

    def defining(self, callee: Callee) -> Callee:
        """The same function where the linker finds it, through that module's aliases too."""
        found = self.definition(callee.module, callee.name)
        if found is None or found.module is callee.module:
            return callee
        module, replaceable = found.module, callee.replaceable
        seen: set[Statement] = set()
        entity: Statement[ast.Global] | None = found.entity
        while entity and entity not in seen:
            if header := as_kind(entity, ast.FunctionHeader):
                return Callee(module, header, callee.direct and not seen, replaceable)
            seen.add(entity)
            replaceable |= entity.node.linkage in REPLACEABLE
            target = passed_through(entity.node, Through.ALIASES)
            target = target and stripped(target, Through.WRAPPERS)
            name = entity[target] if isinstance(target, ast.GlobalRef) else None
            entity = module.find(name, ast.Global) if name else None
        return callee

    def identity(self, module: Module, name: str) -> tuple[Module | None, str]:
        """Equal for two modules' globals if the linker makes them one."""
        return None if module in self and is_shared(module, name) else module, name

    def modules_naming(self, module: Module, name: str) -> Iterator[Module]:
        """This module, then each other that declares or defines the same global, read in turn."""
        yield module
        if module in self and is_shared(module, name):
            files = [file for file in self._roles_of(name) if file is not self._loaded[module]]
            for file in files:
                yield from (other for other in self._modules_in([file]) if is_shared(other, name))

    def modules(self, module: Module) -> Iterator[Module]:
        """This module, then all the others. It reads every file, so ask only when you must."""
        yield module
        for file in self.files if module in self else ():
            yield from (other for other in self._modules_in([file]) if other is not module)

    def _roles_of(self, name: str) -> dict[LinkedFile, Role]:
        if name not in self._roles:
            roles = ((file, file.role_of(name)) for file in self.files)
            self._roles[name] = {f: role for f, role in roles if role and role is not Role.LOCAL}
        return self._roles[name]

    def _modules_in(self, files: Sequence[LinkedFile]) -> list[Module]:
        """The parts of a bundle or a `split-file` test are not known to be linked with anything."""
        found = []
        for file in files:
            if len(modules := file.document.modules) == 1:
                if modules[0] not in self._loaded:
                    modules[0].store.cache.outer_memo.clear()
                    self._loaded[modules[0]] = file
                    self._caches[modules[0]] = modules[0].store.cache
                found += modules
        return found


_ALONE = Program()


def program_of(module: Module) -> Program:
    """The program that the present question is asked of, or else one with nothing to link."""
    program, cache = _linked.get(), module.store.cache
    is_deriving = cache.memo is not cache.outer_memo
    return program if program and module in program and not is_deriving else _ALONE


def other_file_with(chunk: Chunk) -> LinkedFile | None:
    """The linked file that a place in an answer is in; None for the one that was asked about."""
    program = _linked.get()
    file = program.file_with(chunk) if program else None
    return file if program and file is not program.files[0] else None


def per_program(compute: Callable[[Module, *A], T]) -> Callable[[Module, *A], T]:
    """Like `@derived`, for what may read linked modules. An edit in any of them drops it."""
    alone = derived(compute)

    @wraps(compute)
    def cached(module: Module, *arguments: *A) -> T:
        program = program_of(module)
        if program is _ALONE:
            return alone(module, *arguments)
        key = compute, module, *arguments
        if key not in program.results:
            program.results[key] = compute(module, *arguments)
        known: T = program.results[key]
        return known

    return cached


def is_shared(module: Module, name: str) -> bool:
    """Whether other modules can mean this global by its name. One that is broken may be."""
    if names.is_numbered(name) or name.startswith("@llvm."):
        return False
    entity = module.find(name, ast.Global)
    return entity is None or entity.node.linkage not in ("private", "internal")
