"""Attributes that contradict each other, or that need another which is missing.

Mirrors `Verifier::verifyParameterAttrs` and `verifyFunctionAttrs`.
"""

from collections.abc import Iterator, Mapping
from typing import TypeVar

from ll_lsp.checking import (
    Findings,
    Fix,
    Rule,
    Severity,
    form_check,
    instruction_check,
)
from ll_lsp.checking.attributes import (
    Fault,
    function_attribute_check,
    removal,
    remove,
    where_verified,
)
from ll_lsp.edit import Edit
from ll_lsp.llvm import ALL, Releases, features
from ll_lsp.llvm.attributes import (
    ATTRIBUTES,
    FUNCTION_CONFLICTS,
    PARAMETER_CONFLICTS,
    AttrPosition,
    Conflicts,
)
from ll_lsp.llvm.memory_effects import WRITE
from ll_lsp.llvm.releases import NONE
from ll_lsp.model import Module
from ll_lsp.model import attributes as written
from ll_lsp.model.attribute_sites import is_verified_call, sites
from ll_lsp.model.attributes import AttributeSet, Owner
from ll_lsp.model.function import Instruction
from ll_lsp.syntax import Form, Span, ast

ATTRIBUTE_CONFLICT = Rule(
    "attribute-conflict",
    Severity.ERROR,
    "Reports attributes that cannot go together, or one that needs another.",
    why="LLVM rejects the module. The attributes of a function include those of its groups, and "
    "a few attributes can be on only one parameter.",
    bad="declare void @f() noinline alwaysinline",
    good="declare void @f() noinline",
    fix="Removes the later attribute, or adds the missing one. Unsafe: it guesses which is meant.",
)

N = TypeVar("N", bound=ast.Node)
_CONTESTED = frozenset[str]().union(*PARAMETER_CONFLICTS, *FUNCTION_CONFLICTS)
_ONCE = ("nest", "returned", "sret", "swiftself", "swiftasync", "swifterror")
_ONCE_AMONG_VARIADIC = ("nest", "returned")
_NO_ARGUMENT_WRITES = ("readnone", "readonly", "inaccessiblememonly")


def _clashes(
    module: Module, present: Mapping[str, N], conflicts: Conflicts
) -> Iterator[tuple[N, str, Releases]]:
    """Each attribute that conflicts with an earlier one, with a message."""
    names = [name for name in present if name in _CONTESTED]
    for index, name in enumerate(names):
        for earlier in names[:index]:
            releases = conflicts.get(frozenset((earlier, name)), NONE)
            if module.release in releases:
                yield present[name], f"`{name}` cannot go with `{earlier}`", releases
                break


@form_check(ATTRIBUTE_CONFLICT, on=Form)
@where_verified
def of_signature(module: Module, form: Form, owner: Owner) -> Findings:
    yield from _among_parameters(form, owner)
    for site in sites(form):
        if site.position is AttrPosition.FUNCTION:
            continue
        present = site.keywords
        for attribute, message, releases in _clashes(module, present, PARAMETER_CONFLICTS):
            fixes = removal(form, attribute)
            yield ATTRIBUTE_CONFLICT.at(attribute, message, releases=releases, fixes=fixes)
        for other in site.attributes if "immarg" in present else ():
            name = other.name if isinstance(other, ast.Attribute) else None
            if name != "immarg" and (name is None or name in ATTRIBUTES):
                yield ATTRIBUTE_CONFLICT.at(
                    other,
                    "an `immarg` parameter can have no other attribute, "
                    f"but `range` from LLVM {min(features.IMMARG_RANGES)}",
                    releases=ALL - features.IMMARG_RANGES if name == "range" else ALL,
                    fixes=removal(form, other),
                )


def _among_parameters(form: Form, owner: Owner) -> Findings:
    fixed = len(owner.signature.parameters)
    count = len(owner.arguments) if isinstance(owner, ast.Call) else fixed
    seen: set[str] = set()
    for site in sites(form):
        if site.position is not AttrPosition.PARAMETER:
            continue
        is_fixed = site.number < fixed
        for name, attribute in site.keywords.items():
            if name in seen and name in (_ONCE if is_fixed else _ONCE_AMONG_VARIADIC):
                message = f"only one parameter can be `{name}`"
            elif name == "sret" and is_fixed and site.number > 1:
                message = "only the first or second parameter can be `sret`"
            elif name == "inalloca" and site.number != (fixed if is_fixed else count) - 1:
                message = "only the last parameter can be `inalloca`"
            else:
                seen.add(name)
                continue
            yield ATTRIBUTE_CONFLICT.at(attribute, message, fixes=removal(form, attribute))


def _variadic_struct_returns(call: ast.Call) -> list[ast.Attribute]:
    extra = call.arguments[len(call.signature.parameters) :] if call.signature.variadic else ()
    found = (written.find(argument.attributes, "sret") for argument in extra)
    return [attribute for attribute in found if attribute and is_verified_call(call)]


@instruction_check(ATTRIBUTE_CONFLICT, on=ast.Call, when=_variadic_struct_returns)
def variadic_struct_return(call: Instruction[ast.Call]) -> Findings:
    if call.callee_name.startswith("@llvm.experimental.gc.statepoint"):
        return  # Its variable arguments are the fixed ones of the function that it wraps.
    for attribute in _variadic_struct_returns(call.node):
        message = "an argument in the variable part of a call cannot be `sret`"
        yield ATTRIBUTE_CONFLICT.at(attribute, message, fixes=removal(call.form, attribute))


@function_attribute_check(ATTRIBUTE_CONFLICT)
def _on_a_function(module: Module, attributes: AttributeSet) -> Iterator[Fault]:
    for attribute, message, releases in _clashes(module, attributes.by_name, FUNCTION_CONFLICTS):
        yield Fault(attribute, message, releases, remove)


@function_attribute_check(ATTRIBUTE_CONFLICT)
def _prerequisites(module: Module, attributes: AttributeSet) -> Iterator[Fault]:
    present, owner = attributes.by_name, attributes.owner
    if not attributes.complete:
        return
    if "optnone" in present and "noinline" not in present:
        fixes = remove if "alwaysinline" in present else _add_noinline
        yield Fault(present["optnone"], "`optnone` needs `noinline` as well", fixes=fixes)
    key = attributes.string("sign-return-address-key")
    if key and not attributes.string("sign-return-address"):
        message = '`"sign-return-address-key"` needs `"sign-return-address"` as well'
        yield Fault(key, message, features.SIGNING_KEY_CHECK, remove)
    has_identity = isinstance(owner, ast.FunctionHeader) and not owner.has("unnamed_addr")
    if "jumptable" in present and has_identity:
        message = "a `jumptable` function must be `unnamed_addr`"
        yield Fault(present["jumptable"], message, fixes=remove)


def _add_noinline(optnone: Span) -> list[Fix]:
    return [Fix("Add `noinline`", [Edit(optnone.before, "noinline ")]), *remove(optnone)]


@function_attribute_check(ATTRIBUTE_CONFLICT)
def _writable_arguments(module: Module, attributes: AttributeSet) -> Iterator[Fault]:
    owner = attributes.owner
    items = written.carriers(owner) if owner else ()
    if not any(written.find(item.attributes, "writable") for item in items):
        return
    forbidding = [found for name in _NO_ARGUMENT_WRITES if (found := attributes.keyword(name))]
    memory = attributes.keyword("memory")
    # An older spelling of the effects replaces `memory`.
    replaced = any(name.endswith("only") for name in attributes.by_name)
    if memory and not replaced and not AttributeSet([memory]).memory.argument & WRITE:
        forbidding.append(memory)
    for attribute in forbidding[:1]:
        message = "a parameter is `writable`, but this forbids writing through any argument"
        yield Fault(attribute, message)
