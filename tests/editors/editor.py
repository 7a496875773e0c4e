"""What the three editors' drivers have in common. Lines and columns count from 1."""

import os
import signal
import subprocess
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple, Protocol, TypeVar

import platformdirs

ROOT = Path(__file__).resolve().parents[2]
TIMEOUT = 180
"""Seconds. Only a failing test waits this long."""

T = TypeVar("T")


class Position(NamedTuple):
    line: int
    column: int
    """In code points, whatever the editor counts in."""


class Diagnostic(NamedTuple):
    start: Position
    message: str


class Editor(Protocol):
    """A running editor with one file open."""

    def diagnostics(self) -> list[Diagnostic]: ...
    def move_to(self, position: Position) -> None: ...
    def cursor_line(self) -> int: ...
    def hover(self) -> str: ...
    def go_to_definition(self) -> None: ...
    def apply_preferred_fix(self) -> None: ...
    def type(self, text: str) -> None: ...
    def save(self) -> None: ...


def eventually(read: Callable[[], T], accept: Callable[[T], object] = bool) -> T:
    """The first result of `read` that is accepted."""
    deadline = time.monotonic() + TIMEOUT
    while not accept(value := read()):
        if time.monotonic() > deadline:
            raise AssertionError(f"gave up waiting; last saw {value!r}")
        time.sleep(0.1)
    return value


def private_environment(home: Path) -> dict[str, str]:
    """This process's environment, without the user's own editor configuration."""
    (home / ".cache").mkdir(parents=True, exist_ok=True)
    with suppress(FileExistsError):  # Without it, each server would make the parser's tables anew.
        cache = platformdirs.user_cache_path("ll-lsp", ensure_exists=True)
        (home / ".cache" / "ll-lsp").symlink_to(cache)
    private = ("XDG_", "NVIM", "VIM", "EMACS", "VSCODE_")
    kept = {name: value for name, value in os.environ.items() if not name.startswith(private)}
    return kept | {"HOME": str(home), "LC_ALL": "C.UTF-8"}


def run(command: Sequence[str | Path], environment: Mapping[str, str] | None = None) -> str:
    """The standard output of a command that must succeed."""
    done = subprocess.run(
        command,
        env=environment,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        timeout=TIMEOUT,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@contextmanager
def running(
    command: Sequence[str | Path], environment: Mapping[str, str], log: Path
) -> Iterator[None]:
    """Runs a command for as long as the block lasts."""
    with log.open("wb") as output:
        process = subprocess.Popen(
            command,
            env=environment,
            cwd=log.parent,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    try:
        yield
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
