"""Gives each open file its settings: the editor's over those of its `ll-lsp.toml`."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from ll_lsp.server import checking, publishing
from ll_lsp.server.open_file import OpenFile
from ll_lsp.server.server import Server
from ll_lsp.workspace.project import Project, find_project
from ll_lsp.workspace.settings import EDITOR_KEYS, Settings, parse

SECTION = "ll-lsp"


def take_editor_settings(server: Server, values: Mapping[str, object]) -> None:
    server.editor_settings, problems = parse(values, EDITOR_KEYS)
    _show_new(server, SECTION, [f"ll-lsp settings: {problem}" for problem in problems])
    reconfigure_all(server)


def reconfigure_all(server: Server) -> None:
    changed = [file for file in server.files.values() if configure(server, file)]
    for file in changed:
        checking.recheck(server, file)
    can_refresh = server.capability("workspace.diagnostics.refresh_support")
    if changed and can_refresh and publishing.is_pulled(server):
        server.workspace_diagnostic_refresh(None)
    if changed and server.capability("workspace.inlay_hint.refresh_support"):
        server.workspace_inlay_hint_refresh(None)


def configure(server: Server, file: OpenFile) -> bool:
    """Whether the file's settings changed."""
    project = project_at(server, file.path)
    _show_new(server, project.folder, project.problems)
    return file.configure(*settings_at(server, file.path, project))


def project_at(server: Server, path: Path | None) -> Project:
    """An untitled buffer has that of the workspace."""
    folder = path.parent if path else server.folder_at(None)
    return find_project(folder) if folder else Project()


def settings_at(server: Server, path: Path | None, project: Project) -> tuple[Settings, bool]:
    """A file's settings, and whether they exclude it."""
    editor = server.editor_settings
    if path is None:
        is_excluded = False
    elif editor.exclude is None:
        is_excluded = project.excludes(path)
    else:
        is_excluded = editor.excludes(path, server.folder_at(path) or Path(path.anchor))
    return editor.over(project.settings), is_excluded


def _show_new(server: Server, source: object, problems: Iterable[str]) -> None:
    shown = server.problems_shown.get(source, set())
    for problem in problems:
        if problem not in shown:
            server.warn(problem)
    server.problems_shown[source] = set(problems)
