"""Which files under a folder are IR, and which of them are linked together."""

import os
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from ll_lsp.workspace.settings import Settings


def ir_files_by_folder(
    folder: str,
    on_error: Callable[[OSError], None] | None = None,
    on_skipped: Callable[[str], None] | None = None,
) -> Iterator[list[str]]:
    """The `.ll` files in a stable order. Hidden folders and links to folders are passed over.

    So is a symbolic link to a file outside `folder`, which `on_skipped` is told of: whoever made
    the folder must not choose which of the user's other files are shown or rewritten.
    """
    root = os.path.realpath(folder)
    for parent, folders, names in os.walk(folder, onerror=on_error):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        paths = (os.path.join(parent, name) for name in sorted(names) if name.endswith(".ll"))
        inside = []
        for path in filter(os.path.isfile, paths):
            if not os.path.islink(path) or Path(os.path.realpath(path)).is_relative_to(root):
                inside.append(path)
            elif on_skipped:
                on_skipped(path)
        yield inside


def skipped_links_notice(count: int) -> str:
    links = "symbolic link that leads" if count == 1 else "symbolic links that lead"
    return f"Skipped {count:,} {links} out of the folder."


class Links(NamedTuple):
    """The groups of the `linked` setting that one file is in."""

    base: Path
    groups: tuple[tuple[str, ...], ...]

    @staticmethod
    def of(path: Path, settings: Settings, base: Path | None) -> "Links | None":
        """`base` is where the patterns start. None for a file that is in no group."""
        groups = tuple(g for g in settings.linked or () if base and _covers(g, base, path))
        return Links(base, groups) if base and groups else None

    def among(self, paths: Iterable[Path]) -> list[Path]:
        return [p for p in paths if any(_covers(group, self.base, p) for group in self.groups)]

    def label(self, path: Path) -> str:
        return path.relative_to(self.base).as_posix()


@lru_cache(maxsize=1 << 17)
def _covers(patterns: tuple[str, ...], base: Path, path: Path) -> bool:
    return path.is_relative_to(base) and Settings(exclude=patterns).excludes(path, base)
