"""Reduces a test to one of its RUN lines, and the earlier ones that prepare for it."""

from itertools import pairwise

from ll_lsp import lazy
from ll_lsp.lit.reading import LitTest
from ll_lsp.lit.script import RunLine
from ll_lsp.lit.shell import Command, is_hidden
from ll_lsp.lit.text import Text

_MOVING = ("cd", "pushd", "popd")
_SETTING = (*_MOVING, "export", "unset", "umask", "ulimit")
_TEMPORARY = lazy.regex(r"%\{?[/:]?[tT]")
_OUTPUT_FLAG = lazy.regex(r"-[-\w]*(?<!disable-)(?:output|file|dir)")
_REDIRECTION = lazy.regex(r"(?<![\w>])[0-9&]?>>?\s*(?!&|/dev/null)[^\s>]")


def with_one_line(test: LitTest, chosen: RunLine) -> str:
    """The text in which the other RUN lines are comments. Every line keeps its number."""
    earlier = test.run_lines[: test.run_lines.index(chosen)]
    has_moved = any(command.tool in _MOVING for line in earlier for command in _commands(line))
    written = {word.text for line in earlier for c in _commands(line) for word in _outputs(c)}
    needs_files = has_moved or any(_may_name(command, written) for command in _commands(chosen))
    kept = [chosen, *(line for line in earlier if _sets(line) or (needs_files and _writes(line)))]
    dropped = [span for line in test.run_lines if line not in kept for span in line.lines]
    texts = {chunk: chunk.text for chunk in test.chunks}
    for chunk, start, end in (span.locate() for span in reversed(dropped)):
        texts[chunk] = f"{texts[chunk][:start]}COM:{texts[chunk][end:]}"
    return "".join(texts.values())


def _commands(line: RunLine) -> list[Command]:
    return [command for pipeline in line.pipelines for command in pipeline]


def _may_name(command: Command, written: set[str]) -> bool:
    """Whether it may name a temporary file, or one of `written`."""
    words = (command.program, *command.arguments, command.stdin, command.stdout)
    texts = [word.text for word in words if word]
    return any(
        _TEMPORARY.search(t) or is_hidden(t) or t.rpartition("=")[2] in written for t in texts
    )


def _outputs(command: Command) -> list[Text]:
    pairs = pairwise(command.arguments)
    values = (value for flag, value in pairs if _OUTPUT_FLAG.fullmatch(flag.text))
    words = (command.stdout, *command.values("o"), *values)
    return [word for word in words if word and word.text[:1] != "-" and word.text != "/dev/null"]


def _sets(line: RunLine) -> bool:
    return any(command.tool in _SETTING for command in _commands(line))


def _writes(line: RunLine) -> bool:
    """A line is taken to, unless it ends in FileCheck and names no output."""
    return (
        any(pipeline[-1].tool != "FileCheck" for pipeline in line.pipelines)
        or any(_REDIRECTION.search(span.text) for span in line.lines)
        or any(map(_names_output, _commands(line)))
    )


def _names_output(command: Command) -> bool:
    if command.tool == "FileCheck":
        return False
    flags = (word.text for word in command.arguments if word.text.startswith("-"))
    return command.tool == "tee" or bool(_outputs(command)) or any(map(_TEMPORARY.search, flags))
