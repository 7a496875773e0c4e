"""Says whether two instructions may touch the same memory, and why."""

from ll_lsp.analysis.effects.aliases import CERTAIN, Reason, Relation
from ll_lsp.ide.cursor import cursor_at
from ll_lsp.ide.markup import Code, Inline, Line, prose
from ll_lsp.model import Document, Instruction
from ll_lsp.syntax import Position

_MAX_REASONS = 4
_MAX_NAME_LENGTH = 60
_REASONS = {
    Reason.SAME_ADDRESS: "they start at the same address",
    Reason.OVERLAP: "they are at overlapping offsets from one pointer",
    Reason.SAME_OBJECT: "both may access {}, at offsets that are not known to differ",
    Reason.UNKNOWN_POINTER: "nothing shows that their pointers lead to different objects",
    Reason.UNKNOWN_CODE: "one may touch any global, and any memory whose address has escaped",
    Reason.HIDDEN_STATE: "both may touch state outside the module",
    Reason.NO_MEMORY: "one of them touches no memory",
    Reason.UNREACHABLE: "one of them is in an unreachable block",
    Reason.INACCESSIBLE: "one touches only state outside the module",
    Reason.OFFSETS: "they are at different offsets from one pointer",
    Reason.INDEXED_OFFSETS: "they are at different offsets from one pointer, whatever the index",
    Reason.ONE_ITERATION: "they are at different offsets from one pointer, within one iteration",
    Reason.OBJECTS: "{} and {} are different objects",
    Reason.NOALIAS: "{} is `noalias`",
    Reason.NOT_CAPTURED: "the address of {} never escapes",
    Reason.CAPTURED_LATER: "the address of {} escapes only later",
    Reason.ADDRESS_NOT_TAKEN: "the address of {} is never taken",
    Reason.TOO_SMALL: "{} is smaller than the other access",
    Reason.TBAA: "their `!tbaa` tags cannot be of the same memory",
    Reason.SCOPES: "the `!noalias` of one lists the `!alias.scope` of the other",
}


def instruction_on(document: Document, line: int) -> Instruction | None:
    text = document.buffer.line(line) if 0 <= line < document.buffer.line_count else ""
    cursor = cursor_at(document, Position(line, len(text) - len(text.lstrip()))) if text else None
    return cursor.instruction if cursor else None


def verdict(found: list[Relation]) -> str:
    """`must`, `may` or `no`."""
    return "must" if found[0].reason in CERTAIN else "may" if found[0].may_alias else "no"


def describe(found: list[Relation]) -> Line:
    opening = {"must": "They alias: ", "may": "They may alias: ", "no": "They do not alias: "}
    line: list[Inline] = [opening[verdict(found)]]
    for index, relation in enumerate(found[:_MAX_REASONS]):
        line += ["; "] * bool(index) + [*reason(relation)]
    return (*line, "; and so on." if found[_MAX_REASONS:] else ".")


def reason(relation: Relation) -> Line:
    first, *rest = _REASONS[relation.reason].split("{}")
    line = [*prose(first)]
    for name, words in zip(relation.names, rest, strict=True):
        line += [Code.clipped(name, _MAX_NAME_LENGTH), *prose(words)]
    return tuple(line)
