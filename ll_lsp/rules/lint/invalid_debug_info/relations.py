"""The checks of a debug node that read its strings and numbers, or look into other nodes."""

import string
from collections.abc import Callable, Iterator
from typing import NamedTuple

from ll_lsp.analysis.debug_info.scopes import BLOCKS, has_flag, has_tag, owner_of
from ll_lsp.analysis.debug_info.summaries import NodeSummaries
from ll_lsp.analysis.debug_info.version import UNITS
from ll_lsp.checking import Fix, Related
from ll_lsp.checking.metadata import Fault, Faults
from ll_lsp.edit import Edit, edits
from ll_lsp.llvm import ALL, features
from ll_lsp.model.metadata.nodes import NULL, STRING, TUPLE, VALUE, Metadata, listed, word_value
from ll_lsp.rules.lint.invalid_debug_info.expressions import fragment_faults
from ll_lsp.rules.lint.invalid_debug_info.links import TYPE
from ll_lsp.syntax import Statement, ast

_Statements = list[Statement]

_CHECKSUM_DIGITS = {1: 32, 2: 40, 3: 64}
_SET_ENCODINGS = ("signed", "unsigned", "signed_char", "unsigned_char", "boolean")


class Relation(NamedTuple):
    check: Callable[[Metadata], Faults]
    applies: Callable[[Metadata], object] = bool
    """Whether a node needs the check. This may read only its form and `fields.SETTINGS`."""
    clears: Callable[[NodeSummaries, ast.SpecialisedNode, _Statements], _Statements] | None = None
    """Picks the statements of one form that their summaries show to need no check."""


def _line_needs_file(node: Metadata) -> Faults:
    if node.number("line"):
        yield Fault(node.place("line"), "a subprogram with a `line:` needs a `file:`")


def _column_needs_line(node: Metadata) -> Faults:
    if node.number("column") and not node.number("line"):
        yield Fault(node.place("column"), "a lexical block with a `column:` needs a `line:`")


def _has_name(node: Metadata) -> Faults:
    if not node["name"].string:
        yield Fault(node.place("name"), f"a `{node.kind}` needs a name")


def _checksum(node: Metadata) -> Faults:
    digits, text = _CHECKSUM_DIGITS[node.number("checksumkind")], node["checksum"].string or ""
    if len(text) != digits or text.strip(string.hexdigits):
        yield Fault(node["checksum"].span, f"this checksum must be {digits} hexadecimal digits")


def _count(node: Metadata) -> Faults:
    count = node["count"]
    if (value := count.integer) and 1 << count.bits - 1 <= value < (1 << count.bits) - 1:
        yield Fault(count.span, "a count cannot be less than -1")


def _bounded(node: Metadata) -> Faults:
    languages = {unit.number("language") for unit in listed(node.module, UNITS)}
    if languages.isdisjoint(_fortran()):
        message = "outside Fortran, a subrange needs `count:` or `upperBound:`"
        yield Fault(node.home, message, ALL - features.UNBOUNDED_SUBRANGES)


def _fortran() -> set[int]:
    return {word_value(f"DW_LANG_Fortran{year}") for year in ("77", "90", "95", "03", "08")}


def _is_unbounded(node: Metadata) -> bool:
    return not node.has("count") and not node.has("upperBound")


def _embedded_source(node: Metadata) -> Faults:
    own, units = node["file"], node["unit"]["file"]
    if own.kind == units.kind == "!DIFile" and own.has("source") != units.has("source"):
        message = "either all files of a compile unit have `source:`, or none"
        related = (Related(units.home, "this is the unit's own file"),)
        yield Fault(own.home, message, features.EMBEDDED_SOURCE_CHECK, related)


def _must_match_source(node: Metadata) -> bool:
    return node.module.release in features.EMBEDDED_SOURCE_CHECK and node.has("unit")


def _extra_data(node: Metadata) -> Faults:
    data = node["extraData"]
    if has_tag(node, "ptr_to_member_type") and data.kind not in TYPE.kinds:
        yield Fault(data.span, "the `extraData:` of a pointer to a member must be a type")
    elif has_tag(node, "template_alias") and data.kind != TUPLE:
        message = "the `extraData:` of a template alias must be a tuple"
        yield Fault(data.span, message, features.EXTRA_DATA_CHECK)
    elif has_tag(node, "member", "inheritance", "variable"):
        is_wrapped = [operand.kind for operand in data.operands] == [VALUE]
        if not is_wrapped and data.kind not in (VALUE, STRING, "!DIObjCProperty"):
            message = "a member's `extraData:` must be a constant, a string or a property"
            yield Fault(data.span, message, features.EXTRA_DATA_CHECK)


def _set_base(node: Metadata) -> Faults:
    base = node["baseType"]
    encodings = [word_value(f"DW_ATE_{name}") for name in _SET_ENCODINGS]
    if base.kind == "!DIBasicType" and base.number("encoding") in encodings:
        return
    if base.kind in TYPE.kinds - {NULL} and not _is_enumeration(base):
        releases = ALL - features.SUBRANGE_SETS if base.kind == "!DISubrangeType" else ALL
        yield Fault(base.span, "a set's base type must be an enumeration or an integer", releases)


def _is_enumeration(node: Metadata) -> bool:
    return node.kind == "!DICompositeType" and has_tag(node, "enumeration_type")


def _elements(node: Metadata) -> Faults:
    elements = node["elements"]
    if not isinstance(elements.node, ast.MetadataTuple):
        yield Fault(elements.span, f"`elements:` must be a tuple, not {elements.described}")
        return
    for element in elements.node.elements:
        if type(element) is ast.MetadataNull:
            message = "the elements of a type cannot be `null`"
            yield Fault(elements.statement.span(element), message, ALL - features.NULL_ELEMENTS)


def _vector(node: Metadata) -> Faults:
    kinds = [element.kind for element in node["elements"].operands]
    if kinds not in (["!DISubrange"], ["!DISubrangeType"]):
        yield Fault(node.place("elements"), "a vector type's elements must be one `!DISubrange`")


def _retained_nodes(node: Metadata) -> Faults:
    if node.module.release not in features.RETAINED_SCOPE_CHECK:
        return
    for retained in node["retainedNodes"].operands:
        if retained.kind == "!DIImportedEntity":
            if retained["scope"].kind not in ("!DISubprogram", *BLOCKS):
                message = "a subprogram can retain only local imports"
                yield Fault(retained.span, message, features.RETAINED_SCOPE_CHECK)
        elif retained.kind not in ("!DILocalVariable", "!DILabel"):
            continue
        if owner_of(retained) not in (None, node.name):
            related = Related(retained.place("scope"), "its scope is in another subprogram")
            message = f"`{node.name}` retains this node, which belongs to another subprogram"
            yield Fault(retained.span, message, features.RETAINED_SCOPE_CHECK, (related,))


def _evidently_own(
    summaries: NodeSummaries, node: ast.SpecialisedNode, alike: _Statements
) -> _Statements:
    written = next(f.values[0] for f in node.fields if f.name and f.name.text == "retainedNodes")
    owner = alike[0].node
    if not isinstance(written, ast.MetadataRef) or not isinstance(owner, ast.MetadataDefinition):
        return []
    if owner.metadata is not node:
        return []
    return [s for s in alike if summaries.retains_only_its_own(s[owner.name], s[written])]


def _unit(node: Metadata) -> Faults:
    file = node["file"]
    if file.kind == "!DIFile" and not file["filename"].string:
        yield Fault(file.span, "a compile unit's file must have a name")
    for entry in node["enums"].operands:
        if entry.kind == "!DICompositeType" and not _is_enumeration(entry):
            yield Fault(entry.span, "each of `enums:` must be an enumeration")
    units = listed(node.module, UNITS)
    if all(unit.kind == node.kind and unit.key != node.key for unit in units):
        message = f"this compile unit is not listed in `{UNITS}`"
        yield Fault(node.home, message, ALL, (), lambda: _listing(node))


def _listing(unit: Metadata) -> Iterator[Fix]:
    title = f"List it in `{UNITS}`"
    found = unit.module.find(UNITS, ast.NamedMetadata)
    if found is None:
        edit = edits.insert_before(unit.statement, f"{UNITS} = !{{{unit.name}}}")
    elif operands := found.node.operands:
        edit = Edit(found.span(operands[-1]).after, f", {unit.name}")
    else:
        edit = Edit(found.span(ast.between(found.node.end - 1, found.node.end - 1)), f"{unit.name}")
    yield Fix(title, [edit])


def _global_fragment(node: Metadata) -> Faults:
    if node["var"].kind == "!DIGlobalVariable":
        yield from fragment_faults(node["var"], node["expr"])


def _having(field: str) -> Callable[[Metadata], bool]:
    return lambda node: node.has(field)


def _has_written_count(node: Metadata) -> bool:
    field = node.given("count")
    return field is not None and isinstance(field.values[0], ast.ValueMetadata)


RELATIONS = {
    "!DIFile": [Relation(_checksum, _having("checksum"))],
    "!DISubrange": [Relation(_count, _has_written_count), Relation(_bounded, _is_unbounded)],
    "!DIDerivedType": [
        Relation(_extra_data, _having("extraData")),
        Relation(_set_base, lambda node: has_tag(node, "set_type")),
    ],
    "!DICompositeType": [
        Relation(_elements, _having("elements")),
        Relation(_vector, lambda node: has_flag(node, "DIFlagVector")),
    ],
    "!DICompileUnit": [Relation(_unit)],
    "!DISubprogram": [
        Relation(_line_needs_file, lambda node: not node.has("file")),
        Relation(_embedded_source, _must_match_source),
        Relation(_retained_nodes, _having("retainedNodes"), _evidently_own),
    ],
    "!DILexicalBlock": [Relation(_column_needs_line, _having("column"))],
    "!DIMacro": [Relation(_has_name)],
    "!DIModule": [Relation(_has_name)],
    "!DIGlobalVariableExpression": [Relation(_global_fragment)],
}
