"""Runs the user's own `llvm-as` or `opt` on each save, if the editor's settings name one."""

import os

from lsprotocol import types

from ll_lsp.ide.verifier_messages import placed
from ll_lsp.rules.verify.external_verifier import EXTERNAL_VERIFIER
from ll_lsp.rules.verify.unreadable_file import why_unreadable
from ll_lsp.server import checking
from ll_lsp.server.open_file import OpenFile
from ll_lsp.server.server import Server
from ll_lsp.toolchain import Limit, ToolError, run
from ll_lsp.workspace.files import encoded

TIME_LIMIT_SECONDS = 30

_ARGUMENTS = ("-disable-output", "-")
"""Both tools take these to mean: read standard input, verify it, and write nothing."""
_MAX_OUTPUT = 1_000_000


def register(server: Server) -> None:
    @server.feature(types.TEXT_DOCUMENT_DID_SAVE)
    def did_save(params: types.DidSaveTextDocumentParams) -> None:
        file = server.files.get(params.text_document.uri)
        if file is None or file.uri in server.out_of_step:  # Some editors save after they close.
            return
        is_wanted = file.settings.selection.wants(EXTERNAL_VERIFIER.code) and not file.is_excluded
        if file.settings.external_verifier and is_wanted:
            if file.verification:
                file.verification.cancel()
            file.verification = server.spawn(_verify(server, file))


async def _verify(server: Server, file: OpenFile) -> None:
    """An edit, a change of settings or a close cancels this."""
    ours = await checking.current_diagnostics(file)
    document, found = file.document, []
    if why_unreadable(document.buffer):
        return
    command = _command(server, file)
    for module in document.modules:
        text = "".join(chunk.text for chunk in module.chunks).encode("utf-8", "replace")
        try:
            outcome = await run(
                [*command, *_ARGUMENTS], text, seconds=TIME_LIMIT_SECONDS, max_bytes=_MAX_OUTPUT
            )
        except ToolError as error:
            server.warn(f"externalVerifier: {error}")
            return
        if outcome.exceeded is Limit.TIME:
            server.warn(f"externalVerifier: {command[0]} {outcome.ending}")
            return
        failed = outcome.status != 0
        output = encoded(outcome.stderr).decode("utf-8", "replace").strip("\n")
        output = output or failed * f"{command[0]} {outcome.ending}"
        found += placed(document.buffer, module.chunks, output, failed, ours)
    await checking.show_external(server, file, EXTERNAL_VERIFIER.code, found)


def _command(server: Server, file: OpenFile) -> list[str]:
    """A relative path starts at the workspace folder. A bare name is looked for on `PATH`."""
    program, *arguments = file.settings.external_verifier or ()
    program = os.path.expanduser(program)
    if os.path.dirname(program) and (folder := server.folder_at(file.path)):
        program = os.path.join(folder, program)
    return [program, *arguments]
