"""Writes a test's text to a temporary folder, from which `%S` still leads to its neighbours."""

import contextlib
import os
from pathlib import Path

from ll_lsp import lazy
from ll_lsp.workspace.files import encoded

_UNSAFE_IN_COMMANDS = lazy.regex(r"[^-\w.+,@=:/\\~]" if os.name == "nt" else r"[^-\w.+,@=:/]")
_MAY_NAME_FOLDER = lazy.regex(r"(?:RUN|DEFINE):.*%(?!t\b|s(?![-\w.])).*")
"""`%s.bc` names a neighbour too."""
_UPWARDS = lazy.regex(r"(?:\.\./?)+")


def is_safe_in_commands(path: Path) -> bool:
    """Neither lit nor the update scripts quote `%s`."""
    return not _UNSAFE_IN_COMMANDS.search(str(path))


def copy_of(test: Path | None, text: str, scratch: Path) -> Path:
    """The copy has the test's name, as far as that is safe in a command."""
    folder = scratch / "source"
    folder.mkdir()
    name = _safe(test.name) if test else "untitled.ll"
    uses = _MAY_NAME_FOLDER.findall(text)
    if test and uses:
        upwards = max((up.count("..") for use in uses for up in _UPWARDS.findall(use)), default=0)
        *folders, _ = steps = [test, *test.parents[:-1]][: upwards + 1][::-1]
        for step in steps:
            _link_neighbours(step, folder)
            if step in folders:
                (folder / _safe(step.name)).mkdir()
                folder /= _safe(step.name)
        for other in [*folder.iterdir()] if name != test.name else ():
            if other.name.startswith(test.name):
                other.rename(folder / (name + other.name.removeprefix(test.name)))
    (folder / name).write_bytes(encoded(text))
    return folder / name


def _safe(name: str) -> str:
    return _UNSAFE_IN_COMMANDS.sub("_", name)


def _link_neighbours(path: Path, folder: Path) -> None:
    # Windows may forbid links. A command that needs one then names the file that it lacks.
    with contextlib.suppress(OSError):
        for other in path.parent.iterdir():
            if other.name not in (path.name, _safe(path.name)):
                (folder / other.name).symlink_to(other, other.is_dir())
