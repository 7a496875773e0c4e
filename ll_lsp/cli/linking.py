"""Compares a file's declarations with the files on disk that it is linked with."""

import os
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from ll_lsp.analysis.interfaces import Interface, interfaces
from ll_lsp.checking.diagnostic import Diagnostic
from ll_lsp.cli import files
from ll_lsp.cli.report import Entry, entry_of
from ll_lsp.model.document import Document
from ll_lsp.rules.lint.declaration_mismatch import check_declarations
from ll_lsp.workspace.ir_files import Links
from ll_lsp.workspace.project import find_project


def declaration_mismatches(document: Document, path: str, links: Links) -> list[Diagnostic]:
    own, defined = Path(os.path.abspath(path)), _definitions(links, document.pinned)

    def definitions(name: str) -> list[tuple[str, Interface]]:
        return [(links.label(file), found) for file, found in defined.get(name, ()) if file != own]

    return list(check_declarations(document, definitions))


def left_behind(before: str, after: Document, path: str, links: Links) -> Iterator[Entry]:
    """What fixing a file has made wrong in the linked ones, which `--fix` does not follow."""
    own, old = Path(os.path.abspath(path)), interfaces(Document(before, after.pinned))
    changed = {
        name: [(links.label(own), new)]
        for name, new in interfaces(after).items()
        if name in old and not new.is_called_like(old[name])
    }
    for other, document in _documents(links, after.pinned) if changed else ():
        project, shown = find_project(other.parent), os.path.relpath(other)
        if other != own and not project.excludes(other):
            found = list(check_declarations(document, lambda name: changed.get(name, ())))
            for diagnostic in project.settings.selection.apply(document, found):
                yield entry_of(shown, document.buffer, diagnostic)


@cache
def _definitions(links: Links, pinned: int | None) -> dict[str, list[tuple[Path, Interface]]]:
    defined: dict[str, list[tuple[Path, Interface]]] = {}
    for path, document in _documents(links, pinned):
        for name, interface in interfaces(document).items():
            defined.setdefault(name, []).append((path, interface))
    return defined


def _documents(links: Links, pinned: int | None) -> Iterator[tuple[Path, Document]]:
    """A file that cannot be read is reported when it is checked itself."""
    for path in links.among(map(Path, files.ir_files_under(str(links.base), lambda error: None))):
        try:
            text = files.read_text(str(path))
        except OSError:
            continue
        yield path, Document(text, pinned)
