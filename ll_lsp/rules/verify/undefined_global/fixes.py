"""Fixes for a use of a global that the module does not declare."""

from collections.abc import Iterator

from ll_lsp.analysis.call_mismatches import ABI_ATTRIBUTES
from ll_lsp.checking import Fix
from ll_lsp.checking.fixes.spelling import changes_to, similar_symbols
from ll_lsp.edit import Edit, edits
from ll_lsp.llvm import conventions, intrinsics
from ll_lsp.llvm.types import I8, FunctionType, PointerType, Type
from ll_lsp.model import Instruction, Module
from ll_lsp.model.value_types import global_type
from ll_lsp.rules.verify.undefined_global import c_functions
from ll_lsp.syntax import Statement, ast, names


def global_fixes(module: Module, statement: Statement, use: ast.GlobalRef) -> Iterator[Fix]:
    name, span, node = statement[use], statement.span(use), statement.node
    call = node if isinstance(node, ast.Call) and node.callee is use else None
    real = c_functions.real_signature(module, name, call) if call else None
    if call and real and c_functions.resembles(call, real):
        yield _declare_from_library(module, name, real)
        if real is not call.signature:
            yield from _declare(module, statement, use, f"Declare `{name}` as it is called")
        return
    if _is_local(statement, use):
        yield Fix(f"Change to `%{name[1:]}`", [Edit(span, f"%{name[1:]}")])
    similar = similar_symbols(module, name, limit=20)
    similar = [other for other in similar if _could_be_meant(module, statement, use, other)]
    if call:
        similar += c_functions.jumbled(module, name, call)
    yield from changes_to(span, *similar[:3])()
    yield from _declare(module, statement, use, f"Declare `{name}`")
    if real:
        yield _declare_from_library(module, name, real)


def _is_local(user: Statement, use: ast.GlobalRef) -> bool:
    """Whether the function has a value of that name and type, so that only the sigil is wrong."""
    if not isinstance(user, Instruction) or names.is_numbered(user[use]):
        return False
    local = user.block.function.locals.get("%" + user[use][1:])
    return local is not None and local is not user and local.type is use.type


def _declare(module: Module, user: Statement, use: ast.GlobalRef, title: str) -> Iterator[Fix]:
    if declaration := declaration_as_used(module, user, use):
        yield Fix(title, edits.later(lambda: [edits.append_entity(module, declaration)]))


def _declare_from_library(module: Module, name: str, real: FunctionType) -> Fix:
    def changes() -> Iterator[Edit]:
        yield from c_functions.spelt_at_calls(module, name, real)
        yield edits.append_entity(module, _function(name, real))

    title = f"Declare `{name}` as in C: `{real}`"
    return Fix(title + ", and write that type at its calls" * real.variadic, changes())


def _could_be_meant(module: Module, user: Statement, use: ast.GlobalRef, name: str) -> bool:
    found, node = module.find(name, ast.Global), user.node
    if found is None or found is user:
        return False
    if isinstance(node, ast.Call) and node.callee is use:
        type_ = found.node.value_type
        if isinstance(type_, FunctionType) and type_.variadic:
            given = node.signature.parts[: len(type_.parts)]
            return given == type_.parts
        return type_ is node.signature
    if name.startswith("@llvm."):
        return False
    accessed = isinstance(node, ast.Load | ast.Store) and node.pointer is use
    if accessed and isinstance(found.node, ast.FunctionHeader):
        return False
    return use.type is None or global_type(module, name) is use.type


def declaration_as_used(module: Module, user: Statement, use: ast.GlobalRef) -> str | None:
    name, node = user[use], user.node
    if names.is_numbered(name) or isinstance(node, ast.Alias):
        return None
    if isinstance(node, ast.Call) and node.callee is use:
        return _as_called(module, user, node, name)
    pointer = use.type
    if not isinstance(pointer, PointerType) or name.startswith("@llvm."):
        return None
    space = f" addrspace({pointer.space})" if pointer.space else ""
    held = pointer.pointee or _accessed_type(user, use)
    if isinstance(node, ast.FunctionHeader) and not pointer.pointee:
        return f"declare i32 {name}(...){space}"
    if isinstance(held, FunctionType):
        return _function(name, held) + space
    return f"{name} = external{space} global {held}"


def _accessed_type(user: Statement, use: ast.GlobalRef) -> Type:
    for node in user.form.nodes:
        if isinstance(node, ast.GetElementPtr) and node.pointer is use:
            return node.source.type
        if isinstance(node, ast.Load) and node.pointer is use:
            return node.type_ref.type
        if isinstance(node, ast.Store) and node.pointer is use and node.value.type:
            return node.value.type
    return I8


def _as_called(module: Module, user: Statement, call: ast.Call, name: str) -> str | None:
    bare = names.bare(name)
    if bare.startswith(intrinsics.PREFIX):
        true = intrinsics.signature_from_name(bare, module.release, module.typed_pointers)
        if true is None and intrinsics.mangled_name(bare, call.signature, module.release):
            true = call.signature
        return _function(name, true) if true else None
    signature = call.signature
    parameters = [
        " ".join([str(type_), *_abi(user, argument.attributes)])
        for type_, argument in zip(signature.parameters, call.arguments, strict=False)
    ]
    words = ["declare"]
    if call.convention:
        words.append(conventions.spelling(call.convention.number))
    words += [*_abi(user, call.result_attributes), str(signature.result)]
    words.append(f"{name}({', '.join(parameters + ['...'] * signature.variadic)})")
    return " ".join(words + ([user.text(call.space)] if call.space else []))


def _abi(user: Statement, written: ast.Attributes) -> list[str]:
    return [
        user.text(a) for a in written if isinstance(a, ast.Attribute) and a.name in ABI_ATTRIBUTES
    ]


def _function(name: str, signature: FunctionType) -> str:
    parameters = [*map(str, signature.parameters), *["..."] * signature.variadic]
    return f"declare {signature.result} {name}({', '.join(parameters)})"
