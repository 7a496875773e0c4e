"""Findings for people: the source line with carets, then notes and fixes."""

from collections.abc import Iterator

from ll_lsp.checking.finding import Severity
from ll_lsp.cli import terminal
from ll_lsp.cli.report import Entry, Place
from ll_lsp.cli.terminal import Paint, printable, width
from ll_lsp.rules.verify.unreadable_file import UNREADABLE_FILE

_STYLES = {
    Severity.ERROR: terminal.RED,
    Severity.WARNING: terminal.YELLOW,
    Severity.INFO: terminal.CYAN,
    Severity.HINT: terminal.CYAN,
}
_TAB = "    "


def render(entry: Entry, paint: Paint) -> str:
    return "".join(f"{line}\n" for line in _lines(entry, paint))


def _lines(entry: Entry, paint: Paint) -> Iterator[str]:
    style = _STYLES[entry.severity]
    label = paint(style, f"{entry.severity}[{entry.code}]")
    message = paint(terminal.BOLD, printable(entry.message))
    yield f"{_location(entry.path, entry.place)}: {label}: {message}"
    digits = len(str(max([entry.place, *(note.place for note in entry.related)]).line))
    is_whole_file = entry.code == UNREADABLE_FILE.code and not entry.place.excerpt.marked
    if any(entry.place.excerpt) and not is_whole_file:
        yield from _source(entry.place, digits, style, paint)
    for note in entry.related:
        label = paint(terminal.BLUE, "note")
        yield f"{_location(entry.path, note.place)}: {label}: {printable(note.message)}"
        yield from _source(note.place, digits, terminal.BLUE, paint)
    for fix in entry.fixes:
        label = paint(terminal.GREEN, f"fix ({'safe' if fix.safe else 'unsafe'})")
        yield f"  {label}: {printable(fix.title)}"


def _location(path: str, place: Place) -> str:
    return f"{printable(path)}:{place.line}:{place.column}"


def _source(place: Place, digits: int, style: str, paint: Paint) -> Iterator[str]:
    before, marked, after = (printable(part).replace("\t", _TAB) for part in place.excerpt)
    yield f"  {paint(terminal.BLUE, f'{place.line:{digits}} |')} {before}{marked}{after}"
    carets = paint(style, "^" * max(width(marked), 1))
    yield f"  {paint(terminal.BLUE, ' ' * digits + ' |')} {' ' * width(before)}{carets}"
