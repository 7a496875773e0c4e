"""`ll-lsp passes`."""

import argparse
import io
import sys
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import BinaryIO

from ll_lsp.cli import one_function, options, terminal, timeline
from ll_lsp.cli.errors import CannotRun
from ll_lsp.ide.reading.choosing import may_be_called
from ll_lsp.model.logs.history import History
from ll_lsp.model.logs.log import Log
from ll_lsp.passlog.investigation import Investigation
from ll_lsp.passlog.tally import Tally
from ll_lsp.rules.verify.unreadable_file import why_not_text
from ll_lsp.store import collector
from ll_lsp.syntax import Buffer, banners
from ll_lsp.workspace import files
from ll_lsp.workspace.display import printable

_BLOCK = 1 << 18


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "log", metavar="LOG", help="what -print-after-all or the like printed, or - for stdin"
    )
    parser.add_argument("--function", metavar="NAME", help="report on this function alone")
    parser.add_argument("--diff", action="store_true", help="show what each pass changed")
    parser.add_argument(
        "--extract", metavar="LINE", type=int, help="print the dump at this line as a module"
    )
    parser.add_argument("--format", choices=["text", "json"], default="text")
    options.add_llvm_version(parser)
    parser.epilog = "Exits with 0 if the log shows no fault, 1 if it does, 2 on failure."


def run(arguments: argparse.Namespace) -> int:
    path, wanted = arguments.log, arguments.function
    if arguments.extract is not None:
        return _extract(arguments)
    investigation = Investigation(options.pinned_release(path, arguments.llvm_version))
    history, fits = History(), cache(lambda name: may_be_called(name, wanted))
    # What a short name means is known only at the end, so each candidate gets a timeline.
    timelines = defaultdict[str | None, tuple[list[timeline.Row], Tally]](lambda: ([], Tally()))
    with files.standard_input() if path == files.STANDARD_INPUT else open(path, "rb") as stream:
        entries = banners.entries(_blocks(stream))
        for entry in terminal.with_progress(entries, None, "dumps"):
            if entry.line == 0 and (reason := why_not_text(entry.text)):
                raise CannotRun(f"{path}: {reason}")
            step = history.take(entry)
            investigation.take(step, entry.text)
            for name in filter(fits, timeline.names_in(step)) if wanted else [None]:
                if row := timeline.row_of(step, name, arguments.diff):
                    rows, tally = timelines[name]
                    rows.append(row)
                    tally.count(step, investigation.passed_over)
    faults, function = investigation.finish(), None
    if wanted:
        known = filter(None, [*timelines, *(fault.function for fault in faults)])
        if not (function := one_function.chosen(set(known), wanted)):
            raise CannotRun(f"{path} has no dump of `{wanted}`; give the name as the log has it")
        faults = [fault for fault in faults if fault.function == function]
    rows, tally = timelines[function]
    if not rows and not faults:
        raise CannotRun(f"{path} has no IR dumps; write one with `opt -print-changed … 2> LOG`")
    report = timeline.Report(faults, rows, tally, history.bisection.first_skipped)
    if arguments.format == "json":
        sys.stdout.write(timeline.as_json(report))
    else:
        lines = timeline.as_text(path, report, terminal.painter(sys.stdout))
        sys.stdout.writelines(f"{line}\n" for line in lines)
    sys.stdout.flush()
    collector.freeze()  # Collecting at exit would take a tenth of the time.
    return int(bool(faults))


def _extract(arguments: argparse.Namespace) -> int:
    """Exits with 1 if it prints a module that LLVM will not read."""
    from ll_lsp.ide.passes.extraction import extract

    path, line = arguments.log, arguments.extract
    if arguments.function or arguments.diff or arguments.format != "text":
        raise CannotRun("--extract does not go with --function, --diff or --format")
    pinned = options.pinned_release(path, arguments.llvm_version)
    log = Log(Buffer(files.read_text(path).removeprefix("\ufeff")), pinned)
    if not 0 < line <= log.steps[-1].end_line:
        raise CannotRun(f"{path} has no line {line}")
    text, problem = extract(log, line - 1)
    if not text:
        raise CannotRun(f"{path}:{line}: {problem}")
    sys.stdout.buffer.write(files.encoded(text))
    sys.stdout.flush()
    if problem:
        print(printable(f"{path}:{line}: {problem}"), file=sys.stderr)
    return int(bool(problem))


def _blocks(stream: BinaryIO) -> Iterator[str]:
    text = io.TextIOWrapper(stream, "utf-8-sig", "surrogateescape")
    while block := text.read(_BLOCK):
        yield block + text.readline()
