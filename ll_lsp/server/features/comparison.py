"""The `ll-lsp.compare` command, which gives an editor what it needs to show a diff."""

from pathlib import Path

from pygls.exceptions import JsonRpcInvalidParams
from pygls.uris import to_fs_path

from ll_lsp.diff import aligned, compare, unified_text
from ll_lsp.edit import Refusal
from ll_lsp.ide.passes import changes, diffs
from ll_lsp.rules.verify.unreadable_file import why_not_text
from ll_lsp.server.open_file import OpenFile
from ll_lsp.server.refusals import refusals_reported
from ll_lsp.server.server import Server
from ll_lsp.syntax.names import as_unicode
from ll_lsp.toolchain import ToolError
from ll_lsp.toolchain.git import committed_text
from ll_lsp.workspace import files

COMMAND = "ll-lsp.compare"

_USAGE = f"{COMMAND} takes an object with a `uri`, and perhaps an `old` URI or a log's `line`"


def register(server: Server) -> None:
    @server.command(COMMAND)
    async def run(ls: Server, *arguments: object) -> dict[str, str]:
        with refusals_reported():
            match arguments:
                case [{"uri": str(uri), "line": int(line)}] if line >= 0:
                    answer = _in_log(server.file(uri), line)
                case [{"uri": str(uri), "old": str(old)}]:
                    answer = _with(server.file(uri), _name(old), _text_of(server, old))
                case [{"uri": str(uri), **others}] if others.keys().isdisjoint(("old", "line")):
                    file = server.file(uri)
                    answer = _with(file, f"{_name(uri)} (HEAD)", await _committed(file))
                case _:
                    raise JsonRpcInvalidParams(_USAGE)
        return {key: as_unicode(value) for key, value in answer.items()}


def _in_log(file: OpenFile, line: int) -> dict[str, str]:
    log = file.document.log
    if log is None:
        raise Refusal("this is not a pass log")
    change = changes.change_at(log, line)
    if change is None:
        raise Refusal("the log has no earlier version of a function here")
    old, new = diffs.side_by_side(change)
    title = f"{', '.join(diffs.passes_of(change)) or 'Changes'} on {change.name or 'a function'}"
    return {"title": title, "old": old, "new": new, "unified": diffs.diff_of(change)}


def _with(file: OpenFile, old_name: str, old: str) -> dict[str, str]:
    if problem := why_not_text(old):
        raise Refusal(f"cannot compare with {old_name}: {problem}")
    name = _name(file.uri)
    diff = compare(as_unicode(old).removeprefix("\ufeff"), file.document.buffer.text)
    unified = unified_text(diff, old_name, name)
    return {"title": f"{old_name} ↔ {name}", "old": aligned(diff), "unified": unified}


def _name(uri: str) -> str:
    return Path(to_fs_path(uri) or uri).name


def _text_of(server: Server, uri: str) -> str:
    """With what has not been saved, if it is open."""
    path = Path(found) if (found := to_fs_path(uri)) else None
    for file in server.files.values():
        if file.uri == uri or (path and file.path == path):
            return file.document.buffer.text
    if path is None or not path.is_file():
        raise Refusal(f"there is no file {path or uri}")
    try:
        return files.read_text(str(path))
    except OSError as error:
        raise Refusal(f"cannot read {path}: {error.strerror}") from None


async def _committed(file: OpenFile) -> str:
    if file.path is None:
        raise Refusal("this text is not a file, so git has no version of it")
    try:
        return await committed_text(file.path)
    except ToolError as error:
        raise Refusal(str(error)) from None
