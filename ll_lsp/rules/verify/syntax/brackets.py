"""Brackets that are never closed."""

from collections import Counter
from collections.abc import Iterator

from ll_lsp.llvm.attributes import ATTRIBUTES, AttrPosition
from ll_lsp.rules.verify.syntax.draft import Draft, Slip
from ll_lsp.rules.verify.syntax.scope import Scope
from ll_lsp.syntax.lexer import OPENERS

CLOSER_OF = {"(": ")", "[": "]", "{": "}", "<": ">"}
_MAX_PLACES = 8
"""How far back from where the parser stopped the bracket may be missing."""


def unclosed(draft: Draft, scope: Scope) -> Iterator[Slip]:
    excess = excess_of(draft)
    stuck = draft.stuck
    if not any(count > 0 for count in excess.values()):
        return
    # An attribute's list is one token if it is closed. If not, the parser stops at its start.
    if draft[stuck].text == "(" and draft[stuck - 1].kind == "WORD":
        yield _closing(draft, stuck, _end_of_list(draft, stuck + 1))
        return
    # Or it has taken the `)` of the parameters for its own.
    for index in range(stuck - 1, 0, -1):
        if draft[index].kind == "LIST" and excess["("] > 0:
            yield from _in_list(draft, index)
    for end in range(stuck, max(stuck - _MAX_PLACES, 0), -1):
        opened = draft.open_at(end)
        if not opened or excess[draft[opened[-1]].text] <= 0:
            continue
        is_past = draft[opened[-1]].text == "(" and _is_for_function(draft, end - 1)
        if draft[end - 1].text != "," and not is_past:
            yield _closing(draft, opened[-1], end)
            if draft[end - 1].text in OPENERS or _fits(draft, opened[-1], end):
                return


def _in_list(draft: Draft, index: int) -> Iterator[Slip]:
    """Closes an attribute's list that has run on past its arguments."""
    name, whole = draft[index - 1], draft[index]
    alone = Draft(draft.text[name.start : whole.end - 1], draft.dialect)
    end = _end_of_list(alone, 2)
    if end < alone.size:
        slip = _closing(alone, 1, end)
        start, at = (name.start + offset for offset in alone[end - 1].place)
        yield slip._replace(start=at, end=at, culprit=(start, at), cost=slip.cost - 1)


def _fits(draft: Draft, opener: int, end: int) -> bool:
    return draft.without(_closing(draft, opener, end)).parses


def excess_of(draft: Draft) -> dict[str, int]:
    """For each opening bracket, how many more there are of it than of its closer."""
    counts = Counter(token.text for token in draft.tokens)
    counts["{"] -= draft[0].text == "define" and draft[draft.size - 1].text == "{"
    return {opener: counts[opener] - counts[closer] for opener, closer in CLOSER_OF.items()}


def _is_for_function(draft: Draft, index: int) -> bool:
    """Whether a token ends an attribute that belongs after the parameters."""
    token = draft[index - (draft[index].kind == "LIST")]
    attribute = ATTRIBUTES.get(token.text)
    if attribute:
        return not attribute.places.get(AttrPosition.PARAMETER)
    return token.kind == "GROUP"


def _end_of_list(draft: Draft, first: int) -> int:
    """Where an attribute's arguments end: commas join them, and none is a type or an attribute."""
    at = first
    while True:
        at = draft.after(at + (draft[at].kind == "LABEL"))
        while draft[first - 2].text == "nofpclass" and _is_argument(draft, at):
            at += 1
        if draft[at].text != "," or not _is_argument(draft, at + 1):
            return at
        at += 1


def _is_argument(draft: Draft, index: int) -> bool:
    token = draft[index]
    is_word = token.kind in ("WORD", "LABEL", "INTEGER", "CONSTANT", "BINARY", "FLAG", "LPAR")
    return is_word and token.text not in ATTRIBUTES


def _closing(draft: Draft, opener: int, end: int) -> Slip:
    bracket, last = draft[opener], draft[end - 1]
    closer = CLOSER_OF[bracket.text]
    is_spaced = end > opener + 1 and draft.text[bracket.end : bracket.end + 1] == " "
    gap = " " * is_spaced
    if "\n" in draft.text[bracket.end : draft[opener + 1].start] and end == draft.size:
        gap = "\n" + "  " * (draft.opcode_index >= 0)
    owner = draft[opener - 1]
    is_attached = bracket.text == "(" and owner.end == bracket.start and len(owner.text) <= 40
    opening = owner.text * is_attached + bracket.text
    cause = f"`{opening}` is never closed: `{closer}` is missing after this"
    return Slip(last.end, last.end, gap + closer, f"Add the missing `{closer}`", cause, last.place)
