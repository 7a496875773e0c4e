"""Mirrors `Verifier::visitConstrainedFPIntrinsic`, `visitVPIntrinsic` and `visitIntrinsicCall`."""

from collections.abc import Collection

from ll_lsp.checking import Findings, Rule, Severity, intrinsic_check
from ll_lsp.checking.fixes.spelling import respellings
from ll_lsp.llvm import casts, features, keywords, types
from ll_lsp.llvm.types import VectorType
from ll_lsp.model.intrinsic_calls import IntrinsicCall
from ll_lsp.syntax import ast

_EXAMPLE = """\
define float @f(float %x) strictfp {
  %y = call float @llvm.experimental.constrained.ceil.f32(float %x, metadata !"strict")
  ret float %y
}"""

INTRINSIC_MODE = Rule(
    "intrinsic-mode",
    Severity.ERROR,
    "Reports a rounding mode, exception behaviour or predicate that LLVM does not know, and a "
    "constrained conversion between types that it cannot convert.",
    why="Constrained and predicated intrinsics take these as metadata strings. LLVM rejects the "
    "module.",
    bad=_EXAMPLE,
    good=_EXAMPLE.replace('"strict"', '"fpexcept.strict"'),
    fix="Changes the string to the nearest that LLVM knows. Unsafe: it guesses.",
)

_STATIC_ROUNDING = tuple(
    f"round.{mode}" for mode in ("tonearest", "tonearestaway", "downward", "upward", "towardzero")
)
_ROUNDING = ("round.dynamic", *_STATIC_ROUNDING)
_EXCEPTIONS = ("fpexcept.ignore", "fpexcept.maytrap", "fpexcept.strict")
_FLOAT_PREDICATES = sorted(keywords.FLOAT_PREDICATES - {"true", "false"})


@intrinsic_check(INTRINSIC_MODE, name=r"constrained\..*")
def constrained_modes(call: IntrinsicCall) -> Findings:
    if len(call.arguments) > 1 and call.type(-2) is types.METADATA:
        if call.name.startswith("constrained.fcmp"):
            yield from _one_of(call, -2, "the predicate", _FLOAT_PREDICATES)
        else:
            yield from _one_of(call, -2, "the rounding mode", _ROUNDING)
    yield from _one_of(call, -1, "the exception behaviour", _EXCEPTIONS)


@intrinsic_check(INTRINSIC_MODE, name=r"fptrunc\.round")
def static_rounding(call: IntrinsicCall) -> Findings:
    return _one_of(call, 1, "the rounding mode", _STATIC_ROUNDING)


@intrinsic_check(INTRINSIC_MODE, name=r"vp\.[if]cmp")
def predicated_comparison(call: IntrinsicCall) -> Findings:
    is_float = call.name == "vp.fcmp"
    choices = _FLOAT_PREDICATES if is_float else sorted(keywords.INTEGER_PREDICATES)
    return _one_of(call, 2, "the predicate", choices)


def _one_of(call: IntrinsicCall, position: int, what: str, choices: Collection[str]) -> Findings:
    metadata = call.metadata(position)
    text = call.statement.string(metadata) if isinstance(metadata, ast.MetadataString) else ""
    if metadata is None or text in choices:
        return
    fixes = respellings(metadata, text, choices, '!"{}"')
    listed = ", ".join(f"`{choice}`" for choice in choices)
    yield INTRINSIC_MODE.at(metadata, f"{what} must be a string, one of {listed}", fixes=fixes)


@intrinsic_check(
    INTRINSIC_MODE, name=r"constrained\.(fpto[su]i|[su]itofp|fptrunc|fpext|ll?r(int|ound))"
)
def constrained_conversion(call: IntrinsicCall) -> Findings:
    source, target = call.type(0), call.result
    before, after = casts.width(source.scalar), casts.width(target.scalar)
    if call.name.startswith("constrained.l") and VectorType in (type(source), type(target)):
        problem = "is not for vectors"
    elif types.with_scalar(source, target.scalar) is not target:
        problem = "keeps the number of elements"
    elif call.name == "constrained.fptrunc" and after >= before:
        problem = "makes a float narrower"
    elif call.name == "constrained.fpext" and after <= before:
        problem = "makes a float wider"
    else:
        return
    message = f"`{call.intrinsic.name}` {problem}, so it cannot turn `{source}` into `{target}`"
    yield INTRINSIC_MODE.at(call.node.type_ref, message, releases=features.CONSTRAINED_CASTS)
