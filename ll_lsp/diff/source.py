"""One side of a comparison, cut into entities. Nothing is parsed, so any text will do."""

import re
from typing import NamedTuple

from ll_lsp import lazy
from ll_lsp.diff import code
from ll_lsp.diff.debug_info import without_debug_info
from ll_lsp.lazy import cached_property
from ll_lsp.pausing import one_by_one
from ll_lsp.syntax import names
from ll_lsp.syntax.buffer import LINE_END
from ll_lsp.syntax.patterns import LOOSE_NAME, METADATA_NAME

FRAGMENT = "(fragment)"
"""The name of what comes before the first entity, such as the blocks of a loop."""

_ENTITY = lazy.regex(
    rf"""\n(?=[ \t]*+(?:
        (?P<name>{METADATA_NAME}|[@$^]{LOOSE_NAME})[ \t]*=
      | (?P<type>%{LOOSE_NAME})[ \t]*=[ \t]*type\b
      | attributes[ \t]+(?P<group>\#[0-9]+)
      | (?P<directive>target[ \t]+\w+(?=[ \t]*=)|source_filename|module[ \t]+asm)
      | (?P<attributes>;.*\n)?(?:define|declare)[ \t\n](?:[^@\n]*+(?P<function>@{LOOSE_NAME}))?
    ))""",
    re.VERBOSE | re.ASCII,
)
_GLOBAL = lazy.regex(f"@{LOOSE_NAME}", re.ASCII)


class Entity(NamedTuple):
    name: str
    line: int
    """Counted from 0."""
    code: str
    """All up to the next entity, without the blank lines at its end."""
    is_function: bool = False

    @property
    def end_line(self) -> int:
        return self.line + self.code.count("\n") + 1


class Source:
    def __init__(self, text: str, *, keeps_attributes: bool, debug_info: bool, names: bool) -> None:
        self._text = LINE_END.sub("\n", text) if "\r" in text else text
        self.reference = code.REFERENCE if names else code.REFERENCE_OR_LOCAL
        found = _entities(code.code_of(self._text, keeps_attributes))
        if not debug_info:
            kept = without_debug_info([(entity.name, entity.code) for entity in found])
            found = [e._replace(code=own) for e, own in zip(found, kept, strict=True) if own]
        self.entities: dict[str, Entity] = {}
        """By name. A name's later definitions have a count after it."""
        self.repeated: dict[str, int] = {}
        for entity in one_by_one(found):
            if self.entities.setdefault(entity.name, entity) is not entity:
                count = self.repeated[entity.name] = self.repeated.get(entity.name, 1) + 1
                self.entities[f"{entity.name} {count}"] = entity
        self.types = {
            as_local
            for name in self.entities
            if name[0] in f"%{code.TYPE}" and self.reference.fullmatch(as_local := f"%{name[1:]}")
        }
        """The types whose names would be references if they were those of locals."""

    @cached_property
    def lines(self) -> list[str]:
        return self._text.split("\n")


def _entities(text: str) -> list[Entity]:
    text = f"\n{text}"
    entities = []
    name, is_function, start, line, header = FRAGMENT, False, 1, 0, -1
    for found in one_by_one(_ENTITY.finditer(text)):
        end = found.end()
        if end == header:
            continue
        if own := text[start:end].rstrip():
            entities.append(Entity(name, line, own, is_function))
        line += text.count("\n", start, end)
        start, name, is_function = end, found["name"], False
        if name is None or name[1] == '"':
            name, is_function = _name_of(found)
            header = found.end("attributes")
    if own := text[start:].rstrip():
        entities.append(Entity(name, line, own, is_function))
    return entities


def _name_of(start: re.Match[str]) -> tuple[str, bool]:
    """The name of an entity, and whether it is a function."""
    if directive := start["directive"]:
        return " ".join(directive.split()), False
    if (name := start["type"]) and names.is_numbered(name):
        return code.TYPE + name[1:], False
    if name := name or start["name"] or start["group"]:
        return names.canonical(code.as_written(name)), False
    later = _GLOBAL.search(start.string, start.end(), start.end() + 1000)
    name = start["function"] or (later[0] if later else "@")
    return names.canonical(code.as_written(name)), True
