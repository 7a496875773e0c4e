"""What the user asked to see, and one attempt to make it from the present text."""

import os
import shlex
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from ll_lsp.checking import Diagnostic
from ll_lsp.ide.preview.subject import Subject
from ll_lsp.server import results
from ll_lsp.server.open_file import OpenFile
from ll_lsp.server.server import Server
from ll_lsp.toolchain import Outcome, Tool, run
from ll_lsp.workspace.files import Stamp, stamp_of

_MAX_BYTES = 64 * 2**20
"""An editor could not show more."""


class Request(NamedTuple):
    part: str | None
    """The module's name, in a file that has several."""
    function: str | None
    passes: str | None = None
    value: str | None = None
    runs: bool = False
    """Whether blame may run the program."""


class Failure(Exception):
    def __init__(self, tool: Tool, outcome: Outcome) -> None:
        self.program = os.path.basename(tool.path)
        self.outcome = outcome


@dataclass
class Job:
    server: Server
    file: OpenFile
    request: Request
    subject: Subject
    inputs: dict[Path, Stamp | None]
    """The files that the result depends on, as they were before the job read them."""
    progress: Callable[[str], None]
    title: str = ""
    """The command, as the first line of the result gives it."""
    notes: list[str] = field(default_factory=list)
    messages: str = ""
    """What the program wrote on standard error."""
    diagnostics: list[Diagnostic] = field(default_factory=list)
    partial: str | None = None
    """A result that is worth showing even after a failure."""

    def watched(self, path: Path) -> Path:
        self.inputs.setdefault(path, stamp_of(path))
        return path

    async def tool(self, name: str) -> Tool:
        toolchain = self.server.toolchain_at(self.file.path)
        tool = await toolchain.find(name, self.subject.module.release)
        self.watched(Path(tool.path))
        return tool

    @property
    def path(self) -> str:
        """The source's, from the workspace folder if it is in one."""
        path, folder = self.file.path, self.server.folder_at(self.file.path)
        if path and folder and path.is_relative_to(folder):
            return path.relative_to(folder).as_posix()
        return str(path or results.source_name(self.file))

    @property
    def plugins(self) -> list[Path]:
        folder = self.server.folder_at(self.file.path) or Path.cwd()
        named = self.file.settings.pass_plugins or ()
        return [self.watched(folder / os.path.expanduser(each)) for each in named]

    def name_command(self, tool: Tool, arguments: list[str]) -> None:
        command = shlex.join([os.path.basename(tool.path), *arguments])
        self.title = f"{command}, on {self.request.function or 'the module'}"

    async def run(self, tool: Tool, arguments: list[str], text: str | None = None) -> Outcome:
        """Gives it the subject, or else `text`. Raises `Failure`."""
        with tempfile.TemporaryDirectory(prefix="ll-lsp-") as folder:  # Some passes write files.
            outcome = await run(
                [tool.path, *arguments, "-"],
                self.subject.text if text is None else text,
                max_bytes=_MAX_BYTES,
                cwd=Path(folder),
            )
        if not outcome.succeeded:
            raise Failure(tool, outcome)
        return outcome
