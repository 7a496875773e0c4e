"""Checks a whole log, one entry at a time, for the command line and for a document alike."""

from collections.abc import Iterator

from ll_lsp.checking import Diagnostic
from ll_lsp.checking.diagnostic import Note
from ll_lsp.model.logs.history import Step
from ll_lsp.model.logs.log import Log
from ll_lsp.passlog.crashes import CrashWatch
from ll_lsp.passlog.faults import Fault, LogRange
from ll_lsp.passlog.tracker import Tracker
from ll_lsp.syntax import Buffer, Position, Span


class Investigation:
    def __init__(self, pinned: int | None) -> None:
        self._pinned = pinned
        self._faults: list[Fault] = []
        self._current: tuple[Tracker, CrashWatch] | None = None

    def take(self, step: Step, text: str) -> None:
        """Call it before the history moves on. `text` is that of the step's entry."""
        if self._current is None or self._current[0].run is not step.run:
            self._close_run()
            self._current = Tracker(step.run, self._pinned), CrashWatch(step.run)
        tracker, watch = self._current
        tracker.take(step)
        watch.take(step, text)

    def finish(self) -> list[Fault]:
        """In the order of the log."""
        self._close_run()
        return sorted(self._faults, key=lambda fault: (fault.place, fault.message))

    def _close_run(self) -> None:
        if self._current:
            tracker, watch = self._current
            faults = tracker.faults()
            watch.add_to(faults)
            self._faults += faults
            self._current = None


def introduced_faults(log: Log) -> Iterator[list[Diagnostic]]:
    investigation = Investigation(log.pinned)
    for step, text in log.replay():
        investigation.take(step, text)
        yield []
    yield [_diagnostic(log.buffer, fault) for fault in investigation.finish()]


def _diagnostic(buffer: Buffer, fault: Fault) -> Diagnostic:
    related = tuple(Note(_span(buffer, note.place), note.message) for note in fault.related)
    span = _span(buffer, fault.place)
    return Diagnostic(fault.code, fault.severity, span, fault.message, related, None, None)


def _span(buffer: Buffer, place: LogRange) -> Span:
    chunk, start = buffer.locate(Position(place.line, place.start))
    return Span(chunk, start, buffer.locate(Position(place.line, place.end))[1])
