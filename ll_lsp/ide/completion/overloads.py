"""Which intrinsics suit a typed word, and with which types."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice, product

from ll_lsp.ide.completion.context import Context
from ll_lsp.ide.completion.items import best
from ll_lsp.llvm import glossary, intrinsics, types
from ll_lsp.llvm.intrinsics import Intrinsic
from ll_lsp.llvm.type_patterns import Overload, Pattern
from ll_lsp.llvm.types import FunctionType, Type
from ll_lsp.model import Module
from ll_lsp.syntax import ast

_SCALARS = (types.I32, types.I64, types.FLOAT, types.DOUBLE, types.I16)
_VECTORS = tuple(types.VectorType(4, lane, False) for lane in (types.I32, types.FLOAT, types.I1))
_MAX_TRIES = 200
_NARROWER: dict[str, Callable[[Type], bool]] = {
    "llvm.vector.reduce.f": lambda type_: isinstance(type_.scalar, types.FloatType),
    "llvm.vp.reduce.f": lambda type_: isinstance(type_.scalar, types.FloatType),
    "llvm.ptrmask": lambda type_: isinstance(type_.scalar, types.PointerType),
    "llvm.experimental.gc.relocate": lambda type_: isinstance(type_.scalar, types.PointerType),
    "llvm.get.active.lane.mask": lambda type_: type_.scalar is types.I1,
}
"""By the start of a name: what the verifier asks of the first overload, beyond its pattern."""


def undeclared(context: Context, result: Type | None) -> Iterator[tuple[str, FunctionType, str]]:
    """The full name, type and meaning of each intrinsic that suits the typed word."""
    module, call = context.module, context.parsed(f"call void @f{context.rest_of_line}").node
    arguments = call.signature.parameters if isinstance(call, ast.Call) else ()
    for intrinsic in _intrinsics_like(context):
        signature = _signature(context, intrinsic, result, arguments)
        mangled = signature and intrinsics.mangled_name(intrinsic.name, signature, module.release)
        if signature and mangled and not module.find(f"@{mangled}", ast.FunctionHeader):
            meaning = glossary.intrinsic_meaning(intrinsic.name)
            yield f"@{mangled}", signature, meaning.text if meaning else ""


def _intrinsics_like(context: Context) -> Iterator[Intrinsic]:
    """The common ones, and all that start as typed once that narrows them down."""
    typed, release = context.typed[1:], context.module.release
    known = [word for kind, word in glossary.entries() if kind is glossary.Kind.INTRINSIC]
    if typed.startswith(intrinsics.PREFIX) and typed != intrinsics.PREFIX:
        known += intrinsics.names(release, typed)
    exact = intrinsics.lookup(typed, release)
    names = dict.fromkeys([*([exact.name] if exact else []), *best(typed, known)])
    return filter(None, (intrinsics.lookup(name, release) for name in names))


def _signature(
    context: Context, intrinsic: Intrinsic, result: Type | None, arguments: tuple[Type, ...]
) -> FunctionType | None:
    """The type that the name's suffix gives; else the one that the arguments or result give."""
    module, typed = context.module, context.typed[1:]
    if intrinsics.lookup(typed, module.release) is intrinsic and (
        named := intrinsics.signature_from_name(typed, module.release, module.typed_pointers)
    ):
        return named
    is_split = isinstance(result, types.StructType) and len(intrinsic.results) > 1
    results = result.parts if result and is_split else (result,) if result else ()
    likely = _likely(module, intrinsic, results)
    if arguments and len(arguments) == len(intrinsic.parameters):
        own = [_suiting(p, (*results, *arguments)) for p in _overloads(intrinsic)]
        tried = chain(_each(module, intrinsic, own), _each(module, intrinsic, likely))
        if fitting := next((each for each in tried if each.parameters == arguments), None):
            return fitting
    return next(_each(module, intrinsic, likely), None)


def _overloads(intrinsic: Intrinsic) -> list[Pattern]:
    return [each for each in (*intrinsic.results, *intrinsic.parameters) if each.is_overload]


def _suiting(pattern: Pattern, candidates: Iterable[Type]) -> list[Type]:
    """Any other kind of overload can be judged only together with the rest."""
    distinct = dict.fromkeys(each for each in candidates if each is not types.VOID)
    return [each for each in distinct if not isinstance(pattern, Overload) or pattern.test(each)]


def _each(
    module: Module, intrinsic: Intrinsic, choices: list[list[Type]]
) -> Iterator[FunctionType]:
    tries = islice(product(*choices), _MAX_TRIES)
    return filter(None, (intrinsic.signature(each, module.typed_pointers) for each in tries))


def _likely(module: Module, intrinsic: Intrinsic, results: tuple[Type, ...]) -> list[list[Type]]:
    """For each overload: the written result's type, then common ones."""
    pointer = module.pointer_to(types.I8, 0)
    common = (*_SCALARS, pointer, *_VECTORS, types.VectorType(4, pointer, False))
    choices = []
    for index, pattern in enumerate((*intrinsic.results, *intrinsic.parameters)):
        if not pattern.is_overload:
            continue
        preferred = results[index : index + 1] if index < len(intrinsic.results) else ()
        if not intrinsic.results:
            preferred = (types.I64,)  # A size, as in `llvm.memcpy`.
        choices.append(_suiting(pattern, (*preferred, *common)))
    for start, suits in _NARROWER.items():
        if intrinsic.name.startswith(start):
            # The other overload of `llvm.ptrmask` must be as wide as an index, mostly 64 bits.
            rest = (sorted(later, key=lambda c: c is not types.I64) for later in choices[1:])
            choices = [list(filter(suits, choices[0])), *rest] if choices else []
    return choices
