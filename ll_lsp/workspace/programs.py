"""The program that a file is part of, as it is on disk."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path

from ll_lsp.model import Document
from ll_lsp.model.program import LinkedFile, Program
from ll_lsp.workspace import files
from ll_lsp.workspace.links import Links


def program_on_disk(
    path: str, document: Document, links: Links | None, further: Mapping[str, str] | None = None
) -> Program:
    """`further` has the paths and texts of files that count as linked whatever the settings say."""
    groups = frozenset(links.groups if links else ())
    found = {os.path.realpath(path): LinkedFile.of_document(path, document, groups)}
    for other, text in (further or {}).items():
        if (real := os.path.realpath(other)) not in found:
            found[real] = LinkedFile.of_text(other, text, document.pinned, groups)
    for member, own_groups in _members(links) if links else ():
        if (real := os.path.realpath(member)) not in found:
            label = str(member) if os.path.isabs(path) else os.path.relpath(member)
            text = files.text_on_disk(member, _refuse)
            found[real] = LinkedFile.of_text(label, text, document.pinned, own_groups)
    return Program(list(found.values()))


def _refuse(error: files.TooLarge) -> None:
    raise error


def _members(links: Links) -> Iterator[tuple[Path, frozenset[tuple[str, ...]]]]:
    for path in links.among(map(Path, files.ir_files_under(str(links.base)))):
        yield path, links.groups_with(path)
