"""`check`, `fix` and `assert_valid`."""

from dataclasses import dataclass

from ll_lsp.api.source import InputError, Source, read
from ll_lsp.checking.fixing import fix_all
from ll_lsp.rules.verify.unreadable_file import why_not_text
from ll_lsp.workspace import text_format
from ll_lsp.workspace.report import Entry, entry_of


@dataclass(frozen=True)
class Note:
    """A place and a message. Lines and columns count from 1; the end is just past the text."""

    path: str
    line: int
    column: int
    end_line: int
    end_column: int
    message: str


@dataclass(frozen=True)
class Fix:
    title: str
    safe: bool


@dataclass(frozen=True)
class Diagnostic(Note):
    """One finding, with the fields of `ll-lsp check --format json`."""

    severity: str
    code: str
    related: list[Note]
    fixes: list[Fix]


def check(source: object, llvm_version: int | str | None = None) -> list[Diagnostic]:
    """All findings, hints included, in the order of the text.

    A `str` is IR, a `Path` is a file, and any other object is taken as `str(object)`.
    """
    return [
        Diagnostic(
            entry.path,
            *entry.place[:4],
            entry.message,
            entry.severity.value,
            entry.code,
            [Note(entry.path, *note.place[:4], note.message) for note in entry.related],
            [Fix(*offer) for offer in entry.fixes],
        )
        for entry in _entries(read(source, llvm_version))
    ]


def fix(source: object, unsafe: bool = False, llvm_version: int | str | None = None) -> str:
    """The text after the safe fixes, or after each finding's preferred one. No file is written."""
    if not isinstance(unsafe, bool):
        raise InputError(f"unsafe: expected True or False, found {unsafe!r}")
    given = read(source, llvm_version)
    if problem := why_not_text(given.text):
        raise InputError(f"{given.name}: {problem}")
    return fix_all(given.text, given.settings.pinned, unsafe, given.diagnostics).text


def assert_valid(source: object, llvm_version: int | str | None = None) -> None:
    """Raises `AssertionError` with the command line's report if there is an error or warning."""
    __tracebackhide__ = True  # pytest then shows the caller's line.
    given = read(source, llvm_version)
    entries = _entries(given)
    if any(entry.fails for entry in entries):
        shown = [e for e in entries if not text_format.is_only_counted(e, given.settings.select)]
        raise AssertionError("".join(text_format.render(entry) + "\n" for entry in shown))


def _entries(source: Source) -> list[Entry]:
    document = source.document
    return [entry_of(source.name, document.buffer, each) for each in source.diagnostics(document)]
