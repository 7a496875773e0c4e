"""The command by which a client says that it no longer shows a result."""

from ll_lsp.server import results
from ll_lsp.server.server import Server

CLOSE = "ll-lsp.closeResult"


def register(server: Server) -> None:
    @server.command(CLOSE)
    def close(ls: Server, result_id: str) -> None:
        results.close(server, result_id)
