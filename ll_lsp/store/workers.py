"""Lets a process `confirm` a skimmed module whose chunks were read by forked copies of it."""

from ll_lsp.store.module_store import ModuleStore
from ll_lsp.store.release import Evidence
from ll_lsp.store.skimming import chunks_with_new_evidence


def export_release_evidence(store: ModuleStore) -> dict[int, Evidence | None]:
    """What the chunks that a worker has read show, by index. None is for one that misled."""
    wanted = chunks_with_new_evidence([s for s in store.unconfirmed if s.is_read])
    sections = enumerate(store.in_order)
    return {i: None if s.misled else s.evidence for i, s in sections if s.chunk in wanted}


def merge_release_evidence(store: ModuleStore, exported: dict[int, Evidence | None]) -> set[int]:
    """Takes in what a worker exported, and gives the chunks that this process must read itself."""
    for index, evidence in exported.items():
        if evidence:
            section = store.sections[store.chunks[index]]
            section.evidence, section.is_read = evidence, True
    return {index for index, evidence in exported.items() if not evidence}
