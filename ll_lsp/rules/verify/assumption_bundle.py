"""The operand bundles of `llvm.assume`. Mirrors `Verifier::visitIntrinsicCall`."""

from functools import cache

from ll_lsp.checking import Findings, Rule, Severity, intrinsic_check
from ll_lsp.checking.fixes.spelling import respellings
from ll_lsp.llvm import ALL, features
from ll_lsp.llvm.attributes import ATTRIBUTES, Argument, AttrPosition
from ll_lsp.llvm.types import IntType, PointerType
from ll_lsp.model import Module
from ll_lsp.model.intrinsic_calls import IntrinsicCall, integer_constant
from ll_lsp.syntax import ast

_EXAMPLE = """\
define void @f(ptr %p) {
  call void @llvm.assume(i1 true) [ "align"(ptr %p) ]
  ret void
}"""

ASSUMPTION_BUNDLE = Rule(
    "assumption-bundle",
    Severity.ERROR,
    "Reports an operand bundle of `llvm.assume` that does not state an attribute properly.",
    why="Each tag must be an attribute, with the value that it describes and the attribute's own "
    "argument as operands. LLVM rejects the module.",
    bad=_EXAMPLE,
    good=_EXAMPLE.replace("(ptr %p) ]", "(ptr %p, i64 16) ]"),
    fix="Corrects a misspelt tag. Unsafe: it guesses.",
)

_ASSUMPTION_OPERANDS: dict[str, tuple[str, list[tuple[type, ...]]]] = {
    "align": (
        "a pointer, an alignment and perhaps an offset",
        [(PointerType, IntType), (PointerType, IntType, IntType)],
    ),
    "dereferenceable": ("a pointer and a number of bytes", [(PointerType, IntType)]),
    "separate_storage": ("two pointers", [(PointerType, PointerType)]),
}
_REPLACED_ATTRIBUTES = {
    **dict.fromkeys(
        ("argmemonly", "inaccessiblememonly", "inaccessiblemem_or_argmemonly"),
        ALL - features.MEMORY_ATTRIBUTE,
    ),
    "nocapture": ALL - features.CAPTURES_ATTRIBUTE,
}
_ASSUMABLE = ["align", "cold", "dereferenceable", "dereferenceable_or_null", "nonnull", "noundef"]
_NOT_NUMERIC = (Argument.NONE, Argument.TYPE, Argument.RANGE, Argument.RANGES)


@intrinsic_check(ASSUMPTION_BUNDLE, name="assume")
def assumptions(assume: IntrinsicCall) -> Findings:
    module, call = assume.module, assume.node
    condition = assume.value(0)
    if call.bundles and integer_constant(condition) != 1:
        message = "an assumption in operand bundles must have the condition `true`"
        yield ASSUMPTION_BUNDLE.at(condition, message, releases=features.ASSUME_TRUE_CHECK)
    for bundle in call.bundles:
        tag = bundle.tag.value
        yield from _assumption(module, bundle)
        exits_early = module.release in features.ASSUME_EARLY_EXIT
        if tag == "ignore" or "-" in tag or (exits_early and tag in ("align", "separate_storage")):
            return  # LLVM looks no further after these.


@cache
def _known_tags(release: int) -> list[str]:
    if release in features.FIXED_ASSUMPTIONS:
        return _ASSUMABLE
    return [
        name
        for name, info in ATTRIBUTES.items()
        if release in _REPLACED_ATTRIBUTES.get(name, info.releases)
    ]


def _assumption(module: Module, bundle: ast.Bundle) -> Findings:
    tag, releases, known = bundle.tag.value, features.ASSUME_BUNDLES, _known_tags(module.release)
    if tag in known or tag in ("ignore", "separate_storage"):
        if wanted := _unmet_operands(module, tag, bundle.operands):
            message = f'an assumption of `"{tag}"` takes {wanted}'
            yield ASSUMPTION_BUNDLE.at(bundle, message, releases=releases)
    elif "-" not in tag:  # A few string attributes count too.
        message = f'`"{tag}"` is not an attribute that can be assumed'
        fixes = respellings(bundle.tag, tag, known, '"{}"')
        yield ASSUMPTION_BUNDLE.at(bundle.tag, message, releases=releases, fixes=fixes)


def _unmet_operands(module: Module, tag: str, operands: tuple[ast.Value, ...]) -> str | None:
    """What the operands should have been, if they are not."""
    is_checked = tag != "dereferenceable" or module.release in features.ASSUME_DEREFERENCEABLE
    if tag in _ASSUMPTION_OPERANDS and is_checked:
        description, shapes = _ASSUMPTION_OPERANDS[tag]
        return None if tuple(type(operand.type) for operand in operands) in shapes else description
    info = ATTRIBUTES.get(tag)
    if info is None:
        return "at most two operands" if len(operands) > 2 else None
    if info.argument not in _NOT_NUMERIC and module.release in info.with_argument:
        is_fit = len(operands) == 2 and integer_constant(operands[1]) is not None
        return None if is_fit else "a value and a literal integer"
    if module.release in info.places[AttrPosition.PARAMETER]:
        return None if len(operands) == 1 else "one operand"
    return "no operands" if operands else None
