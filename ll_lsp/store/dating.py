"""Dates a module: finds the release that it is judged by, from the syntax of all its chunks."""

from typing import NamedTuple

from ll_lsp.store.outline import Section
from ll_lsp.store.release import Evidence, apparent_release, has_typed_pointers, in_context

_OPENING = 500
"""How far into a module its `RUN` lines are looked for."""


class Dating(NamedTuple):
    release: int
    typed_pointers: bool
    shows_newest: bool


def dated(evidence: Evidence, pinned: int | None) -> Dating:
    release = pinned or apparent_release(evidence)
    return Dating(release, has_typed_pointers(evidence, release), evidence.newest)


def evidence_in(sections: list[Section]) -> Evidence:
    found = Evidence.combined([section.evidence for section in sections])
    return in_context(found, sections[0].chunk.text[:_OPENING] if sections else "")
