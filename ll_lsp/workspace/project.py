"""Finds and reads the `ll-lsp.toml` that governs a folder."""

import os
import tomllib
from pathlib import Path
from typing import NamedTuple

from ll_lsp.workspace.settings import PROJECT_KEYS, Settings, parse

FILE_NAME = "ll-lsp.toml"


class Project(NamedTuple):
    settings: Settings = Settings()
    folder: Path | None = None
    """Where the file is; None without one."""
    problems: tuple[str, ...] = ()

    def excludes(self, path: Path) -> bool:
        return self.folder is not None and self.settings.excludes(path, self.folder)


def find_project(folder: Path) -> Project:
    """The nearest file in or above an absolute folder. Those further up have no say."""
    for candidate in (folder, *folder.parents):
        if os.path.isfile(candidate / FILE_NAME):
            return _read(candidate / FILE_NAME)
    return Project()


def _read(path: Path) -> Project:
    try:
        values = tomllib.loads(path.read_text("utf-8-sig"))
    except (OSError, ValueError, RecursionError) as error:
        return Project(Settings(), path.parent, (f"{path}: {error}; using the defaults",))
    settings, problems = parse(values, PROJECT_KEYS)
    return Project(settings, path.parent, tuple(f"{path}: {problem}" for problem in problems))
