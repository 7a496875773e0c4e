"""A finding on its way to being a fault: what it waits for, and how its blame is worded."""

from dataclasses import dataclass, field

from ll_lsp.model.logs.coverage import Coverage
from ll_lsp.model.logs.dumps import Piece, loosely
from ll_lsp.model.logs.steps import Change
from ll_lsp.passlog.examiner import VISIBLE_IN_LOOPS, Found, Key
from ll_lsp.passlog.faults import Fault, LogRange, Origin, Remark
from ll_lsp.syntax.banners import Banner, When

_MAX_NAMED = 4


@dataclass(frozen=True)
class Cause:
    change: Change
    banner: Banner
    """That of the dump which showed the change."""
    is_bracketed: bool
    """Whether a dump from just before the same pass precedes that one."""


@dataclass(eq=False)
class Suspicion:
    function: str
    key: Key
    found: Found
    piece: Piece
    """The first dump of the function that has it."""
    cause: Cause
    awaits: set[str] = field(default_factory=set)
    """The names whose dumps it relies on, and which may have changed out of sight since."""
    related: list[Remark] = field(default_factory=list)

    def fault(self, coverage: Coverage) -> Fault:
        found, change = self.found, self.cause.change
        origin = self._origin(coverage)
        place = place_of(self.piece, found)
        related = list(self.related)
        if change.name != self.function and change.after and not change.is_first:
            related.insert(0, Remark(row_of(change.after, 0), f"`{change.name}` changed here"))
        if origin is Origin.GAP and change.before:
            related.insert(0, Remark(row_of(change.before, 0), "it was still sound in this dump"))
        message = f"{self._blame(origin, coverage)}: {found.message}"
        passes = () if origin is Origin.INPUT else self._passes
        code, severity = found.code, found.severity
        return Fault(code, severity, self.function, place, message, origin, passes, related)

    @property
    def _passes(self) -> tuple[str, ...]:
        """A loop pass is cleared if its dump would have shown the fault, or lacks the block."""
        passes, loops = self.cause.change.passes, self.cause.change.loops
        if loops is None:
            return passes
        above = self.piece.text.split("\n")[1 : self.found.row + 1]
        block = loosely("\n".join(above).rpartition("\n\n")[2])
        is_in_a_loop = any(block in loosely(each) for each in loops.blocks)
        if self.found.code in VISIBLE_IN_LOOPS or not is_in_a_loop:
            return tuple(name for name in passes if name not in loops.passes) or passes
        return passes

    def _origin(self, coverage: Coverage) -> Origin:
        if self.cause.change.is_first:
            return Origin.INPUT
        has_gaps = coverage.is_selective and not self.cause.is_bracketed
        return Origin.GAP if has_gaps or len(self._passes) != 1 else Origin.PASS

    def _blame(self, origin: Origin, coverage: Coverage) -> str:
        banner, passes = self.cause.banner, self._passes
        if origin is Origin.PASS:
            return f"introduced by {passes[0]}"
        if origin is Origin.INPUT and banner.when is When.START:
            return "came with the input"
        if origin is Origin.INPUT:
            earlier = "an earlier pass" if banner.when is not When.AFTER else banner.pass_name
            if coverage.is_selective and banner.when is When.AFTER:
                earlier = f"a pass up to {earlier}"
            return (
                f"already in the first dump of `{self.function}`, so it came with the input "
                f"(or from {earlier}; `-print-changed` would tell)"
            )
        if len(passes) > 1 and not coverage.is_selective:
            named = ", ".join(passes[:_MAX_NAMED]) + (", …" if passes[_MAX_NAMED:] else "")
            return f"introduced by one of {len(passes)} passes with no full dump between ({named})"
        return (
            "introduced since the previous dump, where the log leaves passes out "
            "(`-print-changed` would name the pass)"
        )


def place_of(piece: Piece, found: Found) -> LogRange:
    """A header is checked with its attributes written out, so its columns may be off the line."""
    place = LogRange.within(piece.text, piece.line, found.row, found.columns)
    is_off = place.start == place.end or (found.row == 0 and "#" in place.text[: place.end])
    return row_of(piece, found.row) if is_off else place


def row_of(piece: Piece, row: int) -> LogRange:
    """One whole line of a piece; row 0 is a function's header."""
    return LogRange.within(piece.text, piece.line, row, None)
