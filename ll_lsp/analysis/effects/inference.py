"""Summaries of functions, callees first, for as much of the call graph as a question needs."""

from __future__ import annotations

from ll_lsp.analysis import contracts
from ll_lsp.analysis.accesses import Footprint
from ll_lsp.analysis.effects import linking, private_globals
from ll_lsp.analysis.effects.bodies import footprint_of, summarise
from ll_lsp.analysis.effects.points_to import PointsTo, is_whole, points_to
from ll_lsp.analysis.effects.summary import Summary, at_call
from ll_lsp.llvm.keywords import REFINABLE, REPLACEABLE
from ll_lsp.model import Function, Header, Instruction, Module, derived
from ll_lsp.model.bodies import chunks_mentioning, function_named
from ll_lsp.model.cycles import groups
from ll_lsp.syntax import ast

EDITOR_BUDGET = 250_000
"""How many characters of functions a hover or an action may read."""
LIGHT_BULB_BUDGET = 12_000
"""The same, for the actions that an editor asks for by itself after each keystroke."""
_SEARCH_COST = 20
"""Searching one chunk for a name takes about as long as reading this many characters."""

_Key = tuple[Module, str]
_OPAQUE = frozenset({"naked", "presplitcoroutine", '"coroutine.presplit"', "returns_twice"})


class Inference:
    """The answers to one question. It must not outlive an edit.

    Each body's summary is cached under those of its callees. So after an edit only the walk is
    repeated, with the edited function and the callers of any whose summary has changed.
    """

    def __init__(self, budget: int | None = None) -> None:
        self.is_cut_short = False
        """Whether the budget ran out, so that some functions were judged by their attributes."""
        self._budget = self._largest = budget
        self._summaries: dict[_Key, Summary | None] = {}
        self._calls: dict[Instruction, Summary] = {}
        self._only_named: dict[_Key, bool] = {}
        self._pointers: dict[Function, PointsTo | None] = {}

    def summary(self, module: Module, name: str) -> Summary | None:
        """What a body does; None unless every call of that name is sure to run it."""
        key = module, name
        if key not in self._summaries:
            edges = self._call_graph(key)
            for group in reversed(list(groups(edges))):
                self._solve(group, edges)
        return self._summaries[key]

    def callee_summary(self, call: Instruction[ast.Call]) -> Summary | None:
        name = _callee(call)
        if name is None:
            return None
        source, name = linking.definition(call.module, name)
        return linking.imported(self.summary(source, name), source, call.module)

    def of_call(self, call: Instruction[ast.Call]) -> Summary:
        if call not in self._calls:
            self._calls[call] = at_call(call, self.callee_summary(call))
        return self._calls[call]

    def is_inferred(self, call: Instruction[ast.Call]) -> bool:
        """Whether the callee's body says more about memory than the attributes do."""
        ours, declared = self.of_call(call), at_call(call, None)
        return (ours.modes, ours.beyond) != (declared.modes, declared.beyond)

    def footprint(self, instruction: Instruction) -> Footprint:
        return footprint_of(instruction, self.of_call)

    def pointers(self, function: Function) -> PointsTo | None:
        if function not in self._pointers:
            fits = self._largest is None or len(function.header.chunk.text) <= self._largest
            self.is_cut_short |= not fits
            self._pointers[function] = points_to(function, self.of_call) if fits else None
        return self._pointers[function]

    def is_only_named(self, module: Module, name: str) -> bool:
        """Whether no pointer can lead to a variable, as its address is never taken."""
        if (module, name) not in self._only_named:
            fits = (
                private_globals.is_local(module, name)
                and self._afford(_SEARCH_COST * len(module.chunks))
                and self._afford(sum(len(c.text) for c in chunks_mentioning(module, name)))
            )
            self._only_named[module, name] = fits and private_globals.is_only_named(module, name)
        return self._only_named[module, name]

    def _call_graph(self, root: _Key) -> dict[_Key, list[_Key]]:
        """The functions under `root` that have no summary yet, nearest first."""
        edges: dict[_Key, list[_Key]] = {}
        pending = [root]
        for key in pending:
            if key in edges or key in self._summaries:
                continue
            module, name = key
            header = module.find(name, ast.FunctionHeader)
            size = len(header.chunk.text) if header and _stands_for_all(module, header) else 0
            callees = _callees(module, name) if size and self._afford(size) else None
            if callees is None:
                self._summaries[key] = None
            else:
                edges[key] = [linking.definition(module, callee) for callee in callees]
                pending += edges[key]
        return edges

    def _afford(self, size: int) -> bool:
        if self._budget is None:
            return True
        if size > self._budget:
            self.is_cut_short = True
            return False
        self._budget -= size
        return True

    def _solve(self, group: list[_Key], edges: dict[_Key, list[_Key]]) -> None:
        """Functions that call each other start with no effects, which grow until they settle."""
        known = self._summaries

        def compute(key: _Key) -> Summary | None:
            theirs = [linking.imported(known[callee], callee[0], key[0]) for callee in edges[key]]
            return _summary(*key, tuple(theirs))

        if len(group) == 1 and group[0] not in edges[group[0]]:
            known[group[0]] = compute(group[0])
            return
        callers: dict[_Key, list[_Key]] = {key: [] for key in group}
        for key in group:
            header = key[0].find(key[1], ast.FunctionHeader)
            nothing = (0,) * len(header.node.parameters if header else ())
            known[key] = Summary(nothing, nothing, hangs=True)
            for callee in edges[key]:
                callers.get(callee, []).append(key)
        pending = dict.fromkeys(group)
        while pending:
            key = next(iter(pending))
            del pending[key]
            old, new = known[key], compute(key)
            known[key] = old and new and old.join(new)
            if known[key] != old:
                pending |= dict.fromkeys(callers[key])


def is_exact(module: Module, header: Header) -> bool:
    """Whether the program runs this very definition, like LLVM's `hasExactDefinition`."""
    return header.node.linkage not in REFINABLE and _stands_for_all(module, header)


def _stands_for_all(module: Module, header: Header) -> bool:
    """Whether no definition that the linker may choose does more than this one.

    Another file's copy of an inline function may do what was optimised out of this copy, unless
    this one was never optimised.
    """
    node, properties = header.node, contracts.as_written(module, header).properties
    if node.is_declaration or node.linkage in REPLACEABLE or properties & _OPAQUE:
        return False
    if node.find("prologue"):  # It is code that no instruction shows.
        return False
    if node.linkage in REFINABLE and "optnone" not in properties:
        return False
    is_local = node.linkage in ("internal", "private")
    is_bound = is_local or any(map(node.has, ("dso_local", "hidden", "protected")))
    return is_bound or not linking.has_semantic_interposition(module)


def _callee(call: Instruction[ast.Call]) -> str | None:
    """The function whose body says all that a call does."""
    callee = call.callee
    if callee is None or callee.replaceable or contracts.effective_bundles(call.node):
        return None
    alias = call.module.find(call.callee_name, ast.Alias)
    if linking.is_interposable_alias(callee) or (alias and alias.node.linkage in REFINABLE):
        return None
    is_typed_alike = callee.header.node.signature is call.node.signature
    return callee.name if is_typed_alike and not callee.name.startswith("@llvm.") else None


@derived
def _callees(module: Module, name: str) -> tuple[str, ...] | None:
    """None if the body is broken, or passes on variadic arguments that it does not name."""
    function = function_named(module, name)
    if function is None or function.node is None or not is_whole(function):
        return None
    calls = function.all(ast.Call)
    if any(call.node.argument_list.ellipsis for call in calls):
        return None
    return tuple(dict.fromkeys(filter(None, map(_callee, calls))))


@derived
def _summary(module: Module, name: str, theirs: tuple[Summary | None, ...]) -> Summary | None:
    function = function_named(module, name)
    known = dict(zip(_callees(module, name) or (), theirs, strict=True)).get
    if function is None:
        return None
    return summarise(function, lambda call: at_call(call, known(_callee(call) or "")))
