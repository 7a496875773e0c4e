"""Puts what the steps of a check found into the order of the text, each finding once."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain

from ll_lsp.checking.combining import combined
from ll_lsp.checking.diagnostic import Diagnostic, judged
from ll_lsp.checking.finding import RULES
from ll_lsp.checking.late_spans import LateSpan
from ll_lsp.model import Document, Module
from ll_lsp.syntax import Chunk

Step = Iterable[Diagnostic]
"""What one step of a check found."""


class _Settled(list[Diagnostic]):
    """Findings in one chunk that are in order already, and that no summary can stand for."""

    __slots__ = ("chunk",)
    chunk: Chunk


class Together:
    """The findings of a module's chunks, given in order, as one step.

    A keystroke does next to no work for each, as only `in_order` makes one list of them.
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
    ordered = _Settled(_sorted(found))
    ordered.chunk = chunk
    return ordered


def in_order(document: Document, steps: Iterable[Step]) -> list[Diagnostic]:
    """All findings in the order of the text, with a rule's summary in place of its findings."""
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
    ordered: list[Diagnostic] = []
    groups: dict[tuple[Module | None, str], list[int]] = defaultdict(list)
    done = 0
    for chunk in sorted(loose, key=index_of):
        at = bisect_left(runs, index_of(chunk), done, key=place)
        ordered += chain.from_iterable(runs[done:at])
        done = at + (at < len(runs) and runs[at].chunk is chunk)
        for found in _sorted([*chain.from_iterable(runs[at:done]), *loose[chunk]]):
            if is_summarised(found):
                groups[document.module_of(chunk), found.code].append(len(ordered))
            ordered.append(found)
    ordered += chain.from_iterable(runs[done:])
    return combined(document, _summarised(ordered, groups))


def _sorted(in_one_chunk: list[Diagnostic]) -> list[Diagnostic]:
    """Sorts findings and drops repeats: each user of a shared node finds the same fault in it."""
    ranks = [(d.span.rank, 0) for d in in_one_chunk if isinstance(d.span, LateSpan)]
    if len(ranks) < len(in_one_chunk):
        ranks = [found.span.locate()[1:] for found in in_one_chunk]
    distinct = {(rank, d.code, d.message): d for rank, d in zip(ranks, in_one_chunk, strict=True)}
    return [distinct[key] for key in sorted(distinct)]


def _summarised(
    ordered: list[Diagnostic], groups: dict[tuple[Module | None, str], list[int]]
) -> list[Diagnostic]:
    replaced: dict[int, Diagnostic | None] = {}
    for (module, code), indices in groups.items():
        places = [ordered[index].span for index in indices]
        summarise = RULES[code].summarise
        if module and summarise and (finding := summarise(module, places)):
            replaced |= dict.fromkeys(indices) | {indices[0]: judged(module, finding, None)}
    if not replaced:
        return ordered
    first, stop = min(replaced), max(replaced) + 1
    ordered[first:stop] = filter(None, map(replaced.get, range(first, stop), ordered[first:stop]))
    return ordered
