"""Prints changed IR, whole or as a patch."""

import difflib
import sys
from pathlib import Path

from ll_lsp import lazy
from ll_lsp.workspace import display, files

_LINE = lazy.regex(r"[^\n]*\n|[^\n]+")


def diff(path: str, old: str, new: str) -> str:
    if old == new:
        return ""
    # `git apply` refuses `./`, an absolute path and a symbolic link.
    if path != files.STANDARD_INPUT and (real := Path(path).resolve()).is_relative_to(Path.cwd()):
        path = real.relative_to(Path.cwd()).as_posix()
    name = path + "\t" * (" " in path)  # The tab tells `patch` where such a name ends.
    lines = difflib.unified_diff(_LINE.findall(old), _LINE.findall(new), name, name)
    return "".join(
        line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n" for line in lines
    )


def write_exactly(text: str) -> None:
    """Byte for byte, unless a terminal would obey some of the bytes."""
    if sys.stdout.isatty():
        lines = text.replace("\r\n", "\n").split("\n")
        sys.stdout.write("\n".join(map(display.printable, lines)))
    else:
        sys.stdout.buffer.write(files.encoded(text))
