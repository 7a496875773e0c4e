"""What `blame` found."""

from dataclasses import dataclass, field
from enum import StrEnum, auto

from ll_lsp.diff import Diff
from ll_lsp.workspace.report import Entry

HANG = "hang"


class Kind(StrEnum):
    CRASH = auto()
    FAULT = auto()
    BEHAVIOUR = auto()


@dataclass(frozen=True)
class Failure:
    index: int
    """That of the guilty execution of a pass."""
    kind: Kind
    message: str
    code: str | None = None
    """For a fault, the rule that reports it."""
    function: str | None = None
    """Where a fault shows."""
    symptom: str = ""
    """What tells this failure from another of its kind in the same pass, whatever the input."""

    @property
    def is_hang(self) -> bool:
        return self.kind is Kind.CRASH and self.symptom == HANG


@dataclass(frozen=True)
class Culprit:
    pass_name: str
    """As in a dump's banner."""
    function: str | None
    failure: Failure
    diff: Diff | None
    """None if the pass left no IR that can be printed."""
    command: str
    """A line for a shell that reproduces the failure."""


@dataclass
class Verdict:
    culprit: Culprit | None
    executions: int
    """How many times a pass ran."""
    undefined_behaviour: list[Entry]
    """What our checks find in the input."""
    notes: list[str] = field(default_factory=list)
    """What was not looked at."""
    has_compared: bool = False
    """Whether the program or a test was run."""
