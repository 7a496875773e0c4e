"""Inlay hints."""

from itertools import chain

from lsprotocol import types

from ll_lsp.ide.inlay_hints import Hint, hints
from ll_lsp.server.long_results import gathered
from ll_lsp.server.open_file import OpenFile
from ll_lsp.server.server import Server
from ll_lsp.server.source_hints import source_hints
from ll_lsp.workspace.settings import HintKind

_KINDS = {
    HintKind.PARAMETER_NAME: types.InlayHintKind.Parameter,
    HintKind.RESULT_TYPE: types.InlayHintKind.Type,
}


def register(server: Server) -> None:
    @server.feature(types.TEXT_DOCUMENT_INLAY_HINT)
    async def inlay_hint(params: types.InlayHintParams) -> list[types.InlayHint]:
        await server.settings_known.wait()
        file = server.file(params.text_document.uri)
        where = file.own_range(params.range)
        found = hints(file.document, where, file.settings.hidden_hints or ())
        converted = (_converted(file, hint) for hint in found)
        return await gathered(file, chain(converted, source_hints(server, file, where)))


def _converted(file: OpenFile, hint: Hint) -> types.InlayHint:
    return types.InlayHint(
        file.range(hint.place).start,
        hint.label.strip(),
        _KINDS.get(hint.kind),
        tooltip=hint.tooltip or None,
        padding_left=hint.label.startswith(" "),
        padding_right=hint.label.endswith(" "),
    )
