"""The pieces of a statement's syntax that only some releases read."""

from collections.abc import Iterator
from typing import NamedTuple

from ll_lsp.llvm import floats, keywords, types
from ll_lsp.llvm.attributes import ATTRIBUTES
from ll_lsp.llvm.conventions import CONVENTIONS
from ll_lsp.llvm.releases import ALL, NEXT, Releases, between, since, until
from ll_lsp.store.metadata_constructs import metadata_constructs
from ll_lsp.syntax import ast
from ll_lsp.syntax.statement import Form, per_form

UPCOMING: Releases = frozenset({NEXT})

_AGELESS = (ast.Slot, ast.Integer, ast.Number, ast.Field, ast.Argument, ast.Parameter)
"""The commonest nodes, which every release reads."""
_TYPES: dict[types.Type, Releases] = {
    types.BFLOAT: since(11),
    types.X86_AMX: since(12),
    types.X86_MMX: until(19),
}
_OPCODES = {"fneg": since(8), "callbr": since(9), "freeze": since(10), "ptrtoaddr": since(22)}
_CONSTANT_EXPRESSIONS = {
    **dict.fromkeys(("extractvalue", "insertvalue", "udiv", "sdiv", "urem", "srem"), until(14)),
    **dict.fromkeys(("fadd", "fsub", "fmul", "fdiv", "frem"), until(14)),
    "fneg": between(8, 15),
    "select": until(16),
    **dict.fromkeys(("and", "or", "lshr", "ashr", "zext", "sext"), until(17)),
    **dict.fromkeys(("fptrunc", "fpext", "uitofp", "sitofp", "fptoui", "fptosi"), until(17)),
    **dict.fromkeys(("icmp", "fcmp", "shl"), until(18)),
    "mul": until(20),
    "ptrtoaddr": since(22),
}
_FAST_MATH = {
    "select": since(9),
    "phi": since(10),
    **dict.fromkeys(("fptrunc", "fpext"), since(20)),
    **dict.fromkeys(("uitofp", "sitofp"), UPCOMING),
}
_FLAGS = {
    ("or", "disjoint"): since(18),
    ("zext", "nneg"): since(18),
    ("uitofp", "nneg"): since(19),
    **{("trunc", flag): since(19) for flag in ("nuw", "nsw")},
    **{("getelementptr", flag): since(19) for flag in ("nuw", "nusw")},
    ("icmp", "samesign"): since(20),
    **{(opcode, "elementwise"): UPCOMING for opcode in ("load", "store", "atomicrmw")},
    **{
        (opcode, flag): releases
        for opcode, releases in _FAST_MATH.items()
        for flag in keywords.FAST_MATH_FLAGS
    },
}
_ATOMIC_OPERATIONS = {
    **dict.fromkeys(("fadd", "fsub"), since(9)),
    **dict.fromkeys(("fmax", "fmin"), since(15)),
    **dict.fromkeys(("uinc_wrap", "udec_wrap"), since(16)),
    **dict.fromkeys(("usub_cond", "usub_sat"), since(20)),
    **dict.fromkeys(("fmaximum", "fminimum"), since(21)),
    **dict.fromkeys(("fmaximumnum", "fminimumnum"), UPCOMING),
}
_WORDS = {
    "partition": since(9),
    "typeidCompatibleVTable": since(9),
    **dict.fromkeys(("flags", "blockcount"), since(11)),
    "dso_local_equivalent": since(12),
    "noduplicates": until(12),
    "deplibs": until(12),
    "nodeduplicate": since(13),
    "no_cfi": since(14),
    **dict.fromkeys(keywords.SANITIZER_OPTIONS, since(15)),
    "code_model": since(18),
    "prefalign": UPCOMING,
}
"""Of properties, comdats, directives, summary entries and wrappers of globals."""


class Construct(NamedTuple):
    node: ast.Node
    description: str
    releases: Releases
    """Those that read it."""


@per_form
def constructs(form: Form) -> list[Construct]:
    """All but `ptr`, which `ir/release.py` weighs against typed pointers."""
    found = [found for node in form.nodes if not isinstance(node, _AGELESS) for found in _of(node)]
    if form.tokens[3:] and form.tokens[0].text == "module" and isinstance(form.node, ast.Directive):
        found.append(Construct(form.node.keyword, "this form of `module asm`", UPCOMING))
    return [construct for construct in found if construct.releases != ALL]


def _of(node: ast.Node) -> Iterator[Construct]:
    if isinstance(node, ast.TypeRef):
        yield from _type(node)
    elif isinstance(node, ast.Value):
        yield from _value(node)
    elif isinstance(node, ast.Instruction):
        yield from _instruction(node)
    elif isinstance(node, ast.SpecialisedNode):
        yield from (Construct(*found) for found in metadata_constructs(node))
    else:
        yield from _other(node)


def _word(word: ast.Word, table: dict[str, Releases] = _WORDS) -> Construct:
    return Construct(word, f"`{word.text}`", table.get(word.text, ALL))


def _type(ref: ast.TypeRef) -> Iterator[Construct]:
    type_ = ref.type
    if type_ in _TYPES:
        yield Construct(ref, f"`{type_}`", _TYPES[type_])
    elif isinstance(type_, types.ByteType):
        yield Construct(ref, "a byte type", UPCOMING)
    elif isinstance(type_, types.VectorType) and type_.scalable:
        yield Construct(ref, "a scalable vector", since(9))
    elif isinstance(type_, types.TargetType):
        yield Construct(ref, "a `target` type", since(16))


def _value(value: ast.Value) -> Iterator[Construct]:
    match value:
        case ast.Keyword(text="poison"):
            yield Construct(value, "`poison`", since(12))
        case ast.Float() if not floats.is_classic(value.text):
            yield Construct(value, "this spelling of a floating-point number", UPCOMING)
        case ast.Splat():
            yield Construct(value, "`splat`", since(18))
        case ast.GlobalWrapper():
            yield _word(value.keyword)
        case ast.PtrAuth() if value.operands[4:]:
            yield Construct(value.operands[4], "a deactivation symbol in `ptrauth`", since(22))
        case ast.PtrAuth():
            yield Construct(value, "`ptrauth`", since(19))
        case ast.InlineAsm() if value.options and value.options[-1].text == "unwind":
            yield Construct(value.options[-1], "`asm unwind`", since(13))


def _instruction(node: ast.Instruction) -> Iterator[Construct]:
    opcode = node.opcode
    if node.constant:
        releases = _CONSTANT_EXPRESSIONS.get(opcode, ALL)
        yield Construct(node.keyword, f"`{opcode}` as a constant expression", releases)
    else:
        yield _word(node.keyword, _OPCODES)
    for flag in node.flags:
        yield Construct(flag, f"`{opcode} {flag.text}`", _FLAGS.get((opcode, flag.text), ALL))
    if isinstance(node, ast.AtomicRmw):
        word = node.operation
        yield Construct(word, f"`atomicrmw {word.text}`", _ATOMIC_OPERATIONS.get(word.text, ALL))
    if isinstance(node, ast.AtomicRmw | ast.CmpXchg) and node.align:
        yield Construct(node.align, f"`align` on `{opcode}`", since(13))
    elif isinstance(node, ast.Phi) and not node.entries:
        yield Construct(node.keyword, "a `phi` without entries", since(16))
    elif isinstance(node, ast.Call) and node.space:
        yield Construct(node.space, "`addrspace` on a call", since(8))


def _other(node: ast.Node) -> Iterator[Construct]:
    match node:
        case ast.Attribute() if node.name in ATTRIBUTES:
            yield Construct(node.word, f"`{node.name}`", ATTRIBUTES[node.name].releases)
        case ast.Convention() if node.word.text in CONVENTIONS:
            yield Construct(node, f"`{node.word.text}`", CONVENTIONS[node.word.text].releases)
        case ast.DebugRecord() if node.kind.text == "#dbg_declare_value":
            yield Construct(node.kind, "`#dbg_declare_value`", since(22))
        case ast.DebugRecord():
            yield Construct(node.kind, "a debug record", since(19))
        case ast.AddressSpace(symbolic=True):
            yield Construct(node, "a letter as an address space", since(16))
        case ast.InRange(bounds=()):
            yield Construct(node, "`inrange` on an index", until(18))
        case ast.InRange():
            yield Construct(node, "`inrange` with bounds", since(19))
        case ast.Bundle() if any(isinstance(v, ast.MetadataValue) for v in node.operands):
            yield Construct(node.tag, "metadata in an operand bundle", since(20))
        case ast.Property() | ast.Directive():
            yield _word(node.keyword)
        case ast.Comdat() | ast.SummaryEntry():
            yield _word(node.kind)
        case ast.FunctionHeader() if node.space:
            yield Construct(node.space, "`addrspace` on a function", since(8))
        case ast.Alias() if node.attachments:
            yield Construct(node.attachments[0].kind, "metadata on an ifunc", since(22))
