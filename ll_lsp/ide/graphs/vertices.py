"""The functions of a program and the calls between them, as a call graph walks them.

A declaration stands for its definition, and callers may be in any linked file.
"""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field

from ll_lsp.ide import call_hierarchy
from ll_lsp.model import Callee, Module, as_kind, derived
from ll_lsp.model.program import other_file_with, per_program, program_of
from ll_lsp.store.outline import key_of
from ll_lsp.syntax import Span, Statement, ast


@dataclass(frozen=True)
class Vertex:
    """A function. The copies of an inline one are equal."""

    identity: Hashable
    module: Module = field(compare=False)
    header: Statement = field(compare=False)

    @staticmethod
    def of(module: Module, header: Statement) -> "Vertex":
        program = program_of(module)
        if own := as_kind(header, ast.FunctionHeader):
            found = program.defining(Callee(module, own))
            module, header = found.module, found.header
        return Vertex(program.identity(module, key_of(header)), module, header)

    @property
    def name(self) -> str:
        return key_of(self.header)

    @property
    def reference(self) -> str:
        """How a client names it in a later request."""
        file = other_file_with(self.header.chunk)
        return f"{self.name} in {file.label}" if file else self.name

    @property
    def has_body(self) -> bool:
        node = self.header.node
        return not (isinstance(node, ast.FunctionHeader) and node.is_declaration)

    def calls(self) -> Iterator[tuple["Vertex", list[Span]]]:
        for header, sites in call_hierarchy.outgoing(self.module, self.header):
            yield Vertex.of(self.module, header), sites

    def callees(self) -> list["Vertex"]:
        if self.module.lookup(self.name) is not self.header:  # It is defined twice, or broken.
            return [callee for callee, _ in self.calls()]
        return _found([(self.module, name) for name in _callee_names(self.module, self.name)])

    def callers(self) -> list["Vertex"]:
        return _found(_caller_names(self.module, self.name))


def headers_of(module: Module) -> Iterator[Statement]:
    every = module.entities(ast.FunctionHeader)
    return (each for each in every if not key_of(each).startswith("@llvm.dbg."))


def functions_of(module: Module) -> list[Vertex]:
    return list(dict.fromkeys(Vertex.of(module, header) for header in headers_of(module)))


def _found(names: list[tuple[Module, str]]) -> list[Vertex]:
    return [Vertex.of(module, header) for module, name in names if (header := module.lookup(name))]


@derived
def _callee_names(module: Module, name: str) -> list[str]:
    """These outlive the bodies of a large module, which are then not read at each request."""
    header = module.lookup(name)
    edges = call_hierarchy.outgoing(module, header) if header else []
    return [key_of(edge.header) for edge in edges]


@per_program
def _caller_names(module: Module, name: str) -> list[tuple[Module, str]]:
    header = module.lookup(name)
    edges = call_hierarchy.incoming_in_program(module, header) if header else ()
    return [(other, key_of(edge.header)) for other, edge in edges]
