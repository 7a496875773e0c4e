"""Whole calls, to the module's functions and to intrinsics."""

from collections.abc import Callable, Iterator
from itertools import islice, product

from ll_lsp.analysis.callees import Header
from ll_lsp.ide.completion import values
from ll_lsp.ide.completion.items import MAX_ITEMS, Blank, Item, Kind, Template, best, joined
from ll_lsp.ide.completion.place import Place
from ll_lsp.ide.refactoring import disjoint
from ll_lsp.ir import attributes
from ll_lsp.ir.availability import Value
from ll_lsp.ir.module import Module, derived
from ll_lsp.llvm import glossary, intrinsics, keywords, types
from ll_lsp.llvm.intrinsics import Intrinsic
from ll_lsp.llvm.type_patterns import Overload
from ll_lsp.llvm.types import FunctionType, Type
from ll_lsp.rules import edits
from ll_lsp.rules.diagnostic import Replacement
from ll_lsp.rules.renumbering import fresh_name
from ll_lsp.syntax import ast
from ll_lsp.syntax.statement import Span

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


def is_wanted(place: Place) -> bool:
    """After `@` where a callee goes, or where an instruction starts."""
    function = place.cursor.function
    if place.typed[:1] != "@" or function is None or place.is_in_header:
        return False
    return place.is_before_callee or (place.is_at_start and "=" not in place.rest_of_line)


def items(place: Place) -> Iterator[Item]:
    if place.typed[:1] in ("%", "#", "$"):
        return
    module, in_scope, result = place.module, values.in_scope(place), _written_result(place)
    declared = best(place.typed, _function_names(module))
    headers = [module.find(name, ast.FunctionHeader) for name in declared]
    for header in sorted(
        filter(None, headers), key=lambda h: h.node.signature.result is not result
    ):
        yield _call(place, in_scope, header[header.node.name], header.node.signature, header)
    is_full = len(declared) == MAX_ITEMS and declared[-1].startswith(place.typed)
    if place.typed[:1] == "@" and not is_full:
        yield from _intrinsics(place, in_scope, result)


@derived
def _function_names(module: Module) -> list[str]:
    return list({header[header.node.name]: None for header in module.entities(ast.FunctionHeader)})


def _written_result(place: Place) -> Type | None:
    written = place.type_from(place.brackets[0].items[0]) if place.opcode else None
    return written.result if isinstance(written, FunctionType) else written


def _call(
    place: Place, in_scope: list[Value], name: str, signature: FunctionType, header: Header | None
) -> Item:
    item = Item(name, Kind.FUNCTION, str(signature))
    head, also = _head(place, signature, header)
    if place.rest_of_line.lstrip().startswith("("):
        return item._replace(template=(*head, name), also=also)
    unused, arguments = list(in_scope), []
    intrinsic = intrinsics.lookup(name[1:], place.module.release)
    for index, type_ in enumerate(signature.parameters):
        written = header.node.parameters[index].attributes if header else ()
        own = header.node.parameters[index].name if header else None
        wanted = header[own] if header and own else None
        value = values.stand_in(place, sorted(unused, key=lambda v: v.name != wanted), type_)
        if attributes.find(written, "immarg") or (intrinsic and index in intrinsic.immediates):
            value = _immediate(type_, intrinsic.ranges.get(index) if intrinsic else None)
        elif type_ is types.METADATA:
            value = "!{}"
        unused = [each for each in unused if each.name != value]
        arguments.append((f"{type_} {values.abi(header, written) if header else ''}", Blank(value)))
    return item._replace(template=(*head, f"{name}(", *joined(arguments), ")"), also=also)


def _immediate(type_: Type, allowed: range | None) -> str:
    if type_ is types.I1:
        return "false"
    if not isinstance(type_, types.IntType):
        return "zeroinitializer"
    return str(allowed.start if allowed and 0 not in allowed else 0)


def _head(
    place: Place, signature: FunctionType, header: Header | None
) -> tuple[Template, tuple[Replacement, ...]]:
    """What goes before the callee's name: in the choice itself, or in place of what is there."""
    text = str(signature if signature.variadic else signature.result)
    if header:
        node = header.node
        space = f"{header.text(node.space)} " if node.space else ""
        convention = f"{header.text(node.convention)} " if node.convention else ""
        text = convention + values.abi(header, node.result_attributes) + space + text
    gives_value = signature.result is not types.VOID
    also: list[Replacement] = []
    if place.has_result and not gives_value:
        also.append(Replacement(place.span(0, 0).before.to(_start_of(place, 2)), ""))
    if place.opcode_index is None:
        assert place.cursor.function
        is_unnamed = gives_value and not place.has_result
        result = (
            (Blank(fresh_name(place.cursor.function, "%call", "")), " = ") if is_unnamed else ()
        )
        return (*result, f"call {text} "), tuple(also)
    first = place.opcode_index + 1
    while first < len(place.words) and place.words[first] in keywords.FLAGS:
        first += 1
    if first == len(place.words):
        return (f"{text} ",), tuple(also)
    written = place.span(first, len(place.words) - 1)
    return (), (*also, *([Replacement(written, text)] if written.text != text else []))


def _start_of(place: Place, index: int) -> Span:
    return (place.span(index, index) if index < len(place.tokens) else place.word).before


def _intrinsics(place: Place, in_scope: list[Value], result: Type | None) -> Iterator[Item]:
    """Those that are not declared yet. A choice declares its own."""
    function = place.cursor.function
    assert function
    for name, signature, meaning in _undeclared(place, result):
        line = f"declare {signature.result} {name}{_parameter_list(signature)}"
        if function.end:
            declaration = edits.insert_after(function.end, "", line)
        else:
            declaration = edits.insert_before(function.header, line, "")
        item = _call(place, in_scope, name, signature, None)
        yield item._replace(also=(*item.also, *disjoint([declaration])), documentation=meaning)


def is_declaring(place: Place) -> bool:
    """At the name of a declaration that has no parameters yet."""
    is_at_name = place.words[:1] == ["declare"] and place.is_before_callee
    return is_at_name and place.typed[:1] == "@" and "(" not in place.rest_of_line


def declarations(place: Place) -> Iterator[Item]:
    """The rest of an intrinsic's declaration."""
    written = place.span(1, len(place.words) - 1) if place.words[1:] else None
    for name, signature, meaning in _undeclared(place, place.type_from(1)):
        text, result = name + _parameter_list(signature), str(signature.result)
        is_other = signature.result is not place.type_from(1)
        also = (Replacement(written, result),) if written and is_other else ()
        template = (text if written else f"{result} {text}",)
        yield Item(name, Kind.FUNCTION, str(signature), meaning, template, also)


def _parameter_list(signature: FunctionType) -> str:
    return f"({', '.join([*map(str, signature.parameters), *['...'] * signature.variadic])})"


def _undeclared(place: Place, result: Type | None) -> Iterator[tuple[str, FunctionType, str]]:
    """The full name, type and meaning of each intrinsic that suits the typed word."""
    module = place.module
    for intrinsic in _intrinsics_like(place):
        signature = _signature(place, intrinsic, result)
        mangled = signature and intrinsics.mangled_name(intrinsic.name, signature, module.release)
        if signature and mangled and not module.find(f"@{mangled}", ast.FunctionHeader):
            meaning = glossary.intrinsic_meaning(intrinsic.name)
            yield f"@{mangled}", signature, meaning.text if meaning else ""


def _intrinsics_like(place: Place) -> Iterator[Intrinsic]:
    """The common ones, and all that start as typed once that narrows them down."""
    typed, release = place.typed[1:], place.module.release
    known = [word for kind, word in glossary.entries() if kind is glossary.Kind.INTRINSIC]
    if typed.startswith(intrinsics.PREFIX) and typed != intrinsics.PREFIX:
        known += intrinsics.names(release, typed)
    exact = intrinsics.lookup(typed, release)
    names = dict.fromkeys([*([exact.name] if exact else []), *best(typed, known)])
    return filter(None, (intrinsics.lookup(name, release) for name in names))


def _signature(place: Place, intrinsic: Intrinsic, result: Type | None) -> FunctionType | None:
    """As the name's typed suffix says; else with the written result's type, or a common one."""
    module, typed = place.module, place.typed[1:]
    if intrinsics.lookup(typed, module.release) is intrinsic and (
        named := intrinsics.signature_from_name(typed, module.release, module.typed_pointers)
    ):
        return named
    pointer = module.pointer_to(types.I8, 0)
    common = (*_SCALARS, pointer, *_VECTORS, types.VectorType(4, pointer, False))
    choices = []
    for index, pattern in enumerate((*intrinsic.results, *intrinsic.parameters)):
        if not pattern.is_overload:
            continue
        preferred = result if index < len(intrinsic.results) and result is not types.VOID else None
        if not intrinsic.results:
            preferred = types.I64  # A size, as in `llvm.memcpy`.
        own = dict.fromkeys(filter(None, (preferred, *common)))
        # Any other kind of overload can be judged only together with the rest.
        choices.append([c for c in own if not isinstance(pattern, Overload) or pattern.test(c)])
    for start, suits in _NARROWER.items():
        if intrinsic.name.startswith(start):
            # The other overload of `llvm.ptrmask` must be as wide as an index, mostly 64 bits.
            rest = (sorted(later, key=lambda c: c is not types.I64) for later in choices[1:])
            choices = [list(filter(suits, choices[0])), *rest] if choices else []
    tries = islice(product(*choices), _MAX_TRIES)
    return next(filter(None, (intrinsic.signature(t, module.typed_pointers) for t in tries)), None)
