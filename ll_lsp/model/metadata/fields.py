"""The fields of specialised nodes, as LLVM's parser reads them."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ll_lsp.checking.checks import Findings, chunk_check
from ll_lsp.checking.finding import Finding, Fix, Fixes, Related
from ll_lsp.edit.changes import Edit, Place
from ll_lsp.llvm import features
from ll_lsp.llvm.metadata import FLAG_KINDS, LIMITS, Field, NodeKind, node_kinds, words
from ll_lsp.llvm.releases import ALL, NEWEST
from ll_lsp.model.module import Module
from ll_lsp.model.plans import planned_groups
from ll_lsp.rules.metadata.codes import INVALID_METADATA
from ll_lsp.syntax import ast
from ll_lsp.syntax.chunks import Chunk
from ll_lsp.syntax.lookalikes import nearest
from ll_lsp.syntax.statement import Form, per_form

POSITIONAL = ("!DIExpression", "!DIArgList")

_TAKES = {
    "bool": "`true` or `false`",
    "string": "a quoted string",
    "name": "a quoted string",
    "node": "metadata, such as `!0` or `null`",
    "non-null": "a node, such as `!0`",
    "list": "operands in braces, such as `{!0}`",
}
_BLANKS = {"node": "null", "string": '""', "u32": "0", "integer": "0"}
_NEEDS = {
    "checksum": "checksumkind",
    "checksumkind": "checksum",
    "sourceLanguageVersion": "sourceLanguageName",
}


def field_faults(form: Form, node: ast.SpecialisedNode, kind: NodeKind) -> Iterator[Finding]:
    """All that shows in the form. What only some releases read is a construct, and not a fault."""
    seen: dict[str, ast.Field] = {}
    understood = True
    for index, written in enumerate(node.fields):
        label = written.name
        if label is None:
            understood = False
            yield INVALID_METADATA.at(
                written, f"this operand of `{kind.name}` needs a field's name"
            )
        elif label.slot >= 0:
            understood = False  # A quoted name is not part of the form.
        elif label.text not in kind.fields:
            understood = False
            yield _unknown_field(node, kind, index, label)
        elif seen.setdefault(label.text, written) is not written:
            yield INVALID_METADATA.at(
                _name_of(label),
                f"`{label.text}:` is given twice",
                related=[Related(seen[label.text], "it is first given here")],
                fixes=offer(Fix("Remove this field", [removal(node, index)])),
            )
        else:
            yield from _value_faults(form, kind.fields[label.text], written.values)
    if understood:
        yield from _missing_fields(node, kind, seen)


def offer(*fixes: Fix) -> Fixes:
    return lambda: fixes


def respellings(place: ast.Node, text: str, candidates: Iterable[str]) -> Fixes:
    return lambda: [
        Fix(f"Change to `{word}`", [Edit(place, word)]) for word in nearest(text, candidates)
    ]


def removal(node: ast.SpecialisedNode, index: int) -> Edit:
    """Of a field and one comma."""
    fields = node.fields
    if index:
        return Edit(ast.between(fields[index - 1].end, fields[index].end), "")
    return Edit(ast.between(fields[0].start, fields[1].start if fields[1:] else fields[0].end), "")


def _name_of(label: ast.Word) -> ast.Node:
    return ast.between(label.start, label.start + len(label.text))


def _unknown_field(
    node: ast.SpecialisedNode, kind: NodeKind, index: int, label: ast.Word
) -> Finding:
    given = {written.name.text for written in node.fields if written.name}
    unused = [f.name for f in kind.fields.values() if f.name not in given and NEWEST in f.releases]
    respell = respellings(_name_of(label), label.text, unused)
    return INVALID_METADATA.at(
        _name_of(label),
        f"`{kind.name}` has no field `{label.text}:`",
        fixes=lambda: [*respell(), Fix("Remove this field", [removal(node, index)])],
    )


def _missing_fields(
    node: ast.SpecialisedNode, kind: NodeKind, seen: dict[str, ast.Field]
) -> Iterator[Finding]:
    missing = [field for field in kind.fields.values() if field.required and field.name not in seen]
    by_release = {r: tuple(f for f in missing if r in f.required) for r in ALL} if missing else {}
    for fields in set(filter(None, by_release.values())):
        names = " and ".join(f"`{field.name}:`" for field in fields)
        yield INVALID_METADATA.at(
            node.kind,
            f"`{kind.name}` needs {names}",
            releases=frozenset(r for r, needed in by_release.items() if needed == fields),
            fixes=_additions(node, fields, names),
        )
    for name, other in _NEEDS.items():
        if name in seen and other not in seen:
            yield INVALID_METADATA.at(seen[name], f"`{name}:` needs `{other}:` beside it")
    if kind.name == "!DICompileUnit" and ("language" in seen) == ("sourceLanguageName" in seen):
        yield INVALID_METADATA.at(
            seen.get("sourceLanguageName", node.kind),
            "`!DICompileUnit` needs exactly one of `language:` and `sourceLanguageName:`",
            releases=features.LANGUAGE_NAMES,
        )


def _additions(node: ast.SpecialisedNode, fields: tuple[Field, ...], names: str) -> Fixes | None:
    if not all(field.kind in _BLANKS for field in fields):
        return None
    text = ", ".join(f"{field.name}: {_BLANKS[field.kind]}" for field in fields)
    end = node.fields[-1].end if node.fields else node.end - 1
    edit = Edit(ast.between(end, end), f", {text}" if node.fields else text)
    return offer(Fix(f"Add {names}", [edit]))


def _value_faults(form: Form, field: Field, values: tuple[ast.Node, ...]) -> Iterator[Finding]:
    if len(values) > 1 and field.kind not in FLAG_KINDS:
        place = ast.between(values[0].start, values[-1].end)
        yield INVALID_METADATA.at(place, f"`{field.name}:` takes one value; only flags join by `|`")
        return
    vocabulary = words().get(field.kind, {})
    for value in values:
        if isinstance(value, ast.Word) and vocabulary:
            if value.text not in vocabulary:
                yield _unknown_word(field, value)
        elif not _suits(form, field, value):
            yield INVALID_METADATA.at(value, f"`{field.name}:` takes {_takes(field)}")
        elif isinstance(value, ast.Number) and field.kind in LIMITS:
            least, greatest = LIMITS[field.kind]
            if not least <= value.value <= greatest or (least == 0 and is_signed(form, value)):
                yield _out_of_range(field, value)


def is_signed(form: Form, number: ast.Number) -> bool:
    """Whether LLVM reads it as signed, which `-0` and `s0x1` are."""
    return any(token.start == number.start and token.text[0] in "-s" for token in form.tokens)


def _suits(form: Form, field: Field, value: ast.Node) -> bool:
    if isinstance(value, ast.Number | ast.NumberSlot):
        return field.kind in LIMITS or field.kind == "integer"
    if isinstance(value, ast.Text):
        return field.kind in ("string", "name")
    if isinstance(value, ast.Word):
        return field.kind == "bool" and value.text in ("true", "false")
    if isinstance(value, ast.MetadataNull) and field.kind in ("non-null", "count"):
        return False
    if isinstance(value, ast.MetadataTuple) and any(
        token.start == value.start and token.text == "{" for token in form.tokens
    ):
        return field.kind == "list"
    return bool(field.takes_metadata)


def _takes(field: Field) -> str:
    if field.kind in words():
        return f"a word such as `{list(words()[field.kind])[1]}`"
    return _TAKES.get(field.kind, "an integer or a node" if field.takes_metadata else "an integer")


def _unknown_word(field: Field, word: ast.Word) -> Finding:
    if field.kind in FLAG_KINDS and word.text == f"{field.kind}Zero":
        fix = Fix("Change to `0`", [Edit(word, "0")], safe=True)
        return INVALID_METADATA.at(word, f"LLVM reads `0`, not `{word.text}`", fixes=offer(fix))
    known = [text for text, entry in words()[field.kind].items() if NEWEST in entry.releases]
    message = f"`{word.text}` is not a value of `{field.name}:`"
    return INVALID_METADATA.at(word, message, fixes=respellings(word, word.text, known))


def _out_of_range(field: Field, place: Place) -> Finding:
    least, greatest = LIMITS[field.kind]
    return INVALID_METADATA.at(place, f"`{field.name}:` must be from {least} to {greatest}")


class _Limit(NamedTuple):
    slot: int
    safe_lengths: range
    """A slot whose text has one of these lengths is within the limit, whatever it holds."""
    field: Field
    node: ast.Node


@chunk_check(INVALID_METADATA)
def slot_limits(module: Module, chunk: Chunk) -> Findings:
    for group, limits in planned_groups(module, chunk, _limits):
        for slot, safe_lengths, field, node in limits:
            for statement in [s for s in group if len(s.slots[slot]) not in safe_lengths]:
                if not isinstance(node, ast.NumberSlot):
                    message = f"`{field.name}:` cannot be empty"
                    yield INVALID_METADATA.at(statement.span(node), message)
                elif not LIMITS[field.kind][0] <= statement.number(node) <= LIMITS[field.kind][1]:
                    yield _out_of_range(field, statement.span(node))


@per_form
def _limits(form: Form) -> list[_Limit]:
    limits = []
    for node in form.all(ast.SpecialisedNode):
        kind = node_kinds().get(node.kind.text)
        for written in node.fields:
            field = kind.fields.get(written.name.text) if kind and written.name else None
            value = written.values[0]
            if field and isinstance(value, ast.NumberSlot) and field.kind in LIMITS:
                safe = range(len(f": {LIMITS[field.kind][1]}"))
                limits.append(_Limit(value.slot, safe, field, value))
            elif field and isinstance(value, ast.Text) and field.kind == "name":
                limits.append(_Limit(value.slot, range(len('"x"'), 1 << 62), field, value))
    return limits
