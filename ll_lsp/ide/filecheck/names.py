"""The FileCheck variable or prefix at a position, for navigation and rename."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from ll_lsp.edit import Edit
from ll_lsp.ide.filecheck.prefixes import Prefix, in_other_commands, prefix_at, prefix_renamed
from ll_lsp.ide.filecheck.variables import Variable, variable_at, variable_renamed
from ll_lsp.lit import is_lit_test, lit_test
from ll_lsp.model import Document
from ll_lsp.syntax import Position, Span


class CheckName(NamedTuple):
    here: Span
    mentions: Sequence[Variable | Prefix]
    renamed: Callable[[str], list[Edit]]
    left_behind: list[Span]
    """What a rename does not change, and may have to."""


def check_name_at(document: Document, position: Position) -> CheckName | None:
    is_plain = ":" not in document.buffer.line(position.line)  # This spares a search of the file.
    if is_plain or document.log or not is_lit_test(document.buffer):
        return None
    test, (chunk, offset) = lit_test(document.buffer), document.buffer.locate(position)

    def here(mentions: Sequence[Variable | Prefix]) -> Span:
        spans = (each.span for each in mentions if each.span.chunk is chunk)
        return next(span for span in spans if span.start <= offset <= span.end)

    if variables := variable_at(test, chunk, offset):
        return CheckName(here(variables), variables, partial(variable_renamed, test, variables), [])
    if places := prefix_at(test, chunk, offset):
        others = list(in_other_commands(test, places[0].name))
        return CheckName(here(places), places, partial(prefix_renamed, document, places), others)
    return None
