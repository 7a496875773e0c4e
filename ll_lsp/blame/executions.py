"""Reads which passes ran, on what, from what `opt` writes to standard error."""

import re
from collections import deque
from typing import NamedTuple

from ll_lsp import lazy
from ll_lsp.model.logs.dumps import global_name
from ll_lsp.syntax.banners import Banner, When

_LINE = lazy.regex(
    r"""(?:[^@! ].*?)??(?:  # A pass may leave its own last line unfinished.
          BISECT:\ running\ pass\ \((?P<bisect>[0-9]+)\)\ .*
        | \ Running\ pass\ (?P<number>[0-9]+)\ .*
        | \ *Running\ pass:\ (?P<name>.*?)\ on\ (?P<unit>.*?)
            (?P<size>\ \([0-9]+\ (?:instruction|node)s?\))?
        | Executing\ Pass\ '(?P<legacy>.*)'\ on\ (?P<scope>[\w ]+)\ '(?P<subject>.*)'\.\.\.
        | Skipping\ pass\ .*\ on\ (?P<skipped>.*)\ due\ to\ optnone\ attribute
        )\r?\n""",
    re.VERBOSE,
)
_BEFORE = lazy.regex(r"(?:; )?\*\*\* IR Dump Before (.*?) \*\*\*")
_VERIFIERS = ("VerifierPass", "Module Verifier")
_NO_TRANSFORM = lazy.regex(
    r"(?:Print\w+Pass|BitcodeWriterPass|DevirtSCCRepeatedPass|ModuleInlinerWrapperPass)$"
    r"|(?:\w*PassManager|\w+PassAdaptor)\b|Print [\w ]+ IR$|Bitcode Writer$"
)
_BOOKKEEPING = lazy.regex(
    r"(?:Running|Invalidating|Clearing all) analysis|Skipping pass|BISECT: |\[[-0-9]+ [0-9:.]+\] "
)
_STACK = ("PLEASE submit a bug report", "Stack dump:")
_LAST_WORDS = 6
_LONGEST_LINE = 300


class Execution(NamedTuple):
    name: str
    """As in a dump's banner."""
    functions: tuple[str, ...]
    """The bare names of those that it ran on; none for a module."""
    limit: int
    """The least `-opt-bisect-limit` at which it runs, after all that precede it."""
    is_optional: bool
    """Whether that option can skip it."""
    number: int | None
    """What `-print-pass-numbers` calls it."""
    position: int
    """Its place among all that the pass manager announces, whichever dumps are asked for."""

    @property
    def function(self) -> str | None:
        return global_name(self.functions[0]) if len(self.functions) == 1 else None


class Reader:
    """Takes the lines of `-debug-pass-manager`, or the legacy `-debug-pass=Executions`.

    The legacy manager announces analyses too. Only a transform follows a `-print-before-all` dump.
    """

    def __init__(self) -> None:
        self.executions: list[Execution] = []
        self.position = 0
        self.is_verifying = False
        """Whether the verifier is what ran last."""
        self.optnone: set[str] = set()
        self.size_of_last = 0
        """How much has been written since the last pass began."""
        self._last_words: deque[str] = deque(maxlen=_LAST_WORDS)
        self._is_in_stack = False
        self._limit, self._is_optional = 0, False
        self._number: int | None = None
        self._banner = ""
        self._functions: tuple[str, ...] = ()
        self._has_sizes = False

    @property
    def last_words(self) -> list[str]:
        """What `opt` said last, without its stack."""
        return list(self._last_words)

    def take(self, line: str) -> bool:
        """Whether the line is the pass manager's own."""
        self.size_of_last += len(line)
        is_likely = "ing pass" in line or "Executing Pass" in line
        if is_likely and (found := _LINE.fullmatch(line)):
            self._take_announcement(found)
            return True
        if _BOOKKEEPING.match(line):
            return True
        if line.startswith(_STACK):
            self._is_in_stack = True
        elif line[0] == "}" and self.executions:  # The end of a dumped function.
            self._last_words.clear()
        elif before := _BEFORE.match(line):
            self._banner = before[1]
        elif not (self._is_in_stack or line.isspace()):
            self._last_words.append(line[:_LONGEST_LINE].rstrip())
        return False

    def _take_announcement(self, found: re.Match[str]) -> None:
        name = found["name"] or found["legacy"]
        if found["bisect"]:
            self._limit, self._is_optional = int(found["bisect"]), True
        elif found["number"]:
            self._number = int(found["number"])
        elif found["skipped"]:
            self.optnone.add(found["skipped"])
        elif name in _VERIFIERS:
            self.is_verifying = True
        elif not _NO_TRANSFORM.match(name):
            self.position += 1
            self._note_functions(found)
            if found["name"] or self._banner.startswith(name):
                self._add(found["name"] or self._banner)
        if name:
            self._is_optional, self._number, self._banner = False, None, ""

    def _note_functions(self, found: re.Match[str]) -> None:
        """A loop is in the function that was last prepared for it."""
        if found["legacy"]:
            if found["scope"] != "Loop":
                self._functions = (found["subject"],) if found["scope"] == "Function" else ()
            return
        banner = Banner(When.RUNNING, found["name"], found["unit"])
        self._has_sizes |= bool(found["size"])
        is_named_loop = self._has_sizes and not found["size"] and banner.is_function
        if not (banner.is_loop or is_named_loop):
            self._functions = tuple(banner.functions)

    def _add(self, name: str) -> None:
        self.executions.append(
            Execution(
                name, self._functions, self._limit, self._is_optional, self._number, self.position
            )
        )
        self.is_verifying, self.size_of_last = False, 0
        self._last_words.clear()
