"""Ends the server with its client.

A client's death closes our input too, unless a child of its own holds that open.
"""

import asyncio
import os
import sys

from ll_lsp.server.server import Server

_POLL_SECONDS = 1


def end_with(server: Server, process: int | None) -> None:
    """Does nothing for a process that cannot be seen from here, as from inside a container."""
    if process and process > 0 and _is_running(process):
        server.spawn(_watch(server, process))


async def _watch(server: Server, process: int) -> None:
    while _is_running(process):
        await asyncio.sleep(_POLL_SECONDS)
    server.protocol.stop()


def _is_running(process: int) -> bool:
    if sys.platform == "win32":  # There, every signal ends the process.
        return False
    try:
        os.kill(process, 0)
    except PermissionError:  # It is another user's.
        return True
    except (OSError, OverflowError):
        return False
    return True
