"""Hover: each section says what it knows of the cursor, or nothing."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from ll_lsp.ide import effects, flow
from ll_lsp.ide.cursor import Cursor
from ll_lsp.ide.hover import calls, entities, layouts, literals, locals_, origins, uses, words
from ll_lsp.ide.markup import Block
from ll_lsp.syntax import Span

Section = Callable[[Cursor], Iterable[Block]]

SECTIONS: tuple[Section, ...] = (
    # What it is. Some editors show only the first line until they are asked for more.
    origins.location,
    calls.comparison,
    calls.callee,
    locals_.value,
    locals_.block,
    entities.definition,
    layouts.type_layout,
    literals.literal,
    # What else is known of it. A feature that has more to say adds its section here.
    origins.source_of_name,
    words.intrinsic,
    calls.attributes,
    calls.receiving_parameter,
    words.keyword,
    effects.instruction_hover,
    effects.function_hover,
    flow.hover,
    # Where it is used.
    uses.uses,
)


class Hover(NamedTuple):
    span: Span
    blocks: list[Block]


def hover(cursor: Cursor) -> Hover | None:
    blocks = [block for section in SECTIONS for block in section(cursor)]
    if not blocks:
        return None
    if cursor.named:
        return Hover(cursor.named[1], blocks)
    assert cursor.statement
    return Hover(cursor.statement.span(cursor.token), blocks)
