"""Intrinsics that LLVM renames or rewrites as it reads them."""

from collections.abc import Iterator
from functools import partial
from itertools import chain

from ll_lsp.checking import Findings, Fix, Rule, Severity, statement_check
from ll_lsp.edit import Edit, edits
from ll_lsp.llvm import ALL
from ll_lsp.llvm.intrinsics import mangled_name
from ll_lsp.llvm.mangling import demangle
from ll_lsp.llvm.types import FunctionType, PointerType
from ll_lsp.llvm.upgrades import Upgrade
from ll_lsp.model import Header, Instruction, Module, attributes
from ll_lsp.model.calls import direct_calls
from ll_lsp.model.intrinsic_calls import INTRINSIC_PREFIX, Identity, identify, integer_constant
from ll_lsp.syntax import ast, names

OUTDATED_INTRINSIC = Rule(
    "outdated-intrinsic",
    Severity.HINT,
    "Reports an intrinsic that LLVM renames or rewrites as it reads the module.",
    why="The name is an old one, its suffix does not spell its types, or its parameters have "
    "changed. The module works, but LLVM prints something else, which a test may not expect.",
    bad="declare i32 @llvm.experimental.vector.reduce.add.v4i32(<4 x i32>)",
    good="declare i32 @llvm.vector.reduce.add.v4i32(<4 x i32>)",
    fix="Renames the declaration and its calls, removes the size from lifetime markers, or turns "
    "an alignment argument into `align`. LLVM does the same, so this is safe if the release is "
    "pinned, or other syntax shows that it knows the new form.",
)


@statement_check(
    OUTDATED_INTRINSIC, on=ast.FunctionHeader, when=lambda header: header.is_declaration
)
def declarations(module: Module, header: Header, node: ast.FunctionHeader) -> Findings:
    name = header[node.name]
    if not name.startswith(INTRINSIC_PREFIX) or name.startswith("@llvm.dbg."):
        return
    identity = identify(module, name, node.signature)
    if identity.mismatch:
        return
    if new_name := _new_name(module, name, node.signature, identity):
        message = f"LLVM renames this to `{new_name}`"
        fixes = partial(_rename, module, header, new_name)
        yield OUTDATED_INTRINSIC.at(node.name, message, fixes=fixes)
    elif identity.upgrade:
        upgrade = identity.upgrade
        outcome = f"today's `{upgrade.successor}`" if upgrade.successor else "something else"
        message = f"this is an old form, whose calls LLVM turns into {outcome}"
        fixes = partial(_drop_parameter, module, header, upgrade)
        yield OUTDATED_INTRINSIC.at(node.name, message, fixes=fixes)


def _new_name(module: Module, name: str, signature: FunctionType, identity: Identity) -> str | None:
    if "%" in str(signature):
        return None  # The suffix for a named type depends on the rest of LLVM's context.
    if identity.upgrade:
        modern = identity.upgrade.new_name
    elif identity.intrinsic and _has_only_types_after(name, identity.intrinsic.name):
        modern = mangled_name(names.bare(name), signature, module.release)
    else:
        return None
    spelt = names.spell("@", modern) if modern else name
    return spelt if spelt != name else None


def _has_only_types_after(name: str, stem: str) -> bool:
    """Whether only types follow the stem. Other words may name a later release's intrinsic."""
    suffix = names.bare(name)[len(stem) + 1 :]
    return not suffix or demangle(suffix) is not None


def _rename(module: Module, header: Header, new_name: str) -> Iterator[Fix]:
    existing = module.find(new_name, ast.FunctionHeader)
    if existing and existing.node.signature is header.node.signature:
        change = edits.remove_statement(header)
    elif module.lookup(new_name) is None:
        change = Edit(header.node.name, new_name)
    else:
        return
    safe = _is_surely_known(module, new_name, header.node.signature)
    yield Fix(f"Rename to `{new_name}`", chain([change], _in_calls(module, header, new_name)), safe)


def _in_calls(module: Module, header: Header, new_name: str) -> Iterator[Edit]:
    for call in direct_calls(module, header[header.node.name]):
        yield Edit(call.span(call.node.callee), new_name)


def _is_surely_known(module: Module, name: str, signature: FunctionType) -> bool:
    """Whether each release that the module may be for has the intrinsic, with these types."""
    bare = names.bare(name)
    knowing = frozenset(release for release in ALL if mangled_name(bare, signature, release))
    return module.is_surely_for(knowing)


def _drop_parameter(module: Module, header: Header, upgrade: Upgrade) -> Iterator[Fix]:
    """Removes a lifetime marker's size, or turns an alignment argument into attributes."""
    node, name = header.node, header[header.node.name]
    is_lifetime = (upgrade.successor or "").startswith("llvm.lifetime.")
    position = 0 if is_lifetime else upgrade.dropped
    if position is None:
        return
    changes = edits.remove_items(header, node.parameters, [node.parameters[position]])
    for call in direct_calls(module, name):
        arguments = call.node.arguments
        if call.node.signature is not node.signature or call.node.type_ref.type is node.signature:
            return
        added = _marks_an_alloca(call) if is_lifetime else _alignments(call, position)
        if added is None:
            return
        changes += [*added, *edits.remove_items(call, arguments, [arguments[position]])]
    old = node.signature
    kept = old.parameters[:position] + old.parameters[position + 1 :]
    safe = _is_surely_known(module, name, FunctionType(old.result, kept, old.variadic))
    yield Fix(f"Change to today's `{upgrade.successor}`", changes, safe)


def _marks_an_alloca(call: Instruction[ast.Call]) -> list[Edit] | None:
    """No edits if a lifetime marker is of an `alloca`; else None, as it has no modern form."""
    pointer = call.node.arguments[1].value
    return [] if call.function.defining(call, pointer, ast.Alloca) else None


def _alignments(call: Instruction[ast.Call], position: int) -> list[Edit] | None:
    arguments = call.node.arguments
    alignment = integer_constant(arguments[position].value)
    # The pointers that are accessed: just before the alignment, or first in `memcpy` and its kin.
    is_masked = "masked" in call.callee_name
    candidates = arguments[position - 1 : position] if is_masked else arguments[:2]
    pointers = [a for a in candidates if isinstance(a.type_ref.type.scalar, PointerType)]
    if alignment is None or alignment < 0 or alignment.bit_count() > 1:
        return None
    if any(attributes.find(pointer.attributes, "align") for pointer in pointers):
        return None
    if alignment == 0:
        return None if is_masked else []
    return [Edit(call.span(p.value).before, f"align {alignment} ") for p in pointers]
