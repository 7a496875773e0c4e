"""Attributes on parameters and results of types that they do not suit.

Mirrors `Verifier::verifyParameterAttrs` and `verifyFunctionAttrs`.
"""

from collections.abc import Iterator

from ll_lsp.checking import Findings, Rule, Severity, form_check
from ll_lsp.checking.attributes import (
    Fault,
    function_attribute_check,
    removal,
    where_verified,
)
from ll_lsp.checking.fixes.spelling import changes_to
from ll_lsp.llvm import ALL, features, types
from ll_lsp.llvm.attributes import ATTRIBUTES, AttrPosition, TypeClass
from ll_lsp.llvm.target_types import traits
from ll_lsp.llvm.types import IntType, PointerType, Type, VectorType
from ll_lsp.model import Module
from ll_lsp.model import attribute_arguments as arguments
from ll_lsp.model import attributes as written
from ll_lsp.model.attribute_sites import Site, sites, type_class
from ll_lsp.model.attributes import AttributeSet, Owner
from ll_lsp.model.sizes import bits_of, size_of
from ll_lsp.model.type_facts import is_sound, sizeless_part, target_parts
from ll_lsp.syntax import Form, ast

ATTRIBUTE_TYPE = Rule(
    "attribute-type",
    Severity.ERROR,
    "Reports an attribute that does not suit the type of its parameter or result.",
    why="`nonnull` means nothing for an integer, nor `zeroext` for a pointer, and an argument "
    "passed `byval` must have a size. LLVM rejects the module.",
    bad="declare void @f(i32 nonnull)",
    good="declare void @f(ptr nonnull)",
    fix="Removes the attribute, or gives it the type that it needs. Unsafe: the type beside it "
    "may be what is wrong.",
)

_IN_MEMORY = ("byval", "byref", "inalloca", "preallocated")
_X86_VECTORS = (types.X86_MMX, types.X86_AMX)


@form_check(ATTRIBUTE_TYPE, on=Form)
@where_verified
def attribute_types(module: Module, form: Form, owner: Owner) -> Findings:
    for site in sites(form):
        if site.type and site.position is AttrPosition.PARAMETER:
            yield from _against_the_result(module, form, owner, site.keywords, site.type)
        if site.type is None or not is_sound(module, site.type):
            continue
        kind = type_class(site.type)
        for name, attribute in site.keywords.items():
            info = ATTRIBUTES[name]
            refusing = info.places[site.position] - info.types[kind]
            if module.release in refusing:
                suited = ", ".join(kind.value for kind in info.types_in(module.release))
                advice = "" if kind is TypeClass.VOID else f": it is for {suited}"
                message = f"`{name}` cannot describe `{site.type}`{advice}"
                fixes = removal(form, attribute)
                yield ATTRIBUTE_TYPE.at(attribute, message, releases=refusing, fixes=fixes)
            elif attribute.type_ref:
                yield from _type_argument(module, site, attribute, attribute.type_ref)


def _type_argument(
    module: Module, site: Site, attribute: ast.Attribute, given: ast.TypeRef
) -> Findings:
    name = attribute.name
    if not is_sound(module, given.type) or given.type is types.VOID:
        return
    if name == "range":
        needed = site.type and site.type.scalar
        if not isinstance(given.type, IntType):
            return
    else:
        needed = site.type.pointee if isinstance(site.type, PointerType) else None
    if needed and needed is not given.type:
        message = f"`{name}` on `{site.type}` must have the type `{needed}`"
        releases = ALL if name == "range" else features.POINTEE_MATCH_CHECK
        fixes = changes_to(given, needed)
        yield ATTRIBUTE_TYPE.at(given, message, releases=releases, fixes=fixes)
    elif name in _IN_MEMORY:
        yield from _memory_type(module, site, name, given)


def _memory_type(module: Module, site: Site, name: str, given: ast.TypeRef) -> Findings:
    size = size_of(module, given.type)
    alignment = written.find(site.attributes, "align")
    can_be_local = all(traits(part).can_be_local for part in target_parts(module, given.type))
    if sizeless_part(module, given.type):
        message = f"`{name}` needs a type with a size; `{given.type}` has none"
        yield ATTRIBUTE_TYPE.at(given, message)
    elif size and size.allocated >= 1 << 32:
        message = f"a `{name}` argument must be smaller than 4 GiB"
        yield ATTRIBUTE_TYPE.at(given, message, releases=features.ARGUMENT_SIZE_CHECK)
    elif name == "byval" and not can_be_local:
        message = f"`{given.type}` cannot be on the stack, so it cannot be passed `byval`"
        yield ATTRIBUTE_TYPE.at(given, message, releases=features.TARGET_STORAGE_CHECK)
    elif name == "byval" and alignment and alignment.numbers[0].value > 1 << 14:
        message = f"a `byval` argument cannot be aligned above {1 << 14}"
        yield ATTRIBUTE_TYPE.at(alignment, message, releases=features.BYVAL_ALIGN_CHECK)


def _against_the_result(
    module: Module, form: Form, owner: Owner, found: dict[str, ast.Attribute], type_: Type
) -> Findings:
    result, returned = owner.signature.result, found.get("returned")
    if returned and "sret" not in found and not _converts_freely(module, type_, result):
        message = f"this `{type_}` cannot be what is returned, which is `{result}`"
        yield ATTRIBUTE_TYPE.at(returned, message, fixes=removal(form, returned))
    elif "sret" in found and result is not types.VOID and isinstance(owner, ast.FunctionHeader):
        message = f"a function that returns through `sret` cannot return `{result}` as well"
        yield ATTRIBUTE_TYPE.at(found["sret"], message)


def _converts_freely(module: Module, source: Type, target: Type) -> bool:
    if isinstance(source, PointerType) and isinstance(target, PointerType):
        return source.space == target.space
    if source is target or not (is_sound(module, source) and is_sound(module, target)):
        return True
    if not all(isinstance(t, VectorType) or t in _X86_VECTORS for t in (source, target)):
        return False
    widths = {
        0 if isinstance(type_.scalar, PointerType) else bits_of(module.layout, type_)
        for type_ in (source, target)
    }
    return len(widths) == 1


@function_attribute_check(ATTRIBUTE_TYPE)
def _allocation_size(module: Module, attributes: AttributeSet) -> Iterator[Fault]:
    attribute = attributes.keyword("allocsize")
    if attribute is None or attributes.owner is None:
        return
    parameters = attributes.owner.signature.parameters
    for position in arguments.readable(arguments.one_or_two_integers, attribute) or ():
        if position >= len(parameters):
            problem = f"there are only {len(parameters)}, counted from 0"
        elif not isinstance(parameters[position], IntType):
            problem = f"that is `{parameters[position]}`, not an integer"
        else:
            continue
        yield Fault(attribute, f"`allocsize` names parameter {position}, but {problem}")
        return
