"""Has `llvm-reduce` shrink a module while it stays sound and fails in the same way."""

import asyncio
import contextlib
import hashlib
import math
import os
import re
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

from ll_lsp import lazy
from ll_lsp.blame import interesting, report
from ll_lsp.blame.findings import findings_in
from ll_lsp.blame.opt import Opt
from ll_lsp.blame.request import Request
from ll_lsp.blame.search import Search
from ll_lsp.blame.single_passes import single_passes
from ll_lsp.blame.verdict import Culprit, Kind
from ll_lsp.llvm import programs
from ll_lsp.model import Document
from ll_lsp.toolchain import Tool, ToolError, run
from ll_lsp.workspace.display import printable
from ll_lsp.workspace.files import encoded, read_text

_LEAST_SECONDS, _SLOWDOWN = 2, 10
"""Many candidates never end, so they get less time than the input did."""
_MAX_ROUNDS = 5
_COMMENT = lazy.regex(r"^;.*\n| +; preds = .*", re.MULTILINE)
_LEFTOVERS = [
    re.compile(pattern, re.MULTILINE)
    for pattern in (
        r"^source_filename = .*\n",
        r"^target triple = .*\n",
        r"^target datalayout = .*\n",
        r"^!.*\n|,? ![-\w.]+ ![0-9]+|^ +#dbg_.*\n",
        r"^attributes #.*\n| #[0-9]+\b",
        r"^ *uselistorder.*\n",
    )
]
"""What some releases of `llvm-reduce` leave, however little it matters."""


async def reduce(search: Search, culprit: Culprit) -> str:
    """A small module, headed by a RUN line. `search` is what found the culprit."""
    if sys.platform == "win32":
        raise ToolError("reducing needs Unix sockets, which Python lacks on Windows")
    tool = await search.request.toolchain.beside(search.opt.tool, "llvm-reduce")
    test = _Test(search, culprit)
    text = await test.narrow()
    for _ in range(_MAX_ROUNDS):
        size, text = len(text), await test.tidied(await _run_reducer(tool, text, test))
        if len(text) >= size or test.is_thorough:
            break
    command = test.opt(text).command("-S").replace("%", "%%")
    what = report.headline(replace(culprit, function=None))
    return f"; RUN: {printable(command)} %s\n; {printable(what)}.\n\n{text}"


class _Test:
    def __init__(self, search: Search, culprit: Culprit) -> None:
        self._search, self._culprit = search, culprit
        self._allowed = {finding.code for finding in search.known}
        """The faults that the input had already."""
        slowest = search.judge.slowest if search.judge else 0
        slowest += 0 if culprit.failure.is_hang else search.trace.outcome.seconds
        seconds = min(search.request.seconds, max(_LEAST_SECONDS, _SLOWDOWN * slowest))
        self._request: Request = replace(search.request, seconds=seconds, bitcode=None)
        self._known: dict[bytes, bool] = {}
        self._lines = search.request.text.count("\n")

    @property
    def is_thorough(self) -> bool:
        return self._search.opt.release in programs.REDUCE_REPEATS

    def opt(self, text: str) -> Opt:
        return Opt(self._search.opt.tool, replace(self._request, text=text))

    async def narrow(self) -> str:
        """Chooses the pipeline, and gives the module to start from.

        The culprit alone, on the module as it got it, leaves the most to remove.
        """
        search, whole = self._search, self._request
        search.progress("Running the culprit alone")
        if before := await search.state(self._culprit.failure.index):
            for passes in await single_passes(search.opt, self._culprit.pass_name):
                self._request = replace(whole, passes=passes)
                if await self._fails_alike(before):
                    return before
        self._request = whole
        if not await self._fails_alike(whole.text):
            raise ToolError("the failure does not come every time, so it cannot be reduced")
        return whole.text

    async def is_interesting(self, text: str) -> bool:
        key = hashlib.sha256(encoded(_COMMENT.sub("", text))).digest()
        if key not in self._known:
            self._known[key] = await self._fails_alike(text)
            self._lines = text.count("\n") if self._known[key] else self._lines
            self._search.progress(
                f"Reducing: {self._lines:,} lines after {len(self._known):,} tries"
            )
        return self._known[key]

    async def _fails_alike(self, text: str) -> bool:
        opt, wanted = self.opt(text), self._culprit.failure
        try:
            # This is far quicker than our checks, and most candidates end here.
            trace = await opt.trace()
            has_run = any(each.name == self._culprit.pass_name for each in trace.executions)
            if not has_run or (wanted.kind is Kind.CRASH and trace.outcome.succeeded):
                return False
            found = await findings_in(Document(text, opt.release))
            unsound = {each.code for each in found if each.is_error or each.is_undefined_behaviour}
            if not unsound <= self._allowed:
                return False
            search = Search(opt, found, lambda text: None)
            failure = await search.first_failure(wanted.kind)
        except ToolError:
            return False
        return (
            failure is not None
            and (failure.kind, failure.symptom) == (wanted.kind, wanted.symptom)
            and search.trace.executions[failure.index].name == self._culprit.pass_name
        )

    async def tidied(self, text: str) -> str:
        for pattern in (_COMMENT, *_LEFTOVERS):
            shorter = pattern.sub("", text)
            if shorter != text and await self.is_interesting(shorter):
                text = shorter
        return re.sub(r"\n{3,}", "\n\n", text).strip("\n") + "\n"


async def _run_reducer(tool: Tool, text: str, test: _Test) -> str:
    asked: asyncio.Queue[tuple[asyncio.StreamReader, asyncio.StreamWriter]] = asyncio.Queue()

    async def answer() -> None:
        while True:
            reader, writer = await asked.get()
            with contextlib.closing(writer):
                candidate = read_text(os.fsdecode(await reader.read()))
                writer.write(b"y" if await test.is_interesting(candidate) else b"n")

    with tempfile.TemporaryDirectory(prefix="ll-lsp-") as folder:
        module, address = Path(folder, "module.ll"), os.path.join(folder, "socket")
        module.write_bytes(encoded(text))
        arguments = [f"--test-arg={word}" for word in ("-IS", interesting.__file__, address)]
        command = [tool.path, "--in-place", f"--test={sys.executable}", *arguments, str(module)]
        async with await asyncio.start_unix_server(lambda *pair: asked.put_nowait(pair), address):
            reducing = asyncio.create_task(
                run(command, seconds=math.inf, cwd=Path(folder), environment={"TMPDIR": folder})
            )
            tasks = reducing, asyncio.create_task(answer())
            try:
                (done, *_), _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
                done.result()
            finally:
                for task in tasks:
                    task.cancel()
                await asyncio.wait(tasks)
        outcome, reduced = reducing.result(), read_text(str(module))
    # It writes each improvement at once, so even a crash of its own leaves the best so far.
    if not outcome.succeeded and (reduced == text or not await test.is_interesting(reduced)):
        said = outcome.stderr.strip().rpartition("\n")[2]
        raise ToolError(f"{tool.path} {outcome.ending}{said and ': '}{said}")
    return reduced
