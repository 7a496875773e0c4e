"""Hover on a type: its size, and where its fields lie."""

from collections.abc import Iterator

from ll_lsp.ide.cursor import Cursor
from ll_lsp.ide.hover.excerpts import one_line, wrapped
from ll_lsp.ide.markup import Block, Code, Listing, clipped, counted, paragraph
from ll_lsp.llvm import types
from ll_lsp.model import Module
from ll_lsp.model.sizes import Size, size_of
from ll_lsp.syntax import ast

_MAX_FIELDS = 40


def type_layout(cursor: Cursor) -> Iterator[Block]:
    module, symbol = cursor.module, cursor.symbol
    if symbol is None:
        if written := cursor.enclosing(ast.TypeRef):
            yield from _layout(module, written.type, "")
        return
    found = cursor.entity(ast.TypeDefinition)
    if found is None:
        return
    body = found.node.body
    if body is None or not isinstance(body.type, types.StructType) or not body.type.fields:
        yield Listing(wrapped(one_line(found)))
    if body is None:
        yield paragraph("It has no size: its body is not known in this module.")
    else:
        yield from _layout(module, body.type, symbol.name)


def size_line(module: Module, type_: types.Type) -> str | None:
    size = size_of(module, type_)
    if size is None:
        return None
    scale = "vscale times " if size.scalable else ""
    text = f"{scale}{counted(size.allocated, 'byte')}, aligned to {size.alignment}"
    if size.stored != size.allocated:
        text += f"; a store writes {size.stored}"
    if isinstance(type_, types.ArrayType) and type_.count:
        text += f"; each element takes {size.allocated // type_.count:,}"
    return text if module.directive("datalayout") else f"{text} (LLVM's default data layout)"


def _layout(module: Module, type_: types.Type, name: str) -> Iterator[Block]:
    size, line = size_of(module, type_), size_line(module, type_)
    if line:
        yield paragraph(Code(name or clipped(str(type_), 80)), f": {line}")
    if isinstance(type_, types.StructType) and type_.fields:
        opener, closer = ("<{", "}>") if type_.packed else ("{", "}")
        head = f"{name} = type {opener}" if name else opener
        yield Listing("\n".join([head, *_fields(module, type_, size), closer]))


def _fields(module: Module, struct: types.StructType, size: Size | None) -> Iterator[str]:
    count = len(struct.fields)
    shown = struct.fields[:_MAX_FIELDS]
    texts = [clipped(str(f), 60) + "," * (index < count - 1) for index, f in enumerate(shown)]
    width = max(map(len, texts))
    for index, (field, text) in enumerate(zip(shown, texts, strict=True)):
        note = f"field {index}"
        if size and (own := size_of(module, field)):
            start, end = [*size.offsets, size.allocated][index : index + 2]
            note += f", offset {start}, {counted(own.allocated, 'byte')}"
            if padding := end - start - own.allocated:
                note += f", then {padding} of padding"
        yield f"  {text:<{width}} ; {note}"
    if count > len(shown):
        yield f"  ; and {count - len(shown):,} more"
