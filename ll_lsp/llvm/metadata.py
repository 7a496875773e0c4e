"""Specialised metadata nodes: their fields, and the words that those take."""

from functools import cache
from typing import NamedTuple

from ll_lsp.llvm.releases import ALL, Releases, between, since
from ll_lsp.llvm.tables import parse_releases, read_lines

DEBUG_INFO_VERSION = 3
"""The value of the `Debug Info Version` flag in every supported release."""

LIMITS: dict[str, tuple[int, int]] = {
    **{f"u{bits}": (0, (1 << bits) - 1) for bits in (3, 8, 16, 32, 64)},
    **{f"i{bits}": (-(1 << bits - 1), (1 << bits - 1) - 1) for bits in (32, 64)},
    "count": (-1, (1 << 63) - 1),
    **dict.fromkeys(("DW_TAG", "DW_LANG"), (0, 0xFFFF)),
    **dict.fromkeys(("DW_ATE", "DW_CC", "DW_MACINFO"), (0, 0xFF)),
    **dict.fromkeys(("DW_LNAME", "DIFlag", "DISPFlag"), (0, 0xFFFFFFFF)),
    **dict.fromkeys(("DW_VIRTUALITY", "fixed-point"), (0, 2)),
    **dict.fromkeys(("emission", "name-table"), (0, 3)),
    "DW_APPLE_ENUM_KIND": (0, 1),
    "DW_LLVM_LANG_DIALECT": (1, 2),
}
"""The least and greatest integer of each kind of field that has limits."""

FLAG_KINDS = ("DIFlag", "DISPFlag")
"""The kinds whose words can be joined with `|`."""


class Field(NamedTuple):
    name: str
    kind: str
    """A key of `LIMITS` or `words()`, or one of: `integer` (of any size), `bool`, `string`, `name`
    (a string that is not empty), `node`, `non-null` (a node), `list` (operands in braces)."""
    releases: Releases
    """The releases that read it."""
    required: Releases
    takes_metadata: Releases
    """Later releases take a node in place of some integers."""


class NodeKind(NamedTuple):
    name: str
    """Such as `!DILocation`."""
    releases: Releases
    fields: dict[str, Field]


class Word(NamedTuple):
    value: int
    releases: Releases


@cache
def node_kinds() -> dict[str, NodeKind]:
    kinds: dict[str, NodeKind] = {}
    for line in read_lines("metadata_fields.tsv"):
        node, name, kind, *cells = line.split("\t")
        releases, required, takes_metadata = map(parse_releases, cells)
        if name == "-":
            kinds[node] = NodeKind(node, releases, {})
        else:
            kinds[node].fields[name] = Field(name, kind, releases, required, takes_metadata)
    return kinds


@cache
def words() -> dict[str, dict[str, Word]]:
    """The words by the kind of field that takes them (`DW_TAG`, `DIFlag`…), then by spelling."""
    found: dict[str, dict[str, Word]] = {}
    for line in read_lines("metadata_words.tsv"):
        kind, word, value, releases = line.split("\t")
        found.setdefault(kind, {})[word] = Word(int(value), parse_releases(releases))
    return found


@cache
def expression_words() -> dict[str, Word]:
    """The words of a `!DIExpression`."""
    return words()["DW_OP"] | words()["DW_ATE"]


class Operation(NamedTuple):
    operands: int
    releases: Releases
    """The releases whose verifier allows it. They all read many more."""


def _operations(names: str, operands: int, releases: Releases) -> dict[str, Operation]:
    return {f"DW_OP_{name}": Operation(operands, releases) for name in names.split()}


OPERATIONS = {
    **_operations("deref xderef dup swap lit0 stack_value", 0, ALL),
    **_operations("plus minus mul div mod and or xor not shl shr shra", 0, ALL),
    **_operations("constu plus_uconst", 1, ALL),
    **_operations("LLVM_fragment", 2, ALL),
    **_operations("entry_value", 1, between(9, 9)),
    **_operations("deref_size LLVM_tag_offset", 1, since(9)),
    **_operations("LLVM_convert", 2, since(9)),
    **_operations(" ".join(f"reg{number}" for number in range(32)), 0, since(10)),
    **_operations(" ".join(f"breg{number}" for number in range(32)), 1, since(10)),
    **_operations("regx LLVM_entry_value", 1, since(10)),
    **_operations("bregx", 2, since(10)),
    **_operations("push_object_address", 0, since(11)),
    **_operations("over LLVM_implicit_pointer", 0, since(12)),
    **_operations("consts", 1, since(12)),
    **_operations("LLVM_arg", 1, since(13)),
    **_operations("eq ne lt le gt ge", 0, since(17)),
    **_operations("LLVM_extract_bits_sext LLVM_extract_bits_zext", 2, since(19)),
    **_operations("rot abs neg", 0, since(22)),
}
"""What a `!DIExpression` may do."""

DEBUG_RECORDS: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(
        ("#dbg_value", "#dbg_declare", "#dbg_declare_value"),
        ("value", "variable", "expression", "location"),
    ),
    "#dbg_assign": (
        *("value", "variable", "expression", "assignment"),
        *("address", "address expression", "location"),
    ),
    "#dbg_label": ("label", "location"),
}
"""Each record's operands. The matching `llvm.dbg` intrinsic has its location as `!dbg`."""


def _tags(names: str, releases: Releases = ALL) -> dict[str, Releases]:
    return dict.fromkeys(names.split(), releases)


TAGS = {
    "!DIBasicType": _tags("base_type unspecified_type") | _tags("string_type", since(12)),
    "!DIFixedPointType": _tags("base_type"),
    "!DIStringType": _tags("string_type"),
    "!DIDerivedType": {
        **_tags("typedef pointer_type ptr_to_member_type reference_type rvalue_reference_type"),
        **_tags("const_type volatile_type restrict_type atomic_type member inheritance friend"),
        **_tags("set_type", since(13)),
        **_tags("immutable_type", since(14)),
        **_tags("variable", since(18)),
        **_tags("LLVM_ptrauth_type template_alias", since(19)),
    },
    "!DICompositeType": {
        **_tags("array_type structure_type union_type enumeration_type class_type variant_part"),
        **_tags("namelist", since(14)),
        **_tags("variant", since(21)),
    },
    "!DITemplateValueParameter": _tags(
        "template_value_parameter GNU_template_template_param GNU_template_parameter_pack"
    ),
    "!DIImportedEntity": _tags("imported_module imported_declaration"),
}

INTEGER_FLAGS = {"wchar_size": ALL, "SemanticInterposition": since(11)}
STRING_LISTS = {"!llvm.ident": ALL, "!llvm.commandline": since(8)}
