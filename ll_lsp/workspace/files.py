"""Finds, reads and rewrites users' files."""

import contextlib
import errno
import itertools
import os
import stat
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import BinaryIO

from ll_lsp.workspace import limits

STANDARD_INPUT = "-"
Stamp = tuple[int, int, int]

_BLOCK = 1 << 20


class TooLarge(OSError):
    """A file is beyond the `limits`."""

    @property
    def complaint(self) -> str:
        return f"cannot read {self.filename}: {self.strerror}"


def read_text(path: str) -> str:
    """A file or standard input, such that `encoded` gives back the same bytes."""
    return _read_bytes(path).decode("utf-8", "surrogateescape")


def standard_input() -> BinaryIO:
    if sys.stdin is None:
        raise OSError(errno.EBADF, "standard input is closed")
    return sys.stdin.buffer


def _read_bytes(path: str) -> bytes:
    def refuse(reason: str | None) -> None:
        if reason:
            raise TooLarge(errno.EFBIG, reason, path)

    is_file = path != STANDARD_INPUT
    with open(path, "rb") if is_file else contextlib.nullcontext(standard_input()) as stream:
        expected = os.fstat(stream.fileno()).st_size if is_file else 0  # A pipe has no size.
        refuse(limits.why_too_many(expected))
        blocks, size = [], 0
        while block := stream.read(max(expected - size, _BLOCK)):
            blocks.append(block)
            size += len(block)
            refuse(limits.why_too_many(size))
    data = b"".join(blocks)
    refuse(limits.why_too_large(data))
    return data


def encoded(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def stamp_of(path: Path) -> Stamp | None:
    """Changes when the file does. None if it is gone."""
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino


def text_on_disk(path: Path, on_too_large: Callable[[TooLarge], None] | None = None) -> str:
    """As an editor would show it; empty if it cannot be read."""
    try:
        return _read_bytes(os.path.abspath(path)).decode("utf-8-sig", "replace")
    except OSError as error:
        if on_too_large and isinstance(error, TooLarge):
            on_too_large(error)
        return ""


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


def ir_files_under(
    folder: str,
    on_error: Callable[[OSError], None] | None = None,
    on_skipped: Callable[[str], None] | None = None,
) -> Iterator[str]:
    return itertools.chain.from_iterable(ir_files_by_folder(folder, on_error, on_skipped))


def links_leaving(folder: str) -> list[str]:
    """The symbolic links that a search of the folder skips."""
    skipped: list[str] = []
    for _ in ir_files_by_folder(folder, on_skipped=skipped.append):
        pass
    return skipped


def rewrite(path: str, old: str, new: str) -> None:
    """Replaces a file's text in one step, or raises `OSError` and leaves it as it was."""
    target = os.path.realpath(path)
    status = os.stat(target)
    if not stat.S_ISREG(status.st_mode):
        raise OSError(errno.EINVAL, "it is not a regular file")
    if not status.st_mode & 0o222 or not os.access(target, os.W_OK):
        raise OSError(errno.EACCES, "it is read-only")
    descriptor, temporary = tempfile.mkstemp(".tmp", ".ll-lsp-", os.path.dirname(target))
    try:
        with open(descriptor, "wb") as stream:
            stream.write(encoded(new))
            stream.flush()
            os.fsync(descriptor)
        if sys.platform != "win32":
            with contextlib.suppress(PermissionError):  # Only root can give a file away.
                os.chown(temporary, status.st_uid, status.st_gid)
        os.chmod(temporary, stat.S_IMODE(status.st_mode))
        if read_text(target) != old:
            raise OSError(errno.EBUSY, "it changed while it was being checked")
        os.replace(temporary, target)
    except BaseException:
        Path(temporary).unlink(missing_ok=True)
        raise
