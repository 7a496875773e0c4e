"""What `ll-lsp passes` prints: the faults, then the passes that changed something."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from ll_lsp.ide.short_names import ShortNames
from ll_lsp.model.logs.bisection import Announcement
from ll_lsp.model.logs.dumps import global_name
from ll_lsp.model.logs.patches import uncoloured
from ll_lsp.model.logs.steps import Change, Step
from ll_lsp.passlog.faults import Fault, LogRange
from ll_lsp.passlog.tally import Tally
from ll_lsp.syntax import Chunk, Span
from ll_lsp.syntax.banners import Banner, When
from ll_lsp.syntax.names import as_unicode
from ll_lsp.workspace import display, report, text_format
from ll_lsp.workspace.display import Paint, printable

if TYPE_CHECKING:
    from ll_lsp.diff import DiffLine

_MAX_NAMED = 3
"""A pass that changed more functions than this gets one line for all."""


class Delta(NamedTuple):
    function: str
    passes: tuple[str, ...]
    before: int | None
    """A count of instructions; None if there was no such function, or only a loop is shown."""
    after: int | None
    is_first: bool
    diff: list[DiffLine] | None


class Row(NamedTuple):
    line: int
    module: int
    banner: Banner
    changed: bool | None
    is_loop: bool
    deltas: list[Delta]
    is_machine_code: bool
    bisect: int | None


class Report(NamedTuple):
    faults: Sequence[Fault]
    rows: Sequence[Row]
    tally: Tally
    first_skipped: Announcement | None


def names_in(step: Step) -> set[str]:
    """The globals for which `row_of` may give a row."""
    named = map(global_name, step.banner.functions if step.banner else ())
    changed = (change.name for change in step.changes)
    every = (step.function or "", *named, *changed, *step.dump.pieces)
    return {name for name in every if name.startswith("@")}


def row_of(step: Step, function: str | None, with_diff: bool) -> Row | None:
    banner = step.banner
    if banner is None or not step.is_listed:
        return None
    changes = [change for change in step.changes if function in (None, change.name)]
    changed = step.changed
    if function:
        named = [step.function, *map(global_name, banner.functions)]
        if not changes and function not in step.dump.pieces and function not in named:
            return None
        changed = changed if changes else changed and False
    is_loop = step.dump.loop is not None
    deltas = [_delta(change, is_loop, with_diff) for change in changes if change.is_of_function]
    line, module = step.line + 1, step.run.index + 1
    return Row(line, module, banner, changed, is_loop, deltas, step.is_machine_code, step.bisect)


def _delta(change: Change, is_loop: bool, with_diff: bool) -> Delta:
    before = change.before.version.instructions if change.before and not is_loop else None
    after = change.after.version.instructions if change.after else None
    diff = None
    if with_diff and not change.is_first:
        from ll_lsp.ide.passes.diffs import diff_lines

        diff = diff_lines(change)
    return Delta(change.name, change.passes, before, after, change.is_first, diff)


def as_json(found: Report) -> str:
    whole = {
        "introduced": list(map(_fault_json, found.faults)),
        "dumps": list(map(_row_json, found.rows)),
        "checked": found.tally.checked,
        "unchecked": found.tally.unchecked,
    }
    return as_unicode(json.dumps(whole, ensure_ascii=False)) + "\n"


def _fault_json(fault: Fault) -> dict[str, object]:
    return {
        "pass": fault.culprit,
        "function": fault.function,
        "code": fault.code,
        "severity": fault.severity,
        "line": fault.place.line + 1,
        "origin": fault.origin,
        "message": fault.message,
        "related": [
            {"line": note.place.line + 1, "message": note.message} for note in fault.related
        ],
    }


def _row_json(row: Row) -> dict[str, object]:
    functions = [
        {"function": delta.function or None, "before": delta.before, "after": delta.after}
        | ({} if delta.diff is None else {"diff": _plain(delta.diff)})
        for delta in row.deltas
    ]
    is_before = row.banner.when in (When.START, When.BEFORE, When.CRASH)
    return {
        "line": row.line,
        "module": row.module,
        "pass": row.banner.pass_name or None,
        "when": "before" if is_before else "after",
        "changed": row.changed,
        "functions": functions,
        **({"machine": True} if row.is_machine_code else {}),
        **({} if row.bisect is None else {"bisect": row.bisect}),
    }


def _plain(diff: list[DiffLine]) -> str:
    return "".join(f"{line.sign}{line.text}\n" for line in diff)


def as_text(path: str, found: Report, paint: Paint) -> Iterator[str]:
    faults, rows, tally, first_skipped = found
    for fault in faults:
        yield text_format.render(_entry(path, fault), paint)
    verdict = tally.verdict(bool(faults))
    yield (paint(display.GREEN, verdict) if tally.checked and not faults else verdict) + "\n"
    shown = list(_summaries(rows))
    changing = sum(bool(row.changed) for row in rows)
    if rows:
        yield paint(display.BOLD, f"{changing:,} of {len(rows):,} dumps show a change:")
    several = len({row.module for row, _ in shown}) > 1
    digits, module = len(str(rows[-1].line)) if rows else 0, None
    for row, summary in shown:
        if several and row.module != module:
            module = row.module
            yield paint(display.BOLD, f"Module {module}")
        yield f"  {paint(display.BLUE, f'{row.line:{digits}}')}  {printable(summary)}"
        if diff := [line for delta in row.deltas for line in delta.diff or ()]:
            from ll_lsp.cli.diff import painted

            yield from (painted(line, paint) for line in diff)
    if first_skipped:
        number_skipped, subject, line_skipped = first_skipped
        yield (
            f"\nThe first pass that `-opt-bisect-limit` skipped is ({number_skipped}) "
            f"{printable(subject)}, at line {line_skipped + 1}."
        )


def _summaries(rows: Sequence[Row]) -> Iterator[tuple[Row, str]]:
    """The rows worth showing. A dump may show an earlier pass's work, so numbers are kept."""
    labels: dict[str, str] = {}
    functions = ShortNames(delta.function for row in rows for delta in row.deltas)
    for row in rows:
        name = row.banner.pass_name
        label = name if row.bisect is None else f"({row.bisect}) {name}"
        if row.banner.when is When.AFTER:
            labels[name] = label
        if row.changed or (row.deltas and row.changed is None):
            yield row, _summary(row, label, labels, functions)
        labels[name] = label


def _summary(row: Row, own: str, labels: dict[str, str], functions: ShortNames) -> str:
    passes = dict.fromkeys(labels.get(name, name) for delta in row.deltas for name in delta.passes)
    who = ", ".join(passes) if row.changed else own
    if row.banner.when is not When.AFTER and not (row.changed and passes):
        who = f"before {own}" if own else "at the start"
    deltas = row.deltas
    if len(deltas) > _MAX_NAMED:
        before, after = sum(d.before or 0 for d in deltas), sum(d.after or 0 for d in deltas)
        first = all(delta.is_first for delta in deltas)
        deltas = [Delta(f"{len(deltas):,} functions", (), before, after, first, None)]
    what = ", ".join(
        f"{functions[d.function] or 'a function'} {_counts(d, row.is_loop)}" for d in deltas
    )
    what += " (machine IR)" * row.is_machine_code
    return f"{who or own}  {what or 'globals or declarations'}"


def _counts(delta: Delta, is_loop: bool) -> str:
    if is_loop:
        return f"(a loop of {delta.after:,})"
    if delta.is_first:
        return f"{delta.after:,} (first dump)"
    before = "new" if delta.before is None else f"{delta.before:,}"
    return f"{before} -> " + ("deleted" if delta.after is None else f"{delta.after:,}")


def _entry(path: str, fault: Fault) -> report.Entry:
    notes = tuple(report.Note(_place(note.place), note.message) for note in fault.related)
    named = fault.function is None or f"`{fault.function}`" in fault.message
    message = fault.message if named else f"in `{fault.function}`, {fault.message}"
    return report.Entry(path, _place(fault.place), fault.severity, fault.code, message, notes)


def _place(place: LogRange) -> report.SourceRange:
    start, end = (len(uncoloured(place.text[:column])) for column in (place.start, place.end))
    line, excerpt = place.line + 1, report.excerpt(Span(Chunk(uncoloured(place.text)), start, end))
    return report.SourceRange(line, place.start + 1, line, place.end + 1, excerpt)
