"""Kinds of attachment and of node, a node's fields and their words, and numbered nodes."""

from collections.abc import Iterator

from ll_lsp import lazy
from ll_lsp.ide.completion.context import Context
from ll_lsp.ide.completion.items import Blank, Item, Kind, Template, joined
from ll_lsp.llvm import metadata
from ll_lsp.rules.verify.invalid_attachment.kinds import kinds_for

_FIELD_NAME = lazy.regex(r"(\w+):")
_NUMBERS_OFFERED = 20


def is_in_fields(context: Context) -> bool:
    opener = context.brackets[-1].opener
    is_in_node = opener > 0 and context.tokens[opener - 1].type == "NODE_KIND"
    return is_in_node and context.typed[:1] != "%"


def items(context: Context) -> Iterator[Item]:
    if context.typed[:1] != "!":
        yield from _in_fields(context)
        return
    if context.opcode and context.last == "," and not context.brackets[1:]:
        kinds = kinds_for(context.opcode, context.module.release)
        yield from (Item(kind, Kind.KEYWORD) for kind in kinds if kind not in context.words)
        return
    if "KIND" in context.expected:
        yield Item("!dbg", Kind.KEYWORD)
    if "METADATA_NAME" in context.expected or not context.expected:
        yield from _numbered(context)
    if "NODE_KIND" in context.expected:
        yield from _node_kinds(context)


def _numbered(context: Context) -> Iterator[Item]:
    """The typed number and its next longer ones, since there can be a million."""
    digits = context.typed[1:]
    endings = ["", *"0123456789"] if digits else map(str, range(_NUMBERS_OFFERED))
    for name in (context.typed + ending for ending in endings):
        if name[1:].isdigit() and len(name) < 12 and (node := context.module.lookup(name)):
            yield Item(name, Kind.REFERENCE, node.text().partition("= ")[2][:200])


def _node_kinds(context: Context) -> Iterator[Item]:
    """The kinds of metadata node, each with the fields that it must have."""
    release = context.module.release
    for name, kind in metadata.node_kinds().items():
        if release in kind.releases:
            needed = (field for field in kind.fields.values() if release in field.required)
            fields: list[Template] = [(f"{field.name}: ", Blank("")) for field in needed]
            whole = (f"{name}(", *(joined(fields) if fields else [Blank("")]), ")")
            yield Item(name, Kind.TYPE, template=() if context.rest_of_line[:1] == "(" else whole)


def _in_fields(context: Context) -> Iterator[Item]:
    bracket, release = context.brackets[-1], context.module.release
    name = context.words[bracket.opener - 1]
    kind = metadata.node_kinds().get(name)
    fields = {n: f for n, f in kind.fields.items() if release in f.releases} if kind else {}
    if name == "!DIExpression":
        yield from _words(metadata.expression_words(), release)
    elif context.last in ("(", ","):
        written = {context.words[index] for index in bracket.items[:-1]}
        written.update(_FIELD_NAME.findall(context.rest_of_line))
        for field in sorted(fields.values(), key=lambda field: release not in field.required):
            if field.name not in written:
                text = field.name if context.rest_of_line[:1] == ":" else f"{field.name}: "
                detail = f"{field.kind}, required" if release in field.required else field.kind
                yield Item(field.name, Kind.FIELD, detail, template=(text,))
    elif (context.last == "|" or context.tokens[-1].type == "LABEL") and (
        current := fields.get(context.words[bracket.items[-1]])
    ):
        yield from _words(metadata.words().get(current.kind, {}), release)
        simple = {"bool": ("true", "false"), "node": ("null",)}.get(current.kind, ())
        yield from (Item(word, Kind.KEYWORD) for word in simple)


def _words(words: dict[str, metadata.Word], release: int) -> Iterator[Item]:
    return (Item(word, Kind.KEYWORD) for word, info in words.items() if release in info.releases)
