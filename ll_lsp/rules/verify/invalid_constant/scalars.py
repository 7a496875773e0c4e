"""Constants against the types that their places give them."""

from ll_lsp.checking import Finding, Findings, form_check, show
from ll_lsp.checking.fixes.spelling import changes_to
from ll_lsp.llvm import ALL, Releases, features, floats, target_types, types
from ll_lsp.llvm.types import Type
from ll_lsp.model import Module
from ll_lsp.model.type_facts import is_opaque, is_value_type, telling_apart
from ll_lsp.model.value_types import callee_type, result_type
from ll_lsp.rules.verify.invalid_constant.aggregates import aggregate_faults, retyping
from ll_lsp.rules.verify.invalid_constant.rule import INVALID_CONSTANT
from ll_lsp.syntax import Form, ast

_EXACT_INTEGERS = 2**53
_HEX_DIGITS = {types.HALF: 4, types.BFLOAT: 4}


@form_check(INVALID_CONSTANT, on=Form)
def constants(module: Module, form: Form) -> Findings:
    callee = form.node.callee if isinstance(form.node, ast.Call) else None
    for node in form.nodes:
        if not isinstance(node, ast.Value) or isinstance(node, ast.Slot):
            continue
        type_ = node.type
        if isinstance(node, ast.Integer) and isinstance(type_, types.IntType):
            continue
        if isinstance(node, ast.InlineAsm):
            if node is not callee:
                yield INVALID_CONSTANT.at(node, "inline assembly can only be called")
            continue
        if node is callee and isinstance(form.node, ast.Call):
            type_ = callee_type(module, form.node)
        if type_ and is_value_type(module, type_):
            yield from _against(module, node, type_)
    if isinstance(form.node, ast.Global):
        for local in form.local_uses:
            yield INVALID_CONSTANT.at(local, "a constant is needed: no local exists out here")


def _against(module: Module, value: ast.Value, type_: Type) -> Findings:
    match value:
        case ast.Integer():
            message = f"an integer is not a value of {show(type_)}"
            yield _fault(value, message, _spell_number(value.value, type_))
        case ast.Float():
            yield from _float(module, value, type_)
        case ast.Keyword():
            yield from _keyword(module, value, type_)
        case ast.Aggregate() | ast.Splat():
            yield from aggregate_faults(module, value, type_)
        case ast.ConstantExpression():
            yield from _computed(module, value, result_type(module, value.operation), type_)
        case ast.PtrAuth() if isinstance(value.operands[0].type, types.PointerType):
            yield from _computed(module, value, value.operands[0].type, type_)
        case ast.BlockAddress() | ast.GlobalWrapper() | ast.PtrAuth():
            if not isinstance(type_, types.PointerType):
                yield _fault(value, f"this is an address, so it needs a pointer, not {show(type_)}")


def _fault(
    value: ast.Value, message: str, mended: str | None = None, releases: Releases = ALL
) -> Finding:
    fixes = changes_to(value, mended) if mended else None
    return INVALID_CONSTANT.at(value, message, releases=releases, fixes=fixes)


def _spell_number(number: int, type_: Type) -> str | None:
    if isinstance(type_, types.IntType):
        return str(number)
    if isinstance(type_, types.FloatType) and abs(number) <= _EXACT_INTEGERS:
        bits = floats.bits_of(f"{number}.0")
        return f"{number}.0" if _is_exact(bits, type_) else _spell_float(bits, type_)
    if number or isinstance(type_, types.SimpleType | types.TargetType):
        return None
    return "null" if isinstance(type_, types.PointerType) else "zeroinitializer"


def _is_exact(bits: int, type_: types.FloatType) -> bool:
    return type_ in floats.FROM_DOUBLE and floats.nearest(bits, type_) == bits


def _spell_float(bits: int, type_: types.FloatType) -> str | None:
    if type_ in floats.FROM_DOUBLE:
        return floats.spell(floats.nearest(bits, type_))
    return floats.spell_wide(bits, type_)


def _float(module: Module, value: ast.Float, type_: Type) -> Findings:
    text = value.text
    if not isinstance(type_, types.FloatType):
        yield _float_for_other_type(value, type_)
    elif module.release in features.FLOAT_SPELLINGS and (bits := floats.written_bits(text)):
        if bits != type_.bits:
            yield _fault(value, f"this literal has {bits} bits, but a `{type_}` has {type_.bits}")
    elif module.release in features.ROUNDED_DECIMALS and floats.is_rounded(text):
        if extreme := floats.range_fault(text, type_):
            yield _fault(value, f"this number is too {extreme} for a `{type_}`")
    elif not floats.is_classic(text):
        return
    elif lettered := floats.lettered_type(text):
        if lettered is not type_:
            yield _fault(value, f"a literal with `{text[:3]}` is a `{lettered}`, not a `{type_}`")
        elif len(text[3:].lstrip("0")) > _HEX_DIGITS.get(type_, len(text)):
            message = f"a `{type_}` has only 16 bits"
            yield _fault(value, message, releases=features.HALF_LITERAL_CHECK)
    elif _is_exact(floats.bits_of(text), type_):
        return
    elif type_ not in floats.FROM_DOUBLE:
        letter = next(key for key, wide in floats.LETTERS.items() if wide is type_)
        message = f"a `{type_}` must be written as its bits, after `0x{letter}`"
        yield _fault(value, message, _spell_float(floats.bits_of(text), type_))
    else:
        message = f"`{type_}` cannot hold this number exactly, and LLVM does not round it"
        if text.startswith("0x"):
            message += ": `0x` takes the 64 bits of the equal `double`"
        else:
            message += f" before release {min(features.ROUNDED_DECIMALS)}"
        yield _fault(value, message, _spell_float(floats.bits_of(text), type_))


def _float_for_other_type(value: ast.Float, type_: Type) -> Finding:
    text = value.text
    message = f"a floating-point number is not a value of {show(type_)}"
    if not floats.is_classic(text) or floats.lettered_type(text):
        return _fault(value, message)
    if not text.startswith("0x"):
        number = float(text)
        whole = number.is_integer() and abs(number) <= _EXACT_INTEGERS
        return _fault(value, message, _spell_number(int(number), type_) if whole else None)
    if isinstance(type_, types.IntType):
        message = "`0x` starts a floating-point number; a hexadecimal integer starts with `u0x`"
        return _fault(value, message, "u" + text)
    return _fault(value, message)


def _keyword(module: Module, value: ast.Keyword, type_: Type) -> Findings:
    word = value.text
    if word in ("true", "false"):
        if type_ is not types.I1:
            message = f"`{word}` is an `i1`, not {show(type_)}"
            yield _fault(value, message, _spell_number(int(word == "true"), type_))
    elif word == "null":
        if not isinstance(type_, types.PointerType):
            message = f"`null` is a pointer, not {show(type_)}"
            yield _fault(value, message, _spell_number(0, type_))
    elif word == "none":
        if type_ is not types.TOKEN:
            message = f"`none` is a `token`, not {show(type_)}"
            yield _fault(value, message, _spell_number(0, type_))
    elif type_ is types.LABEL:
        yield _fault(value, f"a `label` must name a block, so it cannot be `{word}`")
    elif is_opaque(module, type_):
        message = f"{show(type_)} is opaque, so it has no values, not even `{word}`"
        yield _fault(value, message, releases=features.OPAQUE_VALUE_CHECK)
    elif word == "zeroinitializer" and isinstance(type_, types.TargetType):
        traits = target_types.traits(type_)
        if not traits.has_zero:
            releases = features.ZERO_INIT_CHECK if traits.sized else ALL
            yield _fault(value, f"{show(type_)} has no zero value", "poison", releases)


def _computed(module: Module, value: ast.Value, actual: Type | None, wanted: Type) -> Findings:
    if actual is None or not is_value_type(module, actual):
        return
    if releases := telling_apart(actual, wanted):
        message = f"this gives {show(actual)}, but {show(wanted)} is needed here"
        yield INVALID_CONSTANT.at(value, message, releases=releases, fixes=retyping(value, actual))
