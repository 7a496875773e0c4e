"""Rename. A global is renamed in the files that the configuration links with this one too."""

from lsprotocol import types

from ll_lsp.edit import Refusal
from ll_lsp.ide.cursor import Cursor
from ll_lsp.ide.filecheck.leftovers import left_behind, notice
from ll_lsp.ide.filecheck.names import check_name_at
from ll_lsp.ide.rename import renamable, rename, spelled
from ll_lsp.model import Module
from ll_lsp.model.mentions import Symbol
from ll_lsp.model.name_index import Role
from ll_lsp.server import other_files
from ll_lsp.server.cursors import cursor_of
from ll_lsp.server.open_file import OpenFile
from ll_lsp.server.positions import well_formed
from ll_lsp.server.refusals import refusals_reported
from ll_lsp.server.server import ContentModified, Server
from ll_lsp.syntax import Span, ast
from ll_lsp.syntax.names import as_unicode

_PRIVATE = ("private", "internal")


def register(server: Server) -> None:
    @server.feature(types.TEXT_DOCUMENT_PREPARE_RENAME)
    def prepare(params: types.PrepareRenameParams) -> types.PrepareRenamePlaceholder | None:
        file, cursor = cursor_of(server, params)
        if name := check_name_at(file.document, file.position(params.position)):
            return types.PrepareRenamePlaceholder(file.range(name.here), name.here.text)
        if cursor is None or cursor.named is None:
            return None
        with refusals_reported():
            _, span = renamable(cursor)
        return types.PrepareRenamePlaceholder(file.range(span), as_unicode(span.text))

    @server.feature(types.TEXT_DOCUMENT_RENAME, types.RenameOptions(prepare_provider=True))
    async def on_rename(params: types.RenameParams) -> types.WorkspaceEdit | None:
        file = server.file(params.text_document.uri)
        version = file.version
        if other_files.links_of(server, file):
            await server.index.is_complete.wait()
        if file.is_closed or file.version != version:
            raise ContentModified
        _, cursor = cursor_of(server, params)
        wanted = well_formed(params.new_name)
        with refusals_reported():
            if name := check_name_at(file.document, file.position(params.position)):
                edits = name.renamed(wanted)
                _tell_left(server, file, name.here.text, name.left_behind if edits else [])
                return server.workspace_edit(file, edits)
            return _renamed(server, file, cursor, wanted) if cursor else None


def _renamed(server: Server, file: OpenFile, cursor: Cursor, wanted: str) -> types.WorkspaceEdit:
    symbol, _ = renamable(cursor)
    own = rename(file.document, cursor.module, symbol, wanted)
    changes = {file: file.text_edits(own)}
    for path, _ in _sharing(server, file, cursor.module, symbol.name, wanted):
        other = other_files.file_at(server, path)
        changes[other] = _in_other(other, symbol, wanted)
    if own:
        left = left_behind(file.document, cursor.module, symbol, spelled(symbol.name, wanted), own)
        _tell_left(server, file, symbol.name, left)
    return server.edit_of_files(changes)


def _tell_left(server: Server, file: OpenFile, name: str, places: list[Span]) -> None:
    if places:
        server.warn(as_unicode(notice(file.document, name, places)))


def _sharing(
    server: Server, file: OpenFile, module: Module, old: str, wanted: str
) -> list[other_files.Namesake]:
    """The linked files to rename in too. Refuses to give a name a second definition among them."""
    links = other_files.links_of(server, file) if old[0] == "@" else None
    if links is None:
        return []
    sharing, new = other_files.namesakes(server, file, module, old), spelled(old, wanted)
    own = module.find(old, ast.Global)
    is_exported = own and not own.node.is_declaration and own.node.linkage not in _PRIVATE
    if new != old and (is_exported or any(namesake.defines for namesake in sharing)):
        for path, entry in other_files.entries_named(server, file, links, new).items():
            if entry.role in (Role.DEFINED, Role.MERGED):
                raise Refusal(f"`{new}` is defined already in {links.label(path)}")
    return sharing


def _in_other(file: OpenFile, symbol: Symbol, wanted: str) -> list[types.TextEdit]:
    document = file.document
    try:
        modules = (module for module in document.modules if module.lookup(symbol.name))
        return file.text_edits(e for m in modules for e in rename(document, m, symbol, wanted))
    except Refusal as refusal:
        raise Refusal(f"{refusal} in {file.path}") from None
