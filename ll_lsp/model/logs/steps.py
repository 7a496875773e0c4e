"""What `History` makes of a log: runs, their steps, and the changes that each step shows."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

from ll_lsp.model.logs.coverage import Coverage
from ll_lsp.model.logs.dumps import Dump, Piece
from ll_lsp.model.logs.patches import Patch
from ll_lsp.syntax.banners import Banner, When

NO_DUMP = Dump(None, {}, None, False)


@dataclass
class Loops:
    blocks: set[str] = field(default_factory=set)
    passes: set[str] = field(default_factory=set)
    """The passes whose results those are."""
    changers: tuple[str, ...] = ()
    """Those of them that changed something, in order."""
    latest: Piece | None = None


class Change(NamedTuple):
    name: str
    before: Piece | None
    after: Piece | None
    """None if it was deleted. For a loop pass, only the loop."""
    passes: tuple[str, ...]
    """Those that may have made it, as far as the log tells."""
    is_first: bool = False
    """Whether the log has not shown it before, so that it may have come with the input."""
    loops: Loops | None = None
    """What the dumps of its loops have shown since `before`."""
    numbered: tuple[str, str] | None = None
    """The groups and metadata before and after, if both dumps are of the whole module."""
    same_loop: Piece | None = None
    """For a loop: the previous dump of it, if no other has come since."""
    spans: tuple[str, ...] = ()
    """For a loop without `same_loop`: the other passes that have changed loops since `before`."""

    @property
    def is_of_function(self) -> bool:
        """Whether it is to code, rather than to a variable, a type or a declaration."""
        return any(piece.version.is_code for piece in (self.before, self.after) if piece)


class Run:
    """What a log has shown so far of one compilation of one module."""

    def __init__(self, index: int) -> None:
        self.index = index
        self.latest: dict[str, Piece] = {}
        self.coverage = Coverage()
        self.identity: tuple[str, ...] | None = None
        """Known from its first whole dump on."""
        self.whole = NO_DUMP
        """Its latest dump of the whole module."""
        self.opening: tuple[Banner, str] | None = None
        self.lowered: dict[str, Piece] = {}
        """The latest dump of each function that has become machine code."""
        self.machine_coverage = Coverage()
        self.has_diffs = False
        """Whether it is of `-print-changed=diff`, whose lines are not those of its pieces."""
        self.bodies: dict[str, str] = {}
        """By function, the key of its body after its latest diff; empty once it is deleted."""
        self.has_crashed = False
        self.function: str | None = None
        """The one that passes last ran on."""
        self.loops: dict[str, Loops] = {}
        """By function, since it was last dumped whole."""


@dataclass(eq=False)
class Step:
    run: Run
    line: int
    end_line: int
    """The first line after it."""
    banner: Banner | None
    dump: Dump = NO_DUMP
    changes: list[Change] = field(default_factory=list)
    function: str | None = None
    """The function that a dumped loop is in, or whose machine code is dumped."""
    is_machine_code: bool = False
    patches: list[tuple[Patch, Change]] | None = None
    """Set if it shows IR as a diff: the functions that differ."""
    bisect: int | None = None
    """The number of its pass under `-opt-bisect-limit`."""

    @property
    def is_listed(self) -> bool:
        """Whether it stands for a pass, and so belongs in an outline."""
        return bool(self.banner and self.banner.when is not When.RUNNING)

    @property
    def changed(self) -> bool | None:
        """None where the log cannot tell."""
        if any(not change.is_first for change in self.changes):
            return True
        shows = self.dump.pieces or self.dump.loop or self.is_machine_code
        says_so = self.banner is not None and self.banner.when is When.UNCHANGED
        return False if not self.changes and (shows or says_so) else None
