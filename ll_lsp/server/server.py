"""The server's state, and what every handler needs of it."""

import asyncio
import logging
from collections import Counter
from collections.abc import Awaitable, Callable, Coroutine, Iterable, Mapping
from pathlib import Path
from typing import Any, Protocol, TypeVar

from lsprotocol import types
from pygls.exceptions import FeatureRequestError, JsonRpcException, JsonRpcInvalidParams
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from ll_lsp import __version__
from ll_lsp.edit import Change
from ll_lsp.server import conversion, protocol
from ll_lsp.server.encoding import Encoded
from ll_lsp.server.index import Index
from ll_lsp.server.open_file import OpenFile
from ll_lsp.server.work import ContentModified as ContentModified
from ll_lsp.server.work import note_use
from ll_lsp.toolchain import Toolchain
from ll_lsp.workspace.project import FileSettings, Project, find_project
from ll_lsp.workspace.settings import Settings

T = TypeVar("T")

_log = logging.getLogger(__name__)


class AtPosition(Protocol):
    text_document: types.TextDocumentIdentifier
    position: types.Position


class OutOfStep(JsonRpcException):
    """Answers a request that needs a text which we do not have as the editor does."""

    CODE = types.LSPErrorCodes.RequestFailed.value


class Server(LanguageServer):
    protocol: protocol.Protocol

    def __init__(self) -> None:
        super().__init__(
            "ll-lsp",
            __version__,
            protocol_cls=protocol.Protocol,
            converter_factory=conversion.converter,
        )
        self.files: dict[str, OpenFile] = {}
        self.out_of_step: dict[str, str] = {}
        """For each URI whose text in the editor we could not take, what to tell the user."""
        self.index = Index()
        self.visited: Counter[Path] = Counter()
        """How often each file has been opened. Their definitions may have been edited."""
        self.reported_closed: dict[Path, Encoded] = {}
        """The diagnostics that the client shows for files that are not open."""
        self.editor_settings = Settings()
        self.settings_known = asyncio.Event()
        """Checks wait for it, so that nothing is shown under the defaults and then withdrawn."""
        self.problems_shown: dict[object, set[str]] = {}
        """The faults in each source of settings that the user has been told of."""
        self.sends_status = False
        self.sends_results = False
        self.results: dict[str, Callable[[], None]] = {}
        """For each result that the client shows, what to do when it is closed."""
        self._tasks: set[asyncio.Task[Any]] = set()
        self.protocol.delay_for = self._reading_of

    def _reading_of(self, params: object) -> Awaitable[None] | None:
        """Answering at once would read the rest of a large file in one step, with all else held."""
        file = self.files.get(getattr(getattr(params, "text_document", None), "uri", ""))
        return _when_ready(file, file.version) if file and not file.is_ready.is_set() else None

    def file(self, uri: str) -> OpenFile:
        """The open file with a URI. If there is none, the request gets an error reply."""
        if uri in self.out_of_step:
            raise OutOfStep(self.out_of_step[uri])
        if uri not in self.files:
            raise JsonRpcInvalidParams(f"{uri} is not open")
        note_use(self.files[uri])
        return self.files[uri]

    def capability(self, path: str) -> Any:
        """A capability of the client, such as `text_document.hover.content_format`, or None."""
        value: Any = self.client_capabilities
        for name in path.split("."):
            value = None if value is None else getattr(value, name)
        return value

    def line_command(self, name: str, handler: Callable[[OpenFile, int], None]) -> None:
        """Registers a command that takes a URI and a line."""

        @self.command(name)
        def run(ls: Server, *arguments: object) -> None:
            match arguments:
                case (str(uri), int(line)) if line >= 0:
                    handler(self.file(uri), line)
                case _:
                    raise JsonRpcInvalidParams(f"{name} takes a URI and a line")

    def workspace_edit(self, file: OpenFile, edits: Iterable[Change]) -> types.WorkspaceEdit:
        return self.edit_of_files({file: file.text_edits(edits)})

    def edit_of_files(self, edits: Mapping[OpenFile, list[types.TextEdit]]) -> types.WorkspaceEdit:
        """Tied to the open files' present versions, for a client that can check that."""
        for file in edits:
            if file.uri in self.out_of_step:
                raise OutOfStep(self.out_of_step[file.uri])
        closed = {file.path for file in edits if self.files.get(file.uri) is not file}
        if any(file.path in closed for file in self.files.values() if file.path):
            raise ContentModified  # It was opened while the work was paused.
        if not self.capability("workspace.workspace_edit.document_changes"):
            return types.WorkspaceEdit(changes={file.uri: own for file, own in edits.items()})
        changes = []
        for file, own in edits.items():
            version = file.version if file.uri in self.files else None
            target = types.OptionalVersionedTextDocumentIdentifier(file.uri, version)
            changes.append(types.TextDocumentEdit(target, own))
        return types.WorkspaceEdit(document_changes=changes)

    @property
    def folders(self) -> list[Path]:
        # The keys of `workspace.folders` are unquoted, and so no longer URIs.
        uris = [folder.uri for folder in self.workspace.folders.values()]
        uris = uris or [self.workspace.root_uri or ""]
        return [Path(path) for uri in uris if (path := to_fs_path(uri))]

    def folder_at(self, path: Path | None) -> Path | None:
        """The innermost workspace folder that holds a path; else the first one, if any."""
        folders = self.folders
        holding = [folder for folder in folders if path and path.is_relative_to(folder)]
        return max(holding, default=folders[0] if folders else None)

    def project_at(self, path: Path | None) -> Project:
        """The project that a path is in. An untitled buffer is in the workspace's."""
        folder = path.parent if path else self.folder_at(None)
        return find_project(folder) if folder else Project()

    def settings_at(self, path: Path | None) -> FileSettings:
        return self.project_at(path).for_file(path, self.editor_settings, self.folder_at(path))

    def toolchain_at(self, path: Path | None) -> Toolchain:
        return Toolchain(self.editor_settings.llvm_path, base=self.folder_at(path))

    def tell(self, message: str) -> None:
        self.window_show_message(types.ShowMessageParams(types.MessageType.Info, message))

    def warn(self, message: str) -> None:
        self.window_show_message(types.ShowMessageParams(types.MessageType.Warning, message))

    def spawn(self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        """Runs in the background until it ends or the server shuts down. A failure is logged."""
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._reap)
        return task

    def _reap(self, task: asyncio.Task[Any]) -> None:
        self._tasks.discard(task)
        if not task.cancelled() and task.exception():
            _log.error("background work failed", exc_info=task.exception())

    def cancel_background_work(self) -> None:
        for task in self._tasks:
            task.cancel()

    def report_server_error(self, error: Exception, source: object) -> None:
        """pygls would open a dialog for each. It has logged a failed request already."""
        if source is not FeatureRequestError:
            _log.error("a notification failed: %s", error, exc_info=True)


async def _when_ready(file: OpenFile, version: int) -> None:
    await file.is_ready.wait()
    if file.is_closed or file.version != version:
        raise ContentModified
