"""Values, blocks and phi entries."""

from collections.abc import Iterable, Iterator

from ll_lsp import lazy
from ll_lsp.analysis.call_mismatches import ABI_ATTRIBUTES
from ll_lsp.edit import edits
from ll_lsp.ide.completion.context import Context
from ll_lsp.ide.completion.items import Blank, Item, Kind, Template, best, joined
from ll_lsp.llvm import opcodes, types
from ll_lsp.llvm.types import Type
from ll_lsp.model import Block, Header, Instruction, as_kind
from ll_lsp.model.availability import Value, available_at, available_at_end, normal_destination
from ll_lsp.model.value_types import global_type
from ll_lsp.syntax import ast, names, slots

_OPERANDS_OF_ONE_TYPE = opcodes.BINARY | {"icmp", "fcmp"}
_ON_FLOATS = opcodes.FLOAT_BINARY | {"fneg", "fcmp", "fptrunc", "fpext", "fptoui", "fptosi"}
_ON_INTEGERS = opcodes.INTEGER_BINARY | {
    *("trunc", "zext", "sext", "uitofp", "sitofp", "inttoptr", "switch", "alloca")
}
_ON_POINTERS = ("ptrtoint", "ptrtoaddr", "addrspacecast", "indirectbr")
_STARTING_WITH_A_TYPE = ("load", "getelementptr", "alloca", "phi", "landingpad")
_SOURCE_BLOCK = lazy.regex(r"\s*,\s*(?=%)")


def items(context: Context) -> Iterator[Item]:
    if context.cursor.function is None or context.is_in_header or context.is_at_start:
        return
    if context.opcode == "phi" and not context.brackets[1:]:
        yield from _phi(context)
    elif takes_block(context):
        yield from _blocks(context)
    elif takes_value(context):
        values = _for_phi(context) if context.opcode == "phi" else in_scope(context)
        for value in _ranked(values, wanted_type(context)):
            yield Item(value.name or "", Kind.VALUE, str(value.type or ""))
    elif _takes_typed_value(context):
        yield from _with_types(context)


def takes_block(context: Context) -> bool:
    return context.last == "label" or (context.opcode == "phi" and _is_at_source(context))


def takes_value(context: Context) -> bool:
    """In text that is beyond the parser, a sigil is taken at its word."""
    expected = context.expected
    return "CSTRING" in expected if expected else context.typed[:1] in ("%", "@")


def _takes_typed_value(context: Context) -> bool:
    if "TYPE" not in context.expected or not context.opcode or context.is_before_callee:
        return False
    if context.brackets[1:]:
        return context.brackets[-1] is context.arguments
    is_first = not context.brackets[0].items[1:]
    if context.opcode in opcodes.CASTS or context.opcode == "va_arg":
        return is_first and "to" not in context.words
    return not is_first or context.opcode not in _STARTING_WITH_A_TYPE


def wanted_type(context: Context) -> Type | None:
    """The type that is written for the value at the cursor."""
    outer, inner = context.brackets[0], context.brackets[-1]
    if context.opcode == "phi" or (inner is outer and context.opcode in _OPERANDS_OF_ONE_TYPE):
        return context.type_from(outer.items[0])
    if context.is_before_callee:
        return types.PTR
    return context.type_from(inner.items[-1])


def _ranked(values: Iterable[Value], wanted: Type | None) -> list[Value]:
    return sorted(values, key=lambda value: wanted is not None and value.type is not wanted)


def _with_types(context: Context) -> Iterator[Item]:
    """A value with its type in front; as an argument, with its parameter's ABI attributes too."""
    wanted, passing = _operand_type(context), ""
    header = context.module.find(context.callee or "", ast.FunctionHeader)
    index = len(context.brackets[-1].items) - 1
    if header and index < len(header.node.parameters):
        parameter = header.node.parameters[index]
        wanted, passing = parameter.type_ref.type, abi(header, parameter.attributes)
    kind, values = _operand_kind(context), in_scope(context)
    values.sort(key=lambda value: not (value.type and isinstance(value.type.scalar, kind)))
    for value in _ranked(values, wanted):
        if value.type:
            text = f"{value.type} {passing if value.type is wanted else ''}{value.name}"
            yield Item(value.name or "", Kind.VALUE, str(value.type), template=(text,))


def _operand_type(context: Context) -> Type | None:
    function, index = context.cursor.function, len(context.brackets[0].items) - 1
    if context.opcode == "ret" and function and function.node:
        return function.node.signature.result
    if context.opcode in ("br", "select") and index == 0:
        return types.I1
    if context.opcode == "select" and index == 2:
        return context.type_from(context.brackets[0].items[1])
    if context.opcode in ("load", "store", "getelementptr") and index == 1:
        stored = context.type_from(context.brackets[0].items[0])
        return stored and context.module.pointer_to(stored, 0)
    return None


def _operand_kind(context: Context) -> type[Type]:
    """The kind of the operand or its lanes, where the opcode does not settle its type."""
    if context.opcode in _ON_FLOATS:
        return types.FloatType
    is_later = bool(context.brackets[0].items[1:])
    if context.opcode in _ON_POINTERS or (context.opcode in ("load", "store") and is_later):
        return types.PointerType
    if context.opcode == "getelementptr":
        return types.IntType if context.brackets[0].items[2:] else types.PointerType
    return types.IntType if context.opcode in _ON_INTEGERS else Type


def abi(header: Header, written: ast.Attributes) -> str:
    """The attributes that a call must repeat, each with a space after it."""
    keywords_ = [attribute for attribute in written if isinstance(attribute, ast.Attribute)]
    in_memory = any(attribute.name in ("byval", "byref") for attribute in keywords_)
    needed = (*ABI_ATTRIBUTES, "alignstack", *["align"] * in_memory)
    return "".join(f"{header.text(a)} " for a in keywords_ if a.name in needed)


def current_block(context: Context) -> Block | None:
    function, preceding = context.cursor.function, context.cursor.preceding
    if isinstance(preceding, Instruction):
        return preceding.block
    blocks = function.blocks if function else []
    return next((block for block in blocks if block.label is preceding), None)


def in_scope(context: Context) -> list[Value]:
    """The values that dominate the cursor, nearest first."""
    function, preceding = context.cursor.function, context.cursor.preceding
    block = current_block(context)
    if function is None or block is None:
        return [*function.arguments] if function else []
    found: list[Value] = []
    if isinstance(preceding, Instruction):
        is_above = preceding.name and preceding.span().end <= context.start
        found = [preceding] if is_above and block.terminator is not preceding else []
        found += available_at(block, preceding.index)
    else:
        found += available_at(block, 0)
    if not function.dominators.is_reachable(block):
        found += available_at_end(function.blocks[0])  # True of it however it comes to be reached.
    return list(dict.fromkeys(found))


def stand_in(context: Context, values: Iterable[Value], type_: Type) -> str:
    """The first value of a type, or else a constant."""
    fitting = (value.name for value in values if value.type is type_)
    return next(fitting, None) or edits.filler(context.module, type_) or "undef"


def global_items(context: Context) -> Iterator[Item]:
    if context.typed[:1] in ("%", "#", "$"):
        return
    wanted = wanted_type(context) if takes_value(context) else None
    takes_name = "GLOBAL_NAME" in context.expected and not context.is_in_header
    is_bare = takes_value(context) or takes_name
    if not is_bare and not (context.typed[:1] == "@" and _takes_typed_value(context)):
        return
    if wanted and not isinstance(wanted, types.PointerType) and context.typed[:1] != "@":
        return
    own = (name for name in context.module.names("@") if not name.startswith("@llvm."))
    typed = [(name, global_type(context.module, name)) for name in best(context.typed, own)]
    for name, type_ in sorted(typed, key=lambda pair: pair[1] is not wanted):
        entity = context.module.find(name, ast.Global)
        kind = Kind.FUNCTION if as_kind(entity, ast.FunctionHeader) else Kind.GLOBAL
        template = () if is_bare or type_ is None else (f"{type_} {name}",)
        yield Item(name, kind, str(entity.node.value_type) if entity else "", template=template)


# Blocks and phis


def _is_at_source(context: Context) -> bool:
    return len(context.brackets) == 2 and len(context.brackets[1].items) == 2


def _blocks(context: Context) -> Iterator[Item]:
    function, block = context.cursor.function, current_block(context)
    assert function
    following = block.index + 1 if block else 1
    blocks = function.blocks[following:] + function.blocks[1:following]
    if any(each.label for each in function.blocks):
        # What lies below a new branch is a block only until it is moved or labelled.
        blocks = [each for each in blocks if each.label or each.name in function.uses]
    if context.opcode == "phi" and block:
        listed = _listed(context)
        blocks = sorted(dict.fromkeys(block.predecessors), key=lambda b: b.name in listed)
        if not function.edges_known or not blocks:
            blocks += [other for other in function.blocks if other not in block.predecessors]
    return (Item(each.name, Kind.BLOCK, "label") for each in blocks)


def _listed(context: Context) -> set[str]:
    """The names in the phi's other entries."""
    later = {names.canonical(s) for s in slots.SLOT.findall(context.rest_of_line) if s[0] == "%"}
    return later.union(map(context.name, range(2 * context.has_result, len(context.tokens))))


def _missing_sources(context: Context) -> list[Block]:
    block, listed = current_block(context), _listed(context)
    return [source for source in block.predecessors if source.name not in listed] if block else []


def _leaving(source: Block, target: Block | None) -> Iterator[Value]:
    last = source.terminator
    if last and last.name and normal_destination(last) is target:
        yield last
    yield from available_at_end(source)


def _for_phi(context: Context) -> list[Value]:
    """The values that exist at the end of a phi entry's block, or of any that it could name."""
    function, block = context.cursor.function, current_block(context)
    assert function
    comma = _SOURCE_BLOCK.match(context.rest_of_line)
    written = slots.SLOT.match(context.rest_of_line, comma.end()) if comma else None
    named = function.locals.get(names.canonical(written[0])) if written else None
    sources = [named] if isinstance(named, Block) else _missing_sources(context)
    found = [value for source in sources for value in _leaving(source, block)]
    return list(dict.fromkeys(found)) if sources else in_scope(context)


def _phi(context: Context) -> Iterator[Item]:
    """An entry for each edge that has none yet."""
    sources, type_ = _missing_sources(context), wanted_type(context)
    if not sources or context.last == "]" or (type_ is None and "TYPE" not in context.expected):
        return
    entries: list[Template] = []
    for source in sources:
        value = stand_in(context, _leaving(source, current_block(context)), type_ or types.I32)
        entries.append(("[ ", Blank(value, source.name), f", {source.name} ]"))
    head = () if type_ else (Blank("i32"), " ")
    item = Item("", Kind.TEMPLATE, "from the predecessors", template=(*head, *joined(entries)))
    yield item._replace(label=item.text)
