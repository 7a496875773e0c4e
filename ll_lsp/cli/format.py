"""`ll-lsp format`."""

import argparse
import sys

from ll_lsp.checking import counted
from ll_lsp.cli import inputs, patches, terminal
from ll_lsp.cli.errors import CANNOT_RUN, CannotRun, complain
from ll_lsp.edit.printing import applied
from ll_lsp.ide.formatting import formatted
from ll_lsp.model import Document
from ll_lsp.rules.verify.unreadable_file import why_not_ir
from ll_lsp.workspace import files
from ll_lsp.workspace.display import printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    inputs.add_arguments(parser)
    parser.add_argument(
        "--check", action="store_true", help="name the files that would change, and change nothing"
    )
    parser.add_argument(
        "--diff", action="store_true", help="print what would change, and change nothing"
    )
    parser.epilog = "Exits with 1 if --check or --diff finds a change, 2 on failure, and else 0."


def run(arguments: argparse.Namespace) -> int:
    given, is_trial = inputs.Inputs(arguments.paths), arguments.check or arguments.diff
    changed: list[str] = []
    for path in terminal.with_progress(iter(given.paths), len(given.paths), "files"):
        try:
            changed += [path] * _format(path, is_trial, arguments.diff)
        except CannotRun as error:
            given.failures.append(str(error))
    for path in changed if arguments.check and not arguments.diff else ():
        print(printable(path))
    sys.stdout.flush()
    for failure in given.failures:
        complain(failure)
    given.tell_of_skipped()
    verb = "Would format" if is_trial else "Formatted"
    print(f"{verb} {len(changed):,} of {counted(len(given.paths), 'file')}.", file=sys.stderr)
    return CANNOT_RUN if given.failures else int(is_trial and bool(changed))


def _format(path: str, is_trial: bool, prints_diff: bool) -> bool:
    """Whether the text changes."""
    try:
        text = files.read_text(path)
    except OSError as error:
        raise CannotRun(f"cannot read {path}: {error.strerror}") from error
    document = Document(text)
    unreadable = "it is a `.mir` file, which is YAML" if document.mir else why_not_ir(document)
    new = text if unreadable else applied(document, formatted(document), text)
    if prints_diff:
        patches.write_exactly(patches.diff(path, text, new))
    elif path == files.STANDARD_INPUT and not is_trial:
        patches.write_exactly(new)  # A filter must not swallow its input, whatever that is.
    elif new != text and not is_trial:
        try:
            files.rewrite(path, text, new)
        except OSError as error:
            raise CannotRun(f"cannot format {path}: {error.strerror}") from error
    if unreadable:
        raise CannotRun(f"cannot format {path}: {unreadable}")
    return new != text
