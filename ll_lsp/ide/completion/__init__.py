"""What may be written at a position, best first."""

from collections.abc import Iterator
from typing import NamedTuple

from ll_lsp.ide.completion import calls, metadata, values, words
from ll_lsp.ide.completion.items import MAX_ITEMS, Item, Kind, pattern_for
from ll_lsp.ide.completion.place import Place, place_at
from ll_lsp.ide.cursor import Cursor
from ll_lsp.syntax.statement import Span


class Completions(NamedTuple):
    """The items suit the word as typed so far: ask again when it changes."""

    word: Span
    items: list[Item]


def completions(cursor: Cursor, pops_up: bool = False) -> Completions | None:
    """`pops_up` is whether typing a sigil brought the list up, so that nobody asked for it."""
    place = place_at(cursor)
    if place is None or place.typed.lstrip("-")[:1].isdigit():
        return None
    matches = pattern_for(place.typed).match
    found = [item for item in _candidates(place) if matches(item.label)]
    found.sort(key=lambda item: (item.label != place.typed, not item.label.startswith(place.typed)))
    is_listed = not found or found[0].label == place.typed
    # A list that pops up at a bare `%` may still be showing when the name's Enter comes.
    if not is_listed and (pops_up or place.typed != "%") and (new := _new_name(place)):
        found.insert(0, new)
    return Completions(place.word, found[:MAX_ITEMS])


def _new_name(place: Place) -> Item | None:
    """The word itself, where it may name what is not written yet.

    Editors accept the first item on Enter, which must not put an old name in a new one's place.
    """
    typed = place.typed
    if typed != place.word.text:
        return None
    if typed[:1] in ("#", "!") and typed[1:].isdigit():
        return Item(typed, Kind.REFERENCE, "as typed")
    if typed[:1] != "%":
        return None
    if values.takes_block(place):
        return Item(typed, Kind.BLOCK, "new block")
    if place.opcode == "phi" and values.takes_value(place):
        return Item(typed, Kind.VALUE, "new value")
    return None


def _candidates(place: Place) -> Iterator[Item]:
    if place.typed[:1] == "!" or metadata.is_in_fields(place):
        yield from metadata.items(place)
    elif calls.is_declaring(place):
        yield from calls.declarations(place)
    elif words.is_in_attribute(place):
        yield from words.attribute_arguments(place)
    elif calls.is_wanted(place):
        yield from calls.items(place)
    else:
        yield from values.items(place)
        yield from words.items(place)
        if place.is_before_callee and place.opcode:
            yield from calls.items(place)
        else:
            yield from values.global_items(place)
        yield from words.named_types(place)
