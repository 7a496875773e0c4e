"""Runs a program without a shell, within limits, and leaves nothing of it running."""

import asyncio
import contextlib
import math
import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Coroutine, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path
from typing import IO, Any, TypeVar

from ll_lsp.toolchain import process_groups
from ll_lsp.workspace.files import encoded

T = TypeVar("T")

SECONDS = 60
MAX_BYTES = 256 * 2**20

_POLL_SECONDS = 0.05
"""How often the limits are looked at. The end of a program is noticed at once."""
_ENVIRONMENT = {"LLVM_DISABLE_SYMBOLIZATION": "1"}
"""Symbolizing the stack of a crash takes LLVM many times as long as most runs."""


class ToolError(Exception):
    """A program is missing or could not do its work. The message is for the user."""


class Limit(Enum):
    TIME = auto()
    OUTPUT = auto()


@dataclass(frozen=True)
class Outcome:
    status: int
    """Negative for a signal."""
    stdout: str
    stderr: str
    """Both streams keep bytes that are not UTF-8 as surrogates, as `files.read_text` does."""
    seconds: float
    exceeded: Limit | None = None
    """The limit at which the program was stopped."""

    @property
    def succeeded(self) -> bool:
        return self.status == 0 and not self.exceeded

    @property
    def crashed(self) -> bool:
        """A fatal error of LLVM's counts, whether it aborts or exits."""
        is_fatal = self.status != 0 and "LLVM ERROR: " in self.stderr
        is_exception = self.status >= 0x8000_0000  # On Windows.
        return not self.exceeded and (self.status < 0 or is_exception or is_fatal)

    @property
    def ending(self) -> str:
        """How the program ended, as words that follow its name."""
        if self.exceeded is Limit.TIME:
            return f"was stopped after {self.seconds:.3g} s"
        if self.exceeded is Limit.OUTPUT:
            return "was stopped for writing too much"
        if self.status < 0:
            return f"crashed ({signal.strsignal(-self.status)})"
        return f"exited with {self.status}"


async def run(
    command: Sequence[str],
    stdin: str | bytes = b"",
    *,
    seconds: float = SECONDS,
    silence: float = math.inf,
    max_bytes: int = MAX_BYTES,
    cwd: Path | None = None,
    environment: Mapping[str, str] | None = None,
    log: IO[bytes] | None = None,
) -> Outcome:
    """Raises `ToolError` if the program cannot start. Cancelling this ends its process group.

    `silence` is the longest that it may go without writing, and `max_bytes` bounds each stream.
    `environment` adds to ours. The empty file `log` takes standard error in place of the outcome.
    """
    # Unlike pipes, nameless files cannot fill up or be held open by a program's stray child.
    with (
        tempfile.TemporaryFile() as source,
        tempfile.TemporaryFile() as stdout,
        tempfile.TemporaryFile() as own_stderr,
    ):
        source.write(encoded(stdin) if isinstance(stdin, str) else stdin)
        source.seek(0)
        stderr = log or own_stderr
        process_groups.start_watchdog()
        try:
            process = subprocess.Popen(
                command,
                stdin=source,
                stdout=stdout,
                stderr=stderr,
                cwd=cwd,
                env={**_ENVIRONMENT, **os.environ, **(environment or {})},
                start_new_session=True,
            )
        except (OSError, ValueError) as error:
            reason = getattr(error, "strerror", None) or error
            raise ToolError(f"cannot run {command[0]}: {reason}") from error
        with process_groups.ended_afterwards(process):
            taken, exceeded = await _wait(process, (stdout, stderr), seconds, silence, max_bytes)
        output, errors = _text(stdout, max_bytes), _text(own_stderr, max_bytes)
        return Outcome(process.returncode, output, errors, taken, exceeded)


def blocking(work: Coroutine[Any, Any, T]) -> T:
    """Does the work for a command. A signal to end cancels it, so that it can clean up."""

    async def cancellable() -> T:
        task = asyncio.ensure_future(work)
        if sys.platform != "win32":
            for number in (signal.SIGTERM, signal.SIGHUP):
                if signal.getsignal(number) == signal.SIG_DFL:
                    with contextlib.suppress(RuntimeError):  # Only the main thread gets signals.
                        task.get_loop().add_signal_handler(number, task.cancel)
        return await task

    try:
        return asyncio.run(cancellable())
    except asyncio.CancelledError:
        raise KeyboardInterrupt from None


async def _wait(
    process: subprocess.Popen[bytes],
    streams: Sequence[IO[bytes]],
    seconds: float,
    silence: float,
    max_bytes: int,
) -> tuple[float, Limit | None]:
    """How long it ran, or the time limit that it reached."""
    started, written, last_write = time.monotonic(), 0, 0.0
    ending = asyncio.get_running_loop().run_in_executor(None, process.wait)
    while True:
        elapsed, has_ended = time.monotonic() - started, process.poll() is not None
        sizes = [os.fstat(stream.fileno()).st_size for stream in streams]
        if sum(sizes) != written:
            written, last_write = sum(sizes), elapsed
        if max(sizes) > max_bytes:
            return elapsed, Limit.OUTPUT
        if has_ended:
            return elapsed, None
        if elapsed >= seconds:
            return seconds, Limit.TIME
        if elapsed - last_write >= silence:
            return silence, Limit.TIME
        await asyncio.wait([ending], timeout=_POLL_SECONDS)


def _text(stream: IO[bytes], max_bytes: int) -> str:
    stream.seek(0)
    size = min(os.fstat(stream.fileno()).st_size, max_bytes)
    return stream.read(size).decode("utf-8", "surrogateescape")
