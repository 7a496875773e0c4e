"""The entities that a text names and what a linker makes of each, found without parsing it."""

import re
from enum import Enum, auto

from ll_lsp import lazy
from ll_lsp.syntax import names
from ll_lsp.syntax.patterns import LOOSE_NAME, QUOTED

ENTITY = lazy.regex(
    rf"""\n[ \t]*+(?:
        (?P<head>(?:define|declare)\b(?>(?:[^@";\n]|{QUOTED}){{0,2000}}))(?P<function>@{LOOSE_NAME})
      | (?P<variable>@{LOOSE_NAME})[ \t]*=(?P<words>[^;"\n]{{0,300}}?)
            \b(?P<keyword>global|constant|alias|ifunc)\b
      | (?P<type>%{LOOSE_NAME})[ \t]*=[ \t]*type\b)""",
    re.VERBOSE | re.ASCII,
)
_MERGED = {"weak", "weak_odr", "linkonce", "linkonce_odr", "common", "appending"}


class Role(Enum):
    """What a linker makes of an entity."""

    LOCAL = auto()
    DECLARED = auto()
    DEFINED = auto()
    MERGED = auto()
    """Defined, and other files may define it too."""


def roles_in(text: str) -> dict[str, Role]:
    """The role of each global that other files can mean."""
    roles: dict[str, Role] = {}
    for match in ENTITY.finditer("\n" + text.removeprefix("\ufeff")):
        if written := match["function"] or match["variable"]:
            name = names.canonical(written)
            role = role_in(match, name)
            if role is not Role.LOCAL and roles.get(name, Role.DECLARED) is Role.DECLARED:
                roles[name] = role
    return roles


def role_in(match: re.Match[str], name: str) -> Role:
    """The role of the entity that a match of `ENTITY` found."""
    words = set((match["head"] or match["words"] or "").split())
    if "declare" in words or "extern_weak" in words or "available_externally" in words:
        return Role.DECLARED
    if "external" in words and "define" not in words:
        return Role.DECLARED
    if name[0] == "%" or names.is_numbered(name) or words & {"internal", "private"}:
        return Role.LOCAL
    return Role.MERGED if words & _MERGED else Role.DEFINED
