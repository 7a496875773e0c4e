"""The text that `sed` makes of a test which is a template, and the way back to the test's own."""

from collections.abc import Iterator
from itertools import takewhile
from math import prod
from typing import NamedTuple

from ll_lsp import lazy
from ll_lsp.lit.reading import LitTest
from ll_lsp.lit.shell import Command, is_hidden, is_own_path

_SUBSTITUTE = lazy.regex(r"\s*s([^\w\s\\])((?:(?!\1).)+)\1((?:(?!\1).)*)\1(g?)\s*(?:;|$)")
_PLAIN = lazy.regex(r"(\^?)((?:[^\\.*\[^$]|\\[].*\[^$])+)")
_PLAIN_IF_EXTENDED = lazy.regex(r"(\^?)((?:[^\\.*\[^$+?(){|]|\\[].*\[^$+?(){}|])+)")
"""Text in which each character that sed would treat specially is escaped, but for a first `^`."""
_MAX_GROWTH = 10_000
"""Substitutions that feed each other could otherwise fill the memory."""


class Replacement(NamedTuple):
    old: str
    new: str
    is_global: bool
    """Otherwise only the first in each line is replaced."""
    is_anchored: bool = False
    """Whether it holds only at the start of a line."""

    def applied(self, line: str) -> str:
        if self.is_anchored and not line.startswith(self.old):
            return line
        return line.replace(self.old, self.new, -1 if self.is_global else 1)

    def column_before(self, line: str, column: int, is_end: bool) -> int:
        """Where a column of `applied(line)` is in `line`. A replaced word is taken whole."""
        growth, start = 0, line.find(self.old)
        if self.is_anchored and start:
            return column
        while 0 <= start < column - growth + (not is_end):
            if column - growth < start + len(self.new) + is_end:
                return start + len(self.old) * is_end
            growth += len(self.new) - len(self.old)
            start = line.find(self.old, start + len(self.old)) if self.is_global else -1
        return column - growth


class Template(NamedTuple):
    replacements: tuple[Replacement, ...]

    def applied(self, text: str) -> str:
        """It keeps the number of lines."""
        for replacement in self.replacements:
            text = "\n".join(map(replacement.applied, text.split("\n")))
        return text

    def column_before(self, line: str, column: int, is_end: bool) -> int:
        """Where a column of the substituted line is in `line`, which is as it was written."""
        stages = [line]
        for replacement in self.replacements[:-1]:
            stages.append(replacement.applied(stages[-1]))
        for replacement, before in zip(self.replacements[::-1], stages[::-1], strict=True):
            column = replacement.column_before(before, column, is_end)
        return column


def template_of(test: LitTest) -> Template | None:
    """The literal substitutions of the first command that reads the test, if that is `sed`."""
    if not any("sed" in line.span.text for line in test.lines):
        return None
    for pipeline in (pipeline for line in test.run_lines for pipeline in line.pipelines):
        if pipeline[0].reads_test:
            rest = pipeline[1:] if pipeline[0].tool == "cat" else pipeline
            editors = takewhile(lambda command: command.tool == "sed", rest)
            found = tuple(each for command in editors for each in _replacements(command))
            return Template(found) if found and _growth(found) <= _MAX_GROWTH else None
    return None


def _growth(replacements: tuple[Replacement, ...]) -> float:
    """At most how many times longer they make a text, counting those that feed a later one."""
    return prod(
        max(len(each.new) / len(each.old), 1)
        for index, each in enumerate(replacements, 1)
        if any(later.old in each.new for later in replacements[index:])
    )


def _replacements(sed: Command) -> Iterator[Replacement]:
    """Leaves out any command of sed's that is not `s` with plain text on both sides."""
    words = [word.text for word in sed.arguments]
    plain = _PLAIN_IF_EXTENDED if "-E" in words or "-r" in words else _PLAIN
    scripts = [value.text for value in sed.values("e", "expression")]
    operands = [word for word in words if not word.startswith("-") and not is_own_path(word)]
    for script in scripts or operands[:1]:
        end = 0
        while found := _SUBSTITUTE.match(script, end):
            _, old, new, flag = found.groups()
            old, new, end = old.replace("%%", "%"), new.replace("%%", "%"), found.end()
            text = plain.fullmatch(old)
            if text and not ({*new} & {*"\\&"} or is_hidden(found[0])):
                is_anchored, old = bool(text[1]), text[2].replace("\\", "")
                yield Replacement(old, new, bool(flag) and not is_anchored, is_anchored)
