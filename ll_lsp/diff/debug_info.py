"""Blanks out debug info, so that a module built with `-g` compares as one built without."""

import re

from ll_lsp import lazy
from ll_lsp.analysis.reachability import flood

_NODE = lazy.regex(r"![0-9]++")
_DEBUG_NODE = lazy.regex(r"[^=]*= *(?:distinct +)?!(?:DI|GenericDINode)")
_DEBUG_FLAG = lazy.regex(
    r'[^=]*= *!\{ *i32 \d+, *!"(?:Debug Info Version|Dwarf Version|DWARF64|CodeView'
    r'|debug-info-assignment-tracking)"'
)
_DEBUG_ENTITY = lazy.regex(r"[@!]llvm\.(?:dbg\.|debugify|gcov$)")
_DEBUG_CODE = lazy.regex(
    r"#dbg_\w+\(.*|(?:tail )?call [^@\n]*@llvm\.dbg\..*|,? *!dbg +(?:![0-9]+|!DI\w+\([^()\n]*\))"
)
_ATTACHMENT = lazy.regex(r",? *![a-zA-Z][\w.]* +(![0-9]++)")
_ELEMENT = lazy.regex(r", *(![0-9]++)|(?<=\{)(![0-9]++)")
_GROUP = lazy.regex(r"#[0-9]++")


def without_debug_info(entities: list[tuple[str, str]]) -> list[str]:
    """The code of each entity, given with its name; empty if only debug info needs the entity."""
    nodes = {name: code for name, code in entities if _NODE.fullmatch(name)}
    debug = {n for n, code in nodes.items() if _DEBUG_NODE.match(code) or _DEBUG_FLAG.match(code)}
    debug.update([name for name, code in nodes.items() if _only_locates_loop(name, code, debug)])

    def blank(found: re.Match[str]) -> str:
        is_debug = found.lastindex is None or found[found.lastindex] in debug
        return " " * len(found[0]) if is_debug else found[0]

    def stripped(name: str, code: str) -> str:
        if name in debug or _DEBUG_ENTITY.match(name):
            return ""
        if name[0] != "!":
            return _ATTACHMENT.sub(blank, _DEBUG_CODE.sub(blank, code)).rstrip()
        own = _ELEMENT.sub(blank, code)
        own = re.sub(r"(\{ *),", r"\1 ", own)
        is_emptied = own != code and name not in nodes and not _NODE.search(own)
        return "" if is_emptied else own

    kept = [(name, stripped(name, code)) for name, code in entities]
    links = {name: _NODE.findall(code) for name, code in kept if name in nodes}
    users = "\n".join(code for name, code in kept if name not in nodes and name[0] != "#")
    used = flood(_NODE.findall(users), lambda name: links.get(name, ()))
    used.update(_GROUP.findall(users))
    return [
        code if name in used or not (name in nodes or name[0] == "#") else "" for name, code in kept
    ]


def _only_locates_loop(name: str, code: str, debug: set[str]) -> bool:
    """Whether it is a loop's node with nothing but itself and locations."""
    own, *others = code.partition("{")[2].rstrip("} ").replace(" ", "").split(",")
    return own == name and bool(others) and debug.issuperset(others)
