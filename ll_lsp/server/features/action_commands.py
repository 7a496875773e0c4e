"""Code actions as commands, for a client that takes nothing else."""

from collections.abc import Sequence
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcInvalidParams

from ll_lsp.server.server import ContentModified, Server

_APPLY = "ll-lsp.applyAction"
"""Its arguments are the edit, each open file's version, and what to say afterwards."""


def takes_literals(server: Server) -> bool:
    """Only a literal can be resolved, so a client that offers to resolve takes them too."""
    return bool(
        server.capability("text_document.code_action.code_action_literal_support")
        or server.capability("text_document.code_action.resolve_support")
    )


def for_client(
    server: Server, actions: Sequence[types.CodeAction]
) -> Sequence[types.CodeAction | types.Command]:
    if takes_literals(server):
        return actions
    versions = {uri: file.version for uri, file in server.files.items()}
    commands = []
    for action in actions:
        command = action.command
        if action.edit:
            notices = list(command.arguments or ()) if command else []
            arguments = [action.edit, versions, notices]
            commands.append(types.Command(action.title, _APPLY, arguments=arguments))
        elif command:
            arguments = list(command.arguments or ())
            commands.append(types.Command(action.title, command.command, arguments=arguments))
    return commands


def register(server: Server) -> None:
    @server.command(_APPLY)
    async def apply(ls: Server, *arguments: Any) -> None:
        try:
            plain, versions, notices = arguments
            edit = server.protocol.structure(plain, types.WorkspaceEdit)
            is_current = all(
                server.file(uri).version == version
                for uri, version in versions.items()
                if uri in server.files
            )
        except (ValueError, AttributeError, ExceptionGroup):
            raise JsonRpcInvalidParams(f"{_APPLY} takes what the server gave it") from None
        if not is_current:
            raise ContentModified
        if not server.capability("workspace.apply_edit"):
            server.warn("This editor takes no edits from a server. Use `ll-lsp check --fix`.")
            return
        reply = await server.workspace_apply_edit_async(types.ApplyWorkspaceEditParams(edit))
        if reply.applied and notices:
            server.warn(" ".join(map(str, notices)))
