"""Follows a log from dump to dump: which module each is of, what it changed, and who did that."""

from ll_lsp import lazy
from ll_lsp.model.logs import machine_code, patches
from ll_lsp.model.logs.bisection import Bisection
from ll_lsp.model.logs.dumps import Dump, Piece, global_name, read_dump
from ll_lsp.model.logs.steps import NO_DUMP, Change, Loops, Run, Step
from ll_lsp.syntax.banners import Banner, Entry, When
from ll_lsp.syntax.patterns import LOOSE_NAME

_OPENING_PASSES = ("Annotation2MetadataPass", "MemProfRemoveInfo")
"""The standard pipelines start with one of these, and do not run it again."""
_MACHINE_CODE = f"\n{machine_code.HEADER}"
_MACHINE_PATCH = lazy.regex(rf"\n(?:\x1b\[3[12]m)?[-+ ]{machine_code.HEADER}")
_SELECTS_INSTRUCTIONS = lazy.regex(r"Instruction Selection|IRTranslator|ISel|-isel\)")
_LOOP_LABEL = lazy.regex(rf"\n; (Preheader|Loop):\n({LOOSE_NAME}):")
_CRASH = "Stack dump:\n"


class History:
    """Takes a log's entries in order. It holds only the latest dump of each entity."""

    def __init__(self) -> None:
        self._run = Run(0)
        self.bisection = Bisection()

    def take(self, entry: Entry) -> Step:
        line, banner, text = entry
        end_line = line + text.count("\n") + (not text.endswith("\n"))
        if banner and (text.startswith(_MACHINE_CODE) or _MACHINE_PATCH.match(text)):
            step = Step(self._run, line, end_line, banner, is_machine_code=True)
            _take_machine_code(step, banner, text)
        elif banner:
            step = self._step(line, end_line, banner, text)
        else:
            step = Step(self._run, line, end_line, None)
        step.bisect = self.bisection.take(banner, text, line)
        step.run.has_crashed |= _CRASH in text
        return step

    def _step(self, line: int, end_line: int, banner: Banner, text: str) -> Step:
        dumps = banner.when in (When.START, When.BEFORE, When.AFTER, When.CRASH)
        is_patch = dumps and patches.is_patch(text)
        dumps &= not is_patch
        dump = read_dump(text, line, self._run.latest) if dumps else NO_DUMP
        if _starts_anew(self._run, banner, dump, text):
            self._run = Run(self._run.index + 1)
            dump = read_dump(text, line, {}) if dumps else NO_DUMP
        run = self._run
        step = Step(run, line, end_line, banner, dump)
        if dump.module_id is not None and _may_be_cut_short(dump, text):
            step.dump = dump._replace(is_cut_short=True)
        named = [global_name(name) for name in banner.functions]
        if dump.loop or banner.is_loop or (banner.when is When.HIDDEN and not banner.unit):
            named = named or ([run.function] if run.function else [])
        elif not named and dump.module_id is None:
            named = [name for name, piece in dump.pieces.items() if piece.version.is_definition]
        if len(named) == 1:
            run.function = named[0]
        if dump.pieces:
            run.opening = run.opening or (banner, text)
            _take_pieces(step, banner)
        elif dump.loop and named:
            _take_loop(step, banner, named[0], dump.loop)
        elif is_patch:
            _take_patches(step, banner, named, text)
        run.coverage.note(banner, named, bool(dump.loop and step.changes))
        return step


def _identity(dump: Dump) -> tuple[str, ...]:
    triple = dump.pieces.get("triple")
    return dump.module_id or "", triple.text if triple else ""


def _starts_anew(run: Run, banner: Banner, dump: Dump, text: str) -> bool:
    if run.opening is None:
        return False
    if banner.when is When.START or (run.has_crashed and banner.when is not When.CRASH):
        return True
    if banner.when is When.RUNNING:
        return banner.number == 1
    if dump.module_id is not None and run.identity not in (None, _identity(dump)):
        return bool(dump.pieces.get("triple") or not _may_be_cut_short(dump, text))
    first, first_text = run.opening
    differs = any(run.latest.get(n, p).version is not p.version for n, p in dump.pieces.items())
    if banner == first and (first.pass_name in _OPENING_PASSES or (differs and text == first_text)):
        return True
    if run.lowered and dump.module_id is None:
        defined = [name for name, piece in dump.pieces.items() if piece.version.is_definition]
        strangers = run.identity is not None and any(n not in run.latest for n in defined)
        return strangers or (bool(defined) and run.lowered.keys() >= {*defined} and differs)
    return False


def _may_be_cut_short(dump: Dump, text: str) -> bool:
    """Attribute groups and metadata are printed last, so they show that the rest is all there."""
    if dump.is_cut_short or not text.endswith("\n"):
        return True
    has_end = "\nattributes #" in text or "\n!" in text
    return not has_end and any(mark in text for mark in (" #0", " !0"))


def _take_pieces(step: Step, banner: Banner) -> None:
    run, dump = step.run, step.dump
    is_whole = dump.module_id is not None and not dump.is_cut_short
    retagged = (_retagged if is_whole else _said_to_differ)(run, dump, banner)
    for name, piece in dump.pieces.items():
        old, loops = run.latest.get(name), run.loops.pop(name, None)
        if old is None or old.version is not piece.version or name == retagged:
            is_first = old is None and run.identity is None
            passes = run.coverage.suspects(name, banner, is_new=old is None)
            has_both = is_whole and old is run.whole.pieces.get(name)
            numbered = (run.whole.numbered, dump.numbered) if has_both else None
            step.changes.append(Change(name, old, piece, passes, is_first, loops, numbered))
            if old and passes == (banner.pass_name,) and banner.is_function:
                run.coverage.has_strange_changes |= _is_beyond_a_function_pass(old, piece)
    if is_whole:
        for name in [name for name in run.latest if name not in dump.pieces]:
            passes = run.coverage.suspects(name, banner, is_new=False)
            step.changes.append(Change(name, run.latest.pop(name), None, passes))
        run.identity, run.whole = _identity(dump), dump
        run.coverage.saw_everything()
    else:
        run.coverage.saw(dump.pieces)
        run.coverage.is_filtered |= banner.unit == "[module]"
    run.latest.update(dump.pieces)


def _retagged(run: Run, dump: Dump, banner: Banner) -> str | None:
    """The function in which a pass changed only metadata or attribute groups, if any.

    Their numbers shift with other changes, so this can tell only where there are none.
    """
    earlier = run.whole.pieces
    if earlier.keys() != dump.pieces.keys() or any(
        run.latest.get(name) is not old or old.version is not dump.pieces[name].version
        for name, old in earlier.items()
    ):
        return None
    differing = [name for name, old in earlier.items() if old.text != dump.pieces[name].text]
    if not differing and run.whole.numbered == dump.numbered:
        return None
    if banner.when is When.AFTER and banner.is_function:
        return global_name(banner.functions[0])
    return next(iter(differing), None)


def _said_to_differ(run: Run, dump: Dump, banner: Banner) -> str | None:
    """The function that `-print-changed` dumps has changed, even if only `#N` or `!N` differs."""
    is_sure = run.coverage.dumps_only_changes and banner.when is When.AFTER and not banner.mark
    if not (is_sure and banner.is_function):
        return None
    name = global_name(banner.functions[0])
    old, new = run.latest.get(name), dump.pieces.get(name)
    return name if old and new and old.text != new.text else None


def _is_beyond_a_function_pass(old: Piece, new: Piece) -> bool:
    """Whether its address has stopped mattering, which only a look at all its uses can tell."""
    return "unnamed_addr" in new.version.head and "unnamed_addr" not in old.version.head


def _take_loop(step: Step, banner: Banner, name: str, loop: Piece) -> None:
    run = step.run
    step.function = name
    whole, seen = run.latest.get(name), run.loops.setdefault(name, Loops())
    lines = (line for line in loop.version.key.split("\n") if not line.startswith("; "))
    blocks = {block.strip("\n") for block in "\n".join(lines).split("\n\n")} - seen.blocks
    seen.blocks |= blocks
    passes = run.coverage.suspects(name, banner, is_new=False)[-1:]
    seen.passes.update(passes)
    previous, seen.latest = seen.latest, loop
    if whole is None or any(block not in whole.version.key for block in blocks):
        change = Change(name, whole, loop, passes, is_first=whole is None)
        if previous and _loop_labels(previous) & _loop_labels(loop):
            step.changes.append(change._replace(same_loop=previous))
        else:
            step.changes.append(change._replace(spans=seen.changers))
        seen.changers += passes


def _loop_labels(loop: Piece) -> set[tuple[str, str]]:
    """Those of its preheader and its header. Either identifies it, if the other is renumbered."""
    return set(_LOOP_LABEL.findall(loop.text))


def _take_machine_code(step: Step, banner: Banner, text: str) -> None:
    run, line = step.run, step.line + 1
    is_diff = not text.startswith(_MACHINE_CODE)
    run.has_diffs |= is_diff
    before, after = patches.machine_sides(text) if is_diff else ("", text[1:])
    piece = machine_code.machine_function(after, line, run.lowered)
    name = step.function = piece.version.name
    old = run.lowered.get(name)
    if old is None and "\nbb." in before:
        old = machine_code.machine_function(before, line, {})
    if old is None or old.version is not piece.version:
        passes = run.machine_coverage.suspects(name, banner, is_new=False)
        is_made = banner.when is When.AFTER and (
            not banner.mark or _SELECTS_INSTRUCTIONS.search(banner.pass_name)
        )
        step.changes.append(Change(name, old, piece, passes, old is None and not is_made))
    run.lowered[name] = piece
    run.machine_coverage.saw([name])
    run.machine_coverage.note(banner, [name], False)


def _take_patches(step: Step, banner: Banner, named: list[str], text: str) -> None:
    run, found = step.run, list(patches.read_patches(text))
    if banner.is_function or banner.is_loop:
        names = [named[0] if named else patches.UNNAMED] * len(found)
    else:
        defined = {n: p.version for n, p in run.latest.items() if p.version.is_definition}
        known = {name: patches.body_key(version) for name, version in defined.items()}
        names = patches.names_of(found, known | run.bodies, named)
    step.patches, run.has_diffs = [], True
    for name, patch in zip(names, found, strict=True):
        line = step.line + patch.first
        before, after = (patches.body_piece(name, side, line) for side in patch[:2])
        old_key, new_key = (piece.version.key if piece else "" for piece in (before, after))
        if name:
            run.bodies[name] = new_key
        if old_key != new_key:
            step.changes.append(Change(name, before, after, (banner.pass_name,)))
            step.patches.append((patch, step.changes[-1]))
