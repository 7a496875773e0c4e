"""Array, struct, vector and string constants against their types."""

from collections.abc import Sequence
from itertools import count

from ll_lsp.checking import Finding, Findings, Fix, Fixes, counted, show, statement_check
from ll_lsp.checking.string_literal import StringLiteral, is_byte_array, length_bounds
from ll_lsp.edit import Edit, edits
from ll_lsp.llvm import ALL, features, types
from ll_lsp.llvm.types import Type
from ll_lsp.model import Instruction, Module
from ll_lsp.model.type_facts import is_opaque, is_value_type, telling_apart
from ll_lsp.rules.verify.invalid_constant.rule import INVALID_CONSTANT
from ll_lsp.syntax import Statement, ast, c_escapes, names

_CLOSERS = {"[": "]", "<": ">", "{": "}", "<{": "}>"}
_KINDS = {"[": "an array", "<": "a vector", "{": "a struct", "<{": "a packed struct"}


def aggregate_faults(module: Module, value: ast.Aggregate | ast.Splat, type_: Type) -> Findings:
    if isinstance(value, ast.Splat):
        if isinstance(type_, types.VectorType):
            yield from _elements(module, [value.element], [type_.element])
        else:
            yield INVALID_CONSTANT.at(value, f"`splat` makes a vector, not {show(type_)}")
        return
    body = module.resolve(type_)
    opening = ast.between(value.start, value.start + len(value.opener))
    if is_opaque(module, type_):
        message = f"{show(type_)} is opaque, so it has no fields to give"
        empty = value.opener == "{" and not value.elements
        releases = features.OPAQUE_VALUE_CHECK if empty else ALL
        yield INVALID_CONSTANT.at(opening, message, releases=releases)
    elif (opener := _opener(body)) != value.opener:
        message = f"this is {_KINDS[value.opener]}, but {show(type_)} is needed here"
        fixes = _rebracket(value, opener) if opener else []
        yield INVALID_CONSTANT.at(opening, message, fixes=lambda: fixes)
    elif isinstance(body, types.StructType):
        if len(body.fields) == len(value.elements):
            yield from _elements(module, value.elements, body.fields)
        else:
            has = counted(len(body.fields), "field")
            message = f"{show(type_)} has {has}, but this gives {len(value.elements)}"
            yield INVALID_CONSTANT.at(opening, message)
    elif isinstance(body, types.VectorType) and body.scalable:
        message = "a scalable vector's length is unknown, so its elements cannot be listed"
        yield INVALID_CONSTANT.at(opening, message + ": use `splat`")
    elif isinstance(body, types.ArrayType | types.VectorType):
        if body.count == len(value.elements):
            yield from _elements(module, value.elements, [body.element] * body.count)
        else:
            yield _wrong_length(opening, value, body)


def _opener(body: Type) -> str | None:
    if isinstance(body, types.StructType):
        return "<{" if body.packed else "{"
    return {types.ArrayType: "[", types.VectorType: "<"}.get(type(body))


def _rebracket(value: ast.Aggregate, opener: str) -> list[Fix]:
    size, closer = len(value.opener), _CLOSERS[opener]
    ends = [
        Edit(ast.between(value.start, value.start + size), opener),
        Edit(ast.between(value.end - size, value.end), closer),
    ]
    return [Fix(f"Change the brackets to `{opener} … {closer}`", ends)]


def _elements(module: Module, values: Sequence[ast.Value], wanted: Sequence[Type]) -> Findings:
    """One finding for all the elements that are wrong in the same way."""
    wrong: dict[tuple[Type, Type], list[ast.TypeRef]] = {}
    for value, type_ in zip(values, wanted, strict=True):
        if value.type_ref and value.type is not type_:
            wrong.setdefault((value.type_ref.type, type_), []).append(value.type_ref)
    for (actual, type_), refs in wrong.items():
        if is_value_type(module, actual) and is_value_type(module, type_):
            yield _wrong_elements(refs, actual, type_)


def _wrong_elements(refs: list[ast.TypeRef], actual: Type, wanted: Type) -> Finding:
    message = f"this element must be {show(wanted)}, not {show(actual)}"
    if refs[1:]:
        message += f", and so must {len(refs) - 1} more"
    return INVALID_CONSTANT.at(
        refs[0],
        message,
        releases=telling_apart(actual, wanted),
        fixes=lambda: [Fix(f"Change to {show(wanted)}", [Edit(r, str(wanted)) for r in refs])],
    )


def _wrong_length(
    place: ast.Node, value: ast.Aggregate, type_: types.ArrayType | types.VectorType
) -> Finding:
    count = len(value.elements)
    mended: Type = types.ArrayType(count, type_.element)
    if isinstance(type_, types.VectorType):
        mended = types.VectorType(count, type_.element, False)

    message = f"{show(type_)} holds {counted(type_.count, 'element')}, but this has {count}"
    return INVALID_CONSTANT.at(place, message, fixes=retyping(value, mended))


def retyping(value: ast.Value, type_: Type) -> Fixes:
    """The fix that changes the type in front of a constant, if one is written."""
    ref, title = value.type_ref, f"Change the type to {show(type_)}"
    return lambda: [Fix(title, [Edit(ref, str(type_))])] if ref else []


@statement_check(INVALID_CONSTANT, on=ast.CString)
def string(module: Module, statement: Statement, value: ast.CString) -> Findings:
    type_ = value.type
    if not is_byte_array(type_):
        if type_ is None or is_value_type(module, type_):
            yield _not_an_array(module, statement, value)
        return
    length, most = length_bounds(statement[value])
    if length <= type_.count <= most:
        return
    holds = f"{show(type_)} holds {counted(type_.count, 'byte')}"
    if length != most:
        message = f"{holds}, but this has {length} to {most}, depending on its line ends"
        yield INVALID_CONSTANT.at(value, message)
    elif (found := StringLiteral.of(module, statement, value)) and found.escapes:
        yield INVALID_CONSTANT.at(value, found.advice, fixes=lambda: [found.escapes_fix()])
    else:
        message = f"{holds}, but this has {length}"
        if found and found.lacks_zero:
            message += ": IR does not add the `\\00` that ends a C string"
        yield INVALID_CONSTANT.at(value, message, fixes=found.length_fixes if found else None)


def _not_an_array(module: Module, statement: Statement, value: ast.CString) -> Finding:
    type_ = value.type
    message = f"a string is an array of `i8`, not {show(type_) if type_ else 'a pointer'}"
    if type_ is not module.pointer_to(types.I8, 0):
        return INVALID_CONSTANT.at(value, message)
    message += ": put it in a global, and use that global's address"
    return INVALID_CONSTANT.at(value, message, fixes=lambda: [_to_global(module, statement, value)])


def _to_global(module: Module, statement: Statement, value: ast.CString) -> Fix:
    text = c_escapes.as_ir(statement[value])
    if not names.string_bytes(text).endswith(b"\0"):
        text = text[:-1] + '\\00"'
    type_ = types.ArrayType(len(names.string_bytes(text)), types.I8)
    owner = statement.block.function.header if isinstance(statement, Instruction) else statement
    # Named after its owner, so that fixes in different functions cannot choose one name.
    named = getattr(owner.node, "name", None)
    stem = f"{names.bare(owner[named]) if isinstance(named, ast.Name) else ''}.str"
    candidates = (names.spell("@", f"{stem}.{n}" if n else stem) for n in count())
    name = address = next(name for name in candidates if module.lookup(name) is None)
    if module.typed_pointers:
        address = f"getelementptr ({type_}, {type_}* {name}, i32 0, i32 0)"
    definition = edits.insert_before(owner, f"{name} = private constant {type_} c{text}")
    return Fix(f"Move it to a new global, `{name}`", [definition, Edit(value, address)])
