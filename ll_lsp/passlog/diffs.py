"""Finds faults in a log of `-print-changed=diff`, which shows bodies without their headers.

Both sides of a diff are checked alike, and a pass is blamed for what only the new side has. An
earlier header may be out of date, since such a log does not show a change to one.
"""

from ll_lsp import lazy
from ll_lsp.model.logs.dumps import Piece, Version
from ll_lsp.model.logs.patches import Side
from ll_lsp.model.logs.steps import Change, Step
from ll_lsp.passlog import consequences
from ll_lsp.passlog.certainty import MISMATCHES
from ll_lsp.passlog.examiner import Examiner, Findings, Found, Key
from ll_lsp.passlog.faults import Fault, LogRange, Origin
from ll_lsp.syntax.banners import Banner
from ll_lsp.syntax.patterns import LOOSE_NAME

_WITHOUT_HEADER = frozenset(
    {
        *("placeholder", "use-not-dominated", "phi-entries", "misplaced-phi", "missing-terminator"),
        *("branch-to-entry", "undefined-label", "type-mismatch", "invalid-operand", "invalid-cast"),
        *("invalid-index", "invalid-case", "invalid-atomic", "invalid-flag", "invalid-alignment"),
        *("immediate-argument", "intrinsic-operand", "undefined-operation", "invalid-access"),
    }
)
"""The codes whose findings hold whatever the parameters and the result are."""
_LABEL = lazy.regex(rf"\n({LOOSE_NAME}):")
_PREDECESSORS = lazy.regex(r"; preds = (.*)")
_TARGET = lazy.regex(r"\blabel %([0-9]+)\b")
_NUMBERED = lazy.regex(r"%([0-9]+)\b")


class DiffWatch:
    def __init__(self, examiner: Examiner) -> None:
        self._faults: list[Fault] = []
        self._examiner = examiner
        self._known: set[Key] = set()
        self._faulty: set[str] = set()

    def take(self, step: Step, text: str) -> bool:
        """Whether every changed function could be read."""
        is_read = True
        for patch, change in step.patches or ():
            if change.after is None or step.banner is None:
                continue
            start = step.run.latest.get(change.name)
            findings = self._examine(change.after, start)
            is_read &= findings is not None
            if not findings:
                continue
            old = (self._examine(change.before, start) if change.before else None) or {}
            count = len(self._faults)
            for key, (found, *_) in findings.items():
                if origin := self._origin(key, found, old, change, step.banner):
                    place = _place(step, text, patch.after, found)
                    self._faults.append(_fault(found, place, origin, change))
                    self._known.add(key)
            if len(self._faults) > count:
                self._faulty.add(change.name)
        return is_read

    def faults(self, known: list[Fault]) -> list[Fault]:
        """Without what the log's first dump, which is no diff, has made `known` already."""
        old = {(fault.function, fault.code) for fault in known}
        return [f for f in self._faults if f.passes or (f.function, f.code) not in old]

    def _examine(self, body: Piece, start: Piece | None) -> Findings | None:
        """`start` is the function as the log's first dump has it."""
        entry = _entry_label(body.version)
        if entry is None:
            return None
        attributes = "null_pointer_is_valid" * (
            start is None or "null_pointer_is_valid" in start.version.attributes
        )
        text = f"define void @0() {attributes} {{ {entry}{body.text}\n}}\n"
        findings = self._examiner.examine_text(text, _WITHOUT_HEADER | MISMATCHES)
        return findings and {
            key: places
            for key, places in findings.items()
            if not text.split("\n")[places[0].row].startswith("  ret ")
        }

    def _origin(
        self, key: Key, found: Found, old: Findings, change: Change, banner: Banner
    ) -> Origin | None:
        """None for a finding that is doubtful, or is a copy or an effect of a known fault."""
        on_function = banner.is_function or banner.is_loop
        if key in self._known and (key in old or not on_function):
            return None
        if change.name in self._faulty and (old or found.is_undefined_behaviour):
            return None
        if found.is_undefined_behaviour and change.after and consequences.is_marked(change.after):
            return None
        if found.rests_on or found.code in MISMATCHES:
            # The callee's header is trusted only if the calls agreed with it until this pass.
            was_called = change.before and found.rests_on <= change.before.version.globals
            differed = any(
                each.code == found.code and each.rests_on & found.rests_on
                for each, *_ in old.values()
            )
            return Origin.PASS if on_function and was_called and not differed else None
        return Origin.INPUT if key in old else Origin.PASS


def _entry_label(body: Version) -> str | None:
    """An entry block's number is not printed, but its successors name it as a predecessor.

    None if blocks are missing: LLVM 14 shows only the first of those that have no name.
    """
    labels = set(_LABEL.findall(body.text))
    missing = set(_NUMBERED.findall(" ".join(_PREDECESSORS.findall(body.text)))) - labels
    has_label = _LABEL.match(body.text) is not None
    if len(missing) + has_label > 1 or not labels.issuperset(_TARGET.findall(body.text)):
        return None
    return "" if has_label else f"{next(iter(missing), 'll-lsp.entry')}:"


def _place(step: Step, text: str, side: Side, found: Found) -> LogRange:
    row = min(found.row, len(side.rows) - 1)
    whole = LogRange.within(text, step.line, side.rows[row], None)
    shift = whole.text.find(side.text.split("\n")[row])
    start, end = (min(shift + column, len(whole.text)) for column in found.columns)
    return whole._replace(start=start, end=end)


def _fault(found: Found, place: LogRange, origin: Origin, change: Change) -> Fault:
    passes = change.passes if origin is Origin.PASS else ()
    blame = f"introduced by {passes[0]}" if passes else "already there before this pass"
    message = f"{blame}: {found.message}".replace("`@0`", "the function")
    return Fault(found.code, found.severity, change.name or None, place, message, origin, passes)
