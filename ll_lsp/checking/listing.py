"""Checks a large module for a report that lists each finding's fixes, and is made only once.

`engine.check_chunks` lets a function go after checking it, and checks it again for whoever wants a
fix. Here the titles are taken first. They are not kept up with edits.
"""

from collections.abc import Callable, Iterator
from functools import partial

from ll_lsp.checking import engine
from ll_lsp.checking.diagnostic import Diagnostic
from ll_lsp.checking.finding import Fix
from ll_lsp.checking.ordering import Step
from ll_lsp.checking.registry import Checks
from ll_lsp.edit import Change
from ll_lsp.model import Module
from ll_lsp.syntax import Chunk

Lists = Callable[[Diagnostic], bool]
"""Whether the report will list a finding's fixes."""


def check_chunks(module: Module, checks: Checks, lists: Lists) -> Iterator[Step]:
    store, cache = module.store, module.store.cache
    steps: dict[Chunk, list[Diagnostic]] = {}
    for chunk in store.in_reading_order(module.chunks):
        if chunk not in steps:
            steps[chunk] = [
                _light(module, chunk, found, lists)
                for found in engine.check_once(module, chunk, checks)
            ]
            store.evict(chunk)
    is_confirmed = store.confirm() and store.cache is cache
    return filter(None, steps.values()) if is_confirmed else engine.check_chunks(module, checks)


def _light(module: Module, chunk: Chunk, found: Diagnostic, lists: Lists) -> Diagnostic:
    light = engine.light(module, chunk, found)
    if not found.find_fixes or not lists(found):
        return light
    offers = [Fix(fix.title, (), fix.safe, fix.key) for fix in found.fixes()]
    return light._replace(find_fixes=partial(_fixes, light, offers))


def _fixes(light: Diagnostic, offers: list[Fix]) -> Iterator[Fix]:
    for rank, fix in enumerate(offers):
        yield fix._replace(edits=_edits(light, rank))


def _edits(light: Diagnostic, rank: int) -> Iterator[Change]:
    yield from light.fixes()[rank].edits
