"""Hover on literals that are hard to read: hexadecimal floats, escaped strings, the data layout."""

from collections.abc import Iterator

from ll_lsp import lazy
from ll_lsp.ide.cursor import Cursor
from ll_lsp.ide.markup import Block, Code, Listing, clipped, counted, paragraph
from ll_lsp.llvm.float_values import in_decimal
from ll_lsp.syntax import Statement, ast, names

_MAX_STRING = 2000
_MAX_LAYOUT_ITEMS = 40
_UNPRINTABLE = lazy.regex("[\x00-\x08\x0b-\x1f\x7f\udc80-\udcff]")
_LAYOUT_ITEM = lazy.regex(r"(F[in]|p[uezo]*|ni|[a-zA-Z])([0-9]*)(?:\([^)]*\))?((?::[0-9]+)*)")
_MANGLINGS = {
    "e": "ELF",
    "l": "GOFF",
    "m": "MIPS",
    "o": "Mach-O",
    "x": "32-bit x86 Windows",
    "w": "Windows",
    "a": "XCOFF",
}
_ALIGNED = {"i": "integers", "f": "floats", "v": "vectors"}
_POINTER_FLAGS = {
    "u": "; their bits may change",
    "e": "; they have hidden state",
    "z": "; null is all zeros",
    "o": "; null is all ones",
}
_SPACES = {"A": "allocas", "G": "globals that LLVM creates", "P": "functions"}


def literal(cursor: Cursor) -> Iterator[Block]:
    statement = cursor.statement
    if statement is None or not cursor.nodes:
        return
    node, root = cursor.nodes[0], statement.node
    if isinstance(root, ast.Directive) and root.keyword.text == "datalayout" and root.value:
        items = statement.string(root.value).split("-")[:_MAX_LAYOUT_ITEMS]
        lines = [(Code(item), f": {_layout_meaning(item)}") for item in items if item]
        yield paragraph("Data layout, with sizes and alignments in bits:", items=lines)
    elif isinstance(node, ast.Float) and (number := in_decimal(node.text, node.type)):
        yield paragraph(Code(node.text), f" is {number}")
    elif isinstance(node, ast.CString) or (
        isinstance(node, ast.Text | ast.MetadataString) and "\\" in statement[node]
    ):
        yield from decoded_string(statement, node)


def decoded_string(statement: Statement, node: ast.Slot) -> Iterator[Block]:
    data = names.string_bytes(statement[node])
    ending = ", with a final zero" if data.endswith(b"\0") else ""
    yield paragraph(f"A string of {counted(len(data), 'byte')}{ending}")
    text = clipped(data.removesuffix(b"\0").decode("utf-8", "surrogateescape"), _MAX_STRING)
    if text.strip():
        shown = _UNPRINTABLE.sub(lambda match: f"\\x{ord(match[0]) & 0xFF:02x}", text)
        yield Listing(shown.rstrip("\n"), "text")


def _layout_meaning(item: str) -> str:
    if item.startswith("m:") and item[2:] in _MANGLINGS:
        return f"symbols are named as on {_MANGLINGS[item[2:]]}"
    match = _LAYOUT_ITEM.fullmatch(item)
    kind, number, fields = (match[1], match[2], match[3].split(":")[1:]) if match else ("", "", [])
    if item in ("e", "E"):
        return "little-endian" if item == "e" else "big-endian"
    if item == "ve":
        return "vectors of a size that has no item are aligned as their elements are"
    if kind in _ALIGNED and number and fields:
        return f"{number}-bit {_ALIGNED[kind]} are {_alignment(fields)}"
    if kind == "a" and fields:
        return f"structs and arrays are at least {_alignment(fields)}"
    if kind[:1] == "p" and fields[1:]:
        space = f" in address space {number}" if number else ""
        index = f", and are indexed with {fields[3]} bits" if fields[3:] else ""
        notes = "".join(note for flag, note in _POINTER_FLAGS.items() if flag in kind)
        return f"pointers{space} have {fields[0]} bits, {_alignment(fields[1:3])}{index}{notes}"
    if kind in _SPACES and number:
        return f"{_SPACES[kind]} are in address space {number}"
    if kind == "S" and number:
        return f"the stack is aligned to {number}"
    if kind == "n" and number:
        return f"the processor's integers have {', '.join([number, *fields])} bits"
    if kind == "ni" and fields:
        return f"pointers in these address spaces are not plain integers: {', '.join(fields)}"
    if kind in ("Fi", "Fn") and number:
        also = ", and as their function is" if kind == "Fn" else ""
        return f"function pointers are aligned to {number}{also}"
    return "not understood"


def _alignment(fields: list[str]) -> str:
    preferred = f" ({fields[1]} preferred)" if fields[1:] and fields[1] != fields[0] else ""
    return f"aligned to {fields[0]}{preferred}"
