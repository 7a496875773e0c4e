"""A result that follows its file's edits, and the rebuilds of its programs, until it is closed."""

import asyncio
from collections.abc import Callable
from pathlib import Path

from ll_lsp.edit import Refusal
from ll_lsp.ide.preview import failures
from ll_lsp.ide.preview.subject import Subject
from ll_lsp.server import checking, results
from ll_lsp.server.long_results import gathered
from ll_lsp.server.open_file import OpenFile
from ll_lsp.server.previews.job import Failure, Job, Request
from ll_lsp.server.previews.views import View
from ll_lsp.server.progress import show_while_running
from ll_lsp.server.server import Server
from ll_lsp.toolchain import ToolError
from ll_lsp.workspace.files import Stamp, stamp_of

_TYPING_SECONDS = 0.3
_POLL_SECONDS = 1
_MAX_MESSAGE_LINES, _MAX_MESSAGE_WIDTH = 2000, 500
_COMMENTS = {"llvm": ";", "asm": "#", "diff": "#", "text": "#"}


class Preview:
    def __init__(
        self,
        server: Server,
        file: OpenFile,
        view: View,
        request: Request,
        on_crash: Callable[[], None],
    ) -> None:
        """`on_crash` is called only for the first run, so that it interrupts no typing."""
        self.file, self.request = file, request
        self.is_open = True
        self._server, self._view = server, view
        self._on_crash: Callable[[], None] | None = on_crash
        self._result = results.Result(server, file, view.suffix, self._close)
        self._body = ""
        """The last good text. It stays while the source is broken."""
        self._inputs: dict[Path, Stamp | None] = {}
        file.followers.append(self._on_change)
        self._show_step("Running")
        self._tasks = [server.spawn(self._follow(0))]
        """The one that follows, and then its latest run."""

    def _stop(self) -> None:
        """At once, since a run must not take another step in a text that has changed."""
        for task in self._tasks:
            task.cancel()

    def _close(self) -> None:
        self.is_open = False
        self._stop()
        self.file.followers.remove(self._on_change)
        self._server.spawn(checking.show_external(self._server, self.file, self._result.id, []))

    def _on_change(self) -> None:
        if self.file.is_closed:
            self._show([f"{results.source_name(self.file)} is closed. This is the last result."])
            results.close(self._server, self._result.id)
        elif self._view.follows:
            self._on_crash = None
            self._stop()
            self._tasks = [self._server.spawn(self._follow(_TYPING_SECONDS))]

    async def _follow(self, delay: float) -> None:
        await asyncio.sleep(delay)
        while True:
            self._inputs.clear()
            await self._run_with_progress()
            self._on_crash = None
            await asyncio.sleep(_POLL_SECONDS)
            while not (self._view.follows and self._has_new_inputs()):
                await asyncio.sleep(_POLL_SECONDS)

    def _has_new_inputs(self) -> bool:
        return any(stamp_of(path) != stamp for path, stamp in self._inputs.items())

    async def _run_with_progress(self) -> None:
        run = self._server.spawn(self._run())
        self._server.spawn(show_while_running(self._server, f"Making {self._result.name}", run))
        self._tasks[1:] = [run]
        await asyncio.wait([run])
        if run.cancelled():
            self._show(self._outdated("Cancelled."))
        elif error := run.exception():
            self._show(self._outdated(f"ll-lsp failed: {error!r}"))

    async def _run(self) -> None:
        server, file = self._server, self.file
        await server.settings_known.wait()
        await file.is_ready.wait()
        try:
            subject = await self._subject()
            job = Job(server, file, self.request, subject, self._inputs, self._show_step)
            try:
                self._body = await self._view.make(job)
                heading = [job.title, *subject.notes, *job.notes]
            except Failure as failure:
                heading = await self._explain(job, failure)
        except (Refusal, ToolError) as error:
            self._show(self._outdated(str(error)))
            return
        self._show(heading + _quoted(job.messages))
        if self.is_open:
            await checking.show_external(server, file, self._result.id, job.diagnostics)

    async def _subject(self) -> Subject:
        document = self.file.document
        module = next((each for each in document.modules if each.name == self.request.part), None)
        if module is None:
            raise Refusal("the module is gone")
        subject = Subject(document, module, self.request.function)
        subject.text = "".join(await gathered(self.file, subject.pieces(self._view.needs_callees)))
        return subject

    async def _explain(self, job: Job, failure: Failure) -> list[str]:
        program, outcome = failure.program, failure.outcome
        ending = f"{program} {outcome.ending}."
        if self.request.passes and outcome.crashed and not failures.rejects_input(outcome):
            ending += " The blame command finds the pass."
            if self._on_crash:
                self._on_crash()
        ours = (
            await checking.current_diagnostics(self.file) if failures.rejects_input(outcome) else []
        )
        job.diagnostics = failures.placed(job.subject, program, outcome, ours)
        if job.partial:
            self._body = job.partial
            return [job.title, ending]
        job.messages = failures.messages(job.subject, outcome).replace("<stdin>:", f"{job.path}:")
        return [job.title, *self._outdated(ending)]

    def _outdated(self, reason: str) -> list[str]:
        return [reason, "The result below is an earlier one."] if self._body else [reason]

    def _show_step(self, step: str) -> None:
        if self._server.sends_results:
            self._show([f"{step}… Close this to cancel."])

    def _show(self, heading: list[str]) -> None:
        mark = _COMMENTS[self._result.language]
        lines = [f"{mark} {line}\n" for each in heading for line in each.splitlines()]
        self._result.show("".join(lines) + "\n" * bool(lines and self._body) + self._body)


def _quoted(messages: str) -> list[str]:
    """The bar keeps a banner in them from making the result a pass log."""
    lines = messages.splitlines()
    shown = [f"| {line[:_MAX_MESSAGE_WIDTH]}" for line in lines[:_MAX_MESSAGE_LINES]]
    return shown + [f"{len(lines) - len(shown):,} more lines"] * (len(lines) > len(shown))
