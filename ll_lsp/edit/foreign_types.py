"""Writes the types of one module in another, which may lack their names or use them otherwise."""

import re
from collections.abc import Iterable
from itertools import count

from ll_lsp import lazy
from ll_lsp.analysis.interfaces import Struct, contents_of
from ll_lsp.edit import edits
from ll_lsp.edit.changes import Edit
from ll_lsp.llvm import types
from ll_lsp.llvm.types import NamedType, PointerType, Type
from ll_lsp.model import Module
from ll_lsp.syntax import Span, ast, names

_OPAQUE_POINTER = lazy.regex(r'^(?:[^;"\n]|"[^"\n]*")*?(?<![-\w$.%@!])ptr\b(?!:)', re.MULTILINE)


class ForeignTypes:
    """Call `local` for each type to be written, and then `definitions` once."""

    def __init__(self, module: Module, structs: Iterable[Struct], from_typed: bool) -> None:
        """`structs` are those that the types hold by value, and `from_typed` says whether the
        module that they come from has typed pointers."""
        self._module = module
        self._structs = {struct.type: struct for struct in structs}
        self._names: dict[NamedType, NamedType] = {}
        self._missing: list[str] = []
        # A module without any pointer can take either kind.
        self.is_typed = module.typed_pointers or (
            from_typed and not any(_OPAQUE_POINTER.search(c.text) for c in module.chunks)
        )

    def local(self, type_: Type) -> Type:
        match type_:
            case NamedType():
                return self._names.get(type_) or self._named(type_)
            case PointerType() if self.is_typed:
                return PointerType(type_.space, self.local(type_.pointee or types.I8))
            case types.ArrayType():
                return types.ArrayType(type_.count, self.local(type_.element))
            case types.VectorType():
                return types.VectorType(type_.count, self.local(type_.element), type_.scalable)
            case types.StructType():
                return types.StructType(tuple(map(self.local, type_.fields)), type_.packed)
            case types.FunctionType():
                result, *parameters = map(self.local, type_.parts)
                return types.FunctionType(result, tuple(parameters), type_.variadic)
        return type_.erased

    def _named(self, foreign: NamedType) -> NamedType:
        """A struct that is only pointed to needs no body, and any namesake will do for it."""
        module, struct = self._module, self._structs.get(foreign)
        if module.lookup(foreign.name) and (
            struct is None or contents_of(module, foreign) is struct.contents
        ):
            self._names[foreign] = foreign
            return foreign
        own = self._names[foreign] = self._unused(foreign)
        self._missing.append(f"{own} = type {self.local(struct.body) if struct else 'opaque'}")
        return own

    def _unused(self, foreign: NamedType) -> NamedType:
        stem = "type" * names.is_numbered(foreign.name) + names.bare(foreign.name)
        spellings = (names.spell("%", f"{stem}.{n}" if n else stem) for n in count())
        free = (NamedType(name) for name in spellings if not self._module.lookup(name))
        return next(type_ for type_ in free if type_ not in self._names.values())

    def definitions(self) -> list[Edit]:
        """Adds those that the module lacks, above every function that could need their size."""
        if not self._missing:
            return []
        last = None
        for entity in self._module.outline():
            if isinstance(entity.node, ast.Directive | ast.TypeDefinition):
                last = entity
            elif last is None:
                return [Edit(_above_comments(entity.span()), "\n".join([*self._missing, "", ""]))]
            else:
                break
        assert last is not None, "a module that needs a type has an entity that uses it"
        gap = [""] * isinstance(last.node, ast.Directive)
        return [edits.insert_after(last, *gap, *self._missing)]


def _above_comments(span: Span) -> Span:
    """Where a statement starts, with the comment lines directly above it."""
    chunk = span.chunk
    start = chunk.line_start(span.start)
    while start and chunk.text[(above := chunk.line_start(start - 1)) :].startswith(";"):
        start = above
    return Span(chunk, start, start) if start else span.before
