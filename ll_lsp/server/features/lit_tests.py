"""The commands that run a lit test and update its check lines, with their lenses and actions."""

import asyncio
from collections.abc import Coroutine, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lsprotocol import types
from pygls.uris import to_fs_path

from ll_lsp.edit import Refusal
from ll_lsp.ide.cursor import cursor_at
from ll_lsp.ide.differences import edits_between
from ll_lsp.ide.lit_updates import with_function_from
from ll_lsp.ide.lit_verdicts import verdict
from ll_lsp.ide.short_names import short_name
from ll_lsp.lit import RunLine, lit_test
from ll_lsp.lit.one_line import with_one_line
from ll_lsp.llvm import DEFAULT
from ll_lsp.model import Document, Function
from ll_lsp.rules.filecheck.failure import FAILURE
from ll_lsp.server import checking
from ll_lsp.server.open_file import OpenFile
from ll_lsp.server.progress import show_while_running
from ll_lsp.server.refusals import refusals_reported
from ll_lsp.server.results import Result, source_name
from ll_lsp.server.server import Server
from ll_lsp.syntax import Buffer, Position, names
from ll_lsp.toolchain import ToolError
from ll_lsp.toolchain.lit_tests import updating
from ll_lsp.toolchain.lit_tests.running import run_test
from ll_lsp.workspace.files import read_text

RUN = "ll-lsp.runTest"
UPDATE = "ll-lsp.updateChecks"

_MAX_LINE_LENSES = 200


@dataclass
class Arguments:
    uri: str
    line: int | None = None
    """Narrows the command to the RUN line or the function that is there."""
    output: bool = False
    wait: bool = False


def register(server: Server) -> None:
    running: dict[tuple[str, str], asyncio.Task[None]] = {}

    def start(command: str, file: OpenFile, title: str, work: Coroutine[Any, Any, None]) -> None:
        """Some clients block until a command answers, so the outcome comes as a message.

        Two runs of one test would share its temporary files, so the later replaces the earlier.
        """
        key = command, file.uri
        if key in running:
            running[key].cancel()
        task = running[key] = server.spawn(_warning_of_refusals(server, work))
        server.spawn(show_while_running(server, f"{title} {source_name(file)}", task))

    @server.command(RUN)
    async def run(ls: Server, arguments: Arguments) -> dict[str, object] | None:
        await server.settings_known.wait()
        if arguments.wait:
            with refusals_reported():
                return await _run(server, arguments)
        file = server.file(arguments.uri)
        start(RUN, file, "Running", _run_and_tell(server, arguments))
        return None

    @server.command(UPDATE)
    async def update(ls: Server, arguments: Arguments) -> None:
        await server.settings_known.wait()
        file = server.file(arguments.uri)
        start(UPDATE, file, "Updating", _update(server, file, arguments.line))


async def _warning_of_refusals(server: Server, work: Coroutine[Any, Any, None]) -> None:
    try:
        await work
    except (Refusal, ToolError, OSError) as refusal:
        server.warn(names.as_unicode(f"ll-lsp: {refusal}"))


# Offers


def lenses(server: Server, file: OpenFile) -> Iterator[types.CodeLens]:
    lines = _run_lines(file)
    if lines and _script(server, file):
        start = types.Range(types.Position(0, 0), types.Position(0, 0))
        yield types.CodeLens(start, _command("Update checks", UPDATE, file))
    for line in lines[:1]:
        yield types.CodeLens(file.range(line.lines[0]), _command("Run test", RUN, file))
    for line in lines[:_MAX_LINE_LENSES] if len(lines) > 1 else ():
        where = file.range(line.lines[0])
        yield types.CodeLens(where, _command("Run line", RUN, file, line=where.start.line))


def offers(server: Server, file: OpenFile, position: Position) -> list[types.CodeAction]:
    """On a comment or a function's header, which is where a test's own lines are."""
    buffer, lines = file.document.buffer, _run_lines(file)
    if not lines or not buffer.line(position.line).lstrip().startswith((";", "define")):
        return []
    commands = [
        _command("Run this test", RUN, file),
        _command("Run this test and show its output", RUN, file, output=True),
    ]
    if len(lines) > 1 and _run_line_at(buffer, position.line):
        commands.insert(1, _command("Run this RUN line", RUN, file, line=position.line))
    if _script(server, file):
        if function := _function_at(file.document, position.line):
            title = names.as_unicode(f"Update the checks of {short_name(function.name)}")
            commands.append(_command(title, UPDATE, file, line=position.line))
        commands.append(_command("Update all checks", UPDATE, file))
    return [types.CodeAction(command.title, command=command) for command in commands]


def _command(title: str, name: str, file: OpenFile, **options: object) -> types.Command:
    return types.Command(title, name, arguments=[{"uri": file.uri, **options}])


def _run_lines(file: OpenFile) -> list[RunLine]:
    return [] if file.document.log else lit_test(file.document.buffer).run_lines


def _run_line_at(buffer: Buffer, number: int) -> RunLine | None:
    for line in lit_test(buffer).run_lines:
        if any(buffer.range(span).start.line == number for span in line.lines):
            return line
    return None


def _function_at(document: Document, line: int) -> Function | None:
    cursor = cursor_at(document, Position(max(line, 0), 0))
    return cursor.function if cursor else None


def _script(server: Server, file: OpenFile) -> Path | None:
    name = updating.script_named(file.document.buffer.line(0))
    return updating.find_script(name, file.path, server.toolchain_at(file.path)) if name else None


def _release(document: Document) -> int:
    return min((module.release for module in document.modules), default=DEFAULT)


# Running


async def _run_and_tell(server: Server, arguments: Arguments) -> None:
    answer = await _run(server, arguments)
    (server.warn if answer["status"] == "failed" else server.tell)(str(answer["summary"]))


async def _run(server: Server, arguments: Arguments) -> dict[str, object]:
    file = server.files.get(arguments.uri)
    path = file.path if file else Path(to_fs_path(arguments.uri) or "")
    name = source_name(file) if file else path and path.name
    # The user may edit the open document while lit runs.
    text = file.document.buffer.text if file else _read(path)
    document = Document(text, server.settings_at(path).settings.pinned)
    buffer, text = document.buffer, document.buffer.text
    if not lit_test(buffer).run_lines:
        raise Refusal(f"{name} has no RUN line")
    if arguments.line is not None:
        chosen = _run_line_at(buffer, arguments.line)
        if chosen is None:
            raise Refusal("put the cursor on a RUN line")
        text = with_one_line(lit_test(buffer), chosen)
        name = f"The RUN line at {name}:{arguments.line + 1}"
    version = file and file.version
    report = await run_test(path, text, server.toolchain_at(path), _release(document))
    if is_current := file and not file.is_closed and file.version == version:
        buffer = file.document.buffer
    is_whole = arguments.line is None
    found = verdict(buffer, str(path), report.code, report.output, is_whole=is_whole)
    summary = f"{name} {found.summary}" + (
        " (before the last edit)" * bool(file and not is_current)
    )
    output = f"{summary}\nConfiguration: {report.config or 'minimal'}\n\n{report.output}"
    failures = [
        {"line": buffer.range(each.span).start.line, "message": names.as_unicode(each.message)}
        for each in found.diagnostics
    ]
    if file and is_current:
        await checking.show_external(server, file, FAILURE.code, found.diagnostics)
    if file and arguments.output:
        Result(server, file, ".lit.txt", lambda: None).show(output)
    return {
        "status": found.status,
        "summary": names.as_unicode(summary),
        "output": names.as_unicode(output),
        "seconds": report.seconds,
        "failures": failures,
    }


def _read(path: Path | None) -> str:
    try:
        return read_text(str(path))
    except OSError as error:
        raise Refusal(f"cannot read {path}: {error.strerror}") from None


# Updating


async def _update(server: Server, file: OpenFile, line: int | None) -> None:
    await file.is_ready.wait()
    document, version, script = file.document, file.version, _script(server, file)
    if script is None:
        raise Refusal(_why_no_script(file))
    function = None if line is None else _function_at(document, line)
    if line is not None and function is None:
        raise Refusal("put the cursor in a function")
    toolchain, text = server.toolchain_at(file.path), document.buffer.text
    bare = names.bare(function.name) if function else None
    update = await updating.update(script, file.path, text, bare, toolchain, _release(document))
    if file.is_closed or file.version != version:
        raise Refusal(f"the text changed while {script.name} ran, so its result was dropped")
    new = with_function_from(update.text, document, function) if function else update.text
    edits = list(edits_between(file.document.buffer, Buffer(new).text)) if new != text else []
    if edits:
        params = types.ApplyWorkspaceEditParams(server.workspace_edit(file, edits), "Update checks")
        if not (await server.workspace_apply_edit_async(params)).applied:
            raise Refusal(f"the editor did not apply the result of {script.name}")
    outcome = "updated the checks" if edits else "changed nothing"
    message = names.as_unicode(f"{script.name} {outcome}, with {update.tool}. {update.warnings}")
    (server.warn if update.warnings else server.tell)(message.strip())


def _why_no_script(file: OpenFile) -> str:
    if name := updating.script_named(file.document.buffer.line(0)):
        return (
            f"cannot find {name}; open the test in a checkout of LLVM, or set `llvmPath` to a "
            "build of one"
        )
    return "the first line names none of LLVM's update scripts"
