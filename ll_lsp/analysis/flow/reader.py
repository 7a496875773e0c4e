"""Reads the linked modules for one trace, on demand and within its budget."""

from ll_lsp.analysis.flow.constants import operands_by_global
from ll_lsp.analysis.flow.sites import Call, Site
from ll_lsp.analysis.flow.states import Context, Symbol
from ll_lsp.llvm.types import FunctionType
from ll_lsp.model import Callee, Function, Module
from ll_lsp.model.bodies import chunks_mentioning, functions_in
from ll_lsp.model.pointer_casts import Through, stripped
from ll_lsp.model.program import program_of
from ll_lsp.syntax import Chunk, Statement, ast

_CHARACTERS_PER_INSTRUCTION = 100
_CHUNKS_PER_INSTRUCTION = 8
_MAX_CONTEXTS = 16
"""For one function. Its further calls share one summary, in which any caller may be the one."""


class Reader:
    def __init__(self, module: Module, budget: int, first: Function | None) -> None:
        """The function that the trace starts in costs none of the budget."""
        self.program = program_of(module)
        self.budget = budget
        self._bodies: dict[tuple[Module, Chunk], list[Function]] = {}
        self._symbols: dict[tuple[Module | None, str], Symbol] = {}
        self._mentions: dict[tuple[Module, str], list[Statement]] = {}
        self._contexts: dict[Function, dict[tuple[Site, Context | None], Context]] = {}
        self._possible: dict[tuple[Module, FunctionType], tuple[str, ...]] = {}
        if first:
            self._bodies[module, first.header.chunk] = functions_in(module, first.header.chunk)

    def spend(self, instructions: int) -> None:
        self.budget -= instructions

    @property
    def is_spent(self) -> bool:
        return self.budget < 0

    def _functions_in(self, module: Module, chunk: Chunk) -> list[Function]:
        """The store evicts bodies that it has not used lately, so the reader holds its own."""
        if (module, chunk) not in self._bodies:
            has_bodies = module.section(chunk).has_bodies
            self.spend(has_bodies * len(chunk.text) // _CHARACTERS_PER_INSTRUCTION)
            self._bodies[module, chunk] = functions_in(module, chunk)
        return self._bodies[module, chunk]

    def body_of(self, callee: Callee) -> Function:
        functions = self._functions_in(callee.module, callee.header.chunk)
        return next(function for function in functions if function.header is callee.header)

    def symbol(self, module: Module, name: str) -> Symbol | None:
        """The global that a module means by a name, at its definition if there is one."""
        if module.lookup(name) is None:
            return None
        identity = self.program.identity(module, name)
        if identity not in self._symbols:
            found = self.program.definition(module, name)
            self._symbols[identity] = Symbol(found.module if found else module, name)
        return self._symbols[identity]

    def mentions(self, module: Module, name: str) -> list[Statement]:
        """The statements of one module that name a global, its definition included."""
        if (module, name) not in self._mentions:
            found = self._mentions[module, name] = []
            self.spend(len(module.all_chunks()) // _CHUNKS_PER_INSTRUCTION)
            for chunk in () if self.is_spent else chunks_mentioning(module, name):
                if self.is_spent:
                    break
                found += [e for e in module.section(chunk).entities if name in e.slots]
                for function in self._functions_in(module, chunk):
                    found += [s for s in function.statements if name in s.slots]
        return self._mentions[module, name]

    def context(self, site: Site, outer: Context | None, function: Function) -> Context | None:
        """The context within a call; None where there are too many."""
        known = self._contexts.setdefault(function, {})
        if (site, outer) not in known:
            if again := _under_way(site, outer):
                known[site, outer] = again
                again.add_outer(outer)
            elif len(known) < _MAX_CONTEXTS:
                known[site, outer] = Context(site, outer)
        return known.get((site, outer))

    def possible_callees(self, call: Call) -> tuple[str, ...]:
        """The functions of a call's type whose address its module takes."""
        module, signature = key = call.module, call.node.signature
        if key not in self._possible:
            headers = () if self.is_spent else module.entities(ast.FunctionHeader)
            names = [h[h.node.name] for h in headers if h.node.signature is signature]
            self._possible[key] = tuple(sorted(n for n in names if self._is_taken(module, n)))
        return self._possible[key]

    def _is_taken(self, module: Module, name: str) -> bool:
        return not self.is_spent and any(
            user[ref] == name
            and not isinstance(operand, ast.BlockAddress | ast.MetadataValue)
            and not (isinstance(user.node, ast.Call) and ref is _named_callee(user.node))
            for user in self.mentions(module, name)
            if isinstance(user.node, ast.Instruction | ast.Variable)
            for ref, operand in operands_by_global(user.form)
        )


def _named_callee(call: ast.Call) -> ast.Value:
    return stripped(call.callee, Through.WRAPPERS)


def _under_way(site: Site, context: Context | None) -> Context | None:
    while context and context.site != site:
        context = context.outers[0]
    return context
