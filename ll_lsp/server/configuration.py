"""Gives each open file its settings: the editor's over those of its `ll-lsp.toml`."""

from collections.abc import Iterable, Mapping

from ll_lsp.server import checking, publishing, status
from ll_lsp.server.open_file import OpenFile
from ll_lsp.server.server import Server
from ll_lsp.workspace.settings import EDITOR_KEYS, parse

SECTION = "ll-lsp"


def take_editor_settings(server: Server, values: Mapping[str, object]) -> None:
    server.editor_settings, problems = parse(values, EDITOR_KEYS)
    _show_new(server, SECTION, [f"ll-lsp settings: {problem}" for problem in problems])
    reconfigure_all(server)


def reconfigure_all(server: Server) -> None:
    changed = [file for file in server.files.values() if configure(server, file)]
    for file in changed:
        checking.recheck(server, file)
    if changed:
        publishing.ask_to_pull(server)
    if changed and server.capability("workspace.inlay_hint.refresh_support"):
        server.workspace_inlay_hint_refresh(None)


def configure(server: Server, file: OpenFile) -> bool:
    """Whether the file's settings changed, or their origins for a client that shows those."""
    project = server.project_at(file.path)
    _show_new(server, project.folder, project.problems)
    settings, is_excluded, _ = server.settings_at(file.path)
    before, file.origins = file.origins, status.origins(server, project, is_excluded)
    return file.configure(settings, is_excluded) or (server.sends_status and before != file.origins)


def _show_new(server: Server, source: object, problems: Iterable[str]) -> None:
    shown = server.problems_shown.get(source, set())
    for problem in problems:
        if problem not in shown:
            server.warn(problem)
    server.problems_shown[source] = set(problems)
