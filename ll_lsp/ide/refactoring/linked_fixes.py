"""Carries a quick fix that changes a function's signature into the linked files."""

from collections.abc import Iterator
from typing import cast

from ll_lsp.analysis.interfaces import Interface, of_header
from ll_lsp.checking import Diagnostic
from ll_lsp.edit import Change, Edit
from ll_lsp.edit.linked_files import HERE, LinkedChanges, LinkedFiles
from ll_lsp.edit.printing import edited
from ll_lsp.edit.redeclaring import redeclared
from ll_lsp.model import Document, Header, Module
from ll_lsp.rules.lint.declaration_mismatch import DECLARATION_MISMATCH
from ll_lsp.store.outline import key_of
from ll_lsp.syntax import ast

_MAX_TEXT = 2_000_000
"""Fixes are worked out as the cursor moves, so with more to read than this, they only warn."""


def with_linked_files(
    files: LinkedFiles, document: Document, diagnostic: Diagnostic, edits: list[Edit]
) -> tuple[LinkedChanges, str]:
    """A fix's printed edits with those that must follow elsewhere, and a remark for its title."""
    found, remark = LinkedChanges({HERE: list(edits)}), ""
    if diagnostic.code == DECLARATION_MISMATCH.code:
        return found, remark  # It follows a linked file itself.
    for module, header, inner in _edited_headers(document, edits):
        reach = files.reach(HERE, module, key_of(header))
        new = _after(document, module, header, inner) if reach.remark() else None
        if new is None or new.is_called_like(of_header(module, header.node)):
            continue
        if not reach.is_known:
            remark += " (not in linked files, which are still being indexed)"
        elif reach.size > _MAX_TEXT:
            remark += reach.remark(left=reach.linked)
        else:
            following = {f: _following(files.document(f), header, new) for f in reach.linked}
            for file, changes in following.items():
                found.of(file).extend(changes or ())
            affected = [file for file, changes in following.items() if changes != []]
            left = [file for file, changes in following.items() if changes is None]
            remark += reach._replace(linked=affected).remark(left)
    return found, remark


def _edited_headers(
    document: Document, edits: list[Edit]
) -> Iterator[tuple[Module, Header, list[Edit]]]:
    for chunk in dict.fromkeys(edit.span.chunk for edit in edits):
        module = None if document.is_read_only else document.module_of(chunk)
        if module is None or not ("define" in chunk.text or "declare" in chunk.text):
            continue
        own = [edit for edit in edits if edit.span.chunk is chunk]
        for entity in module.section(chunk).entities:
            if isinstance(entity.node, ast.FunctionHeader):
                whole = entity.span()
                inner = [e for e in own if whole.start < e.span.start and e.span.end <= whole.end]
                if inner:
                    yield module, cast(Header, entity), inner


def _after(
    document: Document, module: Module, header: Header, edits: list[Edit]
) -> Interface | None:
    """A header's interface after edits; None if it will not parse, or will have another name."""
    text = edited(header.span(), edits) + ("" if header.node.is_declaration else "\nunreachable\n}")
    new = Document(text, document.pinned).modules[0].find(key_of(header), ast.FunctionHeader)
    return of_header(module, new.node) if new else None


def _following(other: Document, header: Header, new: Interface) -> list[Change] | None:
    """What makes another file agree with a changed header; None if nothing can, as only a
    declaration can follow, and only a definition be followed."""
    changes: list[Change] = []
    for module in other.modules:
        twin = module.find(key_of(header), ast.FunctionHeader)
        if twin is None and not module.lookup(key_of(header)):
            continue
        if twin and of_header(module, twin.node).is_called_like(new):
            continue
        if twin is None or header.node.is_declaration or not twin.node.is_declaration:
            return None
        found = redeclared(module, twin, new)
        if found.left:
            return None
        changes += found.changes
    return changes
