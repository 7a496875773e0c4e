"""Checks the chunks of one large module on several cores."""

import mmap
import os
from collections.abc import Callable, Iterable
from typing import NamedTuple

from ll_lsp.checking import Diagnostic, engine
from ll_lsp.checking.combining import may_combine
from ll_lsp.checking.ordering import in_order, is_summarised
from ll_lsp.checking.registry import Checks
from ll_lsp.cli import terminal, workers
from ll_lsp.lit import lit_test
from ll_lsp.model import Document, Module
from ll_lsp.rules.verify.unreadable_file import why_unreadable
from ll_lsp.store import collector
from ll_lsp.store.read_ahead import is_large
from ll_lsp.store.release import Evidence
from ll_lsp.store.workers import export_release_evidence, merge_release_evidence
from ll_lsp.workspace import checker
from ll_lsp.workspace.report import Entry

Report = Callable[[list[Diagnostic]], list[Entry]]


class _Task(NamedTuple):
    module: Module
    checks: Checks
    report: Report
    taken: mmap.mmap
    """A byte for each chunk, shared by all workers. If two take one chunk, only time is lost."""


class _Share(NamedTuple):
    entries: list[Entry]
    left: set[int]
    """The chunks that the first process must read too, to see the module as a whole."""
    evidence: dict[int, Evidence | None]


_task: _Task
"""What forked workers inherit: a module cannot be sent to them."""


def is_worthwhile(document: Document, cores: int) -> bool:
    if cores < 2 or not hasattr(os, "fork"):
        return False
    if not is_large(document.buffer.chunks) or why_unreadable(document.buffer):
        return False
    if lit_test(document.buffer).run_lines:
        return False
    return len(document.modules) == 1 and not document.mir and not may_combine(document.modules[0])


def check(document: Document, checks: Checks, report: Report, cores: int) -> list[Entry]:
    """What `report(checker.check(document, checks))` gives."""
    from concurrent.futures import wait

    global _task
    (module,) = document.modules
    _task = _Task(module, checks, report, mmap.mmap(-1, len(module.chunks)))
    collector.freeze()
    with workers.pool(cores, "fork") as pool, terminal.progress_line() as show:
        futures = [pool.submit(_work, start) for start in _starts(module, cores)]
        while wait(futures, terminal.SECONDS_BETWEEN_UPDATES).not_done:
            show(f"Checked {_task.taken[:].count(1) / len(module.chunks):.0%}")
    shares = [future.result() for future in futures]
    left = [share.left | merge_release_evidence(module.store, share.evidence) for share in shares]
    chunks = [module.chunks[index] for index in sorted(set().union(*left))]
    found = [d for chunk in chunks for d in engine.check_chunk(module, chunk, checks)]
    if not module.store.confirm():
        return report(checker.check(document, checks))
    found += [d for step in engine.check_whole(module, checks) for d in step]
    entries = {*report(in_order(document, [found]))}.union(*(s.entries for s in shares))
    return sorted(entries, key=lambda entry: (entry.place[:4], entry.code, entry.message))


def _starts(module: Module, count: int) -> Iterable[int]:
    """The chunks that workers start at: far apart, as neighbours share their metadata."""
    functions = [i for i, chunk in enumerate(module.chunks) if chunk.text.startswith("define")]
    places = functions or range(len(module.chunks))
    return (places[len(places) * worker // count] for worker in range(count))


def _work(start: int) -> _Share:
    module, checks, report, taken = _task
    indices = {chunk: index for index, chunk in enumerate(module.chunks)}
    entries: list[Entry] = []
    left: set[int] = set()
    collector.set_pace(collector.WORKER)
    for chunk in module.store.in_reading_order(module.chunks[start:] + module.chunks[:start]):
        if taken[indices[chunk]]:
            continue
        taken[indices[chunk]] = 1
        found = engine.check_once(module, chunk, checks)
        if any(map(is_summarised, found)):
            left.add(indices[chunk])
        elif found:
            entries += report(found)
        del found  # Or it would hold the function.
        module.store.evict(chunk)
    return _Share(entries, left, export_release_evidence(module.store))
