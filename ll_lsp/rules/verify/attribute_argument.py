"""Attributes whose arguments are missing, malformed or out of bounds.

Mirrors `LLParser::parseEnumAttribute` and `Verifier::verifyFunctionAttrs`.
"""

from collections.abc import Iterator

from ll_lsp.checking import Finding, Findings, Fix, Fixes, Rule, Severity, form_check
from ll_lsp.checking.attributes import Fault, function_attribute_check
from ll_lsp.checking.fixes.spelling import changes_to, respellings
from ll_lsp.checking.newer_words import may_be_newer, newer_message
from ll_lsp.edit import Edit
from ll_lsp.llvm import ALL, features
from ll_lsp.llvm.attributes import (
    ATTRIBUTES,
    MEMORY_LOCATIONS,
    Argument,
    AttrPosition,
)
from ll_lsp.llvm.releases import is_newer
from ll_lsp.llvm.types import IntType, PointerType
from ll_lsp.model import AttributeSet, Module
from ll_lsp.model import attribute_arguments as arguments
from ll_lsp.model.attribute_sites import Site, sites
from ll_lsp.syntax import Form, ast

ATTRIBUTE_ARGUMENT = Rule(
    "attribute-argument",
    Severity.ERROR,
    "Reports an attribute whose argument is missing, malformed or out of bounds.",
    why="LLVM rejects the module. Note that an attribute group spells alignments `align=8` and "
    "`alignstack=8`, and nothing else does.",
    bad="declare void @f(ptr) memory(argmem: reed)",
    good="declare void @f(ptr) memory(argmem: read)",
    fix="Corrects a misspelt word or an alignment, which is unsafe. Rewriting an alignment in the "
    "notation of its place, and adding the type that a typed pointer implies, are safe.",
)

_ALIGNMENTS = {"align": "align {}", "alignstack": "alignstack({})"}
_ALLOCATORS = frozenset(("alloc", "realloc", "free"))


@form_check(ATTRIBUTE_ARGUMENT, on=Form)
def written_arguments(module: Module, form: Form) -> Findings:
    in_group = isinstance(form.node, ast.AttributeGroup)
    for site in sites(form):
        for attribute in site.attributes:
            if not isinstance(attribute, ast.Attribute) or attribute.name not in ATTRIBUTES:
                continue
            if attribute.name in _ALIGNMENTS and (in_group or attribute.equals):
                yield from _alignment_notation(attribute, in_group)
            elif attribute.end == attribute.word.end:
                yield from _without_argument(site, attribute)
            else:
                yield from _with_argument(module, site, attribute)


def _respell(place: ast.Node, text: str) -> Fixes:
    """A change to another notation for the same thing."""
    return lambda: [Fix(f"Change to `{text}`", [Edit(place, text)], safe=True)]


def _alignment_notation(attribute: ast.Attribute, in_group: bool) -> Findings:
    name = attribute.name
    numbers = [number.value for number in attribute.numbers]
    value = numbers[0] if numbers else arguments.readable(arguments.stack_alignment, attribute)
    if attribute.equals != in_group:
        notation = f"{name}={{}}" if in_group else _ALIGNMENTS[name]
        place = "inside" if in_group else "outside"
        message = f"{place} an attribute group, this is written `{notation.format(value or 'N')}`"
        fixes = _respell(attribute, notation.format(value)) if value else None
        yield ATTRIBUTE_ARGUMENT.at(attribute, message, fixes=fixes)
    elif not 0 <= numbers[0] < 1 << 32:
        yield ATTRIBUTE_ARGUMENT.at(attribute.numbers[0], "this must fit 32 bits, without a sign")


def _without_argument(site: Site, attribute: ast.Attribute) -> Findings:
    info = ATTRIBUTES[attribute.name]
    if info.with_argument <= info.bare:
        return
    if info.argument is not Argument.TYPE:
        example = f"{info.name}{info.argument.value}"
        message = f"`{info.name}` needs an argument, as in `{example}`"
        yield ATTRIBUTE_ARGUMENT.at(attribute, message)
        return
    message = f"`{info.name}` needs the type that is pointed to, as in `{info.name}(i32)`"
    if info.bare:
        message += f"; LLVM {max(info.bare)} was the last to do without"
    pointee = site.type.pointee if isinstance(site.type, PointerType) else None
    fixes = _respell(attribute, f"{info.name}({pointee})") if pointee else None
    yield ATTRIBUTE_ARGUMENT.at(attribute, message, releases=info.releases - info.bare, fixes=fixes)


def _with_argument(module: Module, site: Site, attribute: ast.Attribute) -> Findings:
    info = ATTRIBUTES[attribute.name]
    name = info.name
    drop = changes_to(attribute, name)
    if not info.with_argument:
        yield ATTRIBUTE_ARGUMENT.at(attribute, f"`{name}` takes no argument", fixes=drop)
    elif module.release in info.bare - info.with_argument and not is_newer(info.with_argument):
        message = f"an argument to `{name}` needs LLVM {min(info.with_argument)}"
        releases = ALL - info.with_argument
        yield ATTRIBUTE_ARGUMENT.at(attribute, message, releases=releases, fixes=drop)
    elif name == "align":
        yield from _alignment(site, attribute)
    elif name == "range":
        yield from _range(attribute)
    elif name in arguments.READERS:
        yield from _list(module, attribute)


def _alignment(site: Site, attribute: ast.Attribute) -> Findings:
    number = attribute.numbers[0]
    value = number.value
    if value <= 0 or value.bit_count() != 1:
        fixes = changes_to(number, value & -value) if value > 0 else None
        yield ATTRIBUTE_ARGUMENT.at(number, f"alignment {value} is not a power of two", fixes=fixes)
    elif value > 1 << 32:
        yield ATTRIBUTE_ARGUMENT.at(number, f"the largest alignment is {1 << 32}")
    elif value > 1 << 29:
        message = f"an alignment above {1 << 29} needs LLVM {min(features.LARGE_ALIGNMENTS)}"
        yield ATTRIBUTE_ARGUMENT.at(number, message, releases=ALL - features.LARGE_ALIGNMENTS)
    if number.end < attribute.end:
        is_function = site.position is AttrPosition.FUNCTION
        readers = features.FUNCTION_ALIGN_PARENTHESES if is_function else features.ALIGN_PARENTHESES
        message = f"parentheses after `align` need LLVM {min(readers)}"
        fixes = _respell(attribute, f"align {value}")
        yield ATTRIBUTE_ARGUMENT.at(attribute, message, releases=ALL - readers, fixes=fixes)


def _range(attribute: ast.Attribute) -> Findings:
    if attribute.type_ref is None:
        return
    type_ = attribute.type_ref.type
    if not isinstance(type_, IntType):
        scalar = type_.scalar
        message = "a range has an integer type; for a vector, that of its elements"
        fixes = changes_to(attribute.type_ref, scalar) if isinstance(scalar, IntType) else None
        yield ATTRIBUTE_ARGUMENT.at(attribute.type_ref, message, fixes=fixes)
        return
    modulus = 1 << type_.bits
    for bound in attribute.numbers:
        if not -modulus // 2 <= bound.value < modulus:
            yield ATTRIBUTE_ARGUMENT.at(bound, f"this bound does not fit `{type_}`")
            return
    low, high = (bound.value % modulus for bound in attribute.numbers)
    if low == high:
        message = "the bounds are equal; only the empty range may have that, written `0, 0`"
        releases = ALL if low else ALL - features.EMPTY_RANGES
        yield ATTRIBUTE_ARGUMENT.at(attribute, message, releases=releases)


def _list(module: Module, attribute: ast.Attribute) -> Findings:
    try:
        arguments.READERS[attribute.name](attribute)
    except arguments.BadArgument as error:
        yield _malformed(module, attribute, error)
        return
    for word in attribute.arguments.inner if attribute.arguments else ():
        readers = MEMORY_LOCATIONS.get(word.text, ALL)
        if readers != ALL and not is_newer(readers):  # Those are `unsupported-syntax`.
            message = f"the location `{word.text}` needs LLVM {min(readers)}"
            yield ATTRIBUTE_ARGUMENT.at(word, message, releases=ALL - readers)


def _malformed(module: Module, attribute: ast.Attribute, error: arguments.BadArgument) -> Finding:
    place = error.place
    inner = attribute.arguments.inner if attribute.arguments else ()
    written = next((word.text for word in inner if word.start == place.start), "")
    is_unknown = written.isidentifier() and all(map(str.isidentifier, error.choices or [""]))
    if is_unknown and may_be_newer(module, written, (*error.choices, *MEMORY_LOCATIONS)):
        message = newer_message(written, f"`{attribute.name}` with")
        return ATTRIBUTE_ARGUMENT.at(place, message, severity=Severity.HINT)
    fixes = respellings(place, written, error.choices)
    return ATTRIBUTE_ARGUMENT.at(place, f"in `{attribute.name}`: {error.message}", fixes=fixes)


@function_attribute_check(ATTRIBUTE_ARGUMENT)
def _allocation_kind(module: Module, attributes: AttributeSet) -> Iterator[Fault]:
    attribute = attributes.keyword("allockind")
    kinds = attribute and arguments.readable(arguments.allocation_kinds, attribute)
    if not attribute or not kinds:
        return
    if len(kinds & _ALLOCATORS) != 1:
        problem = "must have exactly one of `alloc`, `realloc` and `free`"
    elif "free" in kinds and len(kinds) > 1:
        problem = "cannot describe new memory for a function that frees"
    elif {"zeroed", "uninitialized"} <= kinds:
        problem = "cannot be both `zeroed` and `uninitialized`"
    else:
        return
    yield Fault(attribute, f"`allockind` {problem}")


@function_attribute_check(ATTRIBUTE_ARGUMENT)
def _vscale_bounds(module: Module, attributes: AttributeSet) -> Iterator[Fault]:
    attribute = attributes.keyword("vscale_range")
    bounds = attribute and arguments.readable(arguments.one_or_two_integers, attribute)
    if not attribute or not bounds or not any(bounds):
        return
    low, high = bounds[0], bounds[-1]
    if low == 0:
        yield Fault(attribute, "`vscale` is never below 1", features.VSCALE_MIN_CHECK)
    elif low > high > 0:
        yield Fault(attribute, f"the least `vscale`, {low}, is above the greatest, {high}")
    elif low.bit_count() > 1 or high.bit_count() > 1:
        message = "the bounds of `vscale` must be powers of two"
        yield Fault(attribute, message, features.VSCALE_POWER_CHECK)
