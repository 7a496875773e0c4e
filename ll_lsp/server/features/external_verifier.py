"""Runs the user's own `llvm-as` or `opt` on each save, if the editor's settings name one."""

import asyncio
import os
import subprocess
from collections.abc import Sequence
from typing import NamedTuple

from lsprotocol import types

from ll_lsp.ide.verifier_messages import placed
from ll_lsp.rules.verify.external_verifier import EXTERNAL_VERIFIER
from ll_lsp.rules.verify.unreadable_file import why_unreadable
from ll_lsp.server import checking, publishing
from ll_lsp.server.open_file import OpenFile
from ll_lsp.server.server import Server

TIME_LIMIT_SECONDS = 30

_ARGUMENTS = ("-disable-output", "-")
"""Both tools take these to mean: read standard input, verify it, and write nothing."""
_MAX_OUTPUT = 1_000_000


class Verdict(NamedTuple):
    status: int
    output: str


def register(server: Server) -> None:
    @server.feature(types.TEXT_DOCUMENT_DID_SAVE)
    def did_save(params: types.DidSaveTextDocumentParams) -> None:
        file = server.file(params.text_document.uri)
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
        try:
            verdict = await run(command, "".join(chunk.text for chunk in module.chunks))
        except TimeoutError:
            server.warn(f"externalVerifier: stopped {command[0]} after {TIME_LIMIT_SECONDS} s")
            return
        except (OSError, ValueError) as error:
            server.warn(f"externalVerifier: cannot run {command[0]}: {error}")
            return
        failed = verdict.status != 0
        output = verdict.output.strip("\n") or failed * f"{command[0]} ended with {verdict.status}"
        found += placed(document.buffer, module.chunks, output, failed, ours)
    before, file.external = file.external, file.settings.selection.apply(document, found)
    if before or file.external:
        # A client that pulls does so after an edit only, so these are pushed beside the pulled.
        pushed = [] if publishing.is_pulled(server) else ours
        publishing.publish(server, file, [*pushed, *file.external])


def _command(server: Server, file: OpenFile) -> list[str]:
    """A relative path starts at the workspace folder. A bare name is looked for on `PATH`."""
    program, *arguments = file.settings.external_verifier or ()
    program = os.path.expanduser(program)
    if os.path.dirname(program) and (folder := server.folder_at(file.path)):
        program = os.path.join(folder, program)
    return [program, *arguments]


async def run(command: Sequence[str], text: str) -> Verdict:
    process = await asyncio.create_subprocess_exec(
        *command,
        *_ARGUMENTS,
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
    )
    try:
        async with asyncio.timeout(TIME_LIMIT_SECONDS):
            _, output = await process.communicate(text.encode("utf-8", "replace"))
            return Verdict(await process.wait(), output[:_MAX_OUTPUT].decode("utf-8", "replace"))
    finally:
        if process.returncode is None:
            process.kill()
            await process.wait()
