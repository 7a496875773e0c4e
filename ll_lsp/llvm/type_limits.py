"""Which types can be built from which. Each answer is the set of releases that refuse."""

from ll_lsp.llvm import features, types
from ll_lsp.llvm.releases import ALL, NONE, Releases, since, until
from ll_lsp.llvm.target_types import traits

_NOT_DATA = (types.VOID, types.LABEL, types.METADATA, types.TOKEN)
_SCALARS = (types.IntType, types.FloatType, types.PointerType)


def as_width(bits: int) -> Releases:
    if not 0 < bits < 1 << 24:
        return ALL
    return since(14) if bits > 1 << 23 else NONE


def as_pointee(type_: types.Type) -> Releases:
    if type_ in _NOT_DATA:
        return ALL
    return features.X86_AMX_CHECK if type_ is types.X86_AMX else NONE


def as_variable(type_: types.Type) -> Releases:
    """The releases that refuse it as the type of a global variable or an `alloca`."""
    return ALL if isinstance(type_, types.FunctionType) else as_pointee(type_)


def as_part(whole: types.Type, part: types.Type) -> Releases:
    """The releases that refuse `part` in an array, a vector or a struct."""
    if isinstance(whole, types.VectorType):
        if isinstance(part, types.TargetType) and traits(part).vector_element:
            return until(20)
        return NONE if isinstance(part, _SCALARS) else ALL
    in_array = isinstance(whole, types.ArrayType)
    if isinstance(part, types.VectorType) and part.scalable:
        return until(17 if in_array else 11)
    return NONE if part is types.X86_AMX and not in_array else as_variable(part)


def as_result(type_: types.Type) -> Releases:
    refused = type_ in (types.LABEL, types.METADATA) or isinstance(type_, types.FunctionType)
    return ALL if refused else NONE


def as_parameter(type_: types.Type) -> Releases:
    if type_ is types.VOID or isinstance(type_, types.FunctionType):
        return ALL
    return since(21) if type_ is types.LABEL else NONE


def is_malformed(type_: types.Type) -> bool:
    """Whether every release refuses it for its width or its own parts."""
    match type_:
        case types.IntType():
            return as_width(type_.bits) == ALL
        case types.VectorType() if type_.count == 0:
            return True
        case types.VectorType() | types.ArrayType() | types.StructType():
            return any(as_part(type_, part) == ALL for part in type_.parts)
        case types.PointerType():
            return any(as_pointee(part) == ALL for part in type_.parts)
        case types.FunctionType():
            return ALL in (as_result(type_.result), *map(as_parameter, type_.parameters))
    return False
