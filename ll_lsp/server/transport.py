"""Carries messages between two byte streams and the protocol.

pygls's own loop goes to a thread and back three times for a message, each time behind a slice of
checking, and it loses the exit status.
"""

import asyncio
import contextlib
import re
import threading
from collections.abc import Callable
from typing import BinaryIO

from pygls.io_ import StdoutWriter

from ll_lsp import lazy
from ll_lsp.server.protocol import Protocol

_CONTENT_LENGTH = lazy.regex(rb"content-length:[ \t]*([0-9]{1,10})\s*$", re.IGNORECASE)


async def converse(protocol: Protocol, incoming: BinaryIO, outgoing: BinaryIO) -> int:
    """Until the client says `exit` or goes away. Gives the exit status."""
    loop = asyncio.get_running_loop()
    bodies: asyncio.Queue[bytes | None] = asyncio.Queue()

    def deliver(body: bytes | None) -> None:
        with contextlib.suppress(RuntimeError):  # The loop has ended.
            loop.call_soon_threadsafe(bodies.put_nowait, body)

    protocol.set_writer(StdoutWriter(outgoing))
    protocol.stop = lambda: bodies.put_nowait(None)
    threading.Thread(target=_read, args=(incoming, deliver), daemon=True).start()
    with contextlib.suppress(BrokenPipeError):
        while (body := await bodies.get()) is not None:
            protocol.receive(body)
            del body  # It may be a whole large file, and the next message may be long in coming.
            # A handler starts now, so that it sees exactly the edits sent before it.
            await asyncio.sleep(0)
            await asyncio.sleep(0)  # If it has ended, its reply goes out before the next message.
    return 0 if protocol.is_shut_down else 1


def _read(stream: BinaryIO, deliver: Callable[[bytes | None], None]) -> None:
    length = None
    try:
        for line in stream:
            if header := _CONTENT_LENGTH.search(line):
                length = int(header[1])
            elif length is not None and not line.strip():
                deliver(stream.read(length))
                length = None
    finally:
        deliver(None)
