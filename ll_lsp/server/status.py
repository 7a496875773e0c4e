"""Tells a client that asks which release a file is judged by, and which setting decided that."""

from ll_lsp.llvm import DEFAULT
from ll_lsp.rules.verify.unreadable_file import why_unreadable
from ll_lsp.server.open_file import OpenFile
from ll_lsp.server.server import Server
from ll_lsp.workspace.project import FILE_NAME, Project


def origins(server: Server, project: Project, is_excluded: bool) -> dict[str, str]:
    """The notification's fields that say where a file's settings come from."""
    editor, found = server.editor_settings, {}
    if editor.llvm_version is not None:
        found["setBy"] = "editor"
    elif project.settings.llvm_version is not None:
        found["setBy"] = "project"
    if is_excluded:
        found["excludedBy"] = "project" if editor.exclude is None else "editor"
    if project.folder and "project" in found.values():
        found["projectFile"] = str(project.folder / FILE_NAME)
    return found


def send(server: Server, file: OpenFile) -> None:
    document = file.document
    if not server.sends_status or why_unreadable(document.buffer):
        return
    if document.pinned:
        release = str(document.pinned)
    elif file.is_excluded:
        release = "auto"  # Dating it would mean reading it.
    else:
        release = f"{min((module.release for module in document.modules), default=DEFAULT)} (auto)"
    status = {"uri": file.uri, "llvmVersion": release, **file.origins}
    server.protocol.notify("ll-lsp/status", status)
