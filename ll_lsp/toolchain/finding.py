"""Finds LLVM's programs, in the user's folder or else where packages put them."""

import glob
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from ll_lsp import lazy
from ll_lsp.llvm import DEFAULT
from ll_lsp.toolchain.running import ToolError, run
from ll_lsp.workspace.files import Stamp, stamp_of

PACKAGE_FOLDERS = (
    "/usr/lib/llvm-*/bin",
    "/opt/homebrew/opt/llvm*/bin",
    "/usr/local/opt/llvm*/bin",
    "/home/linuxbrew/.linuxbrew/opt/llvm*/bin",
)
"""Debian and Homebrew keep these off `PATH`."""

_VERSION_SECONDS = 10
_RELEASE_IN_PATH = lazy.regex(r"^/usr/lib/llvm-(\d+)/bin/|/Cellar/llvm[^/]*/(\d+)\.")
_RELEASE_IN_VERSION = lazy.regex(r"LLVM version (\d+)\.")

_releases: dict[tuple[str, Stamp | None], int | None] = {}


class Tool(NamedTuple):
    path: str
    release: int | None
    """None if the program does not say."""


@dataclass(frozen=True)
class Toolchain:
    folder: str | None = None
    """The user's choice. If there is one, nothing else is searched."""
    setting: str = "llvmPath"
    """What messages call that choice: `--llvm-path` on the command line."""
    base: Path | None = None
    """Where a relative `folder` starts; by default, in the current folder."""

    async def find(self, name: str, release: int | None = None) -> Tool:
        """The program of that release, or else of the next newer, or else the newest.

        Raises `ToolError`, which says what to install or set.
        """
        wanted = release or DEFAULT
        found = []
        for path in _programs(name, self._folders()):
            found.append(Tool(path, await _release_of(path)))
            is_users_choice = self.folder and Path(path).stem == name
            if found[-1].release == wanted or is_users_choice:
                return found[-1]
        if not found:
            raise ToolError(self._advice(name))
        return min(found, key=lambda tool: _distance(tool.release, wanted))

    async def beside(self, tool: Tool, name: str) -> Tool:
        """Another program of the same installation, if it has one; else as `find`."""
        for path in _programs(name, [os.path.dirname(os.path.realpath(tool.path))]):
            if Path(path).stem == name and await _release_of(path) == tool.release:
                return Tool(path, tool.release)
        return await self.find(name, tool.release)

    def first(self, name: str) -> str | None:
        """The first program of that name, whatever its release."""
        return next(_programs(name, self._folders()), None)

    @property
    def chosen_folder(self) -> Path | None:
        if not self.folder:
            return None
        return Path(os.path.abspath(os.path.join(self.base or "", os.path.expanduser(self.folder))))

    def _folders(self) -> list[str]:
        if folder := self.chosen_folder:
            return [str(folder), str(folder / "bin")]
        # A relative entry of `PATH` would let the repository that is open supply the program.
        on_path = filter(os.path.isabs, os.get_exec_path())
        return [*on_path, *(found for each in PACKAGE_FOLDERS for found in sorted(glob.glob(each)))]

    def _advice(self, name: str) -> str:
        if self.folder:
            folder = self._folders()[0]
            problem = f"has no `{name}`" if os.path.isdir(folder) else "is not a folder"
            return f"{folder} {problem}; set `{self.setting}` to the folder of LLVM's programs"
        package = f"llvm-{DEFAULT}-tools" if name == "FileCheck" else "llvm"
        return (
            f"cannot find `{name}`; install LLVM (`apt install {package}`, `brew install llvm`), "
            f"or set `{self.setting}` to the folder of its programs"
        )


def _programs(name: str, folders: Sequence[str]) -> Iterator[str]:
    """In each folder, the plain name comes before those with a release, such as `opt-22`."""
    for folder in dict.fromkeys(folders):
        plain = os.path.join(folder, name)
        numbered = sorted(glob.glob(f"{glob.escape(plain)}-[0-9][0-9]"))
        for path in (plain, f"{plain}.exe", *numbered):
            if os.path.isfile(path) and os.access(path, os.X_OK):
                yield path


async def _release_of(path: str) -> int | None:
    if packaged := _RELEASE_IN_PATH.search(os.path.realpath(path)):
        return int(packaged[1] or packaged[2])
    key = path, stamp_of(Path(path))
    if key not in _releases:
        try:
            outcome = await run([path, "--version"], seconds=_VERSION_SECONDS, max_bytes=2**16)
        except ToolError:
            return None
        stated = _RELEASE_IN_VERSION.search(outcome.stdout)
        _releases[key] = int(stated[1]) if stated else None
    return _releases[key]


def _distance(release: int | None, wanted: int) -> tuple[bool, int]:
    """A newer release reads most of an older one's IR, and an older one little of a newer's."""
    return (release or 0) < wanted, abs((release or 0) - wanted)
