"""Types that are left out where IR needs them, or repeated where it does not."""

from collections.abc import Iterator

from ll_lsp.llvm import opcodes, types
from ll_lsp.llvm.types import Type
from ll_lsp.rules.verify.syntax.draft import EVIDENT, LIKELY, Draft, Slip, Token, insertion
from ll_lsp.rules.verify.syntax.scope import Scope
from ll_lsp.syntax import names
from ll_lsp.syntax.build.types import integer_value

_NAMES = ("LOCAL", "GLOBAL_NAME")
_VALUES = (*_NAMES, "INTEGER", "FLOAT", "CONSTANT", "NULL", "CSTRING")
_ENDS_TYPE = ("TYPE", "PTR", "STAR", "LABEL_KEYWORD", "VOID")
_OF_ONE_TYPE = opcodes.BINARY | {"icmp", "fcmp"}
_CONSTANTS = {"CSTRING": "this string", "LSQB": "this array", "LBRACE": "this struct"}
_CALLS = ("call", "invoke", "callbr")


def missing(draft: Draft, scope: Scope) -> Iterator[Slip]:
    if slip := _leading_type(draft, scope):
        yield slip
        return
    stuck = draft.stuck
    # The parser takes `%x` for a named type, and stops at what follows it.
    index = stuck - 1 - (draft[stuck - 2].kind == "LOCAL" and _is_value(draft, scope, stuck - 2))
    if draft[index].kind == "LOCAL" and _is_value(draft, scope, index):
        yield from _operand(draft, scope, index, index)
    # It takes the start of a nested array or struct for the start of a type too.
    index = stuck - 1 - (draft[stuck - 1].kind == "INTEGER")
    is_nested = draft[index].text in ("[", "{") and draft[index - 1].text in ("[", "{", ",")
    if is_nested and draft.open_at(index) and _wanted_type(draft, scope, index):
        yield from _operand(draft, scope, index, index)
    value = stuck
    while draft[value].kind in ("WORD", "LIST") and not draft.is_unknown_word(value):
        value += 1  # An argument's attributes come between its type and its value.
    if draft[value].kind in _VALUES:
        yield from _operand(draft, scope, stuck, value)


def _is_value(draft: Draft, scope: Scope, index: int) -> bool:
    """Whether a `%name` is no type, and has none in front of it."""
    name = draft[index].text
    is_typed = draft[index - 1].kind in _ENDS_TYPE
    return not is_typed and (scope.defines(name) or not scope.is_type(name))


def _operand(draft: Draft, scope: Scope, first: int, index: int) -> Iterator[Slip]:
    value, before = draft[index], draft[first - 1]
    if first == 0 or before.kind in _ENDS_TYPE or before.text == "=":
        return
    if draft.is_unknown_word(first - 1):  # It is the type, misspelt.
        return
    if draft.opcode == "alloca" and first == draft.opcode_index + 1:
        return
    if not draft.is_header:
        type_ = _own_type(scope, value) or _wanted_type(draft, scope, index)
        type_ = type_ or _usual_type(draft, scope, value)
    elif value.kind == "LOCAL" and first < index:
        type_ = scope.used_as(value.text)
    else:
        return
    what = "`label`" if type_ is types.LABEL else "its type"
    shown = _CONSTANTS.get(value.kind, f"`{value.text}`")
    yield _slip(draft[first].start, type_, " ", f"{shown} needs {what} in front of it", value)


def _slip(at: int, type_: Type | None, gap: str, cause: str, culprit: Token) -> Slip:
    title = f"Insert `{type_}{gap.strip()}`" if type_ else None
    return Slip(at, at, f"{type_ or types.I32}{gap}", title, cause, culprit.place, EVIDENT)


def _leading_type(draft: Draft, scope: Scope) -> Slip | None:
    """The type that belongs to the statement as a whole, and not to an operand."""
    opcode, stuck = draft.opcode, draft.stuck
    first = draft.opcode_index + 1
    while draft[first].kind in ("FLAG", "VOLATILE", "ATOMIC"):
        first += 1
    type_: Type | None
    if opcode == "phi" and draft[first].text == "[" and draft[first + 2].text != "x":
        cause = "`phi` needs its type before its entries"
        values = [draft[entry + 1] for entry in [first, *draft.items(first - 1)[1:]]]
        type_ = _common_type(draft, scope, values) or _usual_type(draft, scope, values[0])
        return _slip(draft[first].start, type_, " ", cause, draft[first - 1])
    if opcode == "ret" and draft.size == first and scope.result is types.VOID:
        cause = "a function that returns nothing ends with `ret void`"
        return insertion(draft[first].start, " void", cause)
    if opcode in ("load", "getelementptr") and draft[stuck].kind in _NAMES:
        pointer = draft.type_between(first, stuck)
        if not isinstance(pointer, types.PointerType):
            return None
        held = pointer.pointee or scope.held_at(draft[stuck].text)
        type_ = (scope.used_as(draft[0].text) or held) if opcode == "load" else held
        what = "the type that it reads" if opcode == "load" else "the type that it indexes"
        cause = f"`{opcode}` needs {what}, and a comma, before the pointer"
        return _slip(draft[first].start, type_, ", ", cause, draft[draft.opcode_index])
    if opcode in _CALLS and draft[first].kind == "LOCAL" and scope.defines(draft[first].text):
        callee = draft[first] if draft[first + 1].text == "(" else None
    else:
        is_named = draft[stuck].kind == "GLOBAL_NAME" and not draft.open_at(stuck)
        has_type = draft[stuck - 1].kind in _ENDS_TYPE or draft.is_unknown_word(stuck - 1)
        callee = draft[stuck] if is_named and not has_type else None
    is_first_name = all(token.kind != "GLOBAL_NAME" for token in draft.tokens[:stuck])
    if callee and (opcode in _CALLS or (draft.is_header and is_first_name)):
        cause = f"the type that `{callee.text}` returns is missing in front of it"
        return _slip(callee.start, _result_type(draft, scope, callee.text), " ", cause, callee)
    return None


def _result_type(draft: Draft, scope: Scope, callee: str) -> Type | None:
    if draft[0].text == "define":
        return scope.result
    if signature := scope.signature_of(callee):
        return signature if signature.variadic and not draft.is_header else signature.result
    if draft[0].kind == "LOCAL_DEF":
        return scope.used_as(draft[0].text)
    return None if draft.is_header else types.VOID


def _own_type(scope: Scope, value: Token) -> Type | None:
    if value.kind == "CSTRING":
        return types.ArrayType(len(names.string_bytes(value.text[1:].lstrip())), types.I8)
    if value.text in ("true", "false"):
        return types.I1
    return scope.type_of(value.text) if value.kind in _NAMES else None


def _common_type(draft: Draft, scope: Scope, values: list[Token]) -> Type | None:
    """The type of values that all have the type of the instruction's result."""
    known = next(filter(None, (_own_type(scope, value) for value in values)), None)
    return known or scope.used_as(draft[0].text)


def _usual_type(draft: Draft, scope: Scope, value: Token) -> Type | None:
    """What C would take a constant for."""
    if value.kind == "FLOAT" or (value.kind == "INTEGER" and draft.opcode in opcodes.FLOAT_BINARY):
        return types.DOUBLE
    if value.kind == "INTEGER":
        return types.I32 if -(2**31) <= _number(value) < 2**31 else types.I64
    return scope.module.pointer_to(types.I8, 0) if value.kind == "NULL" else None


def _number(value: Token) -> int:
    return int(value.text[1:], 16) if "x" in value.text else integer_value(value.text)


def _wanted_type(draft: Draft, scope: Scope, index: int) -> Type | None:
    """The type that the rest of the statement asks of the operand at a token."""
    opened = draft.open_at(index)
    opener = opened[-1] if opened else draft.opcode_index
    items = draft.items(opener)
    position = sum(start <= index for start in items) - 1
    if opened and draft.opcode == "switch":
        is_block = draft[index].kind == "LOCAL"
        return types.LABEL if is_block else draft.type_from(draft.opcode_index + 1)
    if opened and draft[opener].text == "(":
        signature = scope.signature_of(draft[opener - 1].text)
        parameters = signature.parameters if signature else ()
        return parameters[position] if position < len(parameters) else None
    if opened:
        return _member_type(draft, scope, opener, position)

    def type_of(item: int) -> Type | None:
        if item >= len(items):
            return None
        return draft.type_from(items[item]) or _own_type(scope, draft[items[item]])

    match draft.opcode, position:
        case "ret", _:
            return scope.result
        case ("br" | "select", 0) if items[1:]:
            return types.I1
        case ("br", _) | ("switch", 1):
            return types.LABEL
        case "select", _:
            return type_of(3 - position) or scope.used_as(draft[0].text)
        case ("store", 0) if items[1:]:
            address = draft[items[2] - 2 if items[2:] else draft.size - 1]
            return scope.held_at(address.text)
        case ("icmp" | "fcmp", _):
            return type_of(1)
        case (opcode, _) if opcode in opcodes.BINARY:
            return type_of(1) or scope.used_as(draft[0].text)
        case "insertelement", 1:
            vector = type_of(0)
            return vector and vector.scalar
        case ("insertvalue", 1) if items[2:] and draft[items[2]].kind == "INTEGER":
            member = type_of(0)
            for start in items[2:]:
                is_index = draft[start].kind == "INTEGER"
                member = _member(scope, member, _number(draft[start])) if is_index else member
            return member
        case "atomicrmw" | "cmpxchg", 1 | 2:
            other = type_of(3 - position)
            return other or scope.held_at(draft[items[1] - 2].text)
    return None


def _member_type(draft: Draft, scope: Scope, opener: int, position: int) -> Type | None:
    """The type of an element of the constant that a bracket opens, by the type before that."""
    depth = len(draft.open_at(opener))
    first = opener - 1
    while first > 0 and len(draft.open_at(first)) > depth:
        first -= 1
    return _member(scope, draft.type_between(first, opener), position)


def _member(scope: Scope, aggregate: Type | None, position: int) -> Type | None:
    body = aggregate and scope.module.resolve(aggregate)
    if isinstance(body, types.StructType):
        return body.fields[position] if 0 <= position < len(body.fields) else None
    return body.element if isinstance(body, types.ArrayType | types.VectorType) else None


def repeated(draft: Draft, scope: Scope) -> Iterator[Slip]:
    """`add i32 %x, i32 %y`, or a type or `label` inside a phi's entry."""
    stuck, opcode = draft.stuck, draft.opcode
    if opcode not in _OF_ONE_TYPE | {"phi"} or draft[stuck - 1].text not in (",", "["):
        return
    token = draft[stuck]
    if token.kind not in _ENDS_TYPE:
        return
    value = stuck + 1
    while draft[value].text == "*":
        value += 1
    if draft[value].kind not in _VALUES:
        return
    cause = f"`{opcode}` takes its type only once, before its first operand"
    if token.text == "label":
        cause = "a `phi` names its blocks without `label`"
    elif opcode == "phi":
        cause = "`phi` takes its type only once, before its entries"
    place = token.start, draft[value - 1].end
    title = f"Remove `{draft.text[place[0] : place[1]]}`"
    yield Slip(token.start, draft[value].start, "", title, cause, place, LIKELY // 2)
