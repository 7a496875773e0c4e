"""What a log's check reports. These are plain values, so no dump has to stay in memory."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from ll_lsp.checking import Severity


class LogRange(NamedTuple):
    """A stretch of one line of the log. All count from 0."""

    line: int
    start: int
    end: int
    text: str
    """The whole line."""

    @staticmethod
    def within(text: str, first_line: int, row: int, columns: tuple[int, int] | None) -> "LogRange":
        """On one row of a text; without `columns`, all of the row but its indentation."""
        own = text.split("\n", row + 1)[row]
        start, end = columns or (len(own) - len(own.lstrip()), len(own))
        return LogRange(first_line + row, min(start, len(own)), min(end, len(own)), own)


class Remark(NamedTuple):
    place: LogRange
    message: str


class Origin(StrEnum):
    PASS = "pass"
    GAP = "gap"
    """Several passes ran between the last sound dump and the first faulty one."""
    INPUT = "input"
    """The log has no earlier dump of the function."""


@dataclass(eq=False)
class Fault:
    code: str
    severity: Severity
    function: str | None
    place: LogRange
    message: str
    """It starts with who is to blame."""
    origin: Origin
    passes: tuple[str, ...]
    """The culprit; for a gap, those of the possible culprits that the log names."""
    related: list[Remark] = field(default_factory=list)

    @property
    def culprit(self) -> str | None:
        return self.passes[0] if self.origin is Origin.PASS else None
