"""Starts a server as a copy of a process that has done its imports, which take most of a second.

Each is still a process of its own, which runs `ll-lsp` on standard input and output.
`wire.py` and `test_protocol.py` start theirs from nothing.
"""

import asyncio
import contextlib
import multiprocessing
import os
import pkgutil
import socket
import sys

from pygls.io_ import run_async

import ll_lsp.rules
import ll_lsp.server
from ll_lsp.cli.main import main

_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(
    [__name__]
    + [
        found.name
        for package in (ll_lsp.server, ll_lsp.rules)
        for found in pkgutil.walk_packages(package.__path__, f"{package.__name__}.")
    ]
)


class _Server:
    """What pygls asks of an `asyncio.subprocess.Process`."""

    def __init__(self, stream, folder):
        self._process = _FORKS.Process(target=_serve, args=(stream, folder, dict(os.environ)))
        self._process.start()
        self.pid, self.kill, self.returncode = self._process.pid, self._process.kill, None
        self._ended = asyncio.Event()
        asyncio.get_running_loop().add_reader(self._process.sentinel, self._end)

    def _end(self):
        asyncio.get_running_loop().remove_reader(self._process.sentinel)
        self._process.join()
        self.returncode = self._process.exitcode
        self._ended.set()

    async def wait(self):
        await self._ended.wait()


def _serve(stream, folder, environment):
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    os.dup2(stream.fileno(), 0)
    os.dup2(stream.fileno(), 1)
    stream.close()
    sys.stdout = open(1, "w", closefd=False)  # noqa: SIM115
    sys.exit(main([]))


async def start_forked(client, folder):
    """In place of `client.start_io`."""
    ours, theirs = socket.socketpair()
    with theirs:
        client._server = _Server(theirs, folder)
    reader, writer = await asyncio.open_unix_connection(sock=ours)
    client.protocol.set_writer(writer)

    async def listen():
        with contextlib.closing(writer):
            await run_async(
                client._stop_event, reader, client.protocol, None, client.report_server_error
            )

    client._async_tasks += [asyncio.create_task(each) for each in (listen(), client._server_exit())]
