"""Completion, as snippets for a client that takes them, and signature help."""

from contextlib import AbstractContextManager, nullcontext, suppress

from lsprotocol import types

from ll_lsp import lazy
from ll_lsp.ide.completion import completions
from ll_lsp.ide.completion.items import Item, Kind
from ll_lsp.ide.filecheck.completion import check_completions, is_in_pipeline, pass_completions
from ll_lsp.ide.signature_help import signature_at
from ll_lsp.pausing import unbroken
from ll_lsp.server.cursors import cursor_of
from ll_lsp.server.encoding import Encoded
from ll_lsp.server.open_file import OpenFile
from ll_lsp.server.server import ContentModified, Server
from ll_lsp.syntax.names import as_unicode
from ll_lsp.toolchain import ToolError
from ll_lsp.toolchain.pass_names import PassName, pass_names

_KINDS = {
    Kind.VALUE: types.CompletionItemKind.Variable,
    Kind.BLOCK: types.CompletionItemKind.Reference,
    Kind.FUNCTION: types.CompletionItemKind.Function,
    Kind.GLOBAL: types.CompletionItemKind.Constant,
    Kind.TYPE: types.CompletionItemKind.Struct,
    Kind.KEYWORD: types.CompletionItemKind.Keyword,
    Kind.ATTRIBUTE: types.CompletionItemKind.Property,
    Kind.FIELD: types.CompletionItemKind.Field,
    Kind.REFERENCE: types.CompletionItemKind.Reference,
    Kind.TEMPLATE: types.CompletionItemKind.Snippet,
}
_SPECIAL_IN_SNIPPETS = lazy.regex(r"[\\$}]")


def register(server: Server) -> None:
    @server.feature(types.TEXT_DOCUMENT_COMPLETION, types.CompletionOptions([*"%@!#"]))
    async def completion(params: types.CompletionParams) -> Encoded | None:
        file = server.file(params.text_document.uri)
        with _typing_in(file):
            if not is_in_pipeline(file.document, file.position(params.position)):
                return _completion(server, params, None)
        return _completion(server, params, await _passes(server, file))

    @server.feature(types.TEXT_DOCUMENT_SIGNATURE_HELP, types.SignatureHelpOptions([*"(,"]))
    def signature_help(params: types.SignatureHelpParams) -> types.SignatureHelp | None:
        with _typing_in(server.file(params.text_document.uri)):
            file, cursor = cursor_of(server, params)
            found = signature_at(cursor) if cursor else None
        if found is None:
            return None
        offsets = server.capability(
            "text_document.signature_help.signature_information"
            ".parameter_information.label_offset_support"
        )
        label = as_unicode(f"{found.head}(")
        parameters: list[types.ParameterInformation] = []
        for text in map(as_unicode, found.parameters):
            label += ", " if parameters else ""
            start = file.mapper.length(label)
            label += text
            where = (start, file.mapper.length(label))
            parameters.append(types.ParameterInformation(where if offsets else text))
        signature = types.SignatureInformation(f"{label})", found.documentation or None, parameters)
        return types.SignatureHelp([signature], 0, found.active)


def _typing_in(file: OpenFile) -> AbstractContextManager[None]:
    """The next keystroke would end a paused request, and VS Code would then show no list at all."""
    return nullcontext() if file.is_large else unbroken()


def _completion(
    server: Server, params: types.CompletionParams, passes: list[PassName] | None
) -> Encoded | None:
    """`passes` is given in a pipeline."""
    file, cursor = cursor_of(server, params)
    position = file.position(params.position)
    if passes is not None:
        found = pass_completions(file.document, position, passes)
    else:
        found = check_completions(file.document, position)
        found = found or (completions(cursor) if cursor else None)
    if found is None:
        return None
    snippets = server.capability("text_document.completion.completion_item.snippet_support")
    word = file.plain_range(found.word)
    start = file.document.buffer.range(found.word).start
    typed = file.document.buffer.line(start.line)[start.column : position.column]
    items = [_item(file, word, typed, *ranked, bool(snippets)) for ranked in enumerate(found.items)]
    return server.protocol.encoded({"isIncomplete": True, "items": items})


async def _passes(server: Server, file: OpenFile) -> list[PassName]:
    """Empty if there is no `opt`: typing is no time to say so."""
    version, passes = file.version, []
    await server.settings_known.wait()
    release = min((module.release for module in file.document.modules), default=None)
    with suppress(ToolError):
        passes = await pass_names(await server.toolchain_at(file.path).find("opt", release))
    if file.is_closed or file.version != version:
        raise ContentModified
    return passes


def _item(
    file: OpenFile, word: object, typed: str, rank: int, item: Item, snippets: bool
) -> dict[str, object]:
    """A `CompletionItem` as JSON has it. Going through lsprotocol's class costs a third more."""
    is_snippet = snippets and not all(isinstance(part, str) for part in item.template)
    also = file.text_edits(item.also) if item.also else ()
    text = as_unicode(_snippet(item) if is_snippet else item.text)
    fields = {
        "label": as_unicode(item.short_name or item.label),
        "kind": _KINDS[item.kind],
        "detail": as_unicode(item.detail) or None,
        "documentation": item.documentation or None,
        "sortText": f"{rank:03}",
        "filterText": as_unicode(item.filter_text(typed)),
        "insertTextFormat": types.InsertTextFormat.Snippet if is_snippet else None,
        "textEdit": {"range": word, "newText": text},
        "additionalTextEdits": [{"range": e.range, "newText": e.new_text} for e in also] or None,
    }
    return {name: value for name, value in fields.items() if value is not None}


def _snippet(item: Item) -> str:
    stops: dict[object, int] = {}
    parts = []
    for index, part in enumerate(item.template):
        if isinstance(part, str):
            parts.append(_escaped(part))
        else:
            stop = stops.setdefault(part.twin or index, len(stops) + 1)
            parts.append(f"${{{stop}:{_escaped(part.text)}}}")
    return "".join(parts)


def _escaped(text: str) -> str:
    return _SPECIAL_IN_SNIPPETS.sub(r"\\\g<0>", text)
