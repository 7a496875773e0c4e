"""Compares a file's declarations with the files on disk that it is linked with."""

import os
from functools import cache
from pathlib import Path

from ll_lsp.checking.diagnostic import Diagnostic
from ll_lsp.cli import files
from ll_lsp.model.document import Document
from ll_lsp.rules.linked_declarations import Interface, check_declarations, interfaces
from ll_lsp.workspace.ir_files import Links


def declaration_mismatches(document: Document, path: str, links: Links) -> list[Diagnostic]:
    own, defined = Path(os.path.abspath(path)), _definitions(links, document.pinned)

    def definitions(name: str) -> list[tuple[str, Interface]]:
        return [(links.label(file), found) for file, found in defined.get(name, ()) if file != own]

    return list(check_declarations(document, definitions))


@cache
def _definitions(links: Links, pinned: int | None) -> dict[str, list[tuple[Path, Interface]]]:
    """A file that cannot be read is reported when it is checked itself."""
    defined: dict[str, list[tuple[Path, Interface]]] = {}
    for path in links.among(map(Path, files.ir_files_under(str(links.base), lambda error: None))):
        try:
            document = Document(files.read_text(str(path)), pinned)
        except OSError:
            continue
        for name, interface in interfaces(document).items():
            defined.setdefault(name, []).append((path, interface))
    return defined
