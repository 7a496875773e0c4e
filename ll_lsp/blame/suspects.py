"""Reads the dumps of one run, for the executions after which the IR seems to have a new fault."""

import bisect
from typing import NamedTuple

from ll_lsp.blame.executions import Execution, Reader
from ll_lsp.blame.opt import Opt, Trace
from ll_lsp.blame.request import Progress
from ll_lsp.llvm import programs
from ll_lsp.model.logs.history import History
from ll_lsp.passlog.faults import Fault, Origin
from ll_lsp.passlog.investigation import Investigation
from ll_lsp.rules.verify.pass_crash import PASS_CRASH
from ll_lsp.syntax import banners


class Suspect(NamedTuple):
    execution: int
    fault: Fault


class Scan(NamedTuple):
    suspects: list[Suspect]
    """In the order of the run. A dump can show a change late, so the culprit may be earlier."""
    trace: Trace
    settled_from: int
    """See `Opt.settled_from`."""


async def scan(opt: Opt, limit: int | None, verifies: bool, progress: Progress) -> Scan:
    has_changes = opt.release in programs.PRINT_CHANGED and not opt.is_legacy
    flags = ["-disable-output", "-print-changed" if has_changes else "-print-after-all"]
    dumps = _Dumps(opt.release, (await opt.trace()).executions)
    async with opt.logged(limit, *flags, *["-verify-each"] * verifies) as (outcome, blocks):
        async for lines in blocks:
            dumps.take(lines)
            progress(f"Checking the IR after pass {len(dumps.reader.executions):,}")
    suspects = dumps.finish()
    return Scan(suspects, Trace(outcome, dumps.reader), dumps.settled_from)


class _Dumps:
    def __init__(self, release: int, traced: list[Execution]) -> None:
        self._optional = {index for index, each in enumerate(traced) if each.is_optional}
        self.reader = Reader()
        self.settled_from = 0
        self._history, self._investigation = History(), Investigation(release)
        self._starts: list[int] = []
        """For each execution, how many lines of dumps precede it."""
        self._held: list[str] = []
        self._lines_done = 0

    def take(self, lines: list[str]) -> None:
        for line in lines:
            if not self.reader.take(line):
                self._held.append(line)
            elif len(self.reader.executions) > len(self._starts):
                self._read_held()
                self._starts.append(self._lines_done)

    def _read_held(self) -> None:
        for entry in banners.entries(["".join(self._held)]):
            if entry.banner:
                step = self._history.take(entry._replace(line=entry.line + self._lines_done))
                self._investigation.take(step, entry.text)
                is_required = self._starts and self._last not in self._optional
                if is_required and step.changed is not False:
                    self.settled_from = self._last + 1
        self._lines_done += len(self._held)
        self._held = []

    @property
    def _last(self) -> int:
        return len(self._starts) - 1

    def finish(self) -> list[Suspect]:
        self._read_held()
        suspects = []
        for fault in self._investigation.finish():
            if fault.origin is not Origin.INPUT and fault.code != PASS_CRASH.code:
                # A fault in a caller has its callee's change as the first related place.
                for place in (fault.place, *(remark.place for remark in fault.related[:1])):
                    index = bisect.bisect_right(self._starts, place.line) - 1
                    suspects += [Suspect(index, fault)] * (index >= 0)
        return sorted(suspects, key=lambda suspect: suspect.execution)
