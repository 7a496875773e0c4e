"""Compares a file's declarations with the files that it is linked with."""

import os
from collections.abc import Iterator
from pathlib import Path

from ll_lsp.analysis.interfaces import Interface, interfaces
from ll_lsp.checking import Diagnostic
from ll_lsp.model import Document
from ll_lsp.rules.lint.declaration_mismatch import check_declarations
from ll_lsp.workspace import files
from ll_lsp.workspace.links import Links
from ll_lsp.workspace.project import find_project
from ll_lsp.workspace.report import Entry, entry_of


class Definitions(dict[str, list[tuple[str, Interface]]]):
    """For each name, the files of a link group that define it, and how."""

    def add(self, label: str, defined: dict[str, Interface]) -> None:
        for name, interface in defined.items():
            self.setdefault(name, []).append((label, interface))

    def mismatches(self, document: Document, label: str | None = None) -> list[Diagnostic]:
        """`label` is the document's own, whose definitions do not count."""
        others = check_declarations(
            document, lambda name: [each for each in self.get(name, ()) if each[0] != label]
        )
        return list(others)


def definitions_on_disk(links: Links, pinned: int | None) -> Definitions:
    definitions = Definitions()
    for path, document in _documents(links, pinned):
        definitions.add(links.label(path), interfaces(document))
    return definitions


def left_behind(before: str, after: Document, own: Path, links: Links) -> Iterator[Entry]:
    """What fixing a file has made wrong in the linked ones, which `--fix` does not follow."""
    old, new = interfaces(Document(before, after.pinned)), interfaces(after)
    changed = Definitions()
    differing = (name for name in new if name in old and not new[name].is_called_like(old[name]))
    changed.add(links.label(own), {name: new[name] for name in differing})
    for other, document in _documents(links, after.pinned) if changed else ():
        settings, is_excluded, _ = find_project(other.parent).for_file(other)
        if other != own and not is_excluded:
            for diagnostic in settings.selection.apply(document, changed.mismatches(document)):
                yield entry_of(os.path.relpath(other), document.buffer, diagnostic)


def _documents(links: Links, pinned: int | None) -> Iterator[tuple[Path, Document]]:
    """A file that cannot be read is reported when it is checked itself, unless too large."""
    for path in links.among(map(Path, files.ir_files_under(str(links.base)))):
        try:
            text = files.read_text(str(path))
        except files.TooLarge:
            raise
        except OSError:
            continue
        yield path, Document(text, pinned)
