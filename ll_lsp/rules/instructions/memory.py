"""`alloca`, `load`, `store` and alignments."""

from ll_lsp.checking.checks import Findings, form_check, statement_check
from ll_lsp.checking.finding import Fix
from ll_lsp.checking.wording import show
from ll_lsp.edit.changes import Edit
from ll_lsp.llvm import features, target_types, type_limits, types
from ll_lsp.llvm.releases import ALL
from ll_lsp.model.module import Module
from ll_lsp.model.type_facts import target_parts
from ll_lsp.rules.instructions.atomics import access_faults
from ll_lsp.rules.instructions.codes import INVALID_ALIGNMENT, INVALID_ATOMIC, INVALID_OPERAND
from ll_lsp.rules.instructions.shared import address, at_type, change, first_fault, pointee, sized
from ll_lsp.syntax import ast
from ll_lsp.syntax.statement import Statement

_GREATEST_ALIGNMENTS = ((1 << 32, ALL), (1 << 29, ALL - features.LARGE_ALIGNMENTS))
_AMDGPU_STACK = 5


@form_check(INVALID_OPERAND, on=ast.Alloca)
@first_fault
def alloca(module: Module, node: ast.Alloca) -> Findings:
    ref = node.allocated
    if releases := type_limits.as_variable(ref.type):
        yield INVALID_OPERAND.at(ref, f"{show(ref.type)} cannot be in memory", releases=releases)
    yield from sized(module, node, ref)
    for part in target_parts(module, ref.type):
        if not target_types.traits(part).can_be_local:
            message = f"{show(part)} cannot be on the stack"
            yield INVALID_OPERAND.at(ref, message, releases=features.TARGET_STORAGE_CHECK)
    if node.count and not isinstance(node.count.type, types.IntType):
        message = f"the number of elements is an integer, not {show(node.count.type)}"
        yield INVALID_OPERAND.at(at_type(node.count), message)
    if module.triple.startswith(("amdgcn", "r600")):
        yield from _stack_space(node, _AMDGPU_STACK, "AMDGPU", features.AMDGPU_ALLOCA_CHECK)
    yield from _stack_space(
        node, module.layout.alloca_space, "the data layout", ALL - features.ANY_ALLOCA_ADDRSPACE
    )


def _stack_space(node: ast.Alloca, wanted: int, who: str, releases: frozenset[int]) -> Findings:
    if (node.space.value if node.space else 0) == wanted:
        return
    space = f"addrspace({wanted})"
    end = (node.align or node.count or node.allocated).end
    edit = Edit(node.space, space) if node.space else Edit(ast.between(end, end), f", {space}")
    yield INVALID_OPERAND.at(
        node.space or node.keyword,
        f"{who} puts the stack in `{space}`",
        releases=releases,
        fixes=lambda: [Fix(f"Allocate in `{space}`", [edit])],
    )


@form_check(INVALID_OPERAND, INVALID_ATOMIC, INVALID_ALIGNMENT, on=(ast.Load, ast.Store))
@first_fault
def access(module: Module, node: ast.Load | ast.Store) -> Findings:
    ref = node.type_ref if isinstance(node, ast.Load) else node.value.type_ref
    assert ref is not None
    if isinstance(node, ast.Store) and _is_swapped(node):
        return
    yield from address(node, node.pointer)
    yield from sized(module, node, ref)
    if node.atomicity:
        yield from access_faults(module, node, node.atomicity, ref)
    yield from pointee(node.pointer, ref)


def _is_swapped(node: ast.Store) -> bool:
    is_number = isinstance(node.pointer.type, types.IntType | types.FloatType)
    return is_number and isinstance(node.value.type, types.PointerType)


@statement_check(INVALID_OPERAND, on=ast.Store, when=_is_swapped)
def swapped_store(module: Module, statement: Statement[ast.Store], node: ast.Store) -> Findings:
    first, second = (ast.between(at_type(v).start, v.end) for v in (node.value, node.pointer))
    swap = [Edit(first, statement.text(second)), Edit(second, statement.text(first))]
    yield INVALID_OPERAND.at(
        at_type(node.pointer),
        f"the address of `store` must be a pointer, not {show(node.pointer.type)}: the value "
        "comes first, and the address second",
        fixes=lambda: [Fix("Swap the operands", swap)],
    )


@form_check(INVALID_ALIGNMENT, on=ast.Align)
def alignment(module: Module, node: ast.Align) -> Findings:
    number = node.literal
    if number.value <= 0 or number.value.bit_count() != 1:
        # The largest power of two that divides it promises nothing new.
        mends = [number.value & -number.value] if number.value > 0 else []
        message = "an alignment must be a power of two"
        yield INVALID_ALIGNMENT.at(number, message, fixes=change(number, *mends))
        return
    for limit, releases in _GREATEST_ALIGNMENTS:
        if number.value > limit:
            message = f"an alignment can be at most {limit}"
            fixes = change(number, limit)
            yield INVALID_ALIGNMENT.at(number, message, releases=releases, fixes=fixes)
            return
