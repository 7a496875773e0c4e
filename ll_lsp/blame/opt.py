"""Runs one pipeline on one module in the ways that `blame` needs."""

import asyncio
import contextlib
import io
import math
import os
import re
import shlex
import shutil
import tempfile
from collections.abc import AsyncIterator, Iterable, Sequence
from typing import NamedTuple

from ll_lsp.blame.executions import Execution, Reader
from ll_lsp.blame.request import Request
from ll_lsp.llvm import NEWEST, programs
from ll_lsp.llvm.releases import Releases
from ll_lsp.toolchain import Outcome, Tool, ToolError, run

_NO_LIMIT = 2**31 - 2
"""`-opt-bisect-limit` numbers the passes only if it is set. The largest `int` means unset."""
_LEAST_BYTES, _MOST_BYTES, _BYTES_PER_INPUT_BYTE = 2**27, 2**31, 1000
_SLOWDOWN = 10
_BLOCK = 2**12
"""How much of a log is read before other tasks get a turn."""
_NEW_MANAGER = re.compile(r"--?enable-new-pm(?:=(.*))?")
_IGNORED_PLUGIN = "Request ignored."
"""An old `opt` carries on without a plugin that it cannot load."""


class Trace(NamedTuple):
    outcome: Outcome
    log: Reader

    @property
    def executions(self) -> list[Execution]:
        return self.log.executions


class Opt:
    def __init__(self, tool: Tool, request: Request) -> None:
        self.tool, self.request = tool, request
        self.release = min(tool.release or NEWEST, NEWEST)
        self._trace: Trace | None = None
        self.is_legacy = self._uses_legacy_manager()
        self.settled_from: float = math.inf
        """The index from which no pass that `-opt-bisect-limit` cannot skip changes anything."""
        self.max_bytes = min(
            max(_BYTES_PER_INPUT_BYTE * len(request.text), _LEAST_BYTES), _MOST_BYTES
        )

    def _has(self, option: Releases) -> bool:
        """Whether it surely has an option of the new pass manager."""
        return self.tool.release is not None and self.release in option and not self.is_legacy

    @property
    def has_quick_states(self) -> bool:
        """Whether `state` is quick even without `settled_from`."""
        return self._has(programs.BISECT_PRINTS_IR)

    def _uses_legacy_manager(self) -> bool:
        if any(word.lstrip("-").startswith("passes=") for word in self.request.pass_arguments):
            return False
        for word in reversed(self.arguments):
            if choice := _NEW_MANAGER.fullmatch(word):
                return (choice[1] or "").lower() in ("0", "false")
        return self.release not in programs.NEW_PASS_MANAGER

    @property
    def arguments(self) -> list[str]:
        """Those that the user would give."""
        request = self.request
        plugins = [f"-load-pass-plugin={_as_path(plugin)}" for plugin in request.plugins]
        return [*plugins, *request.pass_arguments, *request.arguments]

    def command(self, *more: str) -> str:
        """A line for a shell."""
        name = os.path.basename(self.tool.path)
        program = name if shutil.which(name) == self.tool.path else self.tool.path
        return " ".join(map(_quoted, [program, *self.arguments, *more]))

    async def plain(self, arguments: Sequence[str]) -> Outcome:
        """Runs it on the module, without the pipeline unless `arguments` has it."""
        return await self._run(arguments, self.request.seconds)

    async def trace(self) -> Trace:
        """The run that the user asked for. Raises `ToolError` if it fails before any pass."""
        if self._trace is None:
            self._trace = await self._traced()
        return self._trace

    async def _traced(self) -> Trace:
        reader = Reader()
        async with self.logged(None, "-S") as (outcome, blocks):
            async for lines in blocks:
                for line in lines:
                    reader.take(line)
                    if not reader.position and line.rstrip().endswith(_IGNORED_PLUGIN):
                        raise ToolError(line.rstrip().removesuffix(_IGNORED_PLUGIN).strip())
        if not outcome.succeeded and not reader.executions:
            raise self.failed(outcome, reader.last_words)
        return Trace(outcome, reader)

    def failed(self, outcome: Outcome, words: Iterable[str]) -> ToolError:
        said = "".join(f"\n{line}" for line in words).replace("<stdin>", self.request.path)
        return ToolError(f"{self.tool.path} {outcome.ending}{said and ':'}{said}")

    async def state(self, number: int) -> str | None:
        """The module after that many executions; None if `opt` cannot print it."""
        trace = await self.trace()
        executions = trace.executions
        if number == len(executions):
            return trace.outcome.stdout if trace.outcome.succeeded else await self._until(_NO_LIMIT)
        execution = executions[number]
        limit, text = execution.limit - execution.is_optional, None
        if execution.is_optional and self.has_quick_states:
            text = await self._until(limit, "-disable-output", "-opt-bisect-print-ir-path=-")
        elif number >= self.settled_from:
            text = await self._until(limit)
        return text or await self._dumped_before(executions, number)

    async def _until(self, limit: int, *flags: str) -> str | None:
        """The quick way, in which `opt` announces and dumps nothing."""
        own = [f"-opt-bisect-limit={limit}", "-S", "-disable-verify", *flags]
        own += ["-opt-bisect-verbose=false"] * self._has(programs.QUIET_BISECT)
        seconds = self.request.seconds + _SLOWDOWN * (await self.trace()).outcome.seconds
        outcome = await self._run(self._with(own), seconds)
        return outcome.stdout if outcome.succeeded else None

    async def _dumped_before(self, executions: Sequence[Execution], index: int) -> str | None:
        execution = executions[index]
        if self._has(programs.PASS_NUMBERS):
            return await self._dump(execution, f"-print-before-pass-number={execution.number}")
        # The whole module is dumped before every pass, so leave out those on other functions.
        every = () if self.is_legacy else ("-print-before-all",)
        recent = (each.functions[0] for each in executions[index::-1] if each.functions)
        only = f"-filter-print-funcs={next(recent, '')}"
        return await self._dump(execution, *every, only) or await self._dump(execution, *every)

    async def _dump(self, execution: Execution, *selection: str) -> str | None:
        flags = "-disable-output", "-disable-verify", "-print-module-scope", *selection
        reader, held = Reader(), list[str]()
        async with self.logged(execution.limit, *flags) as (_, blocks):
            async for lines in blocks:
                for line in lines:
                    position = reader.position
                    if line.startswith("; ModuleID = "):
                        held = [line]
                    elif not reader.take(line) and held:
                        held.append(line)
                    elif reader.position == execution.position:
                        return "".join(held) or None
                    elif reader.position != position:
                        held = []
        return None

    @contextlib.asynccontextmanager
    async def logged(
        self, limit: int | None, *flags: str
    ) -> AsyncIterator[tuple[Outcome, AsyncIterator[list[str]]]]:
        """Runs the pipeline with each pass announced, and gives the log in blocks of lines."""
        if self.is_legacy:  # Few passes outside LLVM heed `-opt-bisect-limit` there.
            own = ["-debug-pass=Executions", "-print-before-all"]
        else:
            quiet = "=quiet" * self._has(programs.QUIET_PASS_MANAGER)
            own = [
                f"-debug-pass-manager{quiet}",
                *["-print-pass-numbers"] * self._has(programs.PASS_NUMBERS),
            ]
            own.append(f"-opt-bisect-limit={_NO_LIMIT if limit is None else limit}")
        with tempfile.TemporaryFile() as log:
            outcome = await self._run(self._with([*own, *flags]), self.request.seconds, log)
            log.seek(0)
            yield outcome, _blocks(io.TextIOWrapper(log, "utf-8", "surrogateescape", "\n"))

    def _with(self, flags: list[str]) -> list[str]:
        """An old `opt` rejects a flag that comes twice."""
        given = {word.lstrip("-").partition("=")[0] for word in self.arguments}
        return self.arguments + [flag for flag in flags if flag[1:].partition("=")[0] not in given]

    async def _run(
        self, arguments: Sequence[str], silence: float, log: io.BufferedRandom | None = None
    ) -> Outcome:
        request = self.request
        return await run(
            [self.tool.path, *arguments],
            request.bitcode or request.text,
            seconds=math.inf,
            silence=silence,
            max_bytes=self.max_bytes,
            cwd=request.cwd,
            log=log,
        )


async def _blocks(log: io.TextIOWrapper) -> AsyncIterator[list[str]]:
    while lines := log.readlines(_BLOCK):
        yield lines
        await asyncio.sleep(0)


def _as_path(plugin: str) -> str:
    """The loader would not look for a bare name in the current folder."""
    return plugin if os.path.dirname(plugin) or not os.path.exists(plugin) else f"./{plugin}"


def _quoted(word: str) -> str:
    option, equals, value = word.partition("=")
    is_option = equals and shlex.quote(option) == option and option.startswith("-")
    return f"{option}={shlex.quote(value)}" if is_option else shlex.quote(word)
