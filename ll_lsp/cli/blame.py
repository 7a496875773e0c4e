"""`ll-lsp blame`."""

import argparse
import json
import math
import os
import shlex
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

from ll_lsp.blame import Request, Search, report, request
from ll_lsp.blame.reduction import reduce
from ll_lsp.checking import counted
from ll_lsp.cli import bitcode, options, terminal
from ll_lsp.cli.diff import painted
from ll_lsp.cli.errors import CANNOT_RUN, CannotRun, complain
from ll_lsp.rules.verify.unreadable_file import is_bitcode
from ll_lsp.store import collector
from ll_lsp.syntax.names import as_unicode
from ll_lsp.toolchain import Toolchain, ToolError, blocking
from ll_lsp.workspace import files
from ll_lsp.workspace.display import printable

_FOR_OPT = "--for-opt"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s FILE --passes PIPELINE [options] [-- ARGUMENTS FOR OPT]"
    parser.add_argument("path", metavar="FILE", help="IR or bitcode, or - for stdin")
    parser.add_argument(
        "--passes",
        required=True,
        metavar="PIPELINE",
        help="what opt's -passes= takes, or a legacy list such as '-sroa -licm'",
    )
    parser.add_argument(
        "--load-pass-plugin",
        action="append",
        default=[],
        metavar="FILE",
        help="a plugin for opt to load; repeat it for several",
    )
    parser.add_argument(
        "--run", action="store_true", dest="runs", help="compare output and status under lli"
    )
    parser.add_argument(
        "--test",
        type=options.argument_type(_command),
        default=(),
        metavar="COMMAND",
        help="a command that succeeds on good IR, whose path is added or replaces {}",
    )
    parser.add_argument("--reduce", metavar="OUT", help="write a small module that fails alike")
    parser.add_argument(
        "--timeout",
        type=options.argument_type(_seconds),
        default=request.SECONDS,
        metavar="SECONDS",
        help="the longest that one pass, program or test may run (default: %(default)s)",
    )
    parser.add_argument("--format", choices=["text", "json"], default="text")
    parser.add_argument(_FOR_OPT, action="append", default=[], help=argparse.SUPPRESS)
    options.add_llvm_version(parser)
    options.add_llvm_path(parser)
    parser.epilog = "Exits with 0 if there is no culprit, 1 if there is one, and 2 on failure."


def for_argparse(argv: Sequence[str]) -> list[str]:
    """Attaches `opt`'s own flags to ours, as argparse would take them for unknown options."""
    end = argv.index("--") if "--" in argv else len(argv)
    words: list[str] = []
    for word in argv[:end]:
        is_pass = len(word) > 1 and word[0] == "-" and word[1] != "-"
        if words[-1:] == ["--passes"] and is_pass:
            words[-1] = f"--passes={word}"
        elif words and words[-1].startswith("--passes=-") and is_pass:
            words[-1] += f" {shlex.quote(word)}"
        else:
            words.append(word)
    return words + [f"{_FOR_OPT}={word}" for word in argv[end + 1 :]]


def _command(text: str) -> tuple[str, ...]:
    words = shlex.split(text)
    if not words:
        raise ValueError("expected a command")
    if operators := {"|", "||", "&&", ">", "<"}.intersection(words):
        raise ValueError(f"no shell runs it; for `{min(operators)}`, write \"sh -c '… {{}} …'\"")
    return tuple(words)


def _seconds(text: str) -> float:
    if not 0 < float(text) < math.inf:
        raise ValueError(f"expected a positive number, found {text!r}")
    return float(text)


def run(arguments: argparse.Namespace) -> int:
    if not arguments.passes.strip():
        raise CannotRun("--passes names no pass")
    if arguments.reduce is not None:
        _check_writable(arguments.reduce, arguments.path)
    data = files.read_text(arguments.path)
    asked = Request(
        arguments.path,
        bitcode.disassembled(data, arguments.llvm_path) if is_bitcode(data) else data,
        arguments.passes,
        Toolchain(arguments.llvm_path, options.LLVM_PATH),
        plugins=tuple(arguments.load_pass_plugin),
        arguments=tuple(arguments.for_opt),
        runs=arguments.runs,
        test=arguments.test,
        seconds=arguments.timeout,
        pinned=options.pinned_release(arguments.path, arguments.llvm_version),
        bitcode=files.encoded(data) if is_bitcode(data) else None,
    )
    try:
        return blocking(_blame(asked, arguments.reduce, arguments.format == "json"))
    except ToolError as error:
        first, *rest = str(error).split("\n")
        complain(first)
        sys.stderr.writelines(f"  {printable(line)}\n" for line in rest)
        return CANNOT_RUN
    finally:
        collector.freeze()  # Collecting at exit would take as long as a run of the pipeline.


def _check_writable(out: str, path: str) -> None:
    """Says so before the work, which can take minutes."""
    if os.path.exists(out) and os.path.exists(path) and os.path.samefile(out, path):
        raise CannotRun("--reduce would overwrite the input")
    target = out if os.path.exists(out) else os.path.dirname(out) or os.curdir
    if not out or os.path.isdir(out) or not os.access(target, os.W_OK):
        raise CannotRun(f"cannot write {out or 'a file without a name'}")


async def _blame(asked: Request, out: str | None, is_json: bool) -> int:
    paint = terminal.painter(sys.stdout)
    with terminal.progress_line() as show:
        search = await Search.start(asked, show)
    if not is_json:
        _print(report.about_input(search.undefined_behaviour, paint))
    with terminal.progress_line() as search.progress:
        verdict = await search.verdict()
    if not is_json:
        _print(report.as_text(verdict, paint, lambda line: painted(line, paint)))
    reduced = None
    try:
        if out and verdict.culprit:
            with terminal.progress_line() as search.progress:
                text = await reduce(search, verdict.culprit)
            _write(out, text)
            reduced = out
            if not is_json:
                lines = counted(text.count("\n"), "line")
                _print(["", f"Reduced to {lines} in {printable(out)}."])
    finally:  # The culprit is worth having, even if it could not be reduced.
        if is_json:
            whole = report.as_json(verdict) | {"reduced": reduced}
            _print([as_unicode(json.dumps(whole, ensure_ascii=False))])
    return int(verdict.culprit is not None)


def _write(path: str, text: str) -> None:
    try:
        Path(path).write_bytes(files.encoded(text))
    except OSError as error:
        raise CannotRun(f"cannot write {path}: {error.strerror}") from error


def _print(lines: Iterable[str]) -> None:
    sys.stdout.writelines(f"{line}\n" for line in lines)
    sys.stdout.flush()
