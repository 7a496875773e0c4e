"""How the fields of one debug node must agree.

These checks read only the form and the fields in `SETTINGS`, so they run once for all nodes that
have those in common.
"""

from collections.abc import Callable

from ll_lsp.analysis.debug_info.scopes import has_flag, has_tag, is_definition
from ll_lsp.checking.metadata import Fault, Faults
from ll_lsp.llvm import ALL, features
from ll_lsp.llvm.metadata import TAGS
from ll_lsp.llvm.releases import NONE
from ll_lsp.model.metadata.nodes import Metadata, word_value
from ll_lsp.rules.lint.invalid_debug_info.expressions import expression_faults

SETTINGS = (
    *("tag", "flags", "spFlags", "type", "encoding", "kind"),
    *("factor", "numerator", "denominator", "dwarfAddressSpace"),
)


_EXCLUSIVE_FLAGS = (
    ("DIFlagLValueReference", "DIFlagRValueReference"),
    ("DIFlagTypePassByValue", "DIFlagTypePassByReference"),
)
_UNSET_ADDRESS_SPACE = 0xFFFFFFFF


def field_conflicts(node: Metadata) -> Faults:
    kind = node.kind
    if kind in TAGS and node.given("tag"):
        allowed = (releases for tag, releases in TAGS[kind].items() if has_tag(node, tag))
        if refusing := ALL - next(allowed, NONE):
            yield Fault(node.place("tag"), f"a `{kind}` cannot have this tag", refusing)
    if kind in _CHECKS:
        yield from _CHECKS[kind](node)


def _exclusive_flags(node: Metadata) -> Faults:
    for one, other in _EXCLUSIVE_FLAGS:
        if has_flag(node, one) and has_flag(node, other):
            yield Fault(node.place("flags"), f"`{one}` and `{other}` exclude each other")


def _only_with_tag(node: Metadata, field: str, *tags: str) -> Faults:
    if node.has(field) and not has_tag(node, *tags):
        names = " or ".join(f"`DW_TAG_{tag}`" for tag in tags)
        yield Fault(node.place(field), f"`{field}:` goes only with {names}")


def _generic(node: Metadata) -> Faults:
    if not node.number("tag"):
        yield Fault(node.place("tag"), "a `!GenericDINode` needs a tag other than 0")


def _subrange(node: Metadata) -> Faults:
    if node.has("count") and node.has("upperBound"):
        yield Fault(node.place("upperBound"), "a subrange has `count:` or `upperBound:`, not both")


def _generic_subrange(node: Metadata) -> Faults:
    yield from _subrange(node)
    if not node.has("count") and not node.has("upperBound"):
        message = "this subrange needs `count:` or `upperBound:`"
        yield Fault(node.home, message, ALL - features.UNBOUNDED_SUBRANGES)
    for field in ("lowerBound", "stride"):
        if not node.has(field):
            yield Fault(node.place(field), f"a `!DIGenericSubrange` needs `{field}:`")


def _fixed_point(node: Metadata) -> Faults:
    encodings = ("DW_ATE_signed_fixed", "DW_ATE_unsigned_fixed")
    if node.number("encoding") not in map(word_value, encodings):
        message = f"a fixed-point type's encoding must be `{encodings[0]}` or `{encodings[1]}`"
        yield Fault(node.place("encoding"), message)
    is_rational = node.number("kind") == word_value("Rational")
    for field in ("factor",) if is_rational else ("numerator", "denominator"):
        if node.number(field):
            yield Fault(node.place(field), f"this kind of fixed-point type has no `{field}:`")


def _derived_type(node: Metadata) -> Faults:
    if has_tag(node, "variable") and not has_flag(node, "DIFlagStaticMember"):
        yield Fault(node.place("tag"), "in a `!DIDerivedType`, this tag needs `DIFlagStaticMember`")
    if node.number("dwarfAddressSpace") != _UNSET_ADDRESS_SPACE:
        pointers = ("pointer_type", "reference_type", "rvalue_reference_type")
        allowed = pointers if node.module.release in features.RVALUE_ADDRSPACE else pointers[:2]
        yield from _only_with_tag(node, "dwarfAddressSpace", *allowed)


def _composite_type(node: Metadata) -> Faults:
    yield from _exclusive_flags(node)
    if has_flag(node, "DIFlagReservedBit4"):
        message = "bit 4 of the flags is reserved"
        yield Fault(node.place("flags"), message, features.RESERVED_FLAG_CHECK)
    yield from _only_with_tag(node, "discriminator", "variant_part")
    for field in ("dataLocation", "associated", "allocated", "rank"):
        yield from _only_with_tag(node, field, "array_type")
    if has_tag(node, "array_type") and not node.has("baseType"):
        message = "an array type needs a `baseType:`"
        yield Fault(node.place("baseType"), message, features.ARRAY_BASE_CHECK)


def _subprogram(node: Metadata) -> Faults:
    yield from _exclusive_flags(node)
    if is_definition(node):
        if not node.has("unit"):
            yield Fault(node.place("unit"), "a subprogram's definition needs a `unit:`")
        return
    for field, releases in (("unit", ALL), ("declaration", features.DECLARATION_CHECK)):
        if node.has(field):
            message = f"a subprogram that is not a definition cannot have `{field}:`"
            yield Fault(node.place(field), message, releases)
    if has_flag(node, "DIFlagAllCallsDescribed"):
        yield Fault(node.place("flags"), "only a definition can have `DIFlagAllCallsDescribed`")


def _global_variable(node: Metadata) -> Faults:
    if not node.has("type"):
        is_defined = node.number("isDefinition", default=True)
        releases = ALL if is_defined else ALL - features.UNTYPED_EXTERNS
        yield Fault(node.place("type"), "this global variable needs a `type:`", releases)


def _macro(node: Metadata) -> Faults:
    kinds = ("define", "undef") if node.kind == "!DIMacro" else ("start_file",)
    names = [f"DW_MACINFO_{kind}" for kind in kinds]
    if node.given("type") and node.number("type") not in map(word_value, names):
        wanted = " or ".join(f"`{name}`" for name in names)
        yield Fault(node.place("type"), f"the type of a `{node.kind}` must be {wanted}")


_CHECKS: dict[str, Callable[[Metadata], Faults]] = {
    "!GenericDINode": _generic,
    "!DISubrange": _subrange,
    "!DIGenericSubrange": _generic_subrange,
    "!DIFixedPointType": _fixed_point,
    "!DIDerivedType": _derived_type,
    "!DICompositeType": _composite_type,
    "!DISubroutineType": _exclusive_flags,
    "!DISubprogram": _subprogram,
    "!DIGlobalVariable": _global_variable,
    "!DIMacro": _macro,
    "!DIMacroFile": _macro,
    "!DIExpression": expression_faults,
}
