"""The bytes of constant strings."""

from ll_lsp.analysis.pointers import Address, is_constant, is_definitive
from ll_lsp.llvm import types
from ll_lsp.model import as_kind
from ll_lsp.model.constants import unsigned_value
from ll_lsp.syntax import Statement, ast, names


def string_at(address: Address) -> str | None:
    """The C string at an address in a constant, a character for each byte, without its zero."""
    variable, offset = as_kind(address.base, ast.Variable), address.offset
    if variable is None or not is_constant(variable) or offset is None or offset < 0:
        return None
    value = initial_array(variable)
    if value is None or (offset and isinstance(value, ast.CString) and "\n" in variable[value]):
        return None  # A line break may be one byte or two.
    text, end, _ = (bytes_of(variable, value) or b"")[offset:].partition(b"\0")
    return text.decode("latin-1") if end else None


def initial_array(variable: Statement[ast.Variable]) -> ast.Value | None:
    """The array that a variable is sure to start as, which rustc wraps in a struct of one field."""
    value = variable.node.initializer if is_definitive(variable.node) else None
    if isinstance(value, ast.Aggregate) and "{" in value.opener and len(value.elements) == 1:
        value = value.elements[0]
    return value if value and isinstance(value.type, types.ArrayType) else None


def bytes_of(holder: Statement, value: ast.Value) -> bytes | None:
    """The contents of a `c"…"`, or of an array of `i8` literals."""
    if isinstance(value, ast.CString):
        return names.string_bytes(holder[value])
    if not isinstance(value, ast.Aggregate) or value.opener != "[":
        return None
    numbers = [unsigned_value(each) if each.type is types.I8 else None for each in value.elements]
    known = [number for number in numbers if number is not None]
    return bytes(known) if len(known) == len(numbers) else None
