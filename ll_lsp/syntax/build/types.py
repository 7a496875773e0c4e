"""Builds types, numbers, strings and attributes."""

from typing import Any

from ll_lsp.llvm import conventions, types
from ll_lsp.syntax import ast
from ll_lsp.syntax.build.base import AttributeRun, BaseBuilder, Malformed, Parts, builds
from ll_lsp.syntax.lexer import MAX_DIGITS, TOO_LONG

_WIDEST_READ = 1 << 24
"""No release takes more bits, and one value of a far wider type would fill the memory."""
_COMMON_TYPES = types.KEYWORD_TYPES | {f"i{n}": types.IntType(n) for n in (1, 8, 16, 32, 64)}


def integer_value(text: str) -> int:
    if text[0] not in "us":
        return -_decimal(text[1:]) if text[0] == "-" else _decimal(text)
    value = int(text[3:], 16)
    # LLVM narrows a signed hexadecimal number to its highest set bit, which becomes the sign.
    return value - (1 << value.bit_length()) if text[0] == "s" and value else value


def _decimal(digits: str) -> int:
    """Python refuses to convert more than about `MAX_DIGITS` at once."""
    if len(digits) <= MAX_DIGITS:
        return int(digits)
    half = len(digits) // 2
    scale: int = 10**half
    return _decimal(digits[:-half]) * scale + _decimal(digits[-half:])


def _unsigned(number: ast.Number, bits: int, what: str) -> int:
    if not 0 <= number.value < 1 << bits:
        raise Malformed(number, f"{what} must be from 0 to {(1 << bits) - 1}")
    return number.value


class TypeBuilder(BaseBuilder):
    @builds
    def keyword_type(self, parts: Parts) -> ast.TypeRef:
        text = parts[0].text
        if common := _COMMON_TYPES.get(text):
            return ast.TypeRef(common)
        if int(text[1:]) > _WIDEST_READ:
            raise Malformed(parts[0], "an integer type has from 1 to 8,388,608 bits")
        return ast.TypeRef((types.ByteType if text[0] == "b" else types.IntType)(int(text[1:])))

    @builds
    def opaque_pointer(self, parts: Parts) -> ast.TypeRef:
        return ast.TypeRef(types.PointerType(parts[1].value, None) if len(parts) > 1 else types.PTR)

    @builds
    def named_type(self, parts: Parts) -> ast.TypeRef:
        name = self.read(parts[0])
        self.add(ast.TypeName(parts[0].slot), parts[0])
        aliases = self.dialect.aliases
        return ast.TypeRef((aliases and dict(aliases).get(name)) or types.NamedType(name))

    @builds
    def typed_pointer(self, parts: Parts) -> ast.TypeRef:
        pointee = None if self.dialect.opaque else parts[0].type
        pointer = types.PointerType(parts[1].value if len(parts) > 2 else 0, pointee)
        return ast.TypeRef(pointer, (parts[0],), starred=True)

    @builds
    def function_type(self, parts: Parts) -> ast.TypeRef:
        refs = parts.all(ast.TypeRef)
        parameters = tuple(ref.type for ref in refs[1:])
        variadic = parts.word("...") is not None
        return ast.TypeRef(types.FunctionType(refs[0].type, parameters, variadic), refs)

    @builds
    def array_type(self, parts: Parts) -> ast.TypeRef:
        count = _unsigned(parts[1], 64, "an array's length")
        return ast.TypeRef(types.ArrayType(count, parts[3].type), (parts[3],))

    @builds
    def vector_type(self, parts: Parts) -> ast.TypeRef:
        count = _unsigned(parts.one(ast.Number), 32, "a vector's length")
        scalable = parts.word("vscale") is not None
        return ast.TypeRef(types.VectorType(count, parts[-2].type, scalable), (parts[-2],))

    @builds
    def struct_type(self, parts: Parts) -> ast.TypeRef:
        refs = parts.all(ast.TypeRef)
        fields = tuple(ref.type for ref in refs)
        return ast.TypeRef(types.StructType(fields, parts[0].text == "<"), refs)

    @builds
    def target_type(self, parts: Parts) -> ast.TypeRef:
        refs, numbers = parts.all(ast.TypeRef), parts.all(ast.Number)
        if refs and numbers and refs[-1].start > numbers[0].start:
            raise Malformed(refs[-1], "a target type's types come before its integers")
        integers = tuple(_unsigned(number, 32, "a target type's integer") for number in numbers)
        inner = tuple(ref.type for ref in refs)
        return ast.TypeRef(types.TargetType(parts[2].value, inner, integers), refs)

    @builds
    def address_space(self, parts: Parts) -> ast.AddressSpace:
        given = parts[2]
        if isinstance(given, ast.Number):
            return ast.AddressSpace(_unsigned(given, 24, "an address space"))
        return ast.AddressSpace(dict(self.dialect.spaces).get(given.value, 0), given.value)

    @builds
    def number(self, parts: Parts) -> ast.Number:
        if len(parts[0].text) > MAX_DIGITS:
            raise Malformed(parts[0], f"ll-lsp does not read {TOO_LONG}")
        return ast.Number(integer_value(parts[0].text))

    @builds
    def string(self, parts: Parts) -> ast.String:
        return ast.String(self.read_string(parts[0]))

    @builds
    def text(self, parts: Parts) -> ast.Text:
        return ast.Text(parts[0].slot)

    @builds
    def attribute(self, parts: Parts) -> ast.Attribute:
        word = parts[0]
        if len(parts) == 1:
            return ast.Attribute(word.text, word)
        arguments = parts.token("LIST")
        for token in arguments.inner if arguments else ():
            if token.type == "STRING":
                token.text = self.read(token)
        type_ref, numbers = parts.find(ast.TypeRef), parts.all(ast.Number)
        equals = parts.word("=") is not None
        return ast.Attribute(word.text, word, arguments, type_ref, numbers, equals)

    @builds
    def string_attribute(self, parts: Parts) -> ast.StringAttribute:
        return ast.StringAttribute(parts[0].value, parts[2].value if parts[1:] else None)

    @builds
    def group_ref(self, parts: Parts) -> ast.GroupRef:
        return ast.GroupRef(parts[0].slot)

    def attributes(self, children: list[Any]) -> AttributeRun:
        return AttributeRun(children)

    @builds
    def convention(self, parts: Parts) -> ast.Convention:
        word, number = parts[0], parts.find(ast.Number)
        if number is None:
            return ast.Convention(conventions.CONVENTIONS[word.text].number, word)
        if word.text == "cc":
            return ast.Convention(_unsigned(number, 32, "a convention's number"), word)
        if word.text != "riscv_vls_cc":
            raise Malformed(number, f"`{word.text}` takes no argument")
        if number.value not in conventions.RISCV_VLS_NUMBERS:
            raise Malformed(number, "the vector length must be a power of two from 32 to 65536")
        return ast.Convention(conventions.RISCV_VLS_NUMBERS[number.value], word)

    @builds
    def align(self, parts: Parts) -> ast.Align:
        return ast.Align(parts[2])
