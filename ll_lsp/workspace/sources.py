"""Finds the source files that debug info names, when they were compiled somewhere else.

Nothing here starts a program. Asking `rustc` for its folder would let a repository's
`rust-toolchain.toml` choose which `rustc` that is.
"""

import hashlib
import os
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from ll_lsp import lazy
from ll_lsp.workspace.files import Stamp, stamp_of
from ll_lsp.workspace.settings import SourceMap

SYSTEM_SOURCES = Path("/usr/src")
"""Where Debian puts `rustc-VERSION`."""

_MAX_BYTES = 20_000_000
_ALGORITHMS = {32: "md5", 40: "sha1", 64: "sha256"}
"""By the length of a checksum."""
_RUST_LIBRARY = lazy.regex(r"/rustc/[0-9a-f]{40}/(library/.+)")
_RUST_DEPENDENCY = lazy.regex(r"/rust/deps/(.+)")
_RUST_SRC = "lib/rustlib/src/rust"


class Source(NamedTuple):
    lines: list[str]
    is_changed: bool
    """Whether it has another checksum than the text that was compiled."""


def mapped_paths(path: str, source_map: SourceMap) -> Iterator[str]:
    """What each entry that applies makes of a path. A prefix ends where a folder's name does."""
    path = path.replace("\\", "/")
    for prefix, folder in source_map:
        if (path + "/").startswith(prefix := prefix.replace("\\", "/").rstrip("/") + "/"):
            yield os.path.join(folder, path[len(prefix) :].lstrip("/")).rstrip("/\\")


def installed_rust_file(path: str, checksum: str) -> Path | None:
    """A copy of a file of Rust's library. The checksum tells which release's copy is the one."""
    path = path.replace("\\", "/")
    if found := _RUST_LIBRARY.fullmatch(path):
        copies = [root / found[1] for root in _rust_roots()]
    elif (found := _RUST_DEPENDENCY.fullmatch(path)) and not found[1].startswith("/"):
        vendored = (root / "library/vendor" for root in _rust_roots())
        fetched = _home("CARGO_HOME", ".cargo").glob("registry/src/*")
        copies = [folder / found[1] for folder in (*vendored, *fetched)]
    else:
        return None
    sources = ((copy, read_source(copy, checksum)) for copy in copies if checksum)
    return next((copy for copy, source in sources if source and not source.is_changed), None)


def _rust_roots() -> list[Path]:
    """rustup's toolchains, Debian's packages, and any toolchain whose `bin` is on `PATH`."""
    on_path = (Path(folder).parent for folder in os.get_exec_path() if os.path.isabs(folder))
    return [
        *sorted(_home("RUSTUP_HOME", ".rustup").glob(f"toolchains/*/{_RUST_SRC}")),
        *sorted(SYSTEM_SOURCES.glob("rustc-*")),
        *filter(os.path.isdir, (prefix / _RUST_SRC for prefix in on_path)),
    ]


def _home(variable: str, default: str) -> Path:
    return Path(os.environ.get(variable) or os.path.expanduser(f"~/{default}"))


def read_source(path: Path, checksum: str) -> Source | None:
    """None for what is missing, unreadable, huge, or no plain file."""
    return _read(path, checksum.lower(), stamp_of(path)) if os.path.isfile(path) else None


@lru_cache(maxsize=32)
def _read(path: Path, checksum: str, stamp: Stamp | None) -> Source | None:
    try:
        size = path.stat().st_size
        with path.open("rb") as file:
            content = file.read(min(size, _MAX_BYTES))  # A file in /proc has no size, and no end.
    except OSError:
        return None
    if size > _MAX_BYTES:
        return None
    algorithm = _ALGORITHMS.get(len(checksum))
    digest = hashlib.new(algorithm, content, usedforsecurity=False) if algorithm else None
    lines = [line.decode("utf-8-sig", "replace") for line in content.splitlines()]
    return Source(lines, digest is not None and digest.hexdigest() != checksum)
