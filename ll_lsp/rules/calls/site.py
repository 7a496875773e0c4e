"""A call together with its callee."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ll_lsp.analysis.call_mismatches import Kind, Mismatch, mismatches
from ll_lsp.analysis.callees import calls_to
from ll_lsp.checking.finding import Related
from ll_lsp.model.bodies import all_functions
from ll_lsp.model.function import Instruction
from ll_lsp.model.module import Module
from ll_lsp.model.operands import Callee
from ll_lsp.syntax import ast


class Site(NamedTuple):
    module: Module
    call: Instruction[ast.Call]
    callee: Callee

    @property
    def header(self) -> ast.FunctionHeader:
        return self.callee.header.node

    @property
    def name(self) -> str:
        return f"`{self.callee.name}`"

    @property
    def is_musttail(self) -> bool:
        """If so, the call must also match its caller, so changing it alone mends nothing."""
        tail = self.call.node.tail
        return tail is not None and tail.text == "musttail"

    def note(self, node: ast.Node | None, message: str) -> Related:
        """A note on the callee's header."""
        return Related(self.callee.header.span(node or self.header.name), message)

    def parameter(self, index: int) -> str:
        name = self.header.parameters[index].name
        written = self.callee.header[name] if name else "%0"
        return f"parameter {index + 1}" if written[1:].isdigit() else f"parameter `{written}`"

    def alike(self, mismatch: Mismatch) -> Iterator[tuple["Site", Mismatch]]:
        """Every call that differs from the callee in the same way and can be changed alone."""
        wanted = _way(self, mismatch)
        for site in _sites(self.module, calls_to(self.module, self.callee.header)):
            for found in mismatches(*site):
                if _way(site, found) == wanted and not site.is_musttail:
                    yield site, found

    def count_alike(self, mismatch: Mismatch) -> int:
        return self._survey.ways[_way(self, mismatch)]

    @property
    def callee_has_musttail_calls(self) -> bool:
        return self.callee.name in self._survey.musttail_callees

    @property
    def _survey(self) -> "_Survey":
        """One serves all findings; in a large module, those of one callee. Only for fixes."""
        name = self.callee.name if self.module.is_large else None
        return self.module.cache.result((_survey, name), _survey, self.module, name)


_Way = tuple[str, Kind, int, str | None, str | None]


class _Survey(NamedTuple):
    ways: Counter[_Way]
    musttail_callees: set[str]


def _way(site: Site, mismatch: Mismatch) -> _Way:
    ours, theirs = (a.name if a else None for a in (mismatch.at_call, mismatch.at_callee))
    return site.callee.name, mismatch.kind, mismatch.position, ours, theirs


def _sites(module: Module, calls: Iterable[Instruction[ast.Call]]) -> Iterator[Site]:
    return (Site(module, call, callee) for call in calls if (callee := call.callee))


def _survey(module: Module, name: str | None) -> _Survey:
    header = module.find(name, ast.FunctionHeader) if name else None
    everywhere = (call for function in all_functions(module) for call in function.all(ast.Call))
    survey = _Survey(Counter(), set())
    for site in _sites(module, calls_to(module, header) if header else everywhere):
        if site.is_musttail:
            survey.musttail_callees.add(site.callee.name)
        else:
            survey.ways.update(_way(site, found) for found in mismatches(*site))
    return survey
