"""Ends the process group of each program that we start, however we ourselves end.

An editor may kill the server outright, so no handler of ours can see to that. Instead this file
also runs as a small watchdog, which is told of each group and acts when its input closes.
"""

import atexit
import contextlib
import os
import signal
import subprocess
import sys
from collections.abc import Iterator
from functools import cache


def start_watchdog() -> None:
    """Call it before a program starts, which would otherwise run unwatched meanwhile."""
    with contextlib.suppress(OSError):  # Programs can run without the watchdog.
        _watchdog()


@contextlib.contextmanager
def ended_afterwards(leader: subprocess.Popen[bytes]) -> Iterator[None]:
    try:
        _tell_watchdog(leader.pid)
        yield
    finally:
        _kill(leader.pid)
        leader.wait()
        _tell_watchdog(-leader.pid)


def _kill(group: int) -> None:
    with contextlib.suppress(OSError):  # All of it has ended already.
        if sys.platform == "win32":
            subprocess.run(["taskkill", "/F", "/T", "/PID", str(group)], capture_output=True)
        else:
            os.killpg(group, signal.SIGKILL)


def _tell_watchdog(group: int) -> None:
    """A negative number says that the group has ended."""
    with contextlib.suppress(OSError):  # Programs can run without the watchdog.
        stream = _watchdog().stdin
        assert stream
        stream.write(b"%d\n" % group)


@cache
def _watchdog() -> subprocess.Popen[bytes]:
    watchdog = subprocess.Popen(
        [sys.executable, "-I", "-S", __file__],
        bufsize=0,
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
    atexit.register(watchdog.communicate)
    if sys.platform != "win32" and watchdog.stdin:  # A forked worker starts a watchdog of its own.
        os.register_at_fork(after_in_child=watchdog.stdin.close)
        os.register_at_fork(after_in_child=_watchdog.cache_clear)
    return watchdog


def _watch() -> None:
    groups = set()
    for group in map(int, sys.stdin):
        if group > 0:
            groups.add(group)
        else:
            groups.discard(-group)
    for group in groups:
        _kill(group)


if __name__ == "__main__":
    _watch()
