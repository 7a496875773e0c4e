"""How much of a log was checked, so that its verdict claims no more than that."""

from dataclasses import dataclass

from ll_lsp.model.logs.steps import Step


@dataclass
class Tally:
    """Each field counts dumps."""

    full: int = 0
    loops: int = 0
    diffs: int = 0
    damaged: int = 0
    machine: int = 0

    def count(self, step: Step, passed_over: bool) -> None:
        """`passed_over` says that a function of the step could not be read."""
        if step.is_machine_code:
            self.machine += 1
        elif passed_over or step.dump.is_cut_short:
            self.damaged += 1
        elif step.patches is not None:
            self.diffs += 1
        elif step.dump.loop:
            self.loops += 1
        elif step.dump.pieces:
            self.full += 1

    @property
    def checked(self) -> int:
        return self.full + self.loops + self.diffs

    @property
    def unchecked(self) -> int:
        return self.damaged + self.machine

    def verdict(self, has_faults: bool) -> str:
        if not self.checked:
            clauses = ["No IR was checked"]
        elif has_faults:
            clauses = [f"Checked {_dumps(self.checked)}"]
        else:
            clauses = [f"No pass left invalid IR in {_dumps(self.checked)}"]
        for count, what in (
            (self.loops, "of a loop {} checked only in part"),
            (self.diffs, "in the form of a diff {} checked only in part"),
            (self.damaged, "could not be read in full"),
            (self.machine, "of machine IR {} not checked"),
        ):
            if count:
                clauses.append(f"{_dumps(count)} {what.format('was' if count == 1 else 'were')}")
        return "; ".join(clauses) + "."


def _dumps(count: int) -> str:
    return f"{count:,} dump{'s' * (count != 1)}"
