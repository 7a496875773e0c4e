"""Which files are linked together."""

from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from ll_lsp.workspace.settings import Settings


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

    def groups_with(self, path: Path) -> frozenset[tuple[str, ...]]:
        return frozenset(group for group in self.groups if _covers(group, self.base, path))

    def label(self, path: Path) -> str:
        return path.relative_to(self.base).as_posix()


@lru_cache(maxsize=1 << 17)
def _covers(patterns: tuple[str, ...], base: Path, path: Path) -> bool:
    return path.is_relative_to(base) and Settings(exclude=patterns).excludes(path, base)
