"""Follows each finding through the dumps of one module, and keeps it once, with its cause."""

from ll_lsp.checking import Severity
from ll_lsp.model.logs.dumps import Piece
from ll_lsp.model.logs.steps import Change, Run, Step
from ll_lsp.passlog import consequences
from ll_lsp.passlog.certainty import MISMATCHES
from ll_lsp.passlog.dropped_attributes import dropped_attributes
from ll_lsp.passlog.examiner import WHOLE_MODULE, Examiner, Findings, Found, Key
from ll_lsp.passlog.faults import Fault, Remark
from ll_lsp.passlog.suspicion import Cause, Suspicion, place_of, row_of
from ll_lsp.passlog.vanished import VANISHED, vanished_globals
from ll_lsp.syntax.banners import Banner, When

_MAX_REPEATS = 5
"""How many further places of one fault in one dump become remarks."""


class Tracker:
    def __init__(self, run: Run, examiner: Examiner) -> None:
        self.run = run
        self._examiner = examiner
        self._unreadable: set[str] = set()
        """The names whose latest dumps do not parse."""
        self._suspicions: list[Suspicion] = []
        self._live: dict[str, dict[Key, Suspicion]] = {}
        """By function: what its latest dump has."""
        self._tainted: dict[str, Suspicion] = {}
        """The first fault that each function has had."""
        self._blind: dict[str, list[Cause]] = {}
        """Each function's latest changes, while no dump has shown some of what it calls."""
        self._unexplained: list[Change] = []
        """The changes that punished a function in which no fault was known."""
        self._sweeps: dict[str, tuple[str, int]] = {}
        """The pass that last dumped each function by itself, and how many such dumps it has."""
        self._previous: Banner | None = None

    def take(self, step: Step) -> None:
        banner, dump = step.banner, step.dump
        if banner is None or not (dump.pieces or dump.loop):
            return
        bracketed = self._previous == banner._replace(when=When.BEFORE)
        self._previous = banner
        causes = {change.name: Cause(change, banner, bracketed) for change in step.changes}
        if dump.loop:
            for cause in causes.values():
                self._take_loop(dump.loop, cause)
            return
        for change in step.changes:
            self._examiner.note(change)
            self._take_header(causes[change.name])
        self._settle(step)
        is_whole = dump.module_id is not None and not dump.is_cut_short
        # A repeat can be at fault only through something else that has changed.
        for name, piece in dump.pieces.items() if causes or not is_whole else ():
            if name[0] == "@":
                self._take_piece(step, piece, causes, is_whole)
        if is_whole:
            self._blind.clear()
            return
        for name in dump.pieces:
            self._sweeps[name] = banner.pass_name, self._sweeps.get(name, ("", 0))[1] + 1
        for cause in causes.values():
            self._look_at_callers(step, cause)

    def has_read(self, step: Step) -> bool:
        """Whether every function of the latest step could be read."""
        return not any(name in step.dump.pieces for name in self._unreadable)

    def faults(self) -> list[Fault]:
        kept = [s for s in self._suspicions if all(self._is_fresh(s, name) for name in s.awaits)]
        return [suspicion.fault(self.run.coverage) for suspicion in kept]

    # One dump

    def _take_header(self, cause: Cause) -> None:
        name, _, after = cause.change[:3]
        for found in dropped_attributes(cause.change, self.run.latest):
            assert after is not None
            key = found.code, found.message
            self._suspicions.append(Suspicion(name, key, found, after, cause))

    def _take_piece(
        self, step: Step, piece: Piece, causes: dict[str, Cause], is_whole: bool
    ) -> None:
        name = piece.version.name
        findings = self._examiner.examine(piece.version)
        if findings is None:
            self._unreadable.add(name)
            return
        self._unreadable.discard(name)
        if is_whole:
            findings = findings | vanished_globals(piece, step.dump.pieces)
        own = causes.get(name)
        live = self._live.get(name, {})
        reshaped = self._follow_reshaped(piece, findings, own) if own and live else []
        for key, suspicion in list(live.items()):
            if key in findings:
                suspicion.awaits.discard(name)
            elif suspicion in reshaped:
                del live[key]
            elif is_whole or key[0] != VANISHED:
                self._lose(live.pop(key), name, own)
        if own and name in self._tainted and (emptied := consequences.emptying(own.change)):
            self._remark(self._tainted[name], emptied)
        elif own and name not in self._tainted and consequences.punishment(own.change, ""):
            self._unexplained.append(own.change)
        for key, places in findings.items():
            is_debris = places[0].is_undefined_behaviour and consequences.is_marked(piece)
            if key not in live and not is_debris:
                self._gain(step, piece, key, places, causes)
        if own and self.run.identity is None:
            self._remember_if_blind(piece, own)

    def _follow_reshaped(self, piece: Piece, findings: Findings, own: Cause) -> list[Suspicion]:
        """The known faults that this dump shows in other words, which is no new pass's doing."""
        live = self._live[piece.version.name]
        settled = {key: known for key, known in live.items() if not known.awaits}
        reshaped = []
        for key, (found, *_) in findings.items():
            kin = (s for k, s in settled.items() if _is_kin(s.found, found, k in findings))
            if key not in live and (source := next(kin, None)):
                live[key] = source
                reshaped.append(source)
                message = f"after {consequences.who(own.change)}: {found.message}"
                self._remark(source, Remark(place_of(piece, found), message))
        return reshaped

    def _take_loop(self, loop: Piece, cause: Cause) -> None:
        name = cause.change.name
        for key, places in self._examiner.examine_loop(loop.version).items():
            if key not in self._live.get(name, ()):
                awaits = set(places[0].rests_on) - {name}
                self._add(Suspicion(name, key, places[0], loop, cause, awaits), places)

    def _gain(
        self, step: Step, piece: Piece, key: Key, places: list[Found], causes: dict[str, Cause]
    ) -> None:
        name, found = piece.version.name, places[0]
        own = causes.get(name)
        if own and (source := self._source(own.change, key, found)):
            self._live.setdefault(name, {})[key] = source
            self._tainted.setdefault(name, source)
            message = f"{consequences.who(own.change)} carried it into `{name}`"
            if source.function != name:
                self._remark(source, Remark(place_of(piece, found), message))
            return
        others = [causes[n] for n in sorted(found.rests_on) if n in causes]
        changed = [cause for cause in others if not cause.change.is_first]
        cause = own or next(iter(changed or others or causes.values()), None)
        if cause is None:
            return
        awaits = set() if step.dump.module_id else set(found.rests_on) - step.dump.pieces.keys()
        suspicion = Suspicion(name, key, found, piece, cause, awaits)
        self._add(suspicion if changed else self._backdated(suspicion), places)

    def _source(self, change: Change, key: Key, found: Found) -> Suspicion | None:
        """The known fault that a new finding is a copy or an effect of."""
        if change.is_first:
            return None
        if change.before is None:  # A clone, or an outlined part.
            return next((live[key] for live in self._live.values() if key in live), None)
        version = change.before.version
        for name in sorted(version.globals & self._tainted.keys()):
            was_inlined = change.after and change.after.text.count(name) < version.text.count(name)
            if was_inlined and key in self._live.get(name, ()):
                return self._live[name][key]
            if found.is_undefined_behaviour and not self._tainted[name].awaits:
                return self._tainted[name]
        return None

    def _lose(self, suspicion: Suspicion, name: str, own: Cause | None) -> None:
        if name in suspicion.awaits:
            # Either the caller was changed along with its callee, or it has paid for it.
            if not (own and consequences.punishment(own.change, suspicion.found.code)):
                self._drop(suspicion)
                return
            suspicion.awaits.discard(name)
        if own and (remark := consequences.disappearance(own.change, suspicion.found.code)):
            self._remark(suspicion, remark)

    # Callees whose dumps may be stale

    def _settle(self, step: Step) -> None:
        """Judges again what rested on an older dump of something that this one shows."""
        shown = step.dump.pieces.keys() | ({WHOLE_MODULE} if step.dump.module_id else set())
        for suspicion in [s for s in self._suspicions if s.awaits]:
            arrived = (suspicion.awaits & shown) - {suspicion.function}
            if arrived and suspicion.key in self._examine(suspicion.piece):
                suspicion.awaits -= arrived
            elif arrived:
                self._drop(suspicion)

    def _look_at_callers(self, step: Step, cause: Cause) -> None:
        """The calls to a function that is new to us, or is now to be called another way."""
        name, before, after = cause.change[:3]
        if after is None or name[0] != "@":
            return
        if before:
            rules = self._examiner.calling_rules
            same = before.version.interface == after.version.interface
            if same or rules(before.version) == rules(after.version):
                return
            if cause.banner.when is When.BEFORE and not self.run.coverage.is_selective:
                self._explain_punishments(cause, before)
        for caller, piece in self.run.latest.items():
            if name not in piece.version.globals or caller in step.dump.pieces:
                continue
            for key, places in self._examine(piece).items():
                found = places[0]
                is_new = key not in self._live.get(caller, ())
                if is_new and found.code in MISMATCHES and name in found.rests_on:
                    suspicion = Suspicion(caller, key, found, piece, cause, {caller})
                    self._add(suspicion if before else self._backdated(suspicion), places)

    def _explain_punishments(self, cause: Cause, callee: Piece) -> None:
        """Dumps from before each pass show a change late, when its callers may have paid for it."""
        name = cause.change.name
        recent = [c for c in self._unexplained if c.after and c.after.line > callee.line]
        for change in recent:
            before, after = change.before, change.after
            if not before or not after or after.text.count(name) >= before.text.count(name):
                continue
            for key, (found, *_) in self._examine(before).items():
                if found.code in MISMATCHES and name in found.rests_on:
                    suspicion = Suspicion(change.name, key, found, before, cause)
                    later = [each for each in recent if each.name == change.name]
                    remarks = (consequences.punishment(each, found.code) for each in later)
                    suspicion.related += filter(None, remarks)
                    self._suspicions.append(suspicion)
                    self._tainted.setdefault(change.name, suspicion)

    def _is_fresh(self, suspicion: Suspicion, name: str) -> bool:
        """At the end of the log: whether the last dump of a name can be trusted after all."""
        coverage, cause = self.run.coverage, suspicion.cause
        callee_changed = cause.change.name != suspicion.function and cause.change.before
        if callee_changed and name == suspicion.function and not cause.banner.is_function:
            return False  # Such a pass may change callers that its dump does not show.
        piece = self.run.latest.get(name)
        if coverage.vouches_for(name) or (piece and piece.version.text.startswith("declare ")):
            return True
        # Both are current if they were last dumped in one sweep of a pass over the functions.
        both = {suspicion.function, name, *suspicion.found.rests_on}
        sweeps = {self._sweeps.get(each) for each in both}
        return len(sweeps) == 1 and None not in sweeps and not suspicion.piece.version.is_loop

    def _remember_if_blind(self, piece: Piece, cause: Cause) -> None:
        name = piece.version.name
        if piece.version.globals <= self.run.latest.keys():
            self._blind.pop(name, None)
        else:
            self._blind.setdefault(name, []).append(cause)

    def _backdated(self, suspicion: Suspicion) -> Suspicion:
        """Moves it to the first dump that had it, had we known the callee then."""
        for cause in reversed(self._blind.get(suspicion.function, [])):
            piece = cause.change.after
            places = self._examine(piece).get(suspicion.key) if piece else None
            if not piece or not places:
                break
            suspicion.found, suspicion.piece, suspicion.cause = places[0], piece, cause
        return suspicion

    # Bookkeeping

    def _examine(self, piece: Piece) -> Findings:
        if piece.version.is_loop:
            return self._examiner.examine_loop(piece.version)
        return self._examiner.examine(piece.version) or {}

    def _add(self, suspicion: Suspicion, places: list[Found]) -> None:
        name = suspicion.function
        earlier = self._tainted.get(name)
        if earlier and not earlier.awaits and suspicion.found.is_undefined_behaviour:
            self._live.setdefault(name, {})[suspicion.key] = earlier
            return
        if suspicion.found is places[0]:
            again = [f for f in places if f.row != places[0].row][:_MAX_REPEATS]
            suspicion.related += [Remark(place_of(suspicion.piece, f), "and here") for f in again]
        for callee in sorted(suspicion.found.rests_on - {name}):
            if (piece := self.run.latest.get(callee)) and callee != suspicion.cause.change.name:
                suspicion.related.append(Remark(row_of(piece, 0), f"`{callee}` as last dumped"))
        self._suspicions.append(suspicion)
        self._live.setdefault(name, {})[suspicion.key] = suspicion
        self._tainted.setdefault(name, suspicion)

    def _drop(self, suspicion: Suspicion) -> None:
        if suspicion in self._suspicions:
            self._suspicions.remove(suspicion)
        for name in [name for name, first in self._tainted.items() if first is suspicion]:
            del self._tainted[name]
        for live in self._live.values():
            for key in [key for key, each in live.items() if each is suspicion]:
                del live[key]

    def _remark(self, suspicion: Suspicion, remark: Remark) -> None:
        if remark not in suspicion.related:
            suspicion.related.append(remark)


def _is_kin(old: Found, new: Found, old_remains: bool) -> bool:
    """A sound pass may copy or reshape invalid IR, and half mend a mismatched call."""
    if old.rests_on != new.rests_on:
        return False
    if old.code in MISMATCHES and new.code in MISMATCHES:
        return not old_remains
    return old.code == new.code != VANISHED and new.severity is Severity.ERROR
