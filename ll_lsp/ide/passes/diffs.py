"""What a change in a log was: its two texts, their diff, and whose work that shows."""

import difflib
import re

from ll_lsp import lazy
from ll_lsp.analysis.reachability import flood
from ll_lsp.diff import DiffLine, aligned, compare, unified
from ll_lsp.ide.passes.changes import first_line
from ll_lsp.model.logs.dumps import Piece, loosely
from ll_lsp.model.logs.machine_code import MachineVersion
from ll_lsp.model.logs.steps import Change

_MAX_COMPARED = 10_000
"""Matching lines takes quadratic time, so a longer function is shown as replaced."""
_UNSEEN = " attributes or metadata have changed: `-print-module-scope` would show how"
_LOOP_COMMENT = lazy.regex(r"^; (?:Preheader:|Loop:|Exit blocks)$")
_DEFINITION = lazy.regex(r"^(?:attributes )?([#!][0-9]+) = .*", re.MULTILINE)
_NUMBERED = lazy.regex(r"[#!][0-9]+\b")


def passes_of(change: Change) -> tuple[str, ...]:
    """Those whose work its diff shows. No dump of the whole function lies between them."""
    return tuple(dict.fromkeys((*change.spans, *change.passes)))


def diff_of(change: Change) -> str:
    """A change as a unified diff. A line of IR that was only renumbered counts as the same."""
    return "".join(f"{line.sign}{line.text}\n" for line in diff_lines(change))


def diff_lines(change: Change) -> list[DiffLine]:
    """The lines of `diff_of`, with the tokens that changed."""
    old, new = _texts(change)
    labels = _label(change, change.same_loop or change.before), _label(change, change.after)
    if len(passes := passes_of(change)) > 1:
        labels = labels[0], f"{labels[1]} (the diff spans {', '.join(passes)})"
    lines = [] if _is_machine_code(change) else list(unified(compare(old, new).changes))
    if lines:
        return [DiffLine("-", f"-- {labels[0]}"), DiffLine("+", f"++ {labels[1]}"), *lines]
    if not (_is_machine_code(change) or _is_only_in_numbers(change)):
        return []
    plain = difflib.unified_diff(old.splitlines(), new.splitlines(), *labels, lineterm="")
    lines = [DiffLine(line[0], line[1:]) for line in plain]
    return [*lines, DiffLine("\\", _UNSEEN)] if lines and _is_only_in_numbers(change) else lines


def side_by_side(change: Change) -> tuple[str, str]:
    """The texts before and after a change. In IR, both have the numbers of the second."""
    old, new = _texts(change)
    is_plain = _is_machine_code(change) or _is_only_in_numbers(change)
    return old if is_plain else aligned(compare(old, new)), new


def _is_only_in_numbers(change: Change) -> bool:
    """Whether it is to groups or metadata whose content the log does not have."""
    before, after = change.before, change.after
    return bool(before and after and before.version is after.version and not change.numbered)


def _is_machine_code(change: Change) -> bool:
    return change.after is not None and isinstance(change.after.version, MachineVersion)


def _texts(change: Change) -> tuple[str, str]:
    before, after = change.same_loop or change.before, change.after
    if after and _is_machine_code(change):
        return before.version.key if before else "", after.version.key
    old, new = _lines(before), _lines(after)
    if after and after.version.is_loop and not change.same_loop:
        old = _same_blocks(old, new)
    if before and after and change.numbered:
        # Metadata would swamp the diff, so it is there only if nothing else has changed.
        sigils = "#!" if before.version is after.version else "#"
        old += _definitions(before, change.numbered[0], sigils)
        new += _definitions(after, change.numbered[1], sigils)
    return "\n".join(old), "\n".join(new)


def _label(change: Change, piece: Piece | None) -> str:
    return f"{change.name or 'a function'}, line {first_line(piece) + 1}" if piece else "/dev/null"


def _lines(piece: Piece | None) -> list[str]:
    if piece is None:
        return []
    attributes = piece.version.attributes
    lines = [f"; Function Attrs: {attributes}"] if attributes else []
    own = piece.text.strip("\n").split("\n")
    return lines + [line for line in own if not _LOOP_COMMENT.match(line)]


def _definitions(piece: Piece, numbered: str, sigils: str) -> list[str]:
    """Those of a module's groups and nodes that a function leads to."""
    lines = {found[1]: found[0] for found in _DEFINITION.finditer(numbered)}

    def used_by(name: str) -> list[str]:
        text = lines.get(name, "") if name else piece.text
        # A compile unit leads to the debug info of everything.
        used = [] if "!DICompileUnit(" in text else _NUMBERED.findall(text)
        return [each for each in used if each[0] in sigils]

    needed = flood([""], used_by)
    found = [line for name, line in lines.items() if name in needed]
    return ["", *found] if found else []


def _same_blocks(function: list[str], loop: list[str]) -> list[str]:
    """The stretch of a function that a dump of one of its loops corresponds to."""
    if len(function) > _MAX_COMPARED:
        return []
    matcher = difflib.SequenceMatcher(None, [*map(loosely, function)], [*map(loosely, loop)])
    blocks = [b for b in matcher.get_matching_blocks() if any(loop[b.b : b.b + b.size])]
    return function[blocks[0].a : blocks[-1].a + blocks[-1].size] if blocks else []
