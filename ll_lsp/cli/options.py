"""The flags and settings that several commands share."""

import argparse
import os
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import TypeVar

from ll_lsp.cli.errors import complain
from ll_lsp.llvm.releases import NEWEST, OLDEST
from ll_lsp.workspace import settings
from ll_lsp.workspace.project import Project, find_project

T = TypeVar("T")


def add_llvm_version(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--llvm-version",
        type=argument_type(settings.llvm_version),
        metavar="auto|N",
        help=f"the release to judge by, {OLDEST} to {NEWEST} (default: ll-lsp.toml's, else auto)",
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
    return settings.Settings(flag).over(project_of(path).settings).pinned


def project_of(path: str) -> Project:
    """The `ll-lsp.toml` of a file, or for `-` of the current folder. Reports its faults once."""
    return _project_in(os.path.dirname(os.path.abspath(path)))


@cache
def _project_in(folder: str) -> Project:
    project = find_project(Path(folder))
    for problem in project.problems:
        _complain_once(problem)
    return project


_complain_once = cache(complain)
