"""The command that gives an editor the text of a bitcode file."""

from pathlib import Path

from pygls.uris import to_fs_path

from ll_lsp.edit import Refusal
from ll_lsp.server.refusals import refusals_reported
from ll_lsp.server.server import Server
from ll_lsp.syntax.names import as_unicode
from ll_lsp.toolchain.bitcode import disassemble

COMMAND = "ll-lsp.disassemble"


def register(server: Server) -> None:
    @server.command(COMMAND)
    async def run(ls: Server, uri: str) -> str:
        await server.settings_known.wait()
        with refusals_reported():
            path = Path(to_fs_path(uri) or uri)
            try:
                bitcode = path.read_bytes()
            except OSError as error:
                raise Refusal(f"cannot read {path}: {error.strerror}") from None
            return as_unicode(await disassemble(bitcode, server.toolchain_at(path)))
