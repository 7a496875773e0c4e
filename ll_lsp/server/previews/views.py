"""The things that a preview can show. Each runs its programs and returns the text."""

import re
import shlex
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import NamedTuple

from ll_lsp import lazy
from ll_lsp.diff import compare, unified_text
from ll_lsp.edit import Refusal
from ll_lsp.ide.preview import evolution, remarks
from ll_lsp.ide.preview.pipelines import opt_arguments
from ll_lsp.server.long_results import gathered
from ll_lsp.server.open_file import OpenFile
from ll_lsp.server.previews.job import Failure, Job
from ll_lsp.syntax import names
from ll_lsp.toolchain import Outcome

_MAX_REMARKS = 2000
_ABOUT_OTHERS = lazy.regex(
    r"^(?:; )?\*\*\* IR (?:Dump|Pass) .* (?:filtered out|ignored) \*\*\*\n", re.M
)
_MODULE_START = "; ModuleID = "
_BANNER = "*** IR Dump "


class View(NamedTuple):
    suffix: str
    """It ends the result's name, and gives its language."""
    make: Callable[[Job], Awaitable[str]]
    needs_callees: bool = True
    """Whether a function comes with the bodies of its callees."""
    follows: bool = True


async def _opt(job: Job, *arguments: str, text: str | None = None) -> Outcome:
    """Runs the user's pipeline."""
    opt, pipeline = await job.tool("opt"), opt_arguments(job.request.passes or "")
    job.name_command(opt, pipeline)
    function = job.subject.function
    if "optnone" in function.function_attributes if function else " optnone" in job.subject.text:
        job.notes.append(
            "Most passes skip a function that is `optnone`. "
            "Remove that, or compile with `-Xclang -disable-O0-optnone`."
        )
    plugins = [f"-load-pass-plugin={plugin}" for plugin in job.plugins]
    return await job.run(opt, [*plugins, *pipeline, *arguments], text)


async def _part_of(job: Job, module: str) -> str:
    return "".join(await gathered(job.file, job.subject.part_of(module)))


async def _ir(job: Job) -> str:
    outcome = await _opt(job, "-S")
    printed, start, rest = outcome.stdout.partition(_MODULE_START)
    job.messages = outcome.stderr + (printed if start else "")  # A pass may print to `outs()`.
    return await _part_of(job, start + rest or printed)


async def _diff(job: Job) -> str:
    """The old side goes through `opt` too, since its printer alone adds and drops things."""
    new = await _ir(job)
    old = await _part_of(job, (await job.run(await job.tool("opt"), ["-S"])).stdout)
    return unified_text(compare(old, new), "before", "after") or "No change.\n"


async def _pipeline(job: Job) -> str:
    name = job.subject.name
    only = [f"-filter-print-funcs={names.bare(name)}"] if name and "," not in name else []
    try:
        outcome = await _opt(job, "-disable-output", "-print-changed", *only)
    except Failure as failure:
        if _BANNER in failure.outcome.stderr:
            job.partial = _ABOUT_OTHERS.sub("", failure.outcome.stderr)
        raise
    return _ABOUT_OTHERS.sub("", outcome.stderr)


async def _assembly(job: Job) -> str:
    llc = await job.tool("llc")
    job.name_command(llc, [])
    if not re.search(r"^\s*target\s+triple\b", job.subject.text, re.MULTILINE):
        job.notes.append("The file has no `target triple`, so this is for llc's default target.")
    outcome = await job.run(llc, [])
    job.messages = outcome.stderr
    return outcome.stdout


async def _evolution(job: Job) -> str:
    opt, arguments = await job.tool("opt"), [f"-passes={evolution.PASS}"]
    job.name_command(opt, arguments)
    job.subject.notes.clear()  # Linkage does not matter here.
    text = evolution.analysable(job.subject.text)
    outcome = await job.run(opt, [*arguments, "-disable-output"], text)
    assert job.subject.function
    return evolution.answer(outcome.stderr, job.subject.function, job.request.value)


def remarks_file(file: OpenFile) -> Path | None:
    """As clang and rustc name it."""
    path = file.path and file.path.with_suffix(".opt.yaml")
    return path if path and path.is_file() else None


async def _remarks(job: Job) -> str:
    found = remarks.records(await _remarks_as_yaml(job), job.subject.name)
    if len(found) > _MAX_REMARKS:
        job.notes.append(f"Only the first {_MAX_REMARKS:,} of {len(found):,} remarks were read.")
    placed = map(remarks.Placer(job.subject).diagnostic, remarks.parsed(found[:_MAX_REMARKS]))
    line_of = job.file.document.buffer.range
    distinct = {
        (line_of(d.span).start.line, d.message): d for d in await gathered(job.file, placed) if d
    }
    job.diagnostics = list(distinct.values())
    listed = sorted(distinct, key=lambda each: each[0])
    return (
        "".join(f"{job.path}:{line + 1}: {message}\n" for line, message in listed)
        or "No remarks.\n"
    )


async def _remarks_as_yaml(job: Job) -> str:
    if job.request.passes:
        # LLVM's errors must be about the lines that the user wrote.
        await job.run(await job.tool("opt"), ["-disable-output"])
        text = remarks.with_line_locations(job.subject)
        outcome = await _opt(job, "-disable-output", "-pass-remarks-output=-", text=text)
        return outcome.stdout
    path = remarks_file(job.file)
    if path is None:
        raise Refusal("the .opt.yaml file is gone")
    job.watched(path)
    job.title = f"{path.name}, on {job.request.function or 'the module'}"
    job.subject.notes.clear()
    try:
        return path.read_text("utf-8", "replace")
    except OSError as error:
        raise Refusal(f"cannot read {path}: {error.strerror}") from None


async def _blame(job: Job) -> str:
    from ll_lsp import blame  # Slow to import.
    from ll_lsp.blame import report

    first, *others = opt_arguments(job.request.passes or "")
    is_list = not first.startswith("-passes=")
    request = blame.Request(
        job.path,
        job.subject.text,
        shlex.join([first, *others]) if is_list else first.removeprefix("-passes="),
        job.server.toolchain_at(job.file.path),
        plugins=tuple(map(str, job.plugins)),
        arguments=() if is_list else tuple(others),
        runs=job.request.runs,
        pinned=job.file.document.pinned,
        cwd=job.server.folder_at(job.file.path),
    )
    job.title = f"Blame for {job.request.passes}, on the module as it was when you asked"
    search = await blame.Search.start(request, job.progress)
    verdict = await search.verdict()
    lines = [*report.about_input(verdict.undefined_behaviour), *report.as_text(verdict), ""]
    return "\n".join(lines)


IR = View(".passes.ll", _ir)
DIFF = View(".passes.diff", _diff)
PIPELINE = View(".pipeline.ll", _pipeline)
ASSEMBLY = View(".s", _assembly, needs_callees=False)
EVOLUTION = View(".scev.txt", _evolution, needs_callees=False)
REMARKS = View(".remarks.txt", _remarks)
BLAME = View(".blame.diff", _blame, follows=False)
