"""`ll-lsp diff`."""

import argparse
import json
import sys
from collections.abc import Iterator

from ll_lsp.cli import bitcode, one_function, options, terminal
from ll_lsp.cli.errors import CannotRun
from ll_lsp.diff import Change, Diff, DiffLine, Status, compare, unified
from ll_lsp.ide.short_names import with_short_names
from ll_lsp.rules.verify.unreadable_file import why_not_text
from ll_lsp.syntax import names
from ll_lsp.workspace import display, files
from ll_lsp.workspace.display import Paint, printable

_STYLES = {"-": "31", "+": "32", "@": display.CYAN, "\\": display.YELLOW}
_REVERSED = ";7"
_NUMBERED = {"!": "metadata", "#": "attribute groups", "^": "summary entries"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("old", metavar="OLD", help="a file, or - for stdin")
    parser.add_argument("new", metavar="NEW", help="a file, or - for stdin")
    parser.add_argument("--function", metavar="NAME", help="compare only this function")
    parser.add_argument("--summary", action="store_true", help="print only the summary")
    parser.add_argument("--ignore-debug-info", action="store_true", help="leave out debug info")
    parser.add_argument(
        "--ignore-names", action="store_true", help="treat the names of locals as numbers"
    )
    parser.add_argument("--format", choices=("text", "json"), default="text")
    options.add_llvm_path(parser)
    parser.epilog = "Exits with 0 if only numbering differs, 1 if more does, and 2 on failure."


def run(arguments: argparse.Namespace) -> int:
    if arguments.old == arguments.new == files.STANDARD_INPUT:
        raise CannotRun("only one of OLD and NEW can be standard input")
    diff = compare(
        _read(arguments.old, arguments.llvm_path),
        _read(arguments.new, arguments.llvm_path),
        debug_info=not arguments.ignore_debug_info,
        names=not arguments.ignore_names,
    )
    changes = diff.changes if arguments.function is None else _changes_of(diff, arguments.function)
    if arguments.format == "json":
        unseen = {"not_compared": diff.unseen} if diff.unseen else {}
        whole = {"changes": [*map(_json, changes)], **unseen}
        print(names.as_unicode(json.dumps(whole, ensure_ascii=False)))
        return int(bool(changes))
    paint = terminal.painter(sys.stdout)
    if changes and not arguments.summary:
        print(paint(display.BOLD, f"--- {printable(arguments.old)}"))
        print(paint(display.BOLD, f"+++ {printable(arguments.new)}"))
        for change in changes:
            print("\n".join(painted(line, paint) for line in unified([change])))
        print()
    print(*_summary(diff, changes, arguments), sep="\n")
    return int(bool(changes))


def _read(path: str, llvm_path: str | None) -> str:
    text = bitcode.read_ir(path, llvm_path)
    if problem := why_not_text(text):
        raise CannotRun(f"cannot compare {path}: {problem}")
    return text


def _changes_of(diff: Diff, given: str) -> list[Change]:
    bare = given.removeprefix("@")
    is_spelled = bare.isdigit() or bare.startswith('"')
    changes = diff.changes_of(names.canonical(f"@{bare}") if is_spelled else names.spell("@", bare))
    if changes is None and (name := one_function.chosen(_functions(diff), given)):
        changes = diff.changes_of(name)
    if changes is None:
        raise CannotRun(f"neither file has a function @{bare}")
    return changes


def _functions(diff: Diff) -> set[str]:
    sides = diff.old.entities, diff.new.entities
    return {name for side in sides for name, entity in side.items() if entity.is_function}


def _json(change: Change) -> dict[str, object]:
    return {
        "entity": change.entity,
        "status": change.status,
        "removed": change.removed,
        "added": change.added,
    }


def painted(line: DiffLine, paint: Paint) -> str:
    """A line of a diff for a terminal, with the changed tokens in reverse video."""
    text, style = line.sign + printable(line.text), _STYLES.get(line.sign)
    if style is None:
        return text
    parts, at = [], 0
    for start, end in line.marks:
        parts.append(paint(style, text[at : start + 1]))
        parts.append(paint(style + _REVERSED, text[start + 1 : end + 1]))
        at = end + 1
    return "".join(parts) + paint(style, text[at:])


def _summary(diff: Diff, changes: list[Change], arguments: argparse.Namespace) -> Iterator[str]:
    """A line for each entity, but one for all the metadata and one for all the groups."""
    rows: dict[str, list[Change]] = {}
    for change in changes:
        kind = _NUMBERED.get(change.entity[0]) if names.is_numbered(change.entity) else None
        rows.setdefault(kind or change.entity, []).append(change)
    labels = with_short_names(rows, among=_functions(diff))
    for name, own in rows.items():
        statuses = {change.status for change in own}
        status = statuses.pop() if len(statuses) == 1 else Status.CHANGED
        removed, added = sum(len(c.removed) for c in own), sum(len(c.added) for c in own)
        yield f"{status:8}{f'-{removed:,}':>7} {f'+{added:,}':>7}  {printable(labels[name])}"
    if not changes:
        ignored = ["debug info"] * arguments.ignore_debug_info
        ignored += ["local names"] * arguments.ignore_names
        where = "" if arguments.function is None else " to the function"
        yield f"No change{where}, apart from {', '.join(['numbering', *ignored])} and comments."
    if diff.unseen:
        yield (
            f"Not compared: the content of {diff.unseen:,} of the attribute groups and metadata "
            "nodes, which neither file defines."
        )
