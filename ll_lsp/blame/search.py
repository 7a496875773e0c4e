"""Finds the first execution of a pass that crashes, leaves a fault, or changes what is computed."""

import asyncio
import contextlib
import math
import tempfile
from collections.abc import AsyncIterator, Awaitable, Callable
from pathlib import Path
from typing import TypeVar

from ll_lsp.blame import suspects
from ll_lsp.blame.behaviour import Difference, Judge
from ll_lsp.blame.findings import Finding, findings_in
from ll_lsp.blame.opt import Opt, Trace
from ll_lsp.blame.request import Progress, Request
from ll_lsp.blame.verdict import HANG, Culprit, Failure, Kind, Verdict
from ll_lsp.checking import Severity, counted
from ll_lsp.diff import Diff, compare
from ll_lsp.llvm import NEWEST, programs
from ll_lsp.model import Document
from ll_lsp.passlog.certainty import MISMATCHES
from ll_lsp.passlog.faults import Fault
from ll_lsp.rules.verify.external_verifier import EXTERNAL_VERIFIER
from ll_lsp.rules.verify.unreadable_file import why_unreadable
from ll_lsp.toolchain import Limit, Tool, ToolError
from ll_lsp.workspace.report import Entry

T = TypeVar("T")

LARGE_RUN = 10**10
"""Executions times the module's size. LLVM goes over the whole module to dump one function."""

_STEPS_PER_RUN = 3
"""Printing a state costs far less than reaching it, so one run prints those of several steps."""

_UNPRINTABLE = "it leaves IR that LLVM cannot print, such as a use of a deleted value"


class Search:
    """State `n` is the module after `n` executions, so execution `n` makes state `n + 1`."""

    trace: Trace

    def __init__(self, opt: Opt, known: list[Finding], progress: Progress) -> None:
        self.opt, self.request = opt, opt.request
        self.known = known
        """The findings in the input."""
        self.progress = progress
        self.judge: Judge | None = None
        self._notes: list[str] = []
        self._states: dict[int, str | None] = {}

    @classmethod
    async def start(cls, request: Request, progress: Progress = lambda text: None) -> "Search":
        """Finds `opt`, and checks the input."""
        document = Document(request.text, request.pinned)
        if unreadable := why_unreadable(document.buffer):
            raise ToolError(f"{request.path}: {unreadable.message}")
        if len(document.modules) != 1:
            raise ToolError(f"{request.path} is not one module of IR")
        progress("Checking the input")
        tool = await _find_opt(request, document.modules[0].release)
        return cls(Opt(tool, request), await findings_in(document, request.path), progress)

    @property
    def undefined_behaviour(self) -> list[Entry]:
        return [finding.entry for finding in self.known if finding.is_undefined_behaviour]

    async def verdict(self) -> Verdict:
        failure = await self.first_failure()
        culprit = await self._culprit(failure) if failure else None
        if (skipped := len(self.trace.log.optnone)) and not culprit:
            self._notes.append(
                f"Most passes skipped {counted(skipped, 'function')} with `optnone`. "
                "Clang leaves it out with `-Xclang -disable-O0-optnone`."
            )
        count = len(self.trace.executions)
        return Verdict(culprit, count, self.undefined_behaviour, self._notes, bool(self.judge))

    async def first_failure(self, wanted: Kind | None = None) -> Failure | None:
        """With `wanted`, it spares the runs that only another kind of failure needs."""
        async with self._judging(wanted in (None, Kind.BEHAVIOUR)):
            self.progress("Running the pipeline")
            self.trace = await self.opt.trace()
            crash = self._crash()
            if wanted is Kind.CRASH:
                return crash
            if self._is_large and (evident := await self._evident_failure(crash)):
                self._notes.append(
                    "This run is too large to dump after every pass, so an earlier fault that "
                    "a later pass removed would have been missed."
                )
                return evident
            async with self._looking_ahead():
                failure = await self._first_fault(crash) or crash
            if failure is None and not self.trace.outcome.succeeded:
                raise self.opt.failed(self.trace.outcome, self.trace.log.last_words)
            end = failure.index if failure else len(self.trace.executions)
            return await self._first_misbehaviour(end, self.progress) or failure

    @property
    def _is_large(self) -> bool:
        work = len(self.trace.executions) * len(self.request.text)
        return work > LARGE_RUN and self.opt.has_quick_states

    async def _evident_failure(self, crash: Failure | None) -> Failure | None:
        """Needs no dumps: a fault that causes a failure is still there just before it."""
        end = crash.index if crash else len(self.trace.executions)
        failure = await self._lasting_fault(end) or crash
        wrong = await self._first_misbehaviour(failure.index if failure else end, self.progress)
        if wrong is None:
            return failure
        return await self._lasting_fault(wrong.index) or wrong

    async def state(self, number: int) -> str | None:
        """None if `opt` cannot print it."""
        if number not in self._states:
            self._states[number] = await self.opt.state(number)
        return self._states[number]

    async def _bisect(
        self, end: int, found: T, look: Callable[[int], Awaitable[T | None]], progress: Progress
    ) -> tuple[int, T]:
        """The execution after which `look` finds something, as it did in the state `end`."""
        start = 0
        while end - start > 1:
            left = math.ceil(math.log2(end - start))
            progress(f"Bisecting passes {start + 1:,} to {end:,}: {counted(left, 'run')} left")
            middle = (start + end) // 2
            if middle not in self._states:
                ahead = _middles(start, end, _STEPS_PER_RUN) - self._states.keys()
                self._states.update(await self.opt.states(ahead))
            if seen := await look(middle):
                end, found = middle, seen
            else:
                start = middle
        return start, found

    # Crashes

    def _crash(self) -> Failure | None:
        outcome, log = self.trace
        if outcome.succeeded or log.is_verifying:
            return None
        if outcome.exceeded is Limit.OUTPUT and log.size_of_last < self.opt.max_bytes / 2:
            raise self.opt.failed(outcome, ())  # No one pass wrote most of it.
        index = len(log.executions) - 1
        if outcome.exceeded:
            return Failure(index, Kind.CRASH, f"`opt` {outcome.ending}", symptom=HANG)
        message = "\n".join([f"`opt` {outcome.ending}", *log.last_words])
        return Failure(index, Kind.CRASH, message, symptom=outcome.ending)

    # Faults

    async def _first_fault(self, crash: Failure | None) -> Failure | None:
        executions, has_failed = self.trace.executions, not self.trace.outcome.succeeded
        end = crash.index if crash else len(executions)
        if end == 0:
            return None
        slowly = ", which can take minutes" * self._is_large
        self.progress(f"Dumping the IR after each of {end:,} passes{slowly}")
        limit = executions[end - 1].limit if crash else None
        scan = await suspects.scan(self.opt, limit, has_failed, self.progress)
        outcome, log = scan.trace
        last = len(log.executions) - 1
        if outcome.succeeded and not self.opt.is_legacy:
            self.opt.settled_from = scan.settled_from
        for index, fault in scan.suspects:
            if index < end and (failure := await self._fault_by(index, _likeness(fault))):
                return failure
        if outcome.exceeded is Limit.OUTPUT and last < end:
            self._notes.append(f"The dumps grew too large to check after pass {max(last, 0):,}.")
        elif not outcome.succeeded and last < 0:
            raise self.opt.failed(outcome, log.last_words)
        elif not outcome.succeeded and last < end:
            return _broken_by(last, log.last_words)
        # A function's dump does not show what a pass did to another function.
        return await self._lasting_fault(end)

    async def _lasting_fault(self, end: int) -> Failure | None:
        """One that the state `end` still has."""
        if end == 0:
            return None
        self.progress(f"Checking the IR after pass {end:,}")
        codes = {finding.code for finding in self.known}
        return await self._fault_by(
            end - 1, lambda found: found.code not in codes and _is_never_sound(found)
        )

    async def _fault_by(self, index: int, is_like: Callable[[Finding], bool]) -> Failure | None:
        """If the whole module has such a fault after an execution, the one that brought it in."""
        known = {finding.key for finding in self.known}

        async def look(number: int) -> Failure | None:
            text = await self.state(number)
            if text is None:
                return Failure(number - 1, Kind.FAULT, _UNPRINTABLE, symptom="invalid")
            for found in await findings_in(Document(text, self.opt.release)):
                if found.key not in known and is_like(found):
                    entry = found.entry
                    message = f"{entry.message}\n{''.join(entry.place.excerpt).strip()}"
                    symptom = "invalid" if found.is_error else found.code
                    return Failure(
                        number - 1, Kind.FAULT, message, found.code, found.function, symptom
                    )
            return None

        failure = await look(index + 1)
        if failure and index and (earlier := await look(index)):
            _, failure = await self._bisect(index, earlier, look, self.progress)
        return failure

    # Behaviour

    @contextlib.asynccontextmanager
    async def _judging(self, is_wanted: bool) -> AsyncIterator[None]:
        request = self.request
        if not (is_wanted and (request.runs or request.test)):
            yield
            return
        lli = await request.toolchain.beside(self.opt.tool, "lli") if request.runs else None
        self.progress("Confirming that the input passes")
        printed = await self.opt.plain(["-S"])
        if not printed.succeeded:
            raise self.opt.failed(printed, printed.stderr.splitlines()[:3])
        with tempfile.TemporaryDirectory(prefix="ll-lsp-") as folder:
            self.judge = Judge(request, lli, Path(folder))
            await self.judge.confirm(printed.stdout)
            yield

    @contextlib.asynccontextmanager
    async def _looking_ahead(self) -> AsyncIterator[None]:
        """Starts the bisection on another core. Its states and their results stay cached."""

        async def bisect() -> None:
            if self.trace.outcome.succeeded and self.opt.has_quick_states:
                with contextlib.suppress(ToolError):  # It comes again, if it matters.
                    await self._first_misbehaviour(len(self.trace.executions), lambda text: None)

        task = asyncio.create_task(bisect())
        try:
            yield
        finally:
            task.cancel()
            await asyncio.wait([task])

    async def _first_misbehaviour(self, end: int, progress: Progress) -> Failure | None:
        if (judge := self.judge) is None or end == 0:
            return None

        async def look(number: int) -> Difference | None:
            text = await self.state(number)
            if text is None:
                raise ToolError(f"`opt` does not print the module after pass {number:,}")
            return await judge.difference(text)

        progress("Trying the result")
        if (difference := await look(end)) is None:
            return None
        index, difference = await self._bisect(end, difference, look, progress)
        if index == 0 and (at_once := await look(0)):
            raise ToolError(f"with these arguments, but before any pass, {at_once.message}")
        return Failure(index, Kind.BEHAVIOUR, difference.message, symptom=difference.symptom)

    # The answer

    async def _culprit(self, failure: Failure) -> Culprit:
        execution, diff = self.trace.executions[failure.index], None
        flags = []
        if failure.kind is not Kind.CRASH:
            self.progress("Comparing the IR before and after")
            before, after = await self.state(failure.index), await self.state(failure.index + 1)
            diff = compare(before, after) if before and after else None
            if execution.limit < self.trace.executions[-1].limit:
                flags.append(f"-opt-bisect-limit={execution.limit}")
        path = self.request.path
        is_like_a_flag = path.startswith("-") and path != "-"
        command = self.opt.command(*flags, "-S", f"./{path}" if is_like_a_flag else path)
        function = execution.function or failure.function or _only_function(diff)
        return Culprit(execution.name, function, failure, diff, command)


def _middles(start: int, end: int, steps: int) -> set[int]:
    """Every state that the next steps of a bisection can look at."""
    if steps == 0 or end - start < 2:
        return set()
    middle = (start + end) // 2
    return {middle} | _middles(start, middle, steps - 1) | _middles(middle, end, steps - 1)


async def _find_opt(request: Request, release: int) -> Tool:
    toolchain = request.toolchain
    if not request.is_legacy_list:
        return await toolchain.find("opt", release)
    for old in (release, *sorted(programs.LEGACY_PASS_LISTS, reverse=True)):
        tool = await toolchain.find("opt", old)
        if tool.release is None or tool.release in programs.LEGACY_PASS_LISTS:
            return tool
    raise ToolError(
        f"{tool.path} is LLVM {tool.release or NEWEST}, which takes no legacy list of passes; "
        f"write a pipeline such as `sroa,loop-mssa(licm)`, or set `{toolchain.setting}`"
    )


def _likeness(fault: Fault) -> Callable[[Finding], bool]:
    if fault.severity is Severity.ERROR:  # The whole module may show it as another error.
        return lambda found: found.is_error
    return lambda found: (found.code, found.function) == (fault.code, fault.function)


def _is_never_sound(finding: Finding) -> bool:
    return finding.is_error or finding.code in MISMATCHES


def _broken_by(index: int, last_words: list[str]) -> Failure:
    """For a run that ended while it verified or printed the result of a pass."""
    if last_words and "LLVM ERROR: Broken" in last_words[-1]:
        message = "\n".join(["LLVM's verifier rejects what it leaves", *last_words[:-1]])
        return Failure(index, Kind.FAULT, message, EXTERNAL_VERIFIER.code, symptom="invalid")
    return Failure(index, Kind.FAULT, _UNPRINTABLE, symptom="invalid")


def _only_function(diff: Diff | None) -> str | None:
    bodies = [change for change in diff.changes if change.entity[0] == "@"] if diff else []
    return bodies[0].entity if len(bodies) == 1 else None
