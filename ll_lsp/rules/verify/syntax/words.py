"""Words that are misspelt, belong to another language, or lack their sigil."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache

from ll_lsp import lazy
from ll_lsp.llvm import c_library, keywords, opcodes
from ll_lsp.llvm.types import KEYWORD_TYPES
from ll_lsp.rules.verify.syntax.draft import GUESSED, LIKELY, Draft, Slip, replacement
from ll_lsp.rules.verify.syntax.scope import Scope
from ll_lsp.syntax import names
from ll_lsp.syntax.lookalikes import nearest
from ll_lsp.syntax.parser import shared_parser
from ll_lsp.syntax.patterns import NAME_CHARACTER

_BARE_NAME = lazy.regex(rf"[a-zA-Z_.]{NAME_CHARACTER}*", re.ASCII)
_SIGN = lazy.regex(r"[=!<>]=|[<>]")
_FOREIGN = {
    word: meant.split()
    for words, meant in {
        "int unsigned uint u32 int32 int32_t uint32_t": "i32",
        "long size_t u64 int64 int64_t uint64_t": "i64",
        "short u16 int16_t uint16_t": "i16",
        "char byte u8 int8_t uint8_t": "i8",
        "bool boolean": "i1",
        "f32": "float",
        "f64": "double",
        "pointer string": "ptr",
        "nullptr nil": "null",
        "div": "sdiv udiv fdiv",
        "mod rem": "srem urem frem",
        "shr": "ashr lshr",
        "mult": "mul fmul",
        "cmp": "icmp fcmp",
        "gep": "getelementptr",
        "return": "ret",
        "jmp jump goto branch": "br",
        "const": "constant",
        "def func fn function": "define",
        "extern": "external declare",
        "struct": "type",
        "==": "eq oeq",
        "!= neq": "ne une",
        "< lt": "slt olt ult",
        "> gt": "sgt ogt ugt",
        "<= le": "sle ole ule",
        ">= ge": "sge oge uge",
    }.items()
    for word in words.split()
}
"""IR's words for those of C, Rust and assembly, likeliest first."""
_MAX_PASSED_WORDS = 2
_COMMON = ("add", "sub", "mul", "load", "store", "call", "ret", "br", "icmp", "i32", "i64", "nsw")


def missing_sigils(draft: Draft, scope: Scope) -> Iterator[Slip]:
    stuck = draft.stuck
    for index in (stuck, stuck - 1 - (draft[stuck - 1].kind == "LIST")):
        token = draft[index]
        word = _BARE_NAME.match(draft.text, token.start) if token.kind else None
        if word is None or token.kind in ("LABEL", "CSTRING"):
            continue
        if sigil := _sigil(draft, scope, index, word):
            kind = "a local" if sigil == "%" else "a global"
            cause = f"{kind} name starts with `{sigil}`: write `{sigil}{word[0]}`"
            yield replacement(*word.span(), sigil + word[0], cause)


def _sigil(draft: Draft, scope: Scope, index: int, word: re.Match[str]) -> str | None:
    following = draft.text[word.end() :].lstrip()[:1]
    local, global_ = names.spell("%", word[0]), names.spell("@", word[0])
    if index == 0:
        is_local = scope.is_in_body or any(token.text == "type" for token in draft.tokens[:3])
        return None if following != "=" else "%" if is_local else "@"
    if index < draft.stuck and draft[index].kind != "WORD":
        return None
    if following == "(" and (draft.is_header or global_ in c_library.PROTOTYPES):
        return None if draft.open_at(index) else "@"
    if draft.is_header:
        is_last = following in (",", ")") and draft[index - 1].text not in (",", "(")
        return "%" if is_last and draft[index].kind not in ("TYPE", "PTR") else None
    if scope.defines(local) or scope.is_type(local) or draft[index - 1].text == "label":
        return "%"
    return "@" if scope.defines(global_) else None


def misspelt(draft: Draft, scope: Scope) -> Iterator[Slip]:
    stuck = draft.stuck
    if draft.opcode in ("icmp", "fcmp") and (sign := _SIGN.match(draft.text, draft[stuck].start)):
        yield from _translations(draft, scope, sign)
    passed = [index for index in reversed(range(stuck)) if draft.is_unknown_word(index)]
    for index in [stuck, *passed[:_MAX_PASSED_WORDS]]:
        token = draft[index]
        word = _BARE_NAME.match(draft.text, token.start)
        if word is None or token.kind in ("LABEL", "CSTRING", ""):
            continue
        if token.kind != "WORD" and word[0] == token.text:
            continue  # A keyword in the wrong place.
        yield from _translations(draft, scope, word)
        for keyword in _similar(word[0]):
            yield replacement(*word.span(), keyword, None, GUESSED)


def _translations(draft: Draft, scope: Scope, word: re.Match[str]) -> Iterator[Slip]:
    written = word[0]
    if written != written.lower() and written.lower() in _vocabulary():
        yield replacement(*word.span(), written.lower(), "IR's keywords are in lower case")
        return
    meant = _FOREIGN.get(written.lower(), [])
    if meant == ["ptr"] and scope.module.typed_pointers:
        meant = ["i8*"]
    choices = " or ".join(f"`{keyword}`" for keyword in meant)
    choices = choices.replace(" or ", ", ", len(meant) - 2) if meant[2:] else choices
    for keyword in meant:
        yield replacement(*word.span(), keyword, f"IR has no `{written}`: write {choices}", LIKELY)


@lru_cache(maxsize=1024)
def _similar(word: str) -> list[str]:
    """Best first: the same letters in another order or number, then the commoner word."""
    word = word.lower()
    found = nearest(word, _vocabulary(), limit=6) if len(word) <= 30 else []
    return sorted(found, key=lambda other: (set(other) != set(word), other not in _COMMON))


@cache
def _vocabulary() -> frozenset[str]:
    spelt_out = (text for text in shared_parser().literals.values() if text[:1].isalpha())
    return frozenset().union(
        spelt_out,
        KEYWORD_TYPES,
        ("i1", "i8", "i16", "i32", "i64"),
        opcodes.OPCODES | keywords.TAIL_MARKERS | keywords.CONSTANTS | keywords.FLAGS,
        keywords.INTEGER_PREDICATES | keywords.FLOAT_PREDICATES,
        keywords.ORDERINGS | keywords.MODIFIERS,
    )
