"""Runs one pipeline on one module in the ways that `blame` needs."""

import asyncio
import contextlib
import io
import math
import os
import shlex
import shutil
import tempfile
from collections.abc import AsyncIterator, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from ll_lsp import lazy
from ll_lsp.blame.executions import Execution, Reader
from ll_lsp.blame.output_flags import without_output
from ll_lsp.blame.request import Request
from ll_lsp.llvm import NEWEST, programs
from ll_lsp.llvm.releases import Releases
from ll_lsp.toolchain import Outcome, Tool, ToolError, run
from ll_lsp.workspace.files import read_text

_NO_LIMIT = 2**31 - 2
"""`-opt-bisect-limit` numbers the passes only if it is set. The largest `int` means unset."""
_LEAST_BYTES, _MOST_BYTES, _BYTES_PER_INPUT_BYTE = 2**27, 2**31, 1000
_SLOWDOWN = 10
_BLOCK = 2**12
"""How much of a log is read before other tasks get a turn."""
_DUMPS = "[0-9]*-before.ll"
"""`-ir-dump-directory` starts a file's name with the number of its pass."""
_NEW_MANAGER = lazy.regex(r"--?enable-new-pm(?:=(.*))?")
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
        self._result: str | None = None
        """The module after the whole pipeline."""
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
        """Those that the user would give, for the result on standard output."""
        request = self.request
        plugins = [f"-load-pass-plugin={_as_path(plugin)}" for plugin in request.plugins]
        return [*plugins, *without_output([*request.pass_arguments, *request.arguments])]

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
        with _result_file() as result:
            flags = ["-S", f"-o={result}"]
            flags += [f"-opt-bisect-limit={_NO_LIMIT}"] * (not self.is_legacy)
            flags += ["-print-pass-numbers"] * self._has(programs.PASS_NUMBERS)
            async with self.logged(None, *flags) as (outcome, blocks):
                async for lines in blocks:
                    for line in lines:
                        reader.take(line)
                        if not reader.position and line.rstrip().endswith(_IGNORED_PLUGIN):
                            raise self._cannot_load(line)
            self._result = _text_of(result) if outcome.succeeded else None
        if not outcome.succeeded and not reader.executions:
            raise self.failed(outcome, reader.last_words)
        if outcome.succeeded and not self._result:
            raise ToolError(f"with these arguments, {self.tool.path} writes no module")
        return Trace(outcome, reader)

    def _cannot_load(self, line: str) -> ToolError:
        said = line.rstrip().removesuffix(_IGNORED_PLUGIN).strip()
        return ToolError(
            f"{self.tool.path} (LLVM {self.release}): {said}\n"
            f"If the plugin is for another release, set `{self.request.toolchain.setting}`."
        )

    def failed(self, outcome: Outcome, words: Iterable[str]) -> ToolError:
        said = "".join(f"\n{line}" for line in words).replace("<stdin>", self.request.path)
        return ToolError(f"{self.tool.path} {outcome.ending}{said and ':'}{said}")

    async def state(self, number: int) -> str | None:
        """The module after that many executions; None if `opt` cannot print it."""
        executions = (await self.trace()).executions
        if number == len(executions):
            return self._result or await self._printed(_NO_LIMIT, "-o")
        execution = executions[number]
        limit, text = execution.limit - execution.is_optional, None
        if execution.is_optional and self.has_quick_states:
            text = await self._printed(limit, "-opt-bisect-print-ir-path", "-disable-output")
        elif number >= self.settled_from:
            text = await self._printed(limit, "-o")
        return text or await self._dumped_before(executions, number)

    async def states(self, numbers: Iterable[int]) -> dict[int, str]:
        """As many of those states as one run can give, which may be none."""
        executions = (await self.trace()).executions
        wanted = {executions[n].number: n for n in sorted(numbers) if n < len(executions)}
        if not wanted or None in wanted or not self._has(programs.PASS_NUMBER_LISTS):
            return {}
        last = executions[max(wanted.values())]
        with tempfile.TemporaryDirectory(prefix="ll-lsp-") as folder:
            has_succeeded = await self._until(
                last.limit,
                "-disable-output",
                "-print-module-scope",
                f"-print-before-pass-number={','.join(map(str, wanted))}",
                f"-ir-dump-directory={folder}",
            )
            if not has_succeeded:  # A file may be cut short.
                return {}
            files = {int(path.name.partition("-")[0]): path for path in Path(folder).glob(_DUMPS)}
            return {
                wanted[number]: read_text(str(path)).partition("\n")[2]  # After the banner.
                for number, path in files.items()
                if number in wanted
            }

    async def _printed(self, limit: int, option: str, *flags: str) -> str | None:
        """The module in the file that `option` names."""
        with _result_file() as result:
            has_succeeded = await self._until(limit, f"{option}={result}", *flags)
            return _text_of(result) if has_succeeded else None

    async def _until(self, limit: int, *flags: str) -> bool:
        """The quick way, in which `opt` announces nothing. False if the run fails."""
        own = [*self._stopping_at(limit), "-S", "-disable-verify", *flags]
        seconds = self.request.seconds + _SLOWDOWN * (await self.trace()).outcome.seconds
        return (await self._run(self._with(own), seconds)).succeeded

    def _stopping_at(self, limit: int) -> list[str]:
        quiet = ["-opt-bisect-verbose=false"] * self._has(programs.QUIET_BISECT)
        return [f"-opt-bisect-limit={limit}", *quiet]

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
            own = [f"-debug-pass-manager{quiet}"]
            own += [] if limit is None else self._stopping_at(limit)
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


@contextlib.contextmanager
def _result_file() -> Iterator[Path]:
    """Standard output will not do for a module, since a pass may print there too."""
    with tempfile.TemporaryDirectory(prefix="ll-lsp-") as folder:
        yield Path(folder, "result.ll")


def _text_of(path: Path) -> str | None:
    return read_text(str(path)) if path.exists() else None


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
