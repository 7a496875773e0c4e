"""Runs the ordinary checks on one version of a function, against what its log has shown so far."""

import hashlib
import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from ll_lsp import lazy
from ll_lsp.analysis.call_mismatches import ABI_ATTRIBUTES, convention_of
from ll_lsp.checking import Diagnostic, Severity, engine
from ll_lsp.checking.registry import Checks, all_rules, checks_for
from ll_lsp.llvm import DEFAULT
from ll_lsp.model.logs.dumps import Version, globals_in
from ll_lsp.model.logs.fragment import Stage
from ll_lsp.model.logs.steps import Change, Run
from ll_lsp.passlog.certainty import MISMATCHES, UNDEFINED_BEHAVIOUR, is_unconditional
from ll_lsp.store import release as releases
from ll_lsp.store.fragments import StageStore
from ll_lsp.syntax import Chunk, Statement, ast
from ll_lsp.syntax.chunks import line_of
from ll_lsp.syntax.patterns import LOOSE_NAME

VISIBLE_IN_LOOPS = MISMATCHES | {"placeholder"}
"""The other checks need the whole function."""
WHOLE_MODULE = ""
"""Stands among the names that a finding rests on, for the types and the data layout."""

_UNDEFINED = UNDEFINED_BEHAVIOUR - MISMATCHES - {"optimised-away"}
"""`optimised-away` is left out: the optimiser treats dead code as it does a fault."""
_LOCAL = lazy.regex(f"%{LOOSE_NAME}")
_NUMBERED = lazy.regex(r"%[0-9]+\b")
_NUMBERED_PARAMETER = lazy.regex(r"(?<=[^,] )%[0-9]+(?=[,)])")
_ABOUT_LEAVING = lazy.regex("`(?:nounwind|noreturn)`")
_LOOP_HEADER = "define void @0() {"
_WORTH_READING_IN_LOOP = lazy.regex(r"<badref>|<null|(?:call|invoke) [^@\n]*@(?!llvm\.)")

Key = tuple[str, str]
"""The same for one fault in every dump, however its values are numbered."""


class Found(NamedTuple):
    code: str
    severity: Severity
    message: str
    row: int
    columns: tuple[int, int]
    rests_on: frozenset[str]
    """The names without whose earlier dumps it would not have been found."""

    @property
    def is_undefined_behaviour(self) -> bool:
        return self.code in _UNDEFINED and self.severity is not Severity.ERROR


Findings = dict[Key, list[Found]]


class Examiner:
    def __init__(self, run: Run, pinned: int | None) -> None:
        self._run = run
        self._pinned = pinned
        self._evidence = releases.Evidence()
        self._lent: dict[str, Chunk] = {}
        self._stage = Stage(StageStore(pinned or DEFAULT, False), self._lend)
        self._type_changes = 0
        self._last: dict[str, tuple[Version, object, Findings | None]] = {}
        self._sound: set[bytes] = set()

    @property
    def releases(self) -> tuple[int, int]:
        """The release that the log is judged by, and the oldest that could have written it."""
        return self._stage.release, self._pinned or min(self._evidence.readers)

    def note(self, change: Change) -> None:
        """Call it for each change of an entity, before examining anything of the same dump."""
        before, after = (p and p.version.interface for p in (change.before, change.after))
        if before != after:
            self._stage.store.forget(change.name, self._lent.pop(change.name, None))
            # LLVM stops printing a type once nothing uses it, which affects no function.
            self._type_changes += change.name[0] not in "@$" and change.after is not None

    def _lend(self, name: str) -> Chunk | None:
        piece = self._run.latest.get(name)
        if piece and name not in self._lent:
            ending = "\n}\n" if piece.version.is_definition else "\n"
            self._lent[name] = Chunk(piece.version.head + ending)
        return self._lent.get(name)

    def examine(self, version: Version) -> Findings | None:
        """A version's findings; None if it does not parse, as when other output got into it."""
        latest = self._run.latest
        used = [latest[n].version.interface if n in latest else "" for n in version.globals]
        context = self._type_changes, used
        last = self._last.get(version.name)
        if last is None or last[0] is not version or last[1] != context:
            body = "".join(version.text.partition("\n")[1:])
            last = version, context, self._examine_once(f"{version.head}{body}\n", context)
            self._last[version.name] = last
        return last[2]

    def _examine_once(self, text: str, context: object) -> Findings | None:
        """A function often returns to an earlier text, as when LCSSA's phis come and go."""
        case = f"{self.releases}{context}{text}".encode("utf-8", "surrogatepass")
        digest = hashlib.blake2b(case, digest_size=16).digest()
        if digest in self._sound:
            return {}
        findings = self.examine_text(text)
        if findings == {}:
            self._sound.add(digest)
        return findings

    def examine_loop(self, loop: Version) -> Findings:
        if not _WORTH_READING_IN_LOOP.search(loop.text):
            return {}
        return self.examine_text(f"{_LOOP_HEADER}{loop.text}\n}}\n", VISIBLE_IN_LOOPS) or {}

    def calling_rules(self, version: Version) -> object:
        """What of a function's header its calls must agree with."""
        header = self._alone(Chunk(version.head + "\n}\n")).find(version.name, ast.FunctionHeader)
        return header and _call_interface(header.node)

    def _alone(self, chunk: Chunk) -> Stage:
        store = StageStore(self._stage.release, self._stage.typed_pointers)
        store.show(chunk)
        return Stage(store, lambda name: None)

    def examine_text(self, text: str, only: frozenset[str] | None = None) -> Findings | None:
        """The findings in one entity's text, or `only` those with some codes."""
        chunk = Chunk(text)
        self._show(chunk)
        if self._stage.section(chunk).may_hold(ast.Broken):
            return _unnamed_definitions(chunk) or None
        faults = [d for d in _faults(self._stage, chunk) if only is None or d.code in only]
        findings: Findings = {}
        for found in self._confirmed(chunk, faults) if faults else ():
            findings.setdefault((found.code, _LOCAL.sub("%", found.message)), []).append(found)
        return findings

    def _show(self, chunk: Chunk) -> None:
        stage = self._stage
        stage.store.show(chunk)
        evidence = releases.Evidence.combined([self._evidence, stage.section(chunk).evidence])
        if evidence == self._evidence or not evidence.readers:
            return
        self._evidence = evidence
        release = self._pinned or releases.apparent_release(evidence)
        typed = evidence.typed_pointers and releases.has_typed_pointers(evidence, release)
        if (release, typed) != (stage.release, stage.typed_pointers):
            self._stage = Stage(StageStore(release, typed), self._lend)
            self._stage.store.show(chunk)

    def _confirmed(self, chunk: Chunk, faults: list[Diagnostic]) -> Iterator[Found]:
        """A log does not name its release, so a fault must hold in the oldest it could be, too."""
        older = Stage(StageStore(self.releases[1], self._stage.typed_pointers), self._lend)
        older.store.show(chunk)
        in_older = {(d.code, d.span.start) for d in _faults(older, chunk)}
        by_itself = {(d.code, d.span.start) for d in _faults(self._alone(chunk), chunk)}
        for fault in sorted(faults, key=lambda d: d.span.start):
            span = fault.span
            if (fault.code, span.start) not in in_older:
                continue
            start, end = chunk.line_start(span.start), chunk.line_end(span.start)
            rests_on: frozenset[str] = frozenset()
            if (fault.code, span.start) not in by_itself:
                known = globals_in(chunk.text[start:end]) & self._run.latest.keys()
                rests_on = frozenset(known or [WHOLE_MODULE])
            if _NUMBERED.search(fault.message) and any(map(self._has_numbered_type, rests_on)):
                continue
            columns = span.start - start, min(span.end, end) - start
            row = line_of(chunk, span.start)
            yield Found(fault.code, fault.severity, fault.message, row, columns, rests_on)

    def _has_numbered_type(self, name: str) -> bool:
        """Each dump numbers the unnamed types afresh, so those of two cannot be compared."""
        if name == WHOLE_MODULE:
            return "%0" in self._run.latest
        version = self._run.latest[name].version
        head = _NUMBERED_PARAMETER.sub("", version.head) if version.is_definition else version.head
        return _NUMBERED.search(head) is not None


@cache
def _checks() -> Checks:
    """Those that can find something that `counts`."""
    errors = {code for code, rule in all_rules().items() if rule.severity is Severity.ERROR}
    others = {"invalid-debug-info", "funclet-mismatch"}
    return checks_for(frozenset({*errors, *MISMATCHES, *_UNDEFINED, *others}))


def _faults(stage: Stage, chunk: Chunk) -> list[Diagnostic]:
    found = engine.check_chunk(stage, chunk, _checks())
    return [each for each in found if each.span.chunk is chunk and counts(each)]


def counts(diagnostic: Diagnostic) -> bool:
    """Whether a sound pass never leaves this in sound IR."""
    if diagnostic.severity is Severity.ERROR:
        # Metadata without a number is printed by its address, and is not at fault.
        return diagnostic.code != "internal-error" and not diagnostic.span.text.startswith("<0x")
    if diagnostic.code in MISMATCHES:
        return diagnostic.severity is Severity.WARNING
    if diagnostic.code == "funclet-mismatch":
        # Sound passes let funclets share a block, and a dump hides an intrinsic call's `nounwind`.
        is_shared = " can run " in diagnostic.message
        return not is_shared and not diagnostic.span.text.startswith("@llvm.")
    if diagnostic.code == "broken-promise" and "undefined behaviour" not in diagnostic.message:
        # An inlined callee leaves its `ret` or `resume` on paths that are never taken.
        is_left = _ABOUT_LEAVING.search(diagnostic.message) and not is_unconditional(diagnostic)
        return diagnostic.severity is Severity.WARNING and not is_left
    return _is_undefined_at_once(diagnostic) and is_unconditional(diagnostic)


def _is_undefined_at_once(diagnostic: Diagnostic) -> bool:
    """Sound pipelines make `poison` and pass dead addresses around, to no effect."""
    anchor = diagnostic.span.anchor
    if diagnostic.code == "outside-lifetime":
        return isinstance(anchor, Statement) and isinstance(anchor.node, ast.Store)
    if diagnostic.code == "broken-promise" and diagnostic.message.startswith("`undef`"):
        return False  # It stands for an unused argument or result, until a later pass drops it.
    says_so = diagnostic.code in _UNDEFINED and "undefined behaviour" in diagnostic.message
    return says_so or diagnostic.code == "invalid-access"


def _unnamed_definitions(chunk: Chunk) -> Findings:
    """The placeholders in a function that they have made unreadable."""
    found = re.search(r"<badref>|<null operand!>", chunk.text)
    if found is None:
        return {}
    message = f"`{found[0]}` is what LLVM prints for a value that is missing or in no function"
    start = chunk.line_start(found.start())
    columns = found.start() - start, found.end() - start
    row = line_of(chunk, start)
    placeholder = Found("placeholder", Severity.ERROR, message, row, columns, frozenset())
    return {(placeholder.code, message): [placeholder]}


def _call_interface(header: ast.FunctionHeader) -> object:
    written = [header.result_attributes, *(item.attributes for item in header.parameters)]
    passing = [
        [a.name for a in each if isinstance(a, ast.Attribute) and a.name in ABI_ATTRIBUTES]
        for each in written
    ]
    return convention_of(header), header.signature, passing
