"""Checks a whole log, one entry at a time, for the command line and for a document alike."""

from collections.abc import Iterator

from ll_lsp.checking import Diagnostic
from ll_lsp.checking.diagnostic import Note
from ll_lsp.model.logs.log import Log
from ll_lsp.model.logs.steps import Run, Step
from ll_lsp.passlog.crashes import CrashWatch
from ll_lsp.passlog.diffs import DiffWatch
from ll_lsp.passlog.examiner import Examiner
from ll_lsp.passlog.faults import Fault, LogRange
from ll_lsp.passlog.tracker import Tracker
from ll_lsp.passlog.whole_modules import ModuleWatch
from ll_lsp.rules.lint.machine_ir import not_checked
from ll_lsp.syntax import Buffer, Position, Span


class Investigation:
    def __init__(self, pinned: int | None) -> None:
        self.passed_over = False
        """Whether a function of the latest step could not be read."""
        self._pinned = pinned
        self._faults: list[Fault] = []
        self._current: _Watchers | None = None

    def take(self, step: Step, text: str) -> None:
        """Call it before the history moves on. `text` is that of the step's entry."""
        if self._current is None or self._current.run is not step.run:
            self._close_run()
            self._current = _Watchers(step.run, self._pinned)
        self.passed_over = not self._current.take(step, text)

    def finish(self) -> list[Fault]:
        """In the order of the log."""
        self._close_run()
        return sorted(self._faults, key=lambda fault: (fault.place, fault.message))

    def _close_run(self) -> None:
        if self._current:
            self._faults += self._current.faults()
            self._current = None


class _Watchers:
    """All that look for faults in one run."""

    def __init__(self, run: Run, pinned: int | None) -> None:
        self.run = run
        examiner = Examiner(run, pinned)
        self._tracker = Tracker(run, examiner)
        self._diffs = DiffWatch(examiner)
        self._modules = ModuleWatch(run, examiner)
        self._crash = CrashWatch(run)

    def take(self, step: Step, text: str) -> bool:
        """Whether every function of the step could be read."""
        self._tracker.take(step)
        self._modules.take(step, text)
        self._crash.take(step, text)
        return self._diffs.take(step, text) and self._tracker.has_read(step)

    def faults(self) -> list[Fault]:
        faults = self._tracker.faults()
        faults += self._diffs.faults(faults)
        faults += list(self._modules.faults(faults))
        self._crash.add_to(faults)
        return faults


def introduced_faults(log: Log) -> Iterator[list[Diagnostic]]:
    investigation, has_machine_code = Investigation(log.pinned), False
    for step, text in log.replay():
        investigation.take(step, text)
        is_first = step.is_machine_code and not has_machine_code
        has_machine_code |= step.is_machine_code
        yield [not_checked(log.buffer, step.line + 1)] if is_first else []
    yield [_diagnostic(log.buffer, fault) for fault in investigation.finish()]


def _diagnostic(buffer: Buffer, fault: Fault) -> Diagnostic:
    related = tuple(Note(_span(buffer, note.place), note.message) for note in fault.related)
    span = _span(buffer, fault.place)
    return Diagnostic(fault.code, fault.severity, span, fault.message, related, None, None)


def _span(buffer: Buffer, place: LogRange) -> Span:
    chunk, start = buffer.locate(Position(place.line, place.start))
    return Span(chunk, start, buffer.locate(Position(place.line, place.end))[1])
