"""Kinds of attachment and of node, a node's fields and their words, and numbered nodes."""

import re
from collections.abc import Iterator

from ll_lsp.ide.completion.items import Blank, Item, Kind, Template, joined
from ll_lsp.ide.completion.place import Place
from ll_lsp.llvm import metadata
from ll_lsp.rules.metadata.attachments import kinds_for

_FIELD_NAME = re.compile(r"(\w+):")
_NUMBERS_OFFERED = 20


def is_in_fields(place: Place) -> bool:
    opener = place.brackets[-1].opener
    return opener > 0 and place.tokens[opener - 1].type == "NODE_KIND" and place.typed[:1] != "%"


def items(place: Place) -> Iterator[Item]:
    if place.typed[:1] != "!":
        yield from _in_fields(place)
        return
    if place.opcode and place.last == "," and not place.brackets[1:]:
        kinds = kinds_for(place.opcode, place.module.release)
        yield from (Item(kind, Kind.KEYWORD) for kind in kinds if kind not in place.words)
        return
    if "KIND" in place.expected:
        yield Item("!dbg", Kind.KEYWORD)
    if "METADATA_NAME" in place.expected or not place.expected:
        yield from _numbered(place)
    if "NODE_KIND" in place.expected:
        yield from _node_kinds(place)


def _numbered(place: Place) -> Iterator[Item]:
    """The typed number and its next longer ones, since there can be a million."""
    digits = place.typed[1:]
    endings = ["", *"0123456789"] if digits else map(str, range(_NUMBERS_OFFERED))
    for name in (place.typed + ending for ending in endings):
        if name[1:].isdigit() and len(name) < 12 and (node := place.module.lookup(name)):
            yield Item(name, Kind.REFERENCE, node.text().partition("= ")[2][:200])


def _node_kinds(place: Place) -> Iterator[Item]:
    """Each with the fields that it must have."""
    release = place.module.release
    for name, kind in metadata.node_kinds().items():
        if release in kind.releases:
            needed = (field for field in kind.fields.values() if release in field.required)
            fields: list[Template] = [(f"{field.name}: ", Blank("")) for field in needed]
            whole = (f"{name}(", *(joined(fields) if fields else [Blank("")]), ")")
            yield Item(name, Kind.TYPE, template=() if place.rest_of_line[:1] == "(" else whole)


def _in_fields(place: Place) -> Iterator[Item]:
    bracket, release = place.brackets[-1], place.module.release
    name = place.words[bracket.opener - 1]
    kind = metadata.node_kinds().get(name)
    fields = {n: f for n, f in kind.fields.items() if release in f.releases} if kind else {}
    if name == "!DIExpression":
        yield from _words(metadata.expression_words(), release)
    elif place.last in ("(", ","):
        written = {place.words[index] for index in bracket.items[:-1]}
        written.update(_FIELD_NAME.findall(place.rest_of_line))
        for field in sorted(fields.values(), key=lambda field: release not in field.required):
            if field.name not in written:
                text = field.name if place.rest_of_line[:1] == ":" else f"{field.name}: "
                detail = f"{field.kind}, required" if release in field.required else field.kind
                yield Item(field.name, Kind.FIELD, detail, template=(text,))
    elif (place.last == "|" or place.tokens[-1].type == "LABEL") and (
        current := fields.get(place.words[bracket.items[-1]])
    ):
        yield from _words(metadata.words().get(current.kind, {}), release)
        simple = {"bool": ("true", "false"), "node": ("null",)}.get(current.kind, ())
        yield from (Item(word, Kind.KEYWORD) for word in simple)


def _words(words: dict[str, metadata.Word], release: int) -> Iterator[Item]:
    return (Item(word, Kind.KEYWORD) for word, info in words.items() if release in info.releases)
