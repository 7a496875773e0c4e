"""The crash that ends a run: which pass was running, and where its message's values are."""

import re
from collections.abc import Iterator

from ll_lsp import lazy
from ll_lsp.checking import Severity
from ll_lsp.model.logs.dumps import Piece, global_name, without_numbers
from ll_lsp.model.logs.steps import Run, Step
from ll_lsp.passlog.faults import Fault, LogRange, Origin, Remark
from ll_lsp.passlog.machine_verifier import bad_machine_code
from ll_lsp.passlog.suspicion import row_of
from ll_lsp.passlog.whole_modules import DEBUG_INFO
from ll_lsp.rules.verify.pass_crash import PASS_CRASH
from ll_lsp.syntax.banners import BAD_MACHINE_CODE, Banner, When

_CLUES = (
    "Stack dump:\n",
    "While deleting: ",
    "LLVM ERROR: ",
    "' failed.\n",
    "UNREACHABLE executed",
)
_SIGN = lazy.regex(
    r"^(?:(?P<reason>While deleting: .*|(?:rustc-|fatal error: )?LLVM ERROR: .*"
    r"|[^\s@!;].*: Assertion `.*' failed\.|UNREACHABLE executed.*)|Stack dump:)$",
    re.MULTILINE,
)
_FRAME = lazy.regex(
    r"""^[0-9]+\.\tRunning\ pass\ ["'](?P<name>.*?)["']\ on\ """
    r"""(?:function\ ["']@?(?P<function>.*)["']|.*)""",
    re.MULTILINE | re.VERBOSE,
)
_SYMBOL = lazy.regex(
    r"::PassModel<[^,\n]*, (?:llvm::|\(anonymous namespace\)::)?(\w+)|\b(\w+Pass)::run\("
)
_LOOP_PIPELINE = ("loop(", "loop-mssa(")
_CONTAINER = lazy.regex("Manager|Adaptor|Wrapper|Repeated")
_DELETED = lazy.regex(r"^While deleting: .* (?P<name>%\S*)$", re.MULTILINE)
_STUCK = lazy.regex(r"^Use still stuck around after Def is destroyed: *(.*)$", re.MULTILINE)
_VERIFIERS = ("verify", "VerifierPass", "Module Verifier")
_BROKEN = lazy.regex(r"Broken (?:module|function) found")
_VERIFIED_AFTER = lazy.regex(r'Broken (?:module|function) found after pass "(.*)", ')
_UNNAMED = lazy.regex(r"<badref>")


class CrashWatch:
    def __init__(self, run: Run) -> None:
        self._run = run
        self._report: tuple[int, str] | None = None
        """Its first line and its text."""
        self._running: Banner | None = None
        self._last_done = ""
        self._complaint = ""
        """The lines before the report, where the verifier says what it objects to."""
        self._bad_machine_code: Fault | None = None

    def take(self, step: Step, text: str) -> None:
        banner = step.banner
        if banner and (self._report is None or banner.when is When.CRASH):
            starts = banner.when in (When.BEFORE, When.RUNNING, When.CRASH)
            self._running = banner if starts else None
            self._last_done = self._last_done if starts else banner.pass_name
        if BAD_MACHINE_CODE in text and self._bad_machine_code is None:
            self._bad_machine_code = bad_machine_code(self._run, text, step.line, self._last_done)
        is_likely = self._report is None and any(clue in text for clue in _CLUES)
        if is_likely and (sign := _SIGN.search(text)):
            self._report = step.line + text.count("\n", 0, sign.start()), text[sign.start() :]
            self._complaint = text[: sign.start()].rpartition("\n\n")[2].rpartition("\n}")[2]

    def add_to(self, faults: list[Fault]) -> None:
        """The verifier's abort is no fault of its own where we have found what it objects to."""
        if self._bad_machine_code:
            faults.append(self._bad_machine_code)
        if self._report is None or self._bad_machine_code:
            return
        line, text = self._report
        place = LogRange.within(text, line, 0, None)
        name, function = self._pass(text)
        errors = [fault for fault in faults if fault.severity is Severity.ERROR]
        errors = errors or [fault for fault in faults if fault.code in DEBUG_INFO]
        is_verifier = name in _VERIFIERS or _BROKEN.search(text) is not None
        if is_verifier and errors:
            errors[0].related.append(Remark(place, "LLVM's verifier then stopped the run"))
            return
        if is_verifier and (after := _VERIFIED_AFTER.search(text)):
            name, message = after[1], f"LLVM's verifier stopped the run after {after[1]}"
        elif is_verifier:
            name, message = None, "LLVM's verifier stopped the run (`-verify-each` names the pass)"
        elif name:
            message = f"{name} crashed" + (f" on `{function}`" if function else "")
        elif self._last_done:
            message = f"LLVM crashed in a pass that ran after {self._last_done}"
        else:
            message = "LLVM crashed"
        if place.text != "Stack dump:":
            message += f": {place.text}"
        related = self._remarks(text, function, is_verifier)
        origin, passes = (Origin.PASS, (name,)) if name else (Origin.GAP, ())
        code, severity = PASS_CRASH.code, PASS_CRASH.severity
        faults.append(Fault(code, severity, function, place, message, origin, passes, related))

    def _remarks(self, text: str, function: str | None, is_verifier: bool) -> list[Remark]:
        """They are in the function that LLVM names, or in the only one with what it printed."""
        run, running = self._run, self._running
        if run.has_diffs:
            return []
        if function is None and running and running.is_loop:
            function = run.function
        own = run.lowered.get(function or "") or run.latest.get(function or "")
        suspects = [p for p in run.latest.values() if p.version.is_definition and not function]
        found = [
            remarks
            for piece in ([own] if own else suspects)
            if (remarks := [*(_quoted(self._complaint, piece) if is_verifier else ())])
            or (remarks := [*_values(text, piece)])
        ]
        if len(found) == 1:
            return found[0]
        return [Remark(row_of(own, 0), f"the last dump of `{function}`")] if own else []

    def _pass(self, text: str) -> tuple[str | None, str | None]:
        """The innermost pass that was running, and its function."""
        frames = list(_FRAME.finditer(text))
        running = self._running
        bare = [frame["function"] for frame in frames if frame["function"]]
        bare = bare[-1:] or (running.functions if running else [])
        function = global_name(bare[0]) if len(bare) == 1 else None
        if running and running.when is not When.BEFORE:
            return running.pass_name, function
        traced = frames[-1]["name"] if frames else ""
        if traced in _VERIFIERS or traced.endswith("Pass") or " " in traced:
            return traced, function
        # The trace has a pass's name on the command line, and the banners have that of its class.
        symbol = _SYMBOL.search(text)
        if symbol and not _CONTAINER.search(name := symbol[1] or symbol[2]):
            return name, function
        if traced.startswith(_LOOP_PIPELINE):  # A loop pass has no frame of its own.
            is_known = running and running.is_loop and not self._run.coverage.is_selective
            return running.pass_name if running and is_known else None, function
        traced = traced.partition("<")[0]
        if running and not self._run.coverage.is_selective:
            is_same = traced.replace("-", "") in running.pass_name.lower()
            return running.pass_name if is_same else traced, function
        return traced or None, function


def _quoted(complaint: str, piece: Piece) -> Iterator[Remark]:
    """The instructions that the verifier printed."""
    printed = {without_numbers(line) for line in complaint.split("\n") if line.startswith("  ")}
    for row, line in enumerate(piece.version.key.split("\n")):
        if line in printed:
            yield Remark(row_of(piece, row), "the verifier printed this instruction")


def _values(text: str, piece: Piece) -> Iterator[Remark]:
    deleted = _DELETED.search(text)
    name = deleted["name"] if deleted and deleted["name"] != "%" else None
    lines = [without_numbers(line).strip() for line in piece.text.split("\n")]
    users = []
    for stuck in _STUCK.finditer(text):
        pattern = _pattern(stuck[1])
        for row, line in enumerate(lines):
            if found := pattern.fullmatch(line):
                users.append(row)
                name = name or next(iter(found.groups()), None)
                break
    for row, line in enumerate(lines):
        if name and line.startswith((f"{name} = ", f"{name[1:]}:")):
            yield Remark(row_of(piece, row), f"`{name}` was deleted")
    for row in users:
        yield Remark(row_of(piece, row), "this still used it")


def _pattern(printed: str) -> re.Pattern[str]:
    """For an instruction as it was before the pass unlinked a value and so shifted the numbers."""
    pattern = re.escape(without_numbers(printed).strip())
    pattern = re.sub(r"%[0-9]+", "%[0-9]+", pattern)
    return re.compile(_UNNAMED.sub("(%[0-9]+)", pattern))
