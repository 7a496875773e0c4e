"""The pieces of a statement's syntax that only some releases read."""

from collections.abc import Iterator
from typing import NamedTuple

from ll_lsp.llvm import ALL, Releases, features, floats, layout_syntax, types
from ll_lsp.llvm.attributes import ATTRIBUTES, MEMORY_LOCATIONS
from ll_lsp.llvm.conventions import CONVENTIONS
from ll_lsp.llvm.releases import is_newer
from ll_lsp.llvm.vocabulary import ATOMIC_OPERATIONS, EXPRESSIONS, FLAGS, OPCODES, TYPES, WORDS
from ll_lsp.store.metadata_constructs import metadata_constructs
from ll_lsp.syntax import Form, ast, per_form

_AGELESS = {
    *(ast.Name, ast.LocalRef, ast.GlobalRef, ast.TypeName, ast.MetadataRef, ast.GroupRef),
    *(ast.Integer, ast.Number, ast.NumberSlot, ast.Align, ast.Field, ast.Attachment, ast.PhiEntry),
    *(ast.Argument, ast.ArgumentList, ast.Parameter, ast.ParameterList),
}
"""The commonest nodes, which every release reads."""
_AGELESS_TYPES = {types.IntType, types.PointerType, types.NamedType, types.FunctionType}
_AGELESS_ATTRIBUTES = {name for name, info in ATTRIBUTES.items() if info.releases == ALL}


class Construct(NamedTuple):
    node: ast.Node
    description: str
    releases: Releases
    """Those that read it."""


@per_form
def constructs(form: Form) -> list[Construct]:
    """All but `ptr`, which `store/release.py` weighs against typed pointers."""
    found: list[Construct] = []
    for node in form.nodes:
        if type(node) in _AGELESS:
            continue
        if type(node) is ast.TypeRef:
            if type(node.type) not in _AGELESS_TYPES:
                found += _type(node)
        elif type(node) is ast.Attribute:
            if node.name in ATTRIBUTES and (node.arguments or node.name not in _AGELESS_ATTRIBUTES):
                found += _attribute(node)
        else:
            found += _of(node)
    if type(form.node) is ast.Directive and form.tokens[3:] and form.tokens[0].text == "module":
        what = "this form of `module asm`"
        found.append(Construct(form.node.keyword, what, features.MODULE_ASM_LISTS))
    return [construct for construct in found if construct.releases != ALL]


def _of(node: ast.Node) -> Iterator[Construct]:
    if isinstance(node, ast.Instruction):
        return _instruction(node)
    if isinstance(node, ast.Value):
        return _value(node)
    if isinstance(node, ast.SpecialisedNode):
        return (Construct(*found) for found in metadata_constructs(node))
    return _other(node)


def _word(word: ast.Word, table: dict[str, Releases] = WORDS) -> Construct:
    return Construct(word, f"`{word.text}`", table.get(word.text, ALL))


def _type(ref: ast.TypeRef) -> Iterator[Construct]:
    type_ = ref.type
    if type_ in TYPES:
        yield Construct(ref, f"`{type_}`", TYPES[type_])
    elif isinstance(type_, types.ByteType):
        yield Construct(ref, "a byte type", features.BYTE_TYPES)
    elif isinstance(type_, types.VectorType) and type_.scalable:
        yield Construct(ref, "a scalable vector", features.SCALABLE_VECTORS)
    elif isinstance(type_, types.TargetType):
        yield Construct(ref, "a `target` type", features.TARGET_TYPES)


def _value(value: ast.Value) -> Iterator[Construct]:
    match value:
        case ast.Keyword(text="poison"):
            yield Construct(value, "`poison`", features.POISON)
        case ast.Float() if not floats.is_classic(value.text):
            what = "this spelling of a floating-point number"
            yield Construct(value, what, features.FLOAT_SPELLINGS)
        case ast.Splat():
            yield Construct(value, "`splat`", features.SPLAT)
        case ast.GlobalWrapper():
            yield _word(value.keyword)
        case ast.PtrAuth() if value.operands[4:]:
            message = "a deactivation symbol in `ptrauth`"
            yield Construct(value.operands[4], message, features.DEACTIVATION_SYMBOLS)
        case ast.PtrAuth():
            yield Construct(value, "`ptrauth`", features.PTRAUTH)
        case ast.InlineAsm() if value.options and value.options[-1].text == "unwind":
            yield Construct(value.options[-1], "`asm unwind`", features.ASM_UNWIND)


def _instruction(node: ast.Instruction) -> Iterator[Construct]:
    opcode = node.opcode
    if node.constant:
        releases = EXPRESSIONS.get(opcode, ALL)
        yield Construct(node.keyword, f"`{opcode}` as a constant expression", releases)
    elif opcode in OPCODES:
        yield _word(node.keyword, OPCODES)
    for flag in node.flags:
        yield Construct(flag, f"`{opcode} {flag.text}`", FLAGS.get((opcode, flag.text), ALL))
    if isinstance(node, ast.AtomicRmw):
        word = node.operation
        yield Construct(word, f"`atomicrmw {word.text}`", ATOMIC_OPERATIONS.get(word.text, ALL))
    if isinstance(node, (ast.AtomicRmw, ast.CmpXchg)) and node.align:
        yield Construct(node.align, f"`align` on `{opcode}`", features.ATOMIC_ALIGN)
    elif isinstance(node, ast.Phi) and not node.entries:
        yield Construct(node.keyword, "a `phi` without entries", features.EMPTY_PHI)
    elif isinstance(node, ast.Call) and node.space:
        yield Construct(node.space, "`addrspace` on a call", features.FUNCTION_ADDRSPACE)


def _attribute(node: ast.Attribute) -> Iterator[Construct]:
    """`attribute-argument` reports the arguments that the default release reads."""
    info = ATTRIBUTES[node.name]
    if node.name not in _AGELESS_ATTRIBUTES:
        yield Construct(node.word, f"`{node.name}`", info.releases)
    if node.arguments and info.bare and is_newer(info.with_argument):
        yield Construct(node, f"an argument to `{node.name}`", info.with_argument)
    for word in node.arguments.inner if node.arguments else ():
        if is_newer(MEMORY_LOCATIONS.get(word.text, ALL)):
            yield Construct(word, f"the location `{word.text}`", MEMORY_LOCATIONS[word.text])


def _other(node: ast.Node) -> Iterator[Construct]:
    match node:
        case ast.Convention() if node.word.text in CONVENTIONS:
            yield Construct(node, f"`{node.word.text}`", CONVENTIONS[node.word.text].releases)
        case ast.DebugRecord() if node.kind.text == "#dbg_declare_value":
            yield Construct(node.kind, "`#dbg_declare_value`", features.DBG_DECLARE_VALUE)
        case ast.DebugRecord():
            yield Construct(node.kind, "a debug record", features.DEBUG_RECORDS)
        case ast.AddressSpace(symbol="A" | "G" | "P"):
            yield Construct(node, "a letter as an address space", features.SYMBOLIC_ADDRSPACE)
        case ast.AddressSpace(symbol=str()):
            yield Construct(node, "a name as an address space", features.NAMED_ADDRSPACE)
        case ast.InRange(bounds=()):
            yield Construct(node, "`inrange` on an index", ALL - features.INRANGE_BOUNDS)
        case ast.InRange():
            yield Construct(node, "`inrange` with bounds", features.INRANGE_BOUNDS)
        case ast.Bundle() if any(isinstance(v, ast.MetadataValue) for v in node.operands):
            yield Construct(node.tag, "metadata in an operand bundle", features.BUNDLE_METADATA)
        case ast.Directive(value=ast.Text() as text) if node.keyword.text == "datalayout":
            yield from (Construct(text, *item) for item in layout_syntax.newer_items(node.target))
        case ast.Property() | ast.Directive():
            yield _word(node.keyword)
        case ast.UseListOrder() if node.keyword.text == "uselistorder_bb":
            yield Construct(node.keyword, "`uselistorder_bb`", features.BLOCK_USE_LISTS)
        case ast.Comdat() | ast.SummaryEntry():
            yield _word(node.kind)
        case ast.FunctionHeader() if node.space:
            yield Construct(node.space, "`addrspace` on a function", features.FUNCTION_ADDRSPACE)
        case ast.Alias() if node.attachments:
            message = "metadata on an ifunc"
            yield Construct(node.attachments[0].kind, message, features.IFUNC_METADATA)
