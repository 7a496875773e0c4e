"""Faults that only a dump of the whole module shows: those in metadata, and in callees' bodies.

Checking a module costs far more than reading its dump. So a long log has only some of its dumps
checked, and each finding is then followed back to the first dump that has it.
"""

import zlib
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from ll_lsp import lazy
from ll_lsp.checking import Diagnostic, Severity, engine
from ll_lsp.checking.registry import checks_for
from ll_lsp.model import Document
from ll_lsp.model.logs.coverage import Coverage
from ll_lsp.model.logs.dumps import loosely
from ll_lsp.model.logs.steps import Run, Step
from ll_lsp.passlog.examiner import Examiner, counts
from ll_lsp.passlog.faults import Fault, LogRange, Origin
from ll_lsp.syntax.banners import Banner, When
from ll_lsp.syntax.patterns import LOOSE_NAME

DEBUG_INFO = frozenset({"missing-debug-location", "invalid-debug-info"})
_CODES = DEBUG_INFO | {"invalid-attachment", "broken-promise"}

_ALWAYS_CHECKED = 100_000
"""Every dump is checked until this many characters have been."""
_STRIDE = 100
"""After that, one dump is checked in this many, and the last."""
_MAX_HELD = 100_000_000
_ADVICE = "`-print-changed -print-module-scope` would name the pass"
_LOCAL = lazy.regex(f"%{LOOSE_NAME}")
_MODULE = ""
"""The one name that this file's `Coverage` knows."""


class _Key(NamedTuple):
    function: str | None
    code: str
    message: str


class _Found(NamedTuple):
    severity: Severity
    place: LogRange
    message: str


@dataclass(eq=False)
class _Held:
    step: Step
    packed: bytes
    """Its text, compressed: most are never read again."""
    size: int
    passes: tuple[str, ...]
    """Those that have run since the previous dump of the module."""
    is_first: bool
    is_bracketed: bool
    findings: dict[_Key, _Found] | None = None


class ModuleWatch:
    def __init__(self, run: Run, examiner: Examiner) -> None:
        self._run = run
        self._examiner = examiner
        self._coverage = Coverage()
        self._held: list[_Held] = []
        self._text = ""
        self._previous: Banner | None = None
        self._checked = 0
        self._first: dict[_Key, tuple[_Held, _Found]] = {}

    def take(self, step: Step, text: str) -> None:
        banner, dump = step.banner, step.dump
        if banner is None or step.is_machine_code:
            return
        is_whole = dump.module_id is not None and not dump.is_cut_short
        if is_whole:
            if text != self._text:
                passes = self._coverage.suspects(_MODULE, banner, is_new=False)
                is_bracketed = self._previous == banner._replace(when=When.BEFORE)
                packed = zlib.compress(text.encode("utf-8", "surrogatepass"), 1)
                self._hold(_Held(step, packed, len(text), passes, not self._text, is_bracketed))
            self._text, self._previous = text, banner
            self._coverage.saw_everything()
        self._coverage.note(banner, [], banner.when is When.AFTER and not is_whole)

    def faults(self, known: list[Fault]) -> Iterator[Fault]:
        """Those that are not `known`, and are no copy or effect of an earlier one."""
        self._check_held()
        seen = {(fault.function, fault.code) for fault in known}
        earliest: dict[str, int] = {}
        for fault in known:
            earliest[fault.code] = min(earliest.get(fault.code, fault.place.line), fault.place.line)
        for key, (held, found) in sorted(self._first.items(), key=lambda item: item[1][1].place):
            # Inlining carries a fault from one function to another.
            is_late = earliest.get(key.code, held.step.line) < held.step.line
            spreads = held.step.banner is not None and not held.step.banner.is_function
            if (key.function, key.code) not in seen and not (is_late and spreads):
                seen.add((key.function, key.code))
                earliest.setdefault(key.code, found.place.line)
                yield self._fault(key, held, found)

    def _hold(self, held: _Held) -> None:
        self._held.append(held)
        size, count = held.size, len(self._held)
        if self._checked + size < _ALWAYS_CHECKED or count >= _STRIDE or count * size > _MAX_HELD:
            self._check_held()

    def _check_held(self) -> None:
        held, self._held = self._held, []
        for key in [k for k in self._findings(held[-1]) if k not in self._first] if held else ():
            first = held[bisect_left(held, True, key=lambda each: key in self._findings(each))]
            self._first[key] = first, self._findings(first)[key]

    def _findings(self, held: _Held) -> dict[_Key, _Found]:
        if held.findings is None:
            self._checked += held.size
            newest, oldest = self._examiner.releases
            held.findings = _check(held, newest)
            if held.findings and oldest != newest:
                confirmed = _check(held, oldest)
                held.findings = {k: each for k, each in held.findings.items() if k in confirmed}
        return held.findings

    def _fault(self, key: _Key, held: _Held, found: _Found) -> Fault:
        passes, banner = held.passes, held.step.banner
        has_gaps = self._run.coverage.is_selective and not held.is_bracketed
        if held.is_first and len(passes) <= 1:
            is_input = banner is not None and banner.when is When.START
            origin, passes = Origin.INPUT, ()
            blame = "came with the input" if is_input else "already in the first dump of the module"
        elif len(passes) == 1 and not has_gaps:
            origin, blame = Origin.PASS, f"introduced by {passes[0]}"
        else:
            origin = Origin.GAP
            blame = f"introduced since the previous dump of the whole module ({_ADVICE})"
        message = f"{blame}: {found.message}"
        return Fault(key.code, found.severity, key.function, found.place, message, origin, passes)


def _check(held: _Held, release: int) -> dict[_Key, _Found]:
    text = zlib.decompress(held.packed).decode("utf-8", "surrogatepass")
    document, checks = Document(text, release), checks_for(_CODES)
    functions = [p for p in held.step.dump.pieces.values() if p.version.is_definition]
    findings: dict[_Key, _Found] = {}
    for module in document.modules:
        steps = [*engine.check_chunks(module, checks), *engine.check_whole(module, checks)]
        for found in filter(_counts, (each for step in steps for each in step)):
            start, end = document.buffer.range(found.span)
            columns = (start.column, end.column) if start.line == end.line else None
            place = LogRange.within(text, held.step.line, start.line, columns)
            around = (p for p in functions if 0 <= place.line - p.line <= p.text.count("\n"))
            function = next((piece.version.name for piece in around), None)
            key = _Key(function, found.code, _LOCAL.sub("%", loosely(found.message)))
            findings.setdefault(key, _Found(found.severity, place, found.message))
    return findings


def _counts(found: Diagnostic) -> bool:
    if found.code in DEBUG_INFO:
        return found.severity is not Severity.HINT
    return found.code in _CODES and counts(found)
