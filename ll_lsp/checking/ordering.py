"""Puts what the steps of a check found into the order of the text, each finding once."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable
from itertools import chain

from ll_lsp.checking.combining import combined
from ll_lsp.checking.diagnostic import Diagnostic, judged
from ll_lsp.checking.finding import RULES
from ll_lsp.checking.late_spans import LateSpan
from ll_lsp.model import Document, Module
from ll_lsp.syntax import Chunk


class _Settled(list[Diagnostic]):
    """Findings in one chunk that are in order already, and that no summary can stand for."""

    __slots__ = ("chunk",)
    chunk: Chunk


class _Together(list[Diagnostic]):
    """The findings of many chunks, so that a keystroke does next to no work for each."""

    __slots__ = ("others", "runs")
    runs: list[_Settled]
    others: list[Diagnostic]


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


def together(by_chunk: list[list[Diagnostic]]) -> list[Diagnostic]:
    """The findings of a module's chunks, given in order, as one step."""
    whole = _Together()
    whole.runs, whole.others = [], []
    for found in by_chunk:
        whole += found
        if type(found) is _Settled:
            whole.runs.append(found)
        else:
            whole.others += found
    return whole


def in_order(document: Document, steps: Iterable[list[Diagnostic]]) -> list[Diagnostic]:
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
        if isinstance(step, _Together):
            runs += step.runs
        for found in step.others if isinstance(step, _Together) else step:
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
    kept: list[Diagnostic] = []
    done = 0
    for index in sorted(replaced):
        kept += ordered[done:index]
        kept += filter(None, [replaced[index]])
        done = index + 1
    return kept + ordered[done:] if replaced else ordered
