"""`ll-lsp show`."""

import argparse

from ll_lsp.checking import Diagnostic, engine
from ll_lsp.checking.selection import Selection
from ll_lsp.cli import bitcode, options, patches
from ll_lsp.cli.errors import CannotRun
from ll_lsp.ide.reading import view
from ll_lsp.ide.reading.choosing import functions_called, names_like
from ll_lsp.model import Document
from ll_lsp.rules.verify.unreadable_file import why_unreadable
from ll_lsp.syntax import Span
from ll_lsp.workspace import checker


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("path", metavar="FILE", help="IR, bitcode or a pass log, or - for stdin")
    parser.add_argument(
        "--function",
        metavar="NAME",
        help="only the functions with this name: mangled, short, or the end of a short one",
    )
    parser.add_argument(
        "-n",
        "--line-numbers",
        action="store_true",
        help="start each line with its number in the file",
    )
    options.add_llvm_version(parser)
    options.add_llvm_path(parser)


def run(arguments: argparse.Namespace) -> int:
    path = arguments.path
    text = bitcode.read_ir(path, arguments.llvm_path)
    document = Document(text, options.pinned_release(path, arguments.llvm_version))
    if unreadable := why_unreadable(document.buffer):
        raise CannotRun(f"{path}: {unreadable.message}")
    only = None if arguments.function is None else _chosen(document, path, arguments.function)
    faults = _faults(document, options.settings_of(path).settings.selection, only)
    buffer = document.buffer
    width = len(str(buffer.line_count))
    for index, piece in enumerate(view.pieces(document, faults, only)):
        shown = piece.text
        if arguments.line_numbers:
            first, lines = buffer.first_line(piece.chunk) + 1, shown.split("\n")
            pairs = zip(piece.lines, lines, strict=False)
            shown = "".join(f"{first + number:{width}}  {line}\n" for number, line in pairs)
        patches.write_exactly("\n" * bool(only and index) + shown)
    print(end="", flush=True)
    return 0


def _chosen(document: Document, path: str, name: str) -> list[Span]:
    if found := functions_called(document, name):
        return found
    guesses = " or ".join(f"`{guess}`" for guess in names_like(document, name))
    advice = f" (did you mean {guesses}?)" if guesses else ""
    raise CannotRun(f"{path}: no function is called `{name}`{advice}")


def _faults(document: Document, selection: Selection, only: list[Span] | None) -> list[Diagnostic]:
    """For a few functions of a large module, the rest of it is not checked."""
    if only is None or not any(module.is_large for module in document.modules):
        return checker.reported(document, selection)
    found = []
    for chunk in {span.chunk for span in only}:
        if module := document.module_of(chunk):
            found += engine.check_chunk(module, chunk, selection.checks)
    return selection.apply(document, found)
