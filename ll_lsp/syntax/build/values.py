"""Builds values and metadata."""

from typing import Any

from ll_lsp.llvm import types
from ll_lsp.syntax import ast
from ll_lsp.syntax.build.base import BaseBuilder, Malformed, Parts, Typed, builds
from ll_lsp.syntax.build.types import integer_value

_ASM_OPTIONS = ("sideeffect", "alignstack", "inteldialect", "unwind")


class ValueBuilder(BaseBuilder):
    def typed(self, children: list[Any]) -> Typed:
        return Typed(*children)

    @builds
    def local_ref(self, parts: Parts) -> ast.LocalRef:
        return ast.LocalRef(parts[0].slot)

    @builds
    def global_ref(self, parts: Parts) -> ast.GlobalRef:
        return ast.GlobalRef(parts[0].slot)

    @builds
    def integer(self, parts: Parts) -> ast.Integer:
        return ast.Integer(integer_value(parts[0].text))

    @builds
    def float(self, parts: Parts) -> ast.Float:
        return ast.Float(parts[0].text)

    @builds
    def keyword(self, parts: Parts) -> ast.Keyword:
        return ast.Keyword(parts[0].text)

    @builds
    def c_string(self, parts: Parts) -> ast.CString:
        return ast.CString(parts[0].slot)

    @builds
    def placeholder(self, parts: Parts) -> ast.Placeholder:
        return ast.Placeholder(parts[0].text)

    @builds
    def aggregate(self, parts: Parts) -> ast.Aggregate:
        packed = parts[0].text == "<" and parts.word("{") is not None
        return ast.Aggregate("<{" if packed else parts[0].text, _constants(parts.values))

    @builds
    def splat(self, parts: Parts) -> ast.Splat:
        return ast.Splat(*_constants(parts.values))

    @builds
    def block_address(self, parts: Parts) -> ast.BlockAddress:
        (block,) = parts.tokens("LOCAL")
        name = self.add(ast.BlockName(block.slot), block)
        return ast.BlockAddress(parts.one(ast.GlobalRef), name)

    @builds
    def global_wrapper(self, parts: Parts) -> ast.GlobalWrapper:
        return ast.GlobalWrapper(*parts)

    @builds
    def ptr_auth(self, parts: Parts) -> ast.PtrAuth:
        return ast.PtrAuth(_constants(parts.values))

    @builds
    def inline_asm(self, parts: Parts) -> ast.InlineAsm:
        options = tuple(parts[1:-3])
        remaining = iter(_ASM_OPTIONS)
        for option in options:
            if option.text not in remaining:
                order = ", ".join(f"`{name}`" for name in _ASM_OPTIONS)
                raise Malformed(option, f"the options of `asm` are, in this order, {order}")
        return ast.InlineAsm(options, parts[-3], parts[-1])

    @builds
    def constant_expression(self, parts: Parts) -> ast.ConstantExpression:
        operation: ast.Instruction = parts[0]
        operation.constant = True
        for operand in vars(operation).values():
            _constants(operand if isinstance(operand, tuple) else (operand,))
        return ast.ConstantExpression(operation)

    @builds
    def metadata_value(self, parts: Parts) -> ast.MetadataValue:
        value = ast.MetadataValue(parts[1])
        value.type, value.type_ref = types.METADATA, self.add(ast.TypeRef(types.METADATA), parts[0])
        return value

    @builds
    def metadata_ref(self, parts: Parts) -> ast.MetadataRef:
        return ast.MetadataRef(parts[0].slot)

    @builds
    def metadata_string(self, parts: Parts) -> ast.MetadataString:
        return ast.MetadataString(parts[1].slot)

    @builds
    def metadata_null(self, parts: Parts) -> ast.MetadataNull:
        return ast.MetadataNull()

    @builds
    def value_metadata(self, parts: Parts) -> ast.ValueMetadata:
        return ast.ValueMetadata(parts[0].value)

    @builds
    def placeholder_metadata(self, parts: Parts) -> ast.ValueMetadata:
        return ast.ValueMetadata(self.add(ast.Placeholder(parts[0].text), parts[0]))

    @builds
    def metadata_tuple(self, parts: Parts) -> ast.MetadataTuple:
        return ast.MetadataTuple(parts.all(ast.Metadata))

    @builds
    def specialised_node(self, parts: Parts) -> ast.SpecialisedNode:
        return ast.SpecialisedNode(parts[0], parts.all(ast.Field))

    @builds
    def field(self, parts: Parts) -> ast.Field:
        name = parts.token("LABEL")
        if name and name.slot >= 0:
            name = ast.Word(name.type, self.read_string(name), name.start, name.end)
        return ast.Field(name, tuple(parts[1 if name else 0 :: 2]))

    @builds
    def number_slot(self, parts: Parts) -> ast.NumberSlot:
        return ast.NumberSlot(parts[0].slot)

    @builds
    def attachment(self, parts: Parts) -> ast.Attachment:
        return ast.Attachment(parts[-2], parts[-1])


def _constants(values: tuple[Any, ...]) -> tuple[Any, ...]:
    for value in values:
        if isinstance(value, ast.LocalRef):
            raise Malformed(value, "a constant cannot hold a function's local value")
    return values
