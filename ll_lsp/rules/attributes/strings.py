"""The string attributes whose values LLVM checks."""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from ll_lsp.checking.checks import Findings
from ll_lsp.checking.finding import Fix, Rule, Severity
from ll_lsp.edit.changes import Edit
from ll_lsp.llvm.attributes import Place
from ll_lsp.llvm.releases import Releases, between, since
from ll_lsp.model import attribute_arguments as arguments
from ll_lsp.model.attributes import AttributeSet, function_attributes
from ll_lsp.model.module import Module
from ll_lsp.rules.attributes.function_sets import Fault, Mend, set_check
from ll_lsp.rules.attributes.sites import Owner, signature_check, sites
from ll_lsp.syntax import ast, names
from ll_lsp.syntax.lookalikes import nearest
from ll_lsp.syntax.statement import Form, Span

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


class _Syntax(NamedTuple):
    pattern: str
    wanted: str
    releases: Releases
    choices: Collection[str] = ()


def _one_of(choices: str, releases: Releases, optional: bool = False) -> _Syntax:
    words = choices.split()
    pattern = "|".join(words) + "|" * optional
    return _Syntax(pattern, " or ".join(f'`"{word}"`' for word in words), releases, words)


def _boolean(releases: Releases) -> _Syntax:
    return _one_of("true false", releases, optional=True)


_DENORMAL = "(ieee|preserve-sign|positive-zero|dynamic)?"
_DENORMAL_MODES = _Syntax(
    f"{_DENORMAL}(,{_DENORMAL})?",
    "one or two of `ieee`, `preserve-sign`, `positive-zero` and `dynamic`, with a comma between",
    since(20),
)
_BOOLEANS = {
    **dict.fromkeys(
        (
            *("less-precise-fpmad", "no-infs-fp-math", "no-nans-fp-math", "no-jump-tables"),
            *("no-signed-zeros-fp-math", "no-inline-line-tables", "profile-sample-accurate"),
            "use-sample-profile",
        ),
        _boolean(since(13)),
    ),
    "unsafe-fp-math": _boolean(between(13, 21)),
    "approx-func-fp-math": _boolean(between(15, 21)),
    "loader-replaceable": _boolean(since(21)),
    "marked_for_windows_hot_patching": _boolean(since(21)),
    "allow_direct_access_in_hot_patch_function": _boolean(since(21)),
}
"""These are checked on parameters and results too."""
_SYNTAXES = {
    **_BOOLEANS,
    "frame-pointer": _one_of("all non-leaf none reserved non-leaf-no-reserve", since(10)),
    "sign-return-address": _one_of("all non-leaf none", since(18)),
    "sign-return-address-key": _one_of("a_key b_key", since(18)),
    "branch-target-enforcement": _boolean(since(18)),
    "branch-protection-pauth-lr": _boolean(since(19)),
    "guarded-control-stack": _boolean(since(19)),
    "denormal-fp-math": _DENORMAL_MODES,
    "denormal-fp-math-f32": _DENORMAL_MODES,
    "patchable-function-entry-section": _Syntax("(?s:.+)", "a section's name", since(21)),
    "alloc-variant-zeroed": _Syntax("(?s:.+)", "a function's name", since(21)),
    "target-features": _Syntax(
        "([-+][^,]*(,[-+][^,]*)*)?", "a list of features that each start with `+` or `-`", since(22)
    ),
}
_NUMBERS = {
    "patchable-function-entry": since(10),
    "patchable-function-prefix": since(10),
    "warn-stack-size": since(13),
}
_LATER_FRAME_POINTERS = {"reserved": 19, "non-leaf-no-reserve": 22}
_VECTOR_PARAMETER = r"(?:[vu]|[lRLU](?:s\d+|n?\d*))(?:a\d+)?"
_VECTOR_VARIANT = re.compile(
    r"_ZGV(?P<isa>_LLVM_|.)[MN](?P<lanes>x|0*[1-9]\d*)"
    rf"(?P<parameters>(?:{_VECTOR_PARAMETER})++)_[^(]+(?P<redirection>\(.+\))?"
)


def _value_faults(attribute: ast.StringAttribute) -> Iterator[Fault]:
    key, value = attribute.key, attribute.value or ""
    if (syntax := _SYNTAXES.get(key)) and not re.fullmatch(syntax.pattern, value):
        message = f'`"{key}"` must be {syntax.wanted}'
        mend = _respell(attribute, syntax.choices)
        yield Fault(STRING_ATTRIBUTE_VALUE, attribute, message, syntax.releases, mend)
    elif key in _NUMBERS and _unsigned(value) is None:
        message = f'`"{key}"` must be a number from 0 to {(1 << 32) - 1}'
        yield Fault(STRING_ATTRIBUTE_VALUE, attribute, message, _NUMBERS[key])
    elif key == "frame-pointer" and (first := _LATER_FRAME_POINTERS.get(value)):
        message = f'the value `"{value}"` needs LLVM {first}'
        yield Fault(STRING_ATTRIBUTE_VALUE, attribute, message, between(10, first - 1))


def _unsigned(text: str) -> int | None:
    digits = re.fullmatch("0*([0-9]{1,10})", text)
    return int(digits[1]) if digits and int(digits[1]) < 1 << 32 else None


def _respell(attribute: ast.StringAttribute, choices: Collection[str]) -> Mend:
    def mend(place: Span | ast.Node) -> Iterator[Fix]:
        near = nearest((attribute.value or "").lower(), choices)
        for choice in dict.fromkeys((*near, *choices)):
            yield Fix(f'Change to `"{choice}"`', [Edit(place, f'"{attribute.key}"="{choice}"')])

    return mend


@signature_check
def on_parameters(module: Module, form: Form, owner: Owner) -> Findings:
    for site in sites(form):
        for attribute in site.attributes if site.place is not Place.FUNCTION else ():
            if isinstance(attribute, ast.StringAttribute) and attribute.key in _BOOLEANS:
                for fault in _value_faults(attribute):
                    yield fault.rule.at(attribute, fault.message, releases=fault.releases)


@set_check
def on_functions(module: Module, attributes: AttributeSet) -> Iterator[Fault]:
    for attribute in attributes.by_name.values():
        if isinstance(attribute, ast.StringAttribute):
            yield from _value_faults(attribute)


@set_check
def vector_variant(module: Module, attributes: AttributeSet) -> Iterator[Fault]:
    attribute = attributes.string("vector-function-abi-variant")
    if attribute is None:
        return
    name = _VECTOR_VARIANT.fullmatch(attribute.value or "")
    if name is None or (name["lanes"] == "x" and name["isa"] not in ("s", "r")):
        problem = "is not a name in the vector function ABI, such as `_ZGVnN2v_sin`"
    elif name["isa"] == "_LLVM_" and not name["redirection"]:
        problem = "must end with the vector function's name in parentheses"
    elif attributes.owner and len(attributes.owner.signature.parameters) != len(
        re.findall(_VECTOR_PARAMETER, name["parameters"])
    ):
        problem = "describes a different number of parameters"
    else:
        return
    yield Fault(STRING_ATTRIBUTE_VALUE, attribute, f"this vector variant {problem}", since(18))


@set_check
def modular_format(module: Module, attributes: AttributeSet) -> Iterator[Fault]:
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
    yield Fault(STRING_ATTRIBUTE_VALUE, attribute, f'`"modular-format"` {problem}', since(22))


@set_check
def zeroed_variant(module: Module, attributes: AttributeSet) -> Iterator[Fault]:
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
    yield Fault(STRING_ATTRIBUTE_VALUE, attribute, message, since(21))
