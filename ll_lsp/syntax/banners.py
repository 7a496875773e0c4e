"""Cuts a pass log into entries: a banner, and whatever was printed before the next one."""

import re
from collections.abc import Iterable, Iterator
from enum import StrEnum
from sys import intern
from typing import NamedTuple

from ll_lsp import lazy

BANNER_START = r"(?:[;#] )?\*\*\* (?:IR (?:Dump|Pass|Deleted) |Dump of (?:Module )?IR )"
BAD_MACHINE_CODE = "\n*** Bad machine code: "
"""How the machine verifier starts each complaint."""

_BOUNDARY = lazy.regex(rf"\n(?={BANNER_START}| Running pass [0-9]+ )")
_BANNER = lazy.regex(
    r"""(?P<mark>[;#]\ )?\*\*\*\ (?:
          IR\ Dump\ At\ (?P<start>Start):?
        | IR\ (?:Dump|Deleted)\ (?P<when>Before|After)\ (?:[0-9]+-)?(?P<subject>.*?)
            (?:\ (?P<remark>omitted\ because\ no\ change|filtered\ out|\(invalidated\)))?
        | IR\ Pass\ (?P<lost>.*?)\ invalidated
        | Dump\ of\ (?:Module\ )?IR\ Before\ Last\ Pass\ (?P<last>.*?)\ (?:Started|Filtered\ Out)
        )\ \*\*\*(?:\ \(function:\ (?P<function>.*)\)|\ \(loop:.*|:)?
    | \ Running\ pass\ (?P<number>[0-9]{1,18})\ (?P<running>.*)""",
    re.VERBOSE,
)
_LEGACY = lazy.regex(r"(?P<name>.* \([-\w]*\))(?: on (?P<unit>.*))?")


class When(StrEnum):
    START = "start"
    BEFORE = "before"
    AFTER = "after"
    CRASH = "crash"
    """Before the pass that was running when LLVM crashed."""
    UNCHANGED = "unchanged"
    """After a pass that changed nothing, with no dump."""
    HIDDEN = "hidden"
    """After a pass that may have changed something, with no dump."""
    RUNNING = "running"
    """A line of `-print-pass-numbers`, which comes before each pass, dumped or not."""


class Banner(NamedTuple):
    when: When
    pass_name: str = ""
    unit: str = ""
    """What the pass ran on, as written; the legacy pass manager seldom says."""
    mark: str = ""
    """The comment sign before it. `-print-changed` writes none."""
    number: int = 0

    @property
    def is_comment(self) -> bool:
        return self.mark == ";"

    @property
    def is_loop(self) -> bool:
        return self.unit.startswith(("loop %", "Loop at depth ", "Parallel Loop at depth "))

    @property
    def is_function(self) -> bool:
        """Whether it says that the pass ran on one function, or on a loop in one."""
        return bool(self.functions) and not self.unit.startswith("(")

    @property
    def functions(self) -> list[str]:
        """The bare names of the functions that the unit is, or is in, where it says."""
        if self.is_loop:
            owner = self.unit.partition(" in function ")[2]
            return [owner] if owner else []
        if self.unit.startswith("(") and self.unit.endswith(")"):
            return self.unit[1:-1].split(", ")
        return [self.unit] if self.unit not in ("", "[module]") else []


class Entry(NamedTuple):
    line: int
    """Counted from 0."""
    banner: Banner | None
    """None for what precedes the first banner, and for one that tells us nothing."""
    text: str
    """It starts just after the banner, on the same line."""


def entries(blocks: Iterable[str]) -> Iterator[Entry]:
    """`blocks` are the log in pieces of whole lines, each line ended by `\\n` alone."""
    line = 0
    for text in _stretches(blocks):
        found = _BANNER.match(text)
        yield Entry(line, _banner(found), text[found.end() :]) if found else Entry(line, None, text)
        line += text.count("\n")


def _stretches(blocks: Iterable[str]) -> Iterator[str]:
    held: list[str] = []
    for block in blocks:
        start = 0
        for boundary in _BOUNDARY.finditer("\n" + block):
            held.append(block[start : boundary.start()])
            yield "".join(held)
            held, start = [], boundary.start()
        held.append(block[start:])
    yield "".join(held)


def _banner(found: re.Match[str]) -> Banner:
    mark = (found["mark"] or "").strip()
    if found["start"]:
        return Banner(When.START)
    if found["lost"]:
        return Banner(When.HIDDEN, found["lost"])
    if found["last"]:
        return Banner(When.CRASH, found["last"], "", mark)
    if found["number"]:
        return Banner(When.RUNNING, *_subject(found["running"]), number=int(found["number"]))
    name, unit = _subject(found["subject"] or "")
    when = When.BEFORE if found["when"] == "Before" else When.AFTER
    if found["remark"]:
        when = When.UNCHANGED if found["remark"].startswith("omitted") else When.HIDDEN
    return Banner(when, intern(name), intern(unit or found["function"] or ""), mark)


def _subject(text: str) -> tuple[str, str]:
    """A pass and its unit. A legacy pass is a description, which may itself hold " on "."""
    name, _, unit = text.partition(" on ")
    is_class = " " not in name or name.endswith(">")
    if not is_class and (legacy := _LEGACY.fullmatch(text)):
        return legacy["name"], legacy["unit"] or ""
    return name, unit
