"""String constants against their types."""

from itertools import count

from ll_lsp.checking import Finding, Findings, Fix, counted, show, statement_check
from ll_lsp.checking.string_literal import StringLiteral, is_byte_array, length_bounds
from ll_lsp.edit import Edit, edits
from ll_lsp.llvm import types
from ll_lsp.model import Instruction, Module
from ll_lsp.model.type_facts import is_value_type
from ll_lsp.rules.verify.invalid_constant.rule import INVALID_CONSTANT
from ll_lsp.syntax import Statement, ast, c_escapes, names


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
