"""The flags and settings that several commands share."""

import argparse
import os
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import TypeVar

from ll_lsp.cli.errors import complain
from ll_lsp.llvm import NEWEST
from ll_lsp.llvm.releases import OLDEST
from ll_lsp.workspace import settings
from ll_lsp.workspace.files import STANDARD_INPUT
from ll_lsp.workspace.project import FileSettings, Project, find_project

T = TypeVar("T")

LLVM_PATH = "--llvm-path"


def add_llvm_version(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--llvm-version",
        type=argument_type(settings.llvm_version),
        metavar="auto|N",
        help=f"the release to judge by, {OLDEST} to {NEWEST} (default: ll-lsp.toml's, else auto)",
    )


def add_llvm_path(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        LLVM_PATH,
        metavar="FOLDER",
        help="where LLVM's programs are (default: look on PATH, for the file's release first)",
    )


def argument_type(read: Callable[[str], T]) -> Callable[[str], T]:
    """Has argparse show the message of a `ValueError`."""

    def checked(text: str) -> T:
        try:
            return read(text)
        except ValueError as error:
            raise argparse.ArgumentTypeError(str(error)) from error

    return checked


def pinned_release(path: str, flag: settings.LlvmVersion | None) -> int | None:
    """The release that `--llvm-version`, or else the file's `ll-lsp.toml`, pins."""
    return settings_of(path, settings.Settings(flag)).settings.pinned


def settings_of(path: str, flags: settings.Settings | None = None) -> FileSettings:
    """By the `ll-lsp.toml` of a file, or for `-` of the current folder. Reports its faults once."""
    whole = Path(os.path.abspath(path))
    return _project_in(whole.parent).for_file(None if path == STANDARD_INPUT else whole, flags)


@cache
def _project_in(folder: Path) -> Project:
    project = find_project(folder)
    for problem in project.problems:
        _complain_once(problem)
    return project


_complain_once = cache(complain)
