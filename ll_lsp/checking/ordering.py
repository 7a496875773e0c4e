"""Puts what the steps of a check found into the order of the text, each finding once."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from itertools import chain
from operator import attrgetter

from ll_lsp.checking.combining import combined
from ll_lsp.checking.diagnostic import Diagnostic, judged
from ll_lsp.checking.finding import RULES, Severity
from ll_lsp.checking.late_spans import LateSpan
from ll_lsp.model import Document, Module
from ll_lsp.syntax import Chunk

Step = Iterable[Diagnostic]
"""What one step of a check found."""
_Groups = dict[tuple[Module | None, str], list[tuple[int, Diagnostic]]]
"""By module and code, the findings that a summary may stand for, each with its run's index."""


class _Settled(list[Diagnostic]):
    """Findings in one chunk, in order. Only a merge or a summary goes through them again."""

    __slots__ = ("chunk", "grave")

    def __init__(self, chunk: Chunk, ordered: Iterable[Diagnostic]) -> None:
        super().__init__(ordered)
        self.chunk = chunk
        self.grave = tuple(graver_than_hints(self))


class _Runs(Collection[Diagnostic]):
    """All findings in order. Most are hints that no editor is sent, and these are not visited."""

    def __init__(self, runs: list[_Settled]) -> None:
        self.runs = runs
        self._length = sum(map(len, runs))

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[Diagnostic]:
        return chain.from_iterable(self.runs)

    def __contains__(self, wanted: object) -> bool:
        return any(wanted in run for run in self.runs)


def graver_than_hints(found: Iterable[Diagnostic]) -> list[Diagnostic]:
    if isinstance(found, _Runs):
        return list(chain.from_iterable(filter(None, map(attrgetter("grave"), found.runs))))
    return [each for each in found if each.severity is not Severity.HINT]


class Together:
    """The findings of a module's chunks, given in order, as one step.

    A keystroke does next to no work for each, as it makes no one list of them.
    """

    def __init__(self, by_chunk: list[list[Diagnostic]]) -> None:
        self._by_chunk = by_chunk
        self.runs = [found for found in by_chunk if type(found) is _Settled]
        self.others = [each for found in by_chunk if type(found) is not _Settled for each in found]

    def __iter__(self) -> Iterator[Diagnostic]:
        return chain.from_iterable(self._by_chunk)


def is_summarised(found: Diagnostic) -> bool:
    """Whether one finding may come to stand for it and others."""
    return RULES[found.code].summarise is not None


def settled(chunk: Chunk, found: list[Diagnostic]) -> list[Diagnostic]:
    """Orders a chunk's findings beforehand, so that an edit elsewhere does no work for each."""
    if not found or any(d.span.chunk is not chunk or is_summarised(d) for d in found):
        return found
    return _Settled(chunk, _sorted(found))


def in_order(document: Document, steps: Iterable[Step]) -> list[Diagnostic]:
    """All findings in the order of the text, with a rule's summary in place of its findings."""
    return list(lazily_in_order(document, steps))


def lazily_in_order(document: Document, steps: Iterable[Step]) -> Collection[Diagnostic]:
    """The same, at next to no cost for each finding that was `settled`."""
    index_of = document.buffer.index

    def place(run: _Settled) -> int:
        return index_of(run.chunk)

    runs: list[_Settled] = []
    single: list[_Settled] = []
    loose: dict[Chunk, list[Diagnostic]] = defaultdict(list)
    for step in steps:
        if isinstance(step, _Settled):
            single.append(step)
            continue
        if isinstance(step, Together):
            runs += step.runs
        for found in step.others if isinstance(step, Together) else step:
            loose[found.span.chunk].append(found)
    if single:
        runs = sorted(runs + single, key=place)
    ordered: list[_Settled] = []
    groups: _Groups = defaultdict(list)
    done = 0
    for chunk in sorted(loose, key=index_of):
        at = bisect_left(runs, index_of(chunk), done, key=place)
        ordered += runs[done:at]
        done = at + (at < len(runs) and runs[at].chunk is chunk)
        merged = _Settled(chunk, _sorted([*chain.from_iterable(runs[at:done]), *loose[chunk]]))
        for found in filter(is_summarised, merged):
            groups[document.module_of(chunk), found.code].append((len(ordered), found))
        ordered.append(merged)
    ordered += runs[done:]
    _summarise(ordered, groups)
    return combined(document, _Runs(ordered))


def _sorted(in_one_chunk: list[Diagnostic]) -> list[Diagnostic]:
    """Sorts findings and drops repeats: each user of a shared node finds the same fault in it."""
    ranks = [d.span.rank for d in in_one_chunk if isinstance(d.span, LateSpan)]
    if len(ranks) < len(in_one_chunk):
        ranks = [found.span.locate()[1:] for found in in_one_chunk]
    distinct = {(rank, d.code, d.message): d for rank, d in zip(ranks, in_one_chunk, strict=True)}
    return [distinct[key] for key in sorted(distinct)]


def _summarise(ordered: list[_Settled], groups: _Groups) -> None:
    """Puts each summary in the place of the first finding that it stands for."""
    replaced: dict[int, Diagnostic | None] = {}
    changed: set[int] = set()
    for (module, code), group in groups.items():
        summarise = RULES[code].summarise
        if module and summarise and (finding := summarise(module, [d.span for _, d in group])):
            replaced |= dict.fromkeys(id(found) for _, found in group)
            replaced[id(group[0][1])] = judged(module, finding, None)
            changed.update(index for index, _ in group)
    for index in changed:
        run = ordered[index]
        ordered[index] = _Settled(run.chunk, filter(None, map(replaced.get, map(id, run), run)))
