"""Whole calls, to the module's functions and to intrinsics."""

from collections.abc import Iterator

from ll_lsp.analysis.callees import Header
from ll_lsp.ide.completion import values
from ll_lsp.ide.completion.items import Blank, Item, Kind, Template, best, joined
from ll_lsp.ide.completion.place import Place
from ll_lsp.ide.refactoring import disjoint
from ll_lsp.ir import attributes
from ll_lsp.ir.availability import Value
from ll_lsp.llvm import glossary, intrinsics, keywords, types
from ll_lsp.llvm.intrinsics import Intrinsic
from ll_lsp.llvm.types import FunctionType, Type
from ll_lsp.rules import edits
from ll_lsp.rules.diagnostic import Replacement
from ll_lsp.rules.renumbering import fresh_name
from ll_lsp.syntax import ast
from ll_lsp.syntax.statement import Span

_SCALARS = (types.I32, types.I64, types.FLOAT, types.DOUBLE, types.I16)
_VECTORS = tuple(types.VectorType(4, element, False) for element in (types.I32, types.FLOAT))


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
    declared = (name for name in module.names("@") if module.find(name, ast.FunctionHeader))
    headers = [module.find(name, ast.FunctionHeader) for name in best(place.typed, declared)]
    for header in sorted(
        filter(None, headers), key=lambda h: h.node.signature.result is not result
    ):
        yield _call(place, in_scope, header[header.node.name], header.node.signature, header)
    if place.typed[:1] == "@":
        yield from _intrinsics(place, in_scope, result)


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
    module, function = place.module, place.cursor.function
    assert function
    for intrinsic in _intrinsics_like(place):
        signature = _signature(place, intrinsic, result)
        mangled = signature and intrinsics.mangled_name(intrinsic.name, signature, module.release)
        if signature is None or mangled is None or module.lookup(name := f"@{mangled}"):
            continue
        parameters = [*map(str, signature.parameters), *["..."] * signature.variadic]
        line = f"declare {signature.result} {name}({', '.join(parameters)})"
        if function.end:
            declaration = edits.insert_after(function.end, "", line)
        else:
            declaration = edits.insert_before(function.header, line, "")
        item = _call(place, in_scope, name, signature, None)
        meaning = glossary.intrinsic_meaning(intrinsic.name)
        also = (*item.also, *disjoint([declaration]))
        yield item._replace(also=also, documentation=meaning.text if meaning else "")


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
    overloads = []
    for index, pattern in enumerate((*intrinsic.results, *intrinsic.parameters)):
        if not pattern.is_overload:
            continue
        preferred = result if index < len(intrinsic.results) else None
        if not intrinsic.results:
            preferred = types.I64  # A size, as in `llvm.memcpy`.
        choices = filter(None, (preferred, *_SCALARS, pointer, *_VECTORS))
        overloads.append(next((c for c in choices if pattern.accepts(c, ())), types.I32))
    return intrinsic.signature(overloads, module.typed_pointers)
