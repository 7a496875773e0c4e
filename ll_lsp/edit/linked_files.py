"""How a change finds the other files that have a global, and what it gives back for them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ll_lsp.edit.changes import Change
from ll_lsp.model import Document, Module

HERE = ""
"""Stands for the file in which a change starts. Others go by the path that a message would give."""


class Reach(NamedTuple):
    """The other files that declare or define a global."""

    linked: Sequence[str] = ()
    unlinked: Sequence[str] = ()
    """No setting says that these mean the same global, so a change leaves them alone."""
    size: int = 0
    """About how many characters the linked ones have."""
    is_known: bool = True
    """False while there may be linked files that have not been found yet."""
    leaves_workspace: bool = False
    """Whether the group may have files where nobody looks for them."""

    def remark(self, left: Sequence[str] = ()) -> str:
        """For the end of a title: where else a change goes, and where it stops.

        `left` are the linked files that it cannot change.
        """
        changed = [file for file in self.linked if file not in left]
        parts = [f"also in {counted(changed, 'linked')}"] if changed else []
        if not self.is_known:
            parts = ["also in linked files"]
        parts += [f"not in {counted(left, 'linked')}"] if left else []
        parts += [f"not in {counted(self.unlinked, 'unlinked')}"] if self.unlinked else []
        parts += ["not outside the workspace"] * self.leaves_workspace
        return f" ({'; '.join(parts)})" if parts else ""


def counted(files: Sequence[str], kind: str) -> str:
    """Such as "2 linked files", or "the linked file a.ll"."""
    return f"{len(files)} {kind} files" if files[1:] else f"the {kind} file {files[0] or 'at hand'}"


class LinkedFiles:
    """The files around the one in which a change starts. This base class knows of none."""

    @property
    def is_in_group(self) -> bool:
        return False

    def reach(self, file: str, module: Module, name: str) -> Reach:
        """For a global of one of that file's modules. It parses no other file."""
        return Reach()

    def document(self, file: str) -> Document:
        """One of a `Reach`'s linked files, as the same object each time."""
        raise KeyError(file)


ALONE = LinkedFiles()


@dataclass
class LinkedChanges:
    """Changes to several files that go in together. Iterating gives those of `HERE`."""

    by_file: dict[str, list[Change]] = field(default_factory=dict)
    notices: list[str] = field(default_factory=list)
    """Where the change stopped, as far as its title could not tell."""

    def __iter__(self) -> Iterator[Change]:
        return iter(self.by_file.get(HERE, ()))

    def of(self, file: str) -> list[Change]:
        return self.by_file.setdefault(file, [])
