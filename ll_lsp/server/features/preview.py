"""The commands that run the user's LLVM on an open file. docs/preview.md has their arguments."""

from dataclasses import dataclass

from lsprotocol import types

from ll_lsp.edit import Refusal
from ll_lsp.ide.cursor import Cursor, cursor_at
from ll_lsp.ide.preview import pipelines
from ll_lsp.lit import lit_test
from ll_lsp.lit.passes import pass_pipelines
from ll_lsp.llvm import DEFAULT
from ll_lsp.rules.verify.unreadable_file import why_unreadable
from ll_lsp.server.open_file import OpenFile
from ll_lsp.server.previews import views
from ll_lsp.server.previews.job import Request
from ll_lsp.server.previews.preview import Preview
from ll_lsp.server.previews.views import View
from ll_lsp.server.refusals import refusals_reported
from ll_lsp.server.server import ContentModified, Server
from ll_lsp.syntax import Position
from ll_lsp.toolchain import Tool, ToolError
from ll_lsp.toolchain.pass_names import pass_names

_MAX_RECENT = 20
_BLAME = "Find the pass"


@dataclass
class Arguments:
    uri: str
    position: types.Position | None = None
    passes: str | None = None
    module: bool = False
    diff: bool = False
    run: bool = False


def register(server: Server) -> None:
    previews = _Previews(server)

    def command(name: str, view: View) -> None:
        @server.command(f"ll-lsp.{name}")
        async def run(ls: Server, arguments: Arguments) -> bool:
            with refusals_reported():
                return await previews.open(view, arguments)

    command("runPasses", views.IR)
    command("showPipeline", views.PIPELINE)
    command("showAssembly", views.ASSEMBLY)
    command("showRemarks", views.REMARKS)
    command("askLlvm", views.EVOLUTION)
    command("blame", views.BLAME)

    @server.command("ll-lsp.completePasses")
    async def complete(ls: Server, arguments: Arguments) -> list[dict[str, str]]:
        with refusals_reported():
            found = await previews.choices(server.file(arguments.uri), arguments.passes or "")
        return [choice._asdict() for choice in found]

    @server.command("ll-lsp.findOpt")
    async def find_opt(ls: Server, uri: str) -> dict[str, object]:
        try:
            return (await _opt(server, server.files.get(uri)))._asdict()
        except ToolError as error:
            return {"problem": str(error)}


async def _opt(server: Server, file: OpenFile | None) -> Tool:
    await server.settings_known.wait()
    if file is None:
        return await server.toolchain_at(None).find("opt", server.editor_settings.pinned)
    await file.is_ready.wait()
    release = min((module.release for module in file.document.modules), default=DEFAULT)
    return await server.toolchain_at(file.path).find("opt", release)


class _Previews:
    def __init__(self, server: Server) -> None:
        self._server = server
        self._recent: list[str] = []
        self._of_passes: list[Preview] = []
        """Those of `runPasses`, latest first. The other commands take their pipeline from them."""

    async def open(self, view: View, arguments: Arguments) -> bool:
        """False if it needs a pipeline, and neither the arguments nor an open preview has one."""
        file = self._server.file(arguments.uri)
        await file.is_ready.wait()
        if file.is_closed:
            raise ContentModified
        request = self._request(file, view, arguments)
        if request is None:
            return False
        if passes := request.passes:
            self._recent = list(dict.fromkeys([passes, *self._recent]))[:_MAX_RECENT]
        shown = views.DIFF if view is views.IR and arguments.diff else view
        preview = self._start(file, shown, request)
        if view is views.IR:
            self._of_passes = [preview, *(each for each in self._of_passes if each.is_open)]
        return True

    def _start(self, file: OpenFile, view: View, request: Request) -> Preview:
        def on_crash() -> None:
            self._server.spawn(self._offer_blame(file, request))

        return Preview(self._server, file, view, request, on_crash)

    async def _offer_blame(self, file: OpenFile, request: Request) -> None:
        offer = types.ShowMessageRequestParams(
            types.MessageType.Error, "opt crashed.", [types.MessageActionItem(_BLAME)]
        )
        chosen = await self._server.window_show_message_request_async(offer)
        if chosen and chosen.title == _BLAME and not file.is_closed:
            self._start(file, views.BLAME, request._replace(function=None))

    def _request(self, file: OpenFile, view: View, arguments: Arguments) -> Request | None:
        cursor = _cursor(file, arguments)
        is_narrow = arguments.position and not arguments.module
        function = cursor.function.name if cursor.function and is_narrow else None
        request = Request(cursor.module.name, function)
        if view is views.ASSEMBLY:
            return request
        if view is views.BLAME:
            request = request._replace(function=None, runs=arguments.run)
        if view is views.EVOLUTION:
            if not function:
                raise Refusal("put the cursor in a function")
            local = cursor.local or cursor.instruction
            return request._replace(value=local.name if local else None)
        if passes := (arguments.passes or "").strip():
            pipelines.opt_arguments(passes)  # It refuses what it cannot read.
            return request._replace(passes=passes)
        for preview in self._of_passes:
            if preview.is_open and preview.file is file:
                return request._replace(passes=preview.request.passes)
        return request if view is views.REMARKS and views.remarks_file(file) else None

    async def choices(self, file: OpenFile, typed: str) -> list[pipelines.Choice]:
        known = await pass_names(await _opt(self._server, file))
        whole = dict.fromkeys(self._recent, "recent")
        written = pass_pipelines(lit_test(file.document.buffer))
        whole |= dict.fromkeys(filter(pipelines.is_only_a_pipeline, written), "RUN line")
        return pipelines.choices(typed, whole, known)


def _cursor(file: OpenFile, arguments: Arguments) -> Cursor:
    document = file.document
    if unreadable := why_unreadable(document.buffer):
        raise Refusal(unreadable.message)
    if file.is_reading_view:
        raise Refusal("this reading view lacks attributes and metadata: go back to the file first")
    if document.log:
        raise Refusal("this is a pass log: extract a dump as a module first")
    position = file.position(arguments.position) if arguments.position else Position(0, 0)
    if cursor := cursor_at(document, position):
        return cursor
    raise Refusal("put the cursor in IR")
