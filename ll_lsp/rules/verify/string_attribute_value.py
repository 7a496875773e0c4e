"""The string attributes whose values LLVM checks.

Mirrors `Verifier::verifyAttributeTypes` and `verifyFunctionAttrs`.
"""

import re
from collections.abc import Collection, Iterator
from functools import partial

from ll_lsp import lazy
from ll_lsp.checking import Findings, Fix, Rule, Severity, form_check
from ll_lsp.checking.attributes import (
    Fault,
    function_attribute_check,
    where_verified,
)
from ll_lsp.edit import Edit
from ll_lsp.llvm import features
from ll_lsp.llvm.attributes import AttrPosition
from ll_lsp.llvm.string_attributes import BOOLEANS, LATER_FRAME_POINTERS, NUMBERS, SYNTAXES
from ll_lsp.model import Module
from ll_lsp.model import attribute_arguments as arguments
from ll_lsp.model.attribute_sites import sites
from ll_lsp.model.attributes import AttributeSet, Owner, function_attributes
from ll_lsp.syntax import Form, Span, ast, names
from ll_lsp.syntax.lookalikes import nearest

STRING_ATTRIBUTE_VALUE = Rule(
    "string-attribute-value",
    Severity.ERROR,
    "Reports a value that a string attribute cannot have.",
    why="Most string attributes are free text, but LLVM checks those that its own passes read, "
    "and rejects the module.",
    bad='declare void @f() "frame-pointer"="nonleaf"',
    good='declare void @f() "frame-pointer"="non-leaf"',
    fix="Offers the values that it can have, nearest first. Unsafe: it guesses.",
)


_JUDGED = {*SYNTAXES, *NUMBERS}
_VECTOR_PARAMETER = r"(?:[vu]|[lRLU](?:s\d+|n?\d*))(?:a\d+)?"
_VECTOR_VARIANT = lazy.regex(
    r"_ZGV(?P<isa>_LLVM_|.)[MN](?P<lanes>x|0*[1-9]\d*)"
    rf"(?P<parameters>(?>(?:{_VECTOR_PARAMETER})+))_[^(]+(?P<redirection>\(.+\))?"
)


def _value_faults(attribute: ast.StringAttribute) -> Iterator[Fault]:
    key, value = attribute.key, attribute.value or ""
    if (syntax := SYNTAXES.get(key)) and not re.fullmatch(syntax.pattern, value):
        message = f'`"{key}"` must be {syntax.wanted}'
        fixes = partial(_respell, attribute, syntax.choices)
        yield Fault(attribute, message, syntax.releases, fixes)
    elif key in NUMBERS and _unsigned(value) is None:
        message = f'`"{key}"` must be a number from 0 to {(1 << 32) - 1}'
        yield Fault(attribute, message, NUMBERS[key])
    elif key == "frame-pointer" and (allowing := LATER_FRAME_POINTERS.get(value)):
        message = f'the value `"{value}"` needs LLVM {min(allowing)}'
        yield Fault(attribute, message, SYNTAXES[key].releases - allowing)


def _unsigned(text: str) -> int | None:
    digits = re.fullmatch("0*([0-9]{1,10})", text)
    return int(digits[1]) if digits and int(digits[1]) < 1 << 32 else None


def _respell(attribute: ast.StringAttribute, choices: Collection[str], at: Span) -> Iterator[Fix]:
    near = nearest((attribute.value or "").lower(), choices)
    for choice in dict.fromkeys((*near, *choices)):
        yield Fix(f'Change to `"{choice}"`', [Edit(at, f'"{attribute.key}"="{choice}"')])


@form_check(STRING_ATTRIBUTE_VALUE, on=Form)
@where_verified
def on_parameters(module: Module, form: Form, owner: Owner) -> Findings:
    for site in sites(form):
        for attribute in site.attributes if site.position is not AttrPosition.FUNCTION else ():
            if isinstance(attribute, ast.StringAttribute) and attribute.key in BOOLEANS:
                for _, message, releases, _ in _value_faults(attribute):
                    yield STRING_ATTRIBUTE_VALUE.at(attribute, message, releases=releases)


@function_attribute_check(STRING_ATTRIBUTE_VALUE)
def _values(module: Module, attributes: AttributeSet) -> Iterator[Fault]:
    for attribute in attributes.by_name.values():
        if type(attribute) is ast.StringAttribute and attribute.key in _JUDGED:
            yield from _value_faults(attribute)


@function_attribute_check(STRING_ATTRIBUTE_VALUE)
def _vector_variant(module: Module, attributes: AttributeSet) -> Iterator[Fault]:
    attribute = attributes.string("vector-function-abi-variant")
    if attribute is None:
        return
    name = _VECTOR_VARIANT.fullmatch(attribute.value or "")
    described = re.findall(_VECTOR_PARAMETER, name["parameters"]) if name else []
    if name is None or (name["lanes"] == "x" and name["isa"] not in ("s", "r")):
        problem = "is not a name in the vector function ABI, such as `_ZGVnN2v_sin`"
    elif name["isa"] == "_LLVM_" and not name["redirection"]:
        problem = "must end with the vector function's name in parentheses"
    elif attributes.owner and len(attributes.owner.signature.parameters) != len(described):
        problem = "describes a different number of parameters"
    else:
        return
    yield Fault(attribute, f"this vector variant {problem}", features.VFABI_CHECK)


@function_attribute_check(STRING_ATTRIBUTE_VALUE)
def _modular_format(module: Module, attributes: AttributeSet) -> Iterator[Fault]:
    attribute = attributes.string("modular-format")
    if attribute is None:
        return
    fields = (attribute.value or "").split(",")
    signature = attributes.owner and attributes.owner.signature
    if len(fields) < 5:
        problem = "needs at least five fields"
    elif (first := _unsigned(fields[2])) is None:
        problem = "needs the position of the first formatted argument as its third field"
    elif signature and not 1 <= first <= len(signature.parameters) + signature.variadic:
        problem = f"names argument {first}, counted from 1, which there is not"
    else:
        return
    yield Fault(attribute, f'`"modular-format"` {problem}', features.MODULAR_FORMAT)


@function_attribute_check(STRING_ATTRIBUTE_VALUE)
def _zeroed_variant(module: Module, attributes: AttributeSet) -> Iterator[Fault]:
    attribute = attributes.string("alloc-variant-zeroed")
    if attribute is None or not attribute.value or attributes.owner is None:
        return
    name = names.spell("@", attribute.value)
    variant = module.find(name, ast.FunctionHeader)
    theirs = variant and function_attributes(module, variant)
    if not variant or not theirs or not theirs.complete:
        return
    family, their_family = attributes.string("alloc-family"), theirs.string("alloc-family")
    kind = theirs.keyword("allockind")
    kinds = arguments.readable(arguments.allocation_kinds, kind) if kind else set()
    if family and (their_family is None or family.value != their_family.value):
        problem = 'is in another `"alloc-family"`'
    elif kinds is not None and "zeroed" not in kinds:
        problem = "does not have `zeroed` in its `allockind`"
    elif variant.node.signature is not attributes.owner.signature:
        problem = "has another signature"
    else:
        return
    message = f"`{name}` cannot be the zeroing variant: it {problem}"
    yield Fault(attribute, message, features.ALLOC_VARIANT_ZEROED)
