"""The `ll-lsp` command."""

import argparse
import atexit
import importlib
import io
import os
import sys
import traceback
from collections.abc import Sequence

from ll_lsp import __version__
from ll_lsp.cli.errors import CANNOT_RUN, CannotRun, complain
from ll_lsp.store import collector

_COMMANDS = {
    "check": "report what is wrong with IR files, and fix it",
    "format": "give IR files the layout that LLVM prints",
    "show": "print a module without its metadata, and with short names",
    "diff": "compare two versions of a module, whatever their numbering",
    "explain": "show a rule's page, or list the rules",
    "trace": "show where a value can go, or where it can come from",
    "effects": "show what an instruction reads and writes, and whether it can move",
    "graph": "write control flow, calls or a value's trace as DOT or Mermaid",
    "passes": "name the pass in a log that broke the IR, and show what each changed",
    "blame": "run a pipeline, and name the pass that crashes, breaks the IR or miscompiles",
}
"""Each is a module of this package with `add_arguments(parser)` and `run(arguments) -> int`."""

_INTERRUPTED = 130


def main(argv: Sequence[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else argv
    collector.set_pace(collector.BULK)
    atexit.register(collector.freeze)  # Python's last collection would only delay the exit.
    _prepare_streams()
    if sys.stdout is None:
        complain("standard output is closed")
        return CANNOT_RUN
    try:
        if "blame" in argv[:1]:
            from ll_lsp.cli.blame import for_argparse

            argv = for_argparse(argv)
        arguments = _parser(argv).parse_args(argv)
        status: int = arguments.run(arguments)
        return status
    except OSError as error:
        if error.filename:
            complain(f"cannot read {error.filename}: {error.strerror}")
        elif not isinstance(error, BrokenPipeError):  # The reader has left, as `head` does.
            complain(error.strerror or str(error))
        # Python would try any unwritten output again at its last flush, and exit with 120.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return CANNOT_RUN
    except CannotRun as error:
        complain(str(error))
        return CANNOT_RUN
    except KeyboardInterrupt:
        return _INTERRUPTED
    except Exception:
        traceback.print_exc()
        return CANNOT_RUN  # Python's own status, 1, would say that the IR has faults.


def _prepare_streams() -> None:
    if sys.stderr is None:  # `print` would take that to mean standard output.
        sys.stderr = open(os.devnull, "w")  # noqa: SIM115
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            encoding = stream.encoding if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace")


def _parser(argv: Sequence[str]) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="ll-lsp",
        description="A language server and checker for LLVM IR. Without a command, the server.",
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"ll-lsp {__version__}")
    parser.add_argument(
        "--stdio", action="store_true", help="serve on standard input and output (the default)"
    )
    parser.add_argument(
        "--clientProcessId", type=int, metavar="ID", help="serve only while this process runs"
    )
    parser.set_defaults(run=_serve)
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for name, summary in _COMMANDS.items():
        description = f"{summary[0].upper()}{summary[1:]}."
        own = commands.add_parser(name, help=summary, description=description, allow_abbrev=False)
        if name in argv:  # No command pays for another's imports.
            command = importlib.import_module(f"{__package__}.{name}")
            command.add_arguments(own)
            own.set_defaults(run=command.run)
    return parser


def _serve(arguments: argparse.Namespace) -> int:
    collector.set_pace(collector.STARTING)
    from ll_lsp.server.main import serve  # Importing lsprotocol takes 0.4 s.
    from ll_lsp.workspace.files import standard_input

    if standard_input().isatty():
        complain("waiting for an editor on standard input; see `ll-lsp --help` for the commands")
    return serve(client=arguments.clientProcessId)
