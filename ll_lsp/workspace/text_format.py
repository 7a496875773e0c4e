"""Findings for people: the source line with carets, then notes and fixes."""

from collections.abc import Iterator

from ll_lsp.checking import Diagnostic, Severity
from ll_lsp.rules.verify.unreadable_file import UNREADABLE_FILE
from ll_lsp.workspace import display
from ll_lsp.workspace.display import Paint, printable, width
from ll_lsp.workspace.report import Entry, SourceRange

_STYLES = {
    Severity.ERROR: display.RED,
    Severity.WARNING: display.YELLOW,
    Severity.INFO: display.CYAN,
    Severity.HINT: display.CYAN,
}
_TAB = "    "
ONLY_COUNTED = "unused-value"


def is_only_counted(found: Entry | Diagnostic, selected: frozenset[str] | None) -> bool:
    """A front end leaves unused values by the thousand, which would bury every other finding."""
    is_hint = found.code == ONLY_COUNTED and found.severity is Severity.HINT
    return is_hint and found.code not in (selected or ())


def render(entry: Entry, paint: Paint = display.unpainted) -> str:
    return "".join(f"{line}\n" for line in _lines(entry, paint))


def _lines(entry: Entry, paint: Paint) -> Iterator[str]:
    style = _STYLES[entry.severity]
    label = paint(style, f"{entry.severity}[{entry.code}]")
    message = paint(display.BOLD, printable(entry.message))
    yield f"{_location(entry.path, entry.place)}: {label}: {message}"
    digits = len(str(max([entry.place, *(note.place for note in entry.related)]).line))
    is_whole_file = entry.code == UNREADABLE_FILE.code and not entry.place.excerpt.marked
    if any(entry.place.excerpt) and not is_whole_file:
        yield from _source(entry.place, digits, style, paint)
    for note in entry.related:
        label = paint(display.BLUE, "note")
        yield f"{_location(entry.path, note.place)}: {label}: {printable(note.message)}"
        yield from _source(note.place, digits, display.BLUE, paint)
    for fix in entry.fixes:
        label = paint(display.GREEN, f"fix ({'safe' if fix.safe else 'unsafe'})")
        yield f"  {label}: {printable(fix.title)}"


def _location(path: str, place: SourceRange) -> str:
    return f"{printable(path)}:{place.line}:{place.column}"


def _source(place: SourceRange, digits: int, style: str, paint: Paint) -> Iterator[str]:
    before, marked, after = (printable(part).replace("\t", _TAB) for part in place.excerpt)
    yield f"  {paint(display.BLUE, f'{place.line:{digits}} |')} {before}{marked}{after}"
    carets = paint(style, "^" * max(width(marked), 1))
    yield f"  {paint(display.BLUE, ' ' * digits + ' |')} {' ' * width(before)}{carets}"
