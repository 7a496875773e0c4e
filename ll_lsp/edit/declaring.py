"""Declarations of globals, worked out from one of their uses."""

from ll_lsp.analysis.call_mismatches import ABI_ATTRIBUTES
from ll_lsp.llvm import conventions, intrinsics
from ll_lsp.llvm.types import I8, FunctionType, PointerType, Type
from ll_lsp.model import Module
from ll_lsp.syntax import Statement, ast, names


def declaration_as_used(
    module: Module, user: Statement, use: ast.GlobalRef, name: str = "", thread_local: bool = False
) -> str | None:
    """`name` replaces the one that is used. None if no declaration could do."""
    name, node = name or user[use], user.node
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
        return function_declaration(name, held) + space
    return f"{name} = external{' thread_local' * thread_local}{space} global {held}"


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
        return function_declaration(name, true) if true else None
    signature = call.signature
    parameters = [
        " ".join([str(type_), *abi_words(user, argument.attributes)])
        for type_, argument in zip(signature.parameters, call.arguments, strict=False)
    ]
    words = ["declare"]
    if call.convention:
        words.append(conventions.spelling(call.convention.number))
    words += [*abi_words(user, call.result_attributes), str(signature.result)]
    words.append(f"{name}({', '.join(parameters + ['...'] * signature.variadic)})")
    return " ".join(words + ([user.text(call.space)] if call.space else []))


def function_declaration(name: str, signature: FunctionType) -> str:
    parameters = [*map(str, signature.parameters), *["..."] * signature.variadic]
    return f"declare {signature.result} {name}({', '.join(parameters)})"


def abi_words(holder: Statement, written: ast.Attributes) -> list[str]:
    kept = (a for a in written if isinstance(a, ast.Attribute) and a.name in ABI_ATTRIBUTES)
    return [holder.text(attribute) for attribute in kept]
