"""Reads the arguments that the API's functions share."""

import io
import os
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from ll_lsp.checking import Diagnostic
from ll_lsp.model import Document
from ll_lsp.workspace import checker, files, limits, linking, settings
from ll_lsp.workspace.links import Links
from ll_lsp.workspace.project import find_project
from ll_lsp.workspace.settings import Settings


class InputError(ValueError):
    """An argument cannot be used. Faults in the IR are findings, and never raise this."""


@contextmanager
def reading_linked_files() -> Iterator[None]:
    try:
        yield
    except files.TooLarge as error:
        raise InputError(error.complaint) from None


class Source(NamedTuple):
    name: str
    text: str
    settings: Settings
    linked: Callable[[Document], list[Diagnostic]] | None
    links: Links | None = None

    @property
    def document(self) -> Document:
        return Document(self.text, self.settings.pinned)

    def diagnostics(self, document: Document) -> list[Diagnostic]:
        with reading_linked_files():
            return checker.reported(document, self.settings.selection, self.linked)


def read(source: object, llvm_version: int | str | None) -> Source:
    """A file has the settings of its `ll-lsp.toml`, as on the command line. Text has none."""
    try:
        own = Settings(None if llvm_version is None else settings.llvm_version(llvm_version))
    except ValueError as error:
        raise InputError(f"llvm_version: {error}") from None
    if source is None or isinstance(source, bytes | bytearray | io.IOBase):
        raise InputError(f"source: expected text or a `Path`, found {type(source).__name__}")
    if not isinstance(source, os.PathLike):
        text = str(source)
        if reason := limits.why_too_large(text):
            raise InputError(f"source: {reason}")
        return Source("<string>", text, own, None)
    name = os.fsdecode(source)
    try:
        text = files.read_text(os.path.abspath(name))
    except (OSError, ValueError) as error:
        raise InputError(f"cannot read {name}: {getattr(error, 'strerror', error)}") from error
    path = Path(os.path.abspath(name))
    project = find_project(path.parent)
    for problem in project.problems:
        warnings.warn(problem, stacklevel=3)
    merged, _, links = project.for_file(path, own)
    if links is None:
        return Source(name, text, merged, None)
    definitions = cache(partial(linking.definitions_on_disk, links, merged.pinned))
    label = links.label(path)
    return Source(name, text, merged, lambda own: definitions().mismatches(own, label), links)
