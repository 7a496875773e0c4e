"""Finds and reads the `ll-lsp.toml` that governs a folder."""

import os
import tomllib
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from ll_lsp.rules.filecheck.unused_prefix import UNUSED_PREFIX
from ll_lsp.workspace.links import Links
from ll_lsp.workspace.lit_configuration import allows_unused_prefixes
from ll_lsp.workspace.settings import PROJECT_KEYS, Settings, SourceMap, parse

FILE_NAME = "ll-lsp.toml"


class FileSettings(NamedTuple):
    settings: Settings
    is_excluded: bool = False
    links: Links | None = None


class Project(NamedTuple):
    settings: Settings = Settings()
    folder: Path | None = None
    """Where the file is; None without one."""
    problems: tuple[str, ...] = ()
    allows_unused_prefixes: bool = False
    """Whether the folder's lit configuration gives FileCheck that flag."""

    def for_file(
        self, path: Path | None, stronger: Settings | None = None, base: Path | None = None
    ) -> FileSettings:
        """`stronger` has the flags or an editor's settings, whose patterns start at `base`."""
        stronger = stronger or Settings()
        settings = stronger.over(self.settings)
        if maps := _anchored(stronger, base) + _anchored(self.settings, self.folder):
            settings = replace(settings, source_map=maps)
        if self.allows_unused_prefixes:
            ignored = (settings.ignore or frozenset()) | {UNUSED_PREFIX.code}
            settings = replace(settings, ignore=ignored)
        if path is None:
            return FileSettings(settings)
        excluding = self.folder if stronger.exclude is None else base or Path(path.anchor)
        is_excluded = excluding is not None and settings.excludes(path, excluding)
        links = Links.of(path, settings, self.folder if stronger.linked is None else base)
        return FileSettings(settings, is_excluded, links)


def _anchored(settings: Settings, base: Path | None) -> SourceMap:
    """The source map, with its relative folders starting at `base`."""
    return tuple(
        (prefix, os.path.join(base or "", os.path.expanduser(folder)))
        for prefix, folder in settings.source_map or ()
    )


def find_project(folder: Path) -> Project:
    """The nearest file in or above an absolute folder. Those further up have no say."""
    files = (candidate / FILE_NAME for candidate in (folder, *folder.parents))
    project = next(map(_read, filter(os.path.isfile, files)), Project())
    return project._replace(allows_unused_prefixes=allows_unused_prefixes(folder))


def _read(path: Path) -> Project:
    try:
        values = tomllib.loads(path.read_text("utf-8-sig"))
    except (OSError, ValueError, RecursionError) as error:
        return Project(Settings(), path.parent, (f"{path}: {error}; using the defaults",))
    settings, problems = parse(values, PROJECT_KEYS)
    return Project(settings, path.parent, tuple(f"{path}: {problem}" for problem in problems))
