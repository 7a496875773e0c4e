"""Judges a state of the module by running it under `lli`, or by the user's test."""

import hashlib
import itertools
import os
from pathlib import Path
from typing import NamedTuple

from ll_lsp.blame.request import Request
from ll_lsp.toolchain import Limit, Outcome, Tool, ToolError, run
from ll_lsp.workspace.files import encoded

PLACEHOLDER = "{}"

_MAX_BYTES = 2**26
_LEAST_SECONDS, _SLOWDOWN = 10, 20
"""An optimised program that takes this much longer than the input is taken to hang."""
_LONGEST_QUOTE = 80
_LOAD_ERRORS = ("JIT session error: ", "LLVM ERROR: ", "Symbols not found: ")


class Difference(NamedTuple):
    symptom: str
    message: str


class Judge:
    def __init__(self, request: Request, lli: Tool | None, folder: Path) -> None:
        self.slowest = 0.0
        """The seconds that the longest run on the input took."""
        self._request, self._lli = request, lli
        self._file = folder / "module.ll"
        """Always the same, as the program gets it for its name."""
        self._seconds = request.seconds
        self._expected: Outcome | None = None
        self._known: dict[bytes, Difference | None] = {}

    async def confirm(self, text: str) -> None:
        """Raises `ToolError` unless the input passes, twice."""
        self._file.write_bytes(encoded(text))
        if self._lli:
            first = await self._run_input(self._lli)
            if difference := _compared(first, await self._run_input(self._lli)):
                raise ToolError(f"two runs of the input differ: {difference.message}")
            self._expected = first
        for attempt in ("", " the second time") if self._request.test else ():
            outcome = await self._test(text)
            self.slowest = max(self.slowest, outcome.seconds)
            if not outcome.succeeded:
                raise ToolError(f"the test must pass on the input, but{attempt} it {_end(outcome)}")
        self._seconds = min(self._seconds, max(_LEAST_SECONDS, _SLOWDOWN * self.slowest))

    async def _run_input(self, lli: Tool) -> Outcome:
        outcome = await self._run([lli.path, str(self._file)])
        self.slowest = max(self.slowest, outcome.seconds)
        is_unloadable = outcome.status and outcome.stderr.startswith(
            (*_LOAD_ERRORS, f"{lli.path}: ", f"{os.path.basename(lli.path)}: ", "lli: ")
        )
        if outcome.crashed or outcome.exceeded or is_unloadable:
            raise ToolError(f"the input does not run: {lli.path} {_end(outcome)}")
        return outcome

    async def difference(self, text: str) -> Difference | None:
        """How a state fails; None if it passes."""
        key = hashlib.sha256(encoded(text)).digest()
        if key not in self._known:
            self._known[key] = await self._judged(text)
        return self._known[key]

    async def _judged(self, text: str) -> Difference | None:
        self._file.write_bytes(encoded(text))
        if self._lli and self._expected:
            outcome = await self._run([self._lli.path, str(self._file)])
            if difference := _compared(self._expected, outcome):
                return difference
        if self._request.test and not (outcome := await self._test(text)).succeeded:
            return Difference("test", f"the test {_end(outcome)}")
        return None

    async def _test(self, text: str) -> Outcome:
        words = self._request.test
        if not any(PLACEHOLDER in word for word in words):
            words = (*words, PLACEHOLDER)
        self._file.write_bytes(encoded(text))  # The last test may have changed it.
        return await self._run([word.replace(PLACEHOLDER, str(self._file)) for word in words], text)

    async def _run(self, command: list[str], stdin: str = "") -> Outcome:
        cwd = self._request.cwd
        return await run(command, stdin, seconds=self._seconds, max_bytes=_MAX_BYTES, cwd=cwd)


def _compared(old: Outcome, new: Outcome) -> Difference | None:
    if new.exceeded or new.crashed:
        symptom = "hang" if new.exceeded is Limit.TIME else "crash"
        return Difference(symptom, f"the program {new.ending}")
    for stream, before, after in (
        ("output", old.stdout, new.stdout),
        ("standard error", old.stderr, new.stderr),
    ):
        lines = itertools.zip_longest(before.splitlines(True), after.splitlines(True))
        for number, (was, now) in enumerate(lines, 1):
            if was != now:
                message = f"line {number:,} of the program's {stream} is {_quoted(now, was)}"
                return Difference("result", f"{message} instead of {_quoted(was, now)}")
    if old.status != new.status:
        return Difference("result", f"the program exits with {new.status} instead of {old.status}")
    return None


def _quoted(line: str | None, other: str | None) -> str:
    """Of a long line, the part where it starts to differ from the other."""
    if line is None:
        return "nothing"
    pairs = enumerate(itertools.zip_longest(line, other or ""))
    start = next(at for at, (own, others) in pairs if own != others)
    start = max(start - _LONGEST_QUOTE // 2, 0) if len(line) > _LONGEST_QUOTE else 0
    line = line.removesuffix("\n")
    end = start + _LONGEST_QUOTE
    return f"`{'…' * bool(start)}{line[start:end]}{'…' * (len(line) > end)}`"


def _end(outcome: Outcome) -> str:
    said = outcome.stderr.strip().partition("\n")[0][: 4 * _LONGEST_QUOTE]
    is_telling = said and not said.startswith("PLEASE submit")
    return f"{outcome.ending}: {said}" if is_telling else outcome.ending
