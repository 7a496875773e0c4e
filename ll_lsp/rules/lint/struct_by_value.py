"""Large structs that are passed to a C function, or returned from one, as IR values."""

from ll_lsp import lazy
from ll_lsp.checking import Findings, Rule, Severity, show, statement_check
from ll_lsp.llvm import conventions, types
from ll_lsp.model import Header, Module
from ll_lsp.model.sizes import size_of
from ll_lsp.model.type_facts import contents
from ll_lsp.syntax import ast

STRUCT_BY_VALUE = Rule(
    "struct-by-value",
    Severity.HINT,
    "Reports a declared C function that takes or returns a struct of more than 16 bytes as a "
    "value.",
    why="LLVM does not apply the C ABI: it spreads a struct's fields over registers. A C compiler "
    "passes such a struct in memory, and returns it through an `sret` pointer, so the two sides "
    "read different places. It is correct if the function is written in IR with the same type.",
    bad="declare void @draw({ i64, i64, i64 })",
    good="declare void @draw(ptr byval({ i64, i64, i64 }))",
)

_IN_REGISTERS = 16
_MAX_FLOATS = 4
_TARGETS = ("x86_64", "aarch64", "arm64", "riscv", "loongarch", "wasm")
"""On others, a C compiler may pass a large struct much as LLVM does."""
_C_NAME = lazy.regex(r"@(?!_[ZRD])[A-Za-z_]\w*")


def _may_pass_struct(node: ast.FunctionHeader) -> bool:
    if not node.is_declaration or (node.convention and node.convention.number != conventions.C):
        return False
    parts = (node.signature.result, *node.signature.parameters)
    return any(isinstance(part, types.StructType | types.NamedType) for part in parts)


@statement_check(STRUCT_BY_VALUE, on=ast.FunctionHeader, when=_may_pass_struct)
def declarations(module: Module, header: Header, node: ast.FunctionHeader) -> Findings:
    triple = module.triple
    if not _C_NAME.fullmatch(header[node.name]) or (triple and not triple.startswith(_TARGETS)):
        return
    for written in (node.result, *(parameter.type_ref for parameter in node.parameters)):
        type_ = written.type
        size = (
            size_of(module, type_) if isinstance(module.resolve(type_), types.StructType) else None
        )
        if size is None or size.scalable or size.stored <= _IN_REGISTERS:
            continue
        if _is_homogeneous(module, type_, size.stored):
            continue
        if written is node.result:
            way = "returns it through an `sret` pointer"
        else:
            way = "passes it in memory, as `ptr byval(…)` or a pointer to a copy"
        message = f"{show(type_)} has {size.stored} bytes, so a C compiler {way}; "
        yield STRUCT_BY_VALUE.at(written, f"{message}LLVM spreads it over registers")


def _is_homogeneous(module: Module, type_: types.Type, size: int) -> bool:
    """Whether it is a few floats or vectors of one type, which some ABIs keep in registers."""
    leaves = {
        part
        for part in contents(module, type_)
        if isinstance(part, types.IntType | types.FloatType | types.PointerType | types.VectorType)
    }
    leaves = {part for part in leaves if isinstance(part, types.VectorType)} or leaves
    leaf = leaves.pop() if len(leaves) == 1 else None
    if not isinstance(leaf, types.FloatType | types.VectorType):
        return False
    if not module.triple.startswith(("aarch64", "arm64")):
        return leaf is types.X86_FP80 or isinstance(leaf, types.VectorType)
    own = size_of(module, leaf)
    return own is not None and size <= _MAX_FLOATS * own.allocated
