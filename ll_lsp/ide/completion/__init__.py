"""What may be written at a position, best first."""

from collections.abc import Iterator
from typing import NamedTuple

from ll_lsp.ide.completion import calls, metadata, values, words
from ll_lsp.ide.completion.context import Context, context_at
from ll_lsp.ide.completion.items import MAX_ITEMS, Item, Kind, distance, pattern_for
from ll_lsp.ide.cursor import Cursor
from ll_lsp.ide.demangling import demangled, in_full
from ll_lsp.ide.short_names import distinct_names
from ll_lsp.syntax import Span


class Completions(NamedTuple):
    """The items suit the word as typed so far: ask again when it changes."""

    word: Span
    items: list[Item]


def completions(cursor: Cursor) -> Completions | None:
    context = context_at(cursor)
    if context is None or context.typed.lstrip("-")[:1].isdigit():
        return None
    typed, matches = context.typed, pattern_for(context.typed).match
    found = [item for item in _candidates(context) if matches(item.label)]
    found.sort(key=lambda item: (item.label != typed, distance(typed, item.label)))
    is_listed = not found or found[0].label == typed
    # Even at a bare `%`, whose list may still be showing when the name's Enter comes. A request
    # does not tell whether the user asked: VS Code's own look the same.
    if not is_listed and (new := _new_name(context)):
        found.insert(0, new)
    return Completions(context.word, _with_short_names(found[:MAX_ITEMS]))


def _with_short_names(items: list[Item]) -> list[Item]:
    shorts = distinct_names(i.label for i in items if i.label[0] == "@" and demangled(i.label))
    return [
        item._replace(short_name=shorts[item.label], documentation=in_full(item.label))
        if item.label in shorts
        else item
        for item in items
    ]


def _new_name(context: Context) -> Item | None:
    """The word itself, where it may name what is not written yet.

    Editors accept the first item on Enter, which must not put an old name in a new one's place.
    """
    typed = context.typed
    if typed != context.word.text:
        return None
    if typed[:1] in ("#", "!") and typed[1:].isdigit():
        return Item(typed, Kind.REFERENCE, "as typed")
    if typed[:1] != "%":
        return None
    if values.takes_block(context):
        return Item(typed, Kind.BLOCK, "new block")
    if context.opcode == "phi" and values.takes_value(context):
        return Item(typed, Kind.VALUE, "new value")
    return None


def _candidates(context: Context) -> Iterator[Item]:
    if context.typed[:1] == "!" or metadata.is_in_fields(context):
        yield from metadata.items(context)
    elif calls.is_declaring(context):
        yield from calls.declarations(context)
    elif words.is_in_attribute(context):
        yield from words.attribute_arguments(context)
    elif calls.is_wanted(context):
        yield from calls.items(context)
    else:
        yield from values.items(context)
        yield from words.items(context)
        if context.is_before_callee and context.opcode:
            yield from calls.items(context)
        else:
            yield from values.global_items(context)
        yield from words.named_types(context)
