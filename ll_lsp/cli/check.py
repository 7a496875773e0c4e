"""`ll-lsp check`."""

import argparse
import sys
from collections import Counter
from collections.abc import Iterator, Sequence

from ll_lsp.checking import Severity
from ll_lsp.cli import inputs, options, patches, terminal
from ll_lsp.cli.errors import CANNOT_RUN, CannotRun, complain
from ll_lsp.cli.jobs import Action, Job, Outcome, run_all
from ll_lsp.cli.machine_formats import FORMATS
from ll_lsp.ide.markup import counted
from ll_lsp.workspace import files, settings, text_format
from ll_lsp.workspace.report import Entry


def add_arguments(parser: argparse.ArgumentParser) -> None:
    inputs.add_arguments(parser)
    parser.add_argument("--format", choices=["text", *FORMATS], default="text")
    options.add_llvm_version(parser)
    options.add_llvm_path(parser)
    for flag, meaning in (("--select", "report only these"), ("--ignore", "do not report these")):
        parser.add_argument(
            flag,
            type=options.argument_type(_codes),
            action="extend",
            metavar="CODES",
            help=f"{meaning} rules (codes separated by commas)",
        )
    parser.add_argument("--fix", action="store_true", help="apply the safe fixes, in place")
    parser.add_argument(
        "--unsafe-fixes",
        action="store_true",
        help="with --fix or --diff: apply each finding's preferred fix, safe or not",
    )
    parser.add_argument(
        "--diff", action="store_true", help="print what --fix would change, and change nothing"
    )
    parser.epilog = "Exits with 0 if there is no error or warning, 1 if there is, 2 on failure."


def _codes(text: str) -> frozenset[str]:
    return settings.codes(text.replace(",", " ").split())


def run(arguments: argparse.Namespace) -> int:
    prints_ir = arguments.diff or (arguments.fix and files.STANDARD_INPUT in arguments.paths)
    if prints_ir and arguments.format != "text":
        what = "the diff" if arguments.diff else "the fixed text of `-`"
        raise CannotRun(f"--format {arguments.format} cannot share standard output with {what}")
    if arguments.select == []:
        raise CannotRun("--select names no rule, so nothing would be checked")
    given = inputs.Inputs(arguments.paths)
    jobs = _jobs(arguments, given.paths)
    outcomes = list(terminal.with_progress(run_all(jobs), len(jobs), "files"))
    entries = [entry for outcome in outcomes for entry in outcome.entries]
    pairs = zip(jobs, outcomes, strict=True)
    shown = [entry for job, outcome in pairs for entry in outcome.entries if job.shows(entry)]
    failures = given.failures + [outcome.failure for outcome in outcomes if outcome.failure]
    if prints_ir:
        patches.write_exactly("".join(outcome.output for outcome in outcomes))
    if arguments.format != "text":
        sys.stdout.write(FORMATS[arguments.format](entries, failures))
    elif not arguments.diff:
        stream = sys.stderr if prints_ir else sys.stdout
        paint = terminal.painter(stream)
        stream.writelines(text_format.render(entry, paint) + "\n" for entry in shown)
    sys.stdout.flush()
    for failure in failures:
        complain(failure)
    for path in filter(None, (outcome.unsettled for outcome in outcomes)):
        complain(f"the fixes for {path} do not settle, so what is left needs mending by hand")
    given.tell_of_skipped({job.links for job in jobs if job.links})
    if arguments.format == "text" and (entries or not failures):
        print(*_summary(outcomes, entries, arguments.diff), file=sys.stderr)
        if not arguments.diff and (hidden := len(entries) - len(shown)):
            code = text_format.ONLY_COUNTED
            told = f"Not shown: {counted(hidden, f'`{code}` hint')}; see `--select {code}`."
            print(told, file=sys.stderr)
    if failures:
        return CANNOT_RUN
    unapplied = arguments.diff and any(outcome.fixes for outcome in outcomes)
    return int(unapplied or any(entry.fails for entry in entries))


def _jobs(arguments: argparse.Namespace, paths: list[str]) -> list[Job]:
    flags = settings.Settings(
        arguments.llvm_version,
        None if arguments.select is None else frozenset(arguments.select),
        None if arguments.ignore is None else frozenset(arguments.ignore),
        llvm_path=arguments.llvm_path,
    )
    action: Action = "diff" if arguments.diff else "fix" if arguments.fix else "check"
    jobs = []
    for path in paths:
        own, _, links = options.settings_of(path, flags)
        text = files.read_text(path) if path == files.STANDARD_INPUT else None
        jobs.append(Job(path, own, action, arguments.unsafe_fixes, arguments.format, text, links))
    return jobs


def _summary(outcomes: Sequence[Outcome], entries: Sequence[Entry], is_diff: bool) -> Iterator[str]:
    counts = Counter(entry.severity for entry in entries)
    found = ", ".join(counted(counts[level], level) for level in Severity if counts[level])
    fixes = sum(outcome.fixes for outcome in outcomes)
    if fixes:
        yield f"{'Would apply' if is_diff else 'Applied'} {fixes:,} fix{'es' * (fixes > 1)}."
    left = "" if not fixes else " would be left" if is_diff else " left"
    yield f"Checked {counted(len(outcomes), 'file')}: {found or 'nothing'}{left or ' found'}."
    mendable = [entry for each in outcomes if not each.is_bitcode for entry in each.entries]
    preferred = [entry.fixes[0] for entry in mendable if entry.fails and entry.fixes]
    if safe := sum(fix.safe for fix in preferred):
        yield f"`--fix` mends {safe:,}."
    if len(preferred) > safe:
        yield f"`--fix --unsafe-fixes` mends {len(preferred):,}."
