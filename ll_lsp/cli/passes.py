"""`ll-lsp passes`."""

import argparse
import io
import re
import sys
from collections.abc import Iterator
from typing import BinaryIO

from ll_lsp.cli import options, terminal, timeline
from ll_lsp.cli.errors import CannotRun
from ll_lsp.model.logs.dumps import global_name
from ll_lsp.model.logs.history import History
from ll_lsp.passlog.investigation import Investigation
from ll_lsp.rules.verify.unreadable_file import why_not_text
from ll_lsp.syntax import banners, names
from ll_lsp.workspace import files

_BLOCK = 1 << 18
_DIFF = re.compile(
    r"\n+(?:\*\*\* IR for function |(?:\x1b\[3[12]m)?[-+ ](?:[\n\x1b]|# Machine code ))"
)
"""How an entry of `-print-changed=diff` or `=cdiff` starts."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "log", metavar="LOG", help="what -print-after-all or the like printed, or - for stdin"
    )
    parser.add_argument("--function", metavar="NAME", help="report on this function alone")
    parser.add_argument("--diff", action="store_true", help="show what each pass changed")
    parser.add_argument("--format", choices=["text", "json"], default="text")
    options.add_llvm_version(parser)
    parser.epilog = "Exits with 0 if the log shows no fault, 1 if it does, 2 on failure."


def run(arguments: argparse.Namespace) -> int:
    path, wanted = arguments.log, arguments.function
    function = wanted and global_name(names.bare(wanted) if wanted[0] == "@" else wanted)
    investigation = Investigation(options.pinned_release(path, arguments.llvm_version))
    history, rows = History(), []
    with sys.stdin.buffer if path == files.STANDARD_INPUT else open(path, "rb") as stream:
        entries = banners.entries(_blocks(stream))
        for entry in terminal.with_progress(entries, None, "dumps"):
            if entry.line == 0 and (reason := why_not_text(entry.text)):
                raise CannotRun(f"{path}: {reason}")
            if entry.banner and _DIFF.match(entry.text):
                raise CannotRun(
                    f"{path} has diffs, which ll-lsp does not read; write it with plain "
                    "`-print-changed`, and use `ll-lsp passes --diff` to see the changes"
                )
            step = history.take(entry)
            investigation.take(step, entry.text)
            if row := timeline.row_of(step, function, arguments.diff):
                rows.append(row)
    faults = [fault for fault in investigation.finish() if function in (None, fault.function)]
    if not rows and not faults:
        raise CannotRun(
            f"{path} has no dump of `{function}`; give the name as the log has it"
            if function
            else f"{path} has no IR dumps; write one with `opt -print-changed … 2> LOG`"
        )
    if arguments.format == "json":
        sys.stdout.write(timeline.as_json(faults, rows))
    else:
        lines = timeline.as_text(path, faults, rows, terminal.painter(sys.stdout))
        sys.stdout.writelines(f"{line}\n" for line in lines)
    sys.stdout.flush()
    return int(bool(faults))


def _blocks(stream: BinaryIO) -> Iterator[str]:
    text = io.TextIOWrapper(stream, "utf-8-sig", "surrogateescape")
    while block := text.read(_BLOCK):
        yield block + text.readline()
