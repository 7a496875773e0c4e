"""Which functions a call graph shows, and which it folds.

The module's own functions come first, up to a limit, and so do any with faults. The library code
that a shown function leads to is one fold, whose calls may lead back to shown ones such as lambdas.
"""

from collections import deque
from collections.abc import Callable, Collection, Iterable
from typing import NamedTuple

from ll_lsp.analysis.reachability import flood
from ll_lsp.ide.graphs.graph import Source
from ll_lsp.ide.graphs.libraries import is_library
from ll_lsp.ide.graphs.vertices import Vertex
from ll_lsp.model import Module

MAX_SHOWN = 60
MAX_UNFOLDED = 30
"""By one click."""
_MAX_BODIES = 1500
_MAX_CALLER_SEARCHES = 300

_Follow = Callable[[Vertex], list[Vertex]]


class Fold(NamedTuple):
    callers: list[Vertex]
    """The shown functions that lead to it. There are none for what is left over."""
    entries: list[Vertex]
    """The members that a click shows, first the one that leads to the most."""
    members: set[Vertex]


class Folding:
    def __init__(self, source: Source, unfolded: Collection[str]) -> None:
        self.shown: dict[Vertex, None] = {}
        self.folds: list[Fold] = []
        self.beyond: dict[Vertex, None] = {}
        """Some of those that would be shown but for the limit, the nearest first."""
        self.is_cut_short = False
        """Whether there was too much library code to follow."""
        self._source, self._unfolded = source, set(unfolded)
        self._room = MAX_SHOWN
        self._is_library: Callable[[Vertex], bool] = is_library
        self._callees: dict[Vertex, list[Vertex]] = {}
        self._searches = 0
        self._module: Module | None = None
        self._leaves: list[Vertex] = []
        """The declarations that shown functions call. They get the room that bodies leave."""
        self._reached: dict[_Follow, dict[Vertex, None]] = {self.callees: {}, self._callers: {}}

    def of_module(self, module: Module, functions: list[Vertex]) -> None:
        self._module = module
        own = [each for each in functions if self._is_followed(each) and not is_library(each)]
        if not own:
            own, self._is_library = list(filter(self._is_followed, functions)), lambda _: False
        urgent = [each for each in functions if self._is_asked_for(each)]
        for function in [*urgent, *(callee for each in urgent for callee in self._misused(each))]:
            self._admit(function)
        for function in [*sorted(own, key=_prominence), *urgent]:
            if function not in self._reached[self.callees]:
                self._spread(function, [self.callees])
        self._fold()
        left = self._left_of(functions)
        for function in left:
            if not self._is_library(function):
                self._admit(function)
        self._fold_the_rest(self._left_of(left))

    def around(self, centre: Vertex) -> None:
        self._admit(centre)
        for function in [*centre.callees(), *centre.callers()]:
            if is_library(centre) or not is_library(function):
                self._admit(function)
        self._spread(centre, list(self._reached))
        self._fold()
        self._fold_the_rest(self._left_of(self._reached[self._callers]))

    def callees(self, function: Vertex) -> list[Vertex]:
        if function not in self._callees and self._is_followed(function):
            if function in self.shown or len(self._callees) < _MAX_BODIES:
                self._callees[function] = function.callees()
            else:
                self.is_cut_short = True
        return self._callees.get(function, [])

    def _callers(self, function: Vertex) -> list[Vertex]:
        self._searches += 1
        if function in self.shown or self._searches <= _MAX_CALLER_SEARCHES:
            return function.callers()
        self.is_cut_short = True
        return []

    def _is_followed(self, function: Vertex) -> bool:
        """A module's graph ends at its declarations, though linked files define them."""
        return function.has_body and self._module in (None, function.module)

    def _is_asked_for(self, function: Vertex) -> bool:
        is_unfolded = bool(self._unfolded) and function.reference in self._unfolded
        return is_unfolded or self._source.has_faults(function.module, function.header)

    def _misused(self, function: Vertex) -> list[Vertex]:
        """The callees of its calls that have faults."""
        if not self._source.has_faults(function.module, function.header):
            return []
        calls = function.calls()
        return [callee for callee, sites in calls if any(map(self._source.faults_in, sites))]

    def _is_foldable(self, function: Vertex) -> bool:
        """One without a body, such as `strlen`, is folded if only library code calls it."""
        return not self._is_followed(function) or self._is_library(function)

    def _admit(self, function: Vertex) -> None:
        if function in self.shown:
            return
        if self._unfolded and function.reference in self._unfolded:
            self.shown[function] = None
        elif self._room:
            self.shown[function] = None
            self._room -= 1
        elif len(self.beyond) < MAX_UNFOLDED:
            self.beyond[function] = None

    def _spread(self, start: Vertex, directions: list[_Follow]) -> None:
        """Shows what is nearest. It goes through library code, which takes no room."""
        self._admit(start)
        pending = deque((start, follow) for follow in directions)
        for follow in directions:
            self._reached[follow][start] = None
        while pending and len(self.beyond) < MAX_UNFOLDED:
            function, follow = pending.popleft()
            is_shown = function in self.shown
            for other in self._misused(function) if is_shown else ():
                self._admit(other)
            for other in follow(function):
                is_own = not self._is_library(other)
                if (is_own and self._is_followed(other)) or self._is_asked_for(other):
                    self._admit(other)
                elif is_own and is_shown:
                    self._leaves.append(other)
                if other not in self._reached[follow]:
                    self._reached[follow][other] = None
                    pending.append((other, follow))

    def _fold(self) -> None:
        """A fold of one function would only hide its name."""
        for function in self._leaves:
            self._admit(function)
        while True:
            self.folds = self._folds()
            alone = [fold.entries[0] for fold in self.folds if len(fold.members) == 1]
            if not alone:
                return
            self.shown |= dict.fromkeys(alone)

    def _folds(self) -> list[Fold]:
        """Functions that call the same library code share a fold, as do those of intrinsics."""
        folds: dict[frozenset[Vertex] | None, Fold] = {}
        for caller in self.shown:
            follow = self._into_folds(caller)
            reach = {
                each: flood([each], follow) for each in follow(caller) if self._is_library(each)
            }
            if not reach:
                continue
            members: set[Vertex] = set().union(*reach.values())
            is_intrinsic = all(each.name.startswith("@llvm.") for each in reach)
            key = None if is_intrinsic else frozenset([*reach, *members])
            fold = folds.setdefault(key, Fold([], [], set()))
            fold.callers.append(caller)
            entries = sorted(reach, key=lambda each: -len(reach[each]))
            fold.entries.extend([each for each in entries if each not in fold.entries])
            fold.members.update(members)
        return list(folds.values())

    def _into_folds(self, caller: Vertex) -> _Follow:
        """Of a function that only leads to the centre, only the ways there matter."""
        upstream = self._reached[self._callers]
        is_upstream = caller in upstream and caller not in self._reached[self.callees]
        return lambda function: [
            each
            for each in self.callees(function)
            if each not in self.shown
            and (each in upstream or not is_upstream)
            and self._is_foldable(each)
        ]

    def _left_of(self, functions: Iterable[Vertex]) -> list[Vertex]:
        placed = set(self.shown).union(self.beyond, *(fold.members for fold in self.folds))
        return [each for each in functions if each not in placed]

    def _fold_the_rest(self, rest: list[Vertex]) -> None:
        """What no shown function calls, such as the entries of a vtable."""
        rest = [each for each in rest if self._is_library(each)]
        if len(rest) == 1:
            self.shown[rest[0]] = None
        elif rest:
            entries = sorted(
                rest, key=lambda each: self.shown.keys().isdisjoint(self.callees(each))
            )
            self.folds.append(Fold([], entries, set(rest)))


def _prominence(function: Vertex) -> tuple[bool, bool]:
    """`main` is first, and copies of inline functions are last."""
    linkage = getattr(function.header.node, "linkage", "")
    return function.name != "@main", linkage in ("linkonce_odr", "available_externally")
