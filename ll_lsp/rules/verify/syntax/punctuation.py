"""Commas, signs and small words that are missing or left over."""

from collections.abc import Iterator

from ll_lsp.llvm import opcodes
from ll_lsp.rules.verify.syntax.brackets import CLOSER_OF, excess_of
from ll_lsp.rules.verify.syntax.draft import GUESSED, LIKELY, Draft, Slip, insertion, replacement
from ll_lsp.rules.verify.syntax.scope import Scope

_STARTS_OPERAND = ("TYPE", "PTR", "LABEL_KEYWORD", "LOCAL", "GLOBAL_NAME", "INTEGER", "LSQB")


def missing(draft: Draft, scope: Scope) -> Iterator[Slip]:
    stuck = draft.stuck
    token, before = draft[stuck], draft[stuck - 1]
    if stuck == 0:
        if token.kind in ("LOCAL", "GLOBAL_NAME") and draft.size > 2 and draft[1].text != "=":
            yield insertion(token.end, " =", f"`=` is missing after `{token.text}`")
        return
    is_in_type = before.kind == "INTEGER" and draft[stuck - 2].text in ("[", "<")
    is_in_type &= draft.opcode != "phi" or token.kind != "LOCAL"
    is_cast = draft.opcode in opcodes.CASTS and not draft.open_at(stuck)
    if is_in_type or is_cast:
        word = "x" if is_in_type else "to"
        if token.text in (",", "*"):
            slip = replacement(before.end, draft[stuck + 1].start, f" {word} ", None)
            yield slip._replace(title=f"Change to `{word}`")
        elif token.kind:
            yield insertion(before.end, f" {word}")
    elif token.kind:
        cost = LIKELY if token.kind in (*_STARTS_OPERAND, "ALIGN") else GUESSED
        yield insertion(before.end, ",", cost=cost + 1)
    if before.kind == "GLOBAL_NAME" and token.text in ("", "{"):
        yield insertion(before.end, "()")
    if token.kind:
        for opener, excess in excess_of(draft).items():
            if excess < 0:
                start = before.end if opener == "(" else token.start
                yield Slip(start, token.start, opener, f"Insert `{opener}`", cost=GUESSED)


def surplus(draft: Draft, scope: Scope) -> Iterator[Slip]:
    excess = excess_of(draft)
    unopened = [closer for opener, closer in CLOSER_OF.items() if excess[opener] < 0]
    for index in (draft.stuck, draft.stuck - 1):
        token = draft[index]
        if index > 0 and (token.text == "," or (token.text in unopened and index == draft.stuck)):
            start = draft[index - 1].end
            has_comment = bool(draft.text[start : token.start].strip())
            title = f"Remove `{token.text}`"
            yield Slip(token.start if has_comment else start, token.end, "", title, cost=GUESSED)
