"""Runs the language server on standard input and output."""

import asyncio
import importlib
import logging
import os
import pkgutil
import sys
from typing import BinaryIO, NoReturn

from ll_lsp.server import client_process, features, memory, transport
from ll_lsp.server.server import Server

_log = logging.getLogger(__name__)


def create_server() -> Server:
    server = Server()
    for found in pkgutil.iter_modules(features.__path__):
        try:
            importlib.import_module(f"{features.__name__}.{found.name}").register(server)
        except Exception:
            _log.exception("the feature %s could not start", found.name)
    return server


def serve(server: Server | None = None, client: int | None = None) -> NoReturn:
    """Until the conversation ends, or the process with the id `client` does."""
    # The protocol gets a stream of its own; whatever else is printed goes to standard error.
    incoming, outgoing = open(os.dup(0), "rb"), open(os.dup(1), "wb")  # noqa: SIM115
    os.dup2(2, 1)
    logging.basicConfig(format="%(asctime)s %(levelname)s %(name)s: %(message)s")
    logging.getLogger("pygls").setLevel(logging.ERROR)
    server = server or create_server()
    memory.settle()
    status = asyncio.run(_run(server, client, incoming, outgoing))
    sys.stderr.flush()
    os._exit(status)  # Editors kill a server that spends seconds on freeing a large module.


async def _run(server: Server, client: int | None, incoming: BinaryIO, outgoing: BinaryIO) -> int:
    client_process.end_with(server, client)
    return await transport.converse(server.protocol, incoming, outgoing)
