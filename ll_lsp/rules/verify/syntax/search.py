"""Mends one slip after another until a statement parses."""

import heapq
from collections.abc import Callable, Iterable
from itertools import count
from typing import NamedTuple

from ll_lsp.llvm import casts, keywords, opcodes, types
from ll_lsp.rules.verify.syntax import brackets, habits, missing_types, punctuation, words
from ll_lsp.rules.verify.syntax.draft import GUESSED, LIKELY, Draft, Slip
from ll_lsp.rules.verify.syntax.scope import Scope
from ll_lsp.syntax import ast
from ll_lsp.syntax.dialect import Dialect

_FINDERS: tuple[Callable[[Draft, Scope], Iterable[Slip]], ...] = (
    missing_types.missing,
    missing_types.repeated,
    brackets.unclosed,
    words.missing_sigils,
    *habits.FINDERS,
    words.misspelt,
    punctuation.missing,
    punctuation.surplus,
)
"""Among slips of one cost, those of an earlier finder are preferred."""
_MAX_COST = 2 * GUESSED + LIKELY
_MAX_LENGTH = 4_000
_MAX_TOKENS = 4_000
"""How many are parsed for one statement, over all of its drafts."""


class Repair(NamedTuple):
    slips: tuple[Slip, ...]
    """In the order that they were mended: the first one's offsets are the statement's own."""
    draft: Draft


def repairs(text: str, scope: Scope) -> list[Repair]:
    """The cheapest ways to make a statement parse, less those that fit its types badly."""
    if len(text) > _MAX_LENGTH:
        return []
    first = Draft(text, Dialect(opaque=not scope.module.typed_pointers))
    order = count()
    queue = [(0, next(order), Repair((), first))]
    seen, budget, limit = {text}, _MAX_TOKENS, _MAX_COST
    found = []
    while queue and queue[0][0] <= limit:
        cost, _, (slips, draft) = heapq.heappop(queue)
        if draft.parses:
            found += [Repair(slips, draft)] if slips else []
            limit = cost
            continue
        for slip in (slip for find in _FINDERS if cost < limit for slip in find(draft, scope)):
            if budget <= 0:
                break
            if cost + slip.cost > limit:
                continue
            mended = draft.without(slip)
            budget -= mended.size
            if mended.text not in seen and _is_progress(draft, slip, mended):
                seen.add(mended.text)
                step = Repair((*slips, slip), mended)
                heapq.heappush(queue, (cost + slip.cost, next(order), step))
                limit = cost + slip.cost if mended.parses else limit
    fewest = min(map(_misfits, found), default=0)
    return [repair for repair in found if _misfits(repair) == fewest]


def _is_progress(draft: Draft, slip: Slip, mended: Draft) -> bool:
    """A guess must get the parser further. Any other slip may have a second one right behind it."""
    if mended.parses or mended.unread < draft.unread:
        return True
    is_taken = mended[mended.stuck].start >= slip.start + len(slip.text)
    return slip.cost < GUESSED and (is_taken or mended.unread == draft.unread)


def _misfits(repair: Repair) -> int:
    """Counts the unsuited keywords, such as `fadd` on integers or `sext` to a narrower type."""
    node = repair.draft.form.node if repair.draft.form else None
    if isinstance(node, ast.Cast) and node.operand.type:
        return not casts.converts(node.opcode, node.operand.type, node.to.type)
    if not isinstance(node, ast.Binary | ast.Compare) or node.left.type is None:
        return 0
    is_float = isinstance(node.left.type.scalar, types.FloatType)
    wrong = [is_float != (node.opcode in opcodes.FLOAT_BINARY | {"fcmp"})]
    wrong += [is_float != (flag.text in keywords.FAST_MATH_FLAGS) for flag in node.flags]
    if isinstance(node, ast.Compare):
        predicates = keywords.FLOAT_PREDICATES if is_float else keywords.INTEGER_PREDICATES
        wrong.append(node.predicate.text not in predicates)
    elif node.has("nsw") or node.has("nuw"):
        wrong.append(node.opcode not in ("add", "sub", "mul", "shl"))
    elif node.has("exact"):
        wrong.append(node.opcode not in ("udiv", "sdiv", "lshr", "ashr"))
    return sum(wrong)
