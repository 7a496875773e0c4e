"""String constants against their types, and C's ways of writing them."""

import re
from itertools import count

from ll_lsp.checking.checks import Findings, statement_check
from ll_lsp.checking.finding import Finding, Fix
from ll_lsp.checking.string_literal import StringLiteral
from ll_lsp.checking.wording import counted, show
from ll_lsp.edit import edits
from ll_lsp.edit.changes import Edit
from ll_lsp.llvm import types
from ll_lsp.model.function import Instruction
from ll_lsp.model.module import Module
from ll_lsp.model.type_facts import is_value_type
from ll_lsp.rules.types.codes import C_ESCAPE, INVALID_CONSTANT
from ll_lsp.syntax import ast, c_escapes, names
from ll_lsp.syntax.statement import Statement

_MAYBE_C_ESCAPE = re.compile(r"\\(?![0-9a-fA-F]{2})")


@statement_check(INVALID_CONSTANT, C_ESCAPE, on=ast.CString)
def string(module: Module, statement: Statement[ast.Node], value: ast.CString) -> Findings:
    type_, written = value.type, statement[value]
    if not isinstance(type_, types.ArrayType) or type_.element not in (types.I8, types.ByteType(8)):
        if type_ is None or is_value_type(module, type_):
            yield _not_an_array(module, statement, value)
        return
    length = len(names.string_bytes(written))
    # The buffer does not keep whether a line break was one byte or two.
    most = length + written.count("\n")
    holds = f"{show(type_)} holds {counted(type_.count, 'byte')}"
    if length <= type_.count <= most:
        if _MAYBE_C_ESCAPE.search(written) and c_escapes.replacements(written):
            yield from _literal_backslashes(module, statement, value)
    elif length != most:
        message = f"{holds}, but this has {length} to {most}, depending on its line ends"
        yield INVALID_CONSTANT.at(value, message)
    elif (found := StringLiteral.of(module, statement, value)) and found.escapes:
        yield INVALID_CONSTANT.at(value, found.advice, fixes=lambda: [found.escapes_fix()])
    else:
        message = f"{holds}, but this has {length}"
        if found and found.lacks_zero:
            message += ": IR does not add the `\\00` that ends a C string"
        yield INVALID_CONSTANT.at(value, message, fixes=found.length_fixes if found else None)


def _literal_backslashes(
    module: Module, statement: Statement[ast.Node], value: ast.CString
) -> Findings:
    found = StringLiteral.of(module, statement, value, is_valid=True)
    if found:
        message = f"{found.advice}; as it stands, the backslash is a byte of the string"
        yield C_ESCAPE.at(value, message, fixes=lambda: [found.escapes_fix()])


def _not_an_array(module: Module, statement: Statement[ast.Node], value: ast.CString) -> Finding:
    type_ = value.type
    message = f"a string is an array of `i8`, not {show(type_) if type_ else 'a pointer'}"
    if type_ is not module.pointer_to(types.I8, 0):
        return INVALID_CONSTANT.at(value, message)
    message += ": put it in a global, and use that global's address"
    return INVALID_CONSTANT.at(value, message, fixes=lambda: [_to_global(module, statement, value)])


def _to_global(module: Module, statement: Statement[ast.Node], value: ast.CString) -> Fix:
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
