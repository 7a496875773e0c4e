"""Says why LLVM rejects a POSIX extended regular expression. Mirrors `p_ere` in `regcomp.c`."""

import re
from functools import lru_cache

from ll_lsp import lazy

_TOKEN = lazy.regex(
    r"(?P<repetition>[*+?]|\{(?P<least>[0-9]+)(?:,(?P<most>[0-9]*))?(?P<brace>\})?)"
    r"|\[\[:[<>]:\]\]"
    r"|\[\^?+(?P<set>\]?+(?>(?:\[([:.=]).{0,32}?\6\]|[^\]])*))(?P<bracket>\])?"
    r"|\\?."
)
_IN_SET = lazy.regex(r"\[:(?P<class>.{0,32}?):\]|\[([.=]).{0,32}?\2\]|(?P<low>.)-(?P<high>.)|.")
_CLASS = lazy.regex("alnum|alpha|blank|cntrl|graph|lower|print|punct|space|upper|x?digit")
_BACKREFERENCE = lazy.regex(r"\\[1-9]")
_MAX_COUNT = 255


@lru_cache(maxsize=1024)
def regex_fault(regex: str) -> str | None:
    fault = _fault(regex)
    return fault and f"this regular expression {fault}"


def _fault(regex: str) -> str | None:
    depth, previous, can_repeat = 0, "", False
    for token in _TOKEN.finditer(regex):
        text = token[0]
        if token["repetition"] and not can_repeat:
            return f"has nothing for `{text}` to repeat"
        if token["least"] and not _is_count(token):
            return f"has an invalid count, `{text}`"
        if token["set"] is not None and (fault := _set_fault(token)):
            return fault
        if (text == "|" and previous in ("", "(", "|")) or (text == ")" and previous == "|"):
            return "has an empty alternative"
        if text == "\\":
            return "ends in a backslash"
        if _BACKREFERENCE.match(text) and int(text[1]) > regex.count(")", 0, token.start()):
            return f"has no group for `{text}`"
        depth += (text == "(") - (text == ")")
        if depth < 0:
            return "has a `)` with no `(`"
        previous, can_repeat = text, not token["repetition"] and text not in ("(", "|", "^")
    if depth:
        return "has a `(` with no `)`"
    return {"": "is empty", "|": "has an empty alternative"}.get(previous)


def _is_count(token: re.Match[str]) -> bool:
    least, most = float(token["least"]), float(token["most"] or token["least"])
    return bool(token["brace"]) and least <= most <= _MAX_COUNT


def _set_fault(token: re.Match[str]) -> str | None:
    if not token["bracket"]:
        return "has a `[` with no `]`"
    for item in _IN_SET.finditer(token["set"]):
        if item["class"] is not None and not _CLASS.fullmatch(item["class"]):
            return f"has an unknown class, `{item[0]}`"
        if item["low"] and item["low"] > item["high"] and item["low"] != "]":
            return f"has a backward range, `{item[0]}`"
        if item[0] == "-" and 0 < item.start() < len(token["set"]) - 1:
            return "has a `-` that is neither in a range nor at an end of its `[…]`"
    return None
