"""What a rule is made of: its description, its findings and their fixes."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from ll_lsp.edit import Change
from ll_lsp.edit.changes import Place
from ll_lsp.llvm import ALL, Releases
from ll_lsp.model import Module
from ll_lsp.syntax import Span, Statement


class Severity(StrEnum):
    ERROR = "error"
    """LLVM rejects the file."""
    WARNING = "warning"
    """LLVM accepts it, but it is undefined, silently loses something or is almost surely a bug."""
    INFO = "info"
    HINT = "hint"
    """Worth knowing."""


class Fix(NamedTuple):
    title: str
    edits: Iterable[Change]
    """If they are a list that shifts numbers, the title will say so. Others use `titled`.

    Every listing makes a list anew, so edits that take a search, or may be many, come from a
    generator or `edits.later`, which runs only when the fix is applied.
    """
    safe: bool = False
    """Whether it can neither change what a correct program does nor guess at intent."""
    key: Hashable = None
    """The same for each finding that offers this very fix, so that `--fix` works it out once."""


class Related(NamedTuple):
    place: Place
    message: str


Fixes = Callable[[], Iterable[Fix]]
"""Best first. `check` calls it for each finding that it shows, so they must share any search."""


class Finding(NamedTuple):
    rule: "Rule"
    place: Place
    message: str
    severity: Severity
    releases: Releases
    related: tuple[Related, ...]
    fixes: Fixes | None
    unless: Callable[[Statement], bool] | None = None
    """Lets off some statements of a form, for a check that runs once per form."""


RULES: dict[str, "Rule"] = {}


@dataclass(frozen=True, eq=False)
class Rule:
    """A diagnostic code and its page. Making one registers it."""

    code: str
    severity: Severity
    summary: str
    """One sentence that starts with "Reports"."""
    why: str
    bad: str
    """A whole module with this finding and no other error or warning."""
    good: str
    """The same module, mended."""
    fix: str = ""
    """What its fixes do, and why they are safe or not."""
    release: int | None = None
    """The release to pin for the examples, if they need one."""
    fades: bool = False
    """Whether it marks dead code, which editors grey out."""
    ends_check: bool = False
    """Whether no other rule can run where it is found. Such a rule cannot be left unselected."""
    summarise: "Callable[[Module, list[Span]], Finding | None] | None" = None
    """Given the places of all of its findings in a module, it may give one to stand for them."""

    def __post_init__(self) -> None:
        if RULES.setdefault(self.code, self) is not self:
            raise ValueError(f"two rules have the code {self.code}")

    def at(
        self,
        place: Place,
        message: str,
        *,
        severity: Severity | None = None,
        releases: Releases = ALL,
        related: Iterable[Related] = (),
        fixes: Fixes | None = None,
    ) -> Finding:
        """A finding that holds in `releases`; the engine drops it when judging by another.

        The message must depend on nothing but what the check read: no line numbers.
        """
        severity = severity or self.severity
        return Finding(self, place, message, severity, releases, tuple(related), fixes)
