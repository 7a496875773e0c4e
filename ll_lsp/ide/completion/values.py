"""Values, blocks and phi entries."""

import re
from collections.abc import Iterable, Iterator

from ll_lsp.analysis.call_mismatches import ABI_ATTRIBUTES
from ll_lsp.edit import edits
from ll_lsp.ide.completion.items import Blank, Item, Kind, Template, best, joined
from ll_lsp.ide.completion.place import Place
from ll_lsp.llvm import opcodes, types
from ll_lsp.llvm.types import Type
from ll_lsp.model.availability import Value, available_at_end, available_before, normal_destination
from ll_lsp.model.function import Block, Instruction
from ll_lsp.model.operands import Header
from ll_lsp.model.value_types import global_type
from ll_lsp.syntax import ast, names, slots

_OPERANDS_OF_ONE_TYPE = opcodes.BINARY | {"icmp", "fcmp"}
_ON_FLOATS = opcodes.FLOAT_BINARY | {"fneg", "fcmp", "fptrunc", "fpext", "fptoui", "fptosi"}
_ON_INTEGERS = opcodes.INTEGER_BINARY | {
    *("trunc", "zext", "sext", "uitofp", "sitofp", "inttoptr", "switch", "alloca")
}
_ON_POINTERS = ("ptrtoint", "ptrtoaddr", "addrspacecast", "indirectbr")
_STARTING_WITH_A_TYPE = ("load", "getelementptr", "alloca", "phi", "landingpad")
_SOURCE_BLOCK = re.compile(r"\s*,\s*(?=%)")


def items(place: Place) -> Iterator[Item]:
    if place.cursor.function is None or place.is_in_header or place.is_at_start:
        return
    if place.opcode == "phi" and not place.brackets[1:]:
        yield from _phi(place)
    elif takes_block(place):
        yield from _blocks(place)
    elif takes_value(place):
        values = _for_phi(place) if place.opcode == "phi" else in_scope(place)
        for value in _ranked(values, wanted_type(place)):
            yield Item(value.name or "", Kind.VALUE, str(value.type or ""))
    elif _takes_typed_value(place):
        yield from _with_types(place)


def takes_block(place: Place) -> bool:
    return place.last == "label" or (place.opcode == "phi" and _is_at_source(place))


def takes_value(place: Place) -> bool:
    """In text that is beyond the parser, a sigil is taken at its word."""
    return "CSTRING" in place.expected or (not place.expected and place.typed[:1] in ("%", "@"))


def _takes_typed_value(place: Place) -> bool:
    if "TYPE" not in place.expected or not place.opcode or place.is_before_callee:
        return False
    if place.brackets[1:]:
        return place.brackets[-1] is place.arguments
    is_first = not place.brackets[0].items[1:]
    if place.opcode in opcodes.CASTS or place.opcode == "va_arg":
        return is_first and "to" not in place.words
    return not is_first or place.opcode not in _STARTING_WITH_A_TYPE


def wanted_type(place: Place) -> Type | None:
    """The type that is written for the value at the cursor."""
    outer, inner = place.brackets[0], place.brackets[-1]
    if place.opcode == "phi" or (inner is outer and place.opcode in _OPERANDS_OF_ONE_TYPE):
        return place.type_from(outer.items[0])
    if place.is_before_callee:
        return types.PTR
    return place.type_from(inner.items[-1])


def _ranked(values: Iterable[Value], wanted: Type | None) -> list[Value]:
    return sorted(values, key=lambda value: wanted is not None and value.type is not wanted)


def _with_types(place: Place) -> Iterator[Item]:
    """A value with its type in front; as an argument, with its parameter's ABI attributes too."""
    wanted, passing = _operand_type(place), ""
    header = place.module.find(place.callee or "", ast.FunctionHeader)
    index = len(place.brackets[-1].items) - 1
    if header and index < len(header.node.parameters):
        parameter = header.node.parameters[index]
        wanted, passing = parameter.type_ref.type, abi(header, parameter.attributes)
    kind = _operand_kind(place)
    values = sorted(in_scope(place), key=lambda v: not (v.type and isinstance(v.type.scalar, kind)))
    for value in _ranked(values, wanted):
        if value.type:
            text = f"{value.type} {passing if value.type is wanted else ''}{value.name}"
            yield Item(value.name or "", Kind.VALUE, str(value.type), template=(text,))


def _operand_type(place: Place) -> Type | None:
    function, index = place.cursor.function, len(place.brackets[0].items) - 1
    if place.opcode == "ret" and function and function.node:
        return function.node.signature.result
    if place.opcode in ("br", "select") and index == 0:
        return types.I1
    if place.opcode == "select" and index == 2:
        return place.type_from(place.brackets[0].items[1])
    if place.opcode in ("load", "store", "getelementptr") and index == 1:
        stored = place.type_from(place.brackets[0].items[0])
        return stored and place.module.pointer_to(stored, 0)
    return None


def _operand_kind(place: Place) -> type[Type]:
    """Of the operand or its lanes, where the opcode does not settle its type."""
    if place.opcode in _ON_FLOATS:
        return types.FloatType
    is_later = bool(place.brackets[0].items[1:])
    if place.opcode in _ON_POINTERS or (place.opcode in ("load", "store") and is_later):
        return types.PointerType
    if place.opcode == "getelementptr":
        return types.IntType if place.brackets[0].items[2:] else types.PointerType
    return types.IntType if place.opcode in _ON_INTEGERS else Type


def abi(header: Header, written: ast.Attributes) -> str:
    """The attributes that a call must repeat, each with a space after it."""
    keywords_ = [attribute for attribute in written if isinstance(attribute, ast.Attribute)]
    in_memory = any(attribute.name in ("byval", "byref") for attribute in keywords_)
    needed = (*ABI_ATTRIBUTES, "alignstack", *["align"] * in_memory)
    return "".join(f"{header.text(a)} " for a in keywords_ if a.name in needed)


def current_block(place: Place) -> Block | None:
    function, preceding = place.cursor.function, place.cursor.preceding
    if isinstance(preceding, Instruction):
        return preceding.block
    blocks = function.blocks if function else []
    return next((block for block in blocks if block.label is preceding), None)


def in_scope(place: Place) -> list[Value]:
    """The values that dominate the cursor, nearest first."""
    function, preceding, block = place.cursor.function, place.cursor.preceding, current_block(place)
    if function is None or block is None:
        return [*function.arguments] if function else []
    found: list[Value] = []
    if isinstance(preceding, Instruction):
        is_above = preceding.name and preceding.span().end <= place.start
        found = [preceding] if is_above and block.terminator is not preceding else []
        found += available_before(preceding)
    else:
        found += (
            available_before(block.instructions[0])
            if block.instructions
            else available_at_end(block)
        )
    if not function.dominators.is_reachable(block):
        found += available_at_end(function.blocks[0])  # True of it however it comes to be reached.
    return list(dict.fromkeys(found))


def stand_in(place: Place, values: Iterable[Value], type_: Type) -> str:
    """The first value of a type, or else a constant."""
    fitting = (value.name for value in values if value.type is type_)
    return next(fitting, None) or edits.filler(place.module, type_) or "undef"


def global_items(place: Place) -> Iterator[Item]:
    if place.typed[:1] in ("%", "#", "$"):
        return
    wanted = wanted_type(place) if takes_value(place) else None
    is_bare = takes_value(place) or (place.expected >= {"GLOBAL_NAME"} and not place.is_in_header)
    if not is_bare and not (place.typed[:1] == "@" and _takes_typed_value(place)):
        return
    if wanted and not isinstance(wanted, types.PointerType) and place.typed[:1] != "@":
        return
    found = best(place.typed, (n for n in place.module.names("@") if not n.startswith("@llvm.")))
    typed = [(name, global_type(place.module, name)) for name in found]
    for name, type_ in sorted(typed, key=lambda pair: pair[1] is not wanted):
        entity = place.module.find(name, ast.Global)
        kind = (
            Kind.FUNCTION if entity and isinstance(entity.node, ast.FunctionHeader) else Kind.GLOBAL
        )
        template = () if is_bare or type_ is None else (f"{type_} {name}",)
        yield Item(name, kind, str(entity.node.value_type) if entity else "", template=template)


# Blocks and phis


def _is_at_source(place: Place) -> bool:
    return len(place.brackets) == 2 and len(place.brackets[1].items) == 2


def _blocks(place: Place) -> Iterator[Item]:
    function, block = place.cursor.function, current_block(place)
    assert function
    following = block.index + 1 if block else 1
    blocks = function.blocks[following:] + function.blocks[1:following]
    if any(each.label for each in function.blocks):
        # What lies below a new branch is a block only until it is moved or labelled.
        blocks = [each for each in blocks if each.label or each.name in function.uses]
    if place.opcode == "phi" and block:
        listed = _listed(place)
        blocks = sorted(dict.fromkeys(block.predecessors), key=lambda b: b.name in listed)
        if not function.edges_known or not blocks:
            blocks += [other for other in function.blocks if other not in block.predecessors]
    return (Item(each.name, Kind.BLOCK, "label") for each in blocks)


def _listed(place: Place) -> set[str]:
    """The names in the phi's other entries."""
    later = {names.canonical(s) for s in slots.SLOT.findall(place.rest_of_line) if s[0] == "%"}
    return later | {place.name(index) for index in range(2 * place.has_result, len(place.tokens))}


def _missing_sources(place: Place) -> list[Block]:
    block, listed = current_block(place), _listed(place)
    return [source for source in block.predecessors if source.name not in listed] if block else []


def _leaving(source: Block, target: Block | None) -> Iterator[Value]:
    if (
        source.terminator
        and source.terminator.name
        and normal_destination(source.terminator) is target
    ):
        yield source.terminator
    yield from available_at_end(source)


def _for_phi(place: Place) -> list[Value]:
    """Those that exist at the end of the entry's block, or of any that it could still name."""
    function, block = place.cursor.function, current_block(place)
    assert function
    comma = _SOURCE_BLOCK.match(place.rest_of_line)
    written = slots.SLOT.match(place.rest_of_line, comma.end()) if comma else None
    named = function.locals.get(names.canonical(written[0])) if written else None
    sources = [named] if isinstance(named, Block) else _missing_sources(place)
    found = [value for source in sources for value in _leaving(source, block)]
    return list(dict.fromkeys(found)) if sources else in_scope(place)


def _phi(place: Place) -> Iterator[Item]:
    """An entry for each edge that has none yet."""
    sources, type_ = _missing_sources(place), wanted_type(place)
    if not sources or place.last == "]" or (type_ is None and "TYPE" not in place.expected):
        return
    entries: list[Template] = []
    for source in sources:
        value = stand_in(place, _leaving(source, current_block(place)), type_ or types.I32)
        entries.append(("[ ", Blank(value, source.name), f", {source.name} ]"))
    head = () if type_ else (Blank("i32"), " ")
    item = Item("", Kind.TEMPLATE, "from the predecessors", template=(*head, *joined(entries)))
    yield item._replace(label=item.text)
