"""The fields of specialised nodes, as LLVM's parser reads them."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from ll_lsp.llvm import ALL, DEFAULT, Releases, features
from ll_lsp.llvm.metadata import FLAG_KINDS, LIMITS, Field, NodeKind, words
from ll_lsp.syntax import Form, ast

POSITIONAL = ("!DIExpression", "!DIArgList")

_TAKES = {
    "bool": "`true` or `false`",
    "string": "a quoted string",
    "name": "a quoted string",
    "node": "metadata, such as `!0` or `null`",
    "non-null": "a node, such as `!0`",
    "list": "operands in braces, such as `{!0}`",
}
_NEEDS = {
    "checksum": "checksumkind",
    "checksumkind": "checksum",
    "sourceLanguageVersion": "sourceLanguageName",
}


class ParseError(NamedTuple):
    """Something that LLVM's parser refuses. The optional parts tell how it could be mended."""

    place: ast.Node
    message: str
    releases: Releases = ALL
    misspelt: tuple[str, Collection[str]] | None = None
    """The word that is written, and those that could stand there."""
    meant: str = ""
    """The same value, spelt as LLVM reads it."""
    surplus: tuple[ast.SpecialisedNode, int] | None = None
    """A node, and the index of a field that it cannot have."""
    earlier: ast.Field | None = None
    missing: tuple[ast.SpecialisedNode, tuple[Field, ...]] | None = None
    lacks_distinct: bool = False


def field_errors(form: Form, node: ast.SpecialisedNode, kind: NodeKind) -> Iterator[ParseError]:
    """The errors that show in the form. What only some releases read is not among them."""
    seen: dict[str, ast.Field] = {}
    understood = True
    for index, written in enumerate(node.fields):
        label = written.name
        if label is None:
            understood = False
            yield ParseError(written, f"this operand of `{kind.name}` needs a field's name")
        elif label.text not in kind.fields:
            understood = False
            yield _unknown_field(node, kind, index, label)
        elif seen.setdefault(label.text, written) is not written:
            yield ParseError(
                _name_of(label),
                f"`{label.text}:` is given twice",
                surplus=(node, index),
                earlier=seen[label.text],
            )
        else:
            yield from _value_errors(form, kind.fields[label.text], written.values)
    if understood:
        yield from _missing_fields(node, kind, seen)


def _name_of(label: ast.Word) -> ast.Node:
    return ast.between(label.start, label.end - 1)


def _unknown_field(
    node: ast.SpecialisedNode, kind: NodeKind, index: int, label: ast.Word
) -> ParseError:
    given = {written.name.text for written in node.fields if written.name}
    unused = [f.name for f in kind.fields.values() if f.name not in given and DEFAULT in f.releases]
    return ParseError(
        _name_of(label),
        f"`{kind.name}` has no field `{label.text}:`",
        misspelt=(label.text, unused),
        surplus=(node, index),
    )


def _missing_fields(
    node: ast.SpecialisedNode, kind: NodeKind, seen: dict[str, ast.Field]
) -> Iterator[ParseError]:
    missing = [field for field in kind.fields.values() if field.required and field.name not in seen]
    by_release = {r: tuple(f for f in missing if r in f.required) for r in ALL} if missing else {}
    for fields in set(filter(None, by_release.values())):
        names = " and ".join(f"`{field.name}:`" for field in fields)
        yield ParseError(
            node.kind,
            f"`{kind.name}` needs {names}",
            frozenset(r for r, needed in by_release.items() if needed == fields),
            missing=(node, fields),
        )
    for name, other in _NEEDS.items():
        if name in seen and other not in seen:
            yield ParseError(seen[name], f"`{name}:` needs `{other}:` beside it")
    if kind.name == "!DICompileUnit" and ("language" in seen) == ("sourceLanguageName" in seen):
        yield ParseError(
            seen.get("sourceLanguageName", node.kind),
            "`!DICompileUnit` needs exactly one of `language:` and `sourceLanguageName:`",
            features.LANGUAGE_NAMES,
        )


def _value_errors(form: Form, field: Field, values: tuple[ast.Node, ...]) -> Iterator[ParseError]:
    if len(values) > 1 and field.kind not in FLAG_KINDS:
        place = ast.between(values[0].start, values[-1].end)
        yield ParseError(place, f"`{field.name}:` takes one value; only flags join by `|`")
        return
    vocabulary = words().get(field.kind, {})
    for value in values:
        if isinstance(value, ast.Word) and vocabulary:
            if value.text not in vocabulary:
                yield _unknown_word(field, value)
        elif not _suits(form, field, value):
            yield ParseError(value, f"`{field.name}:` takes {_takes(field)}")
        elif isinstance(value, ast.Number) and field.kind in LIMITS:
            least, greatest = LIMITS[field.kind]
            if not least <= value.value <= greatest or (least == 0 and is_signed(form, value)):
                yield ParseError(value, out_of_range(field))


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


def _unknown_word(field: Field, word: ast.Word) -> ParseError:
    if field.kind in FLAG_KINDS and word.text == f"{field.kind}Zero":
        return ParseError(word, f"LLVM reads `0`, not `{word.text}`", meant="0")
    known = [text for text, entry in words()[field.kind].items() if DEFAULT in entry.releases]
    message = f"`{word.text}` is not a value of `{field.name}:`"
    return ParseError(word, message, misspelt=(word.text, known))


def out_of_range(field: Field) -> str:
    least, greatest = LIMITS[field.kind]
    return f"`{field.name}:` must be from {least} to {greatest}"
