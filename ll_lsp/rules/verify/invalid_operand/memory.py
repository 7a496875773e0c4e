"""The operands of `alloca`, of accesses to memory and of `getelementptr`."""

from ll_lsp.checking import Findings, Fix, form_check, instruction_check, show
from ll_lsp.checking.first_fault import Stage, first_fault
from ll_lsp.checking.fixes.spelling import changes_to
from ll_lsp.checking.instructions import accessed_type, at_type, type_of
from ll_lsp.edit import Edit
from ll_lsp.llvm import ALL, features, target_types, type_limits, types
from ll_lsp.model import Instruction, Module
from ll_lsp.model.type_facts import is_scalable, target_parts, telling_apart
from ll_lsp.rules.verify.invalid_operand.rule import INVALID_OPERAND, address, same_type, sized
from ll_lsp.syntax import ast

_AMDGPU_STACK = 5


@form_check(INVALID_OPERAND, on=ast.Alloca)
@first_fault(Stage.OPERANDS)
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
    releases = ALL - features.ANY_ALLOCA_ADDRSPACE
    yield from _stack_space(node, module.layout.alloca_space, "the data layout", releases)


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


@form_check(INVALID_OPERAND, on=(ast.Load, ast.Store, ast.CmpXchg, ast.AtomicRmw))
@first_fault(Stage.OPERANDS)
def access(module: Module, node: ast.Load | ast.Store | ast.CmpXchg | ast.AtomicRmw) -> Findings:
    if isinstance(node, ast.Store) and _is_swapped(node):
        return
    ref = accessed_type(node)
    yield from address(node, node.pointer)
    if isinstance(node, ast.CmpXchg):
        yield from same_type(node.replacement, ref.type, "like the value that is compared")
    elif not isinstance(node, ast.AtomicRmw):
        yield from sized(module, node, ref)
    yield from _pointee(node.pointer, ref)


def _is_swapped(node: ast.Store) -> bool:
    is_number = isinstance(node.pointer.type, types.IntType | types.FloatType)
    return is_number and isinstance(node.value.type, types.PointerType)


@instruction_check(INVALID_OPERAND, on=ast.Store, when=_is_swapped)
def swapped_store(store: Instruction[ast.Store]) -> Findings:
    value, pointer = store.node.value, store.node.pointer
    first, second = (ast.between(at_type(each).start, each.end) for each in (value, pointer))
    swap = [Edit(first, store.text(second)), Edit(second, store.text(first))]
    yield INVALID_OPERAND.at(
        at_type(pointer),
        f"the address of `store` must be a pointer, not {show(pointer.type)}: the value "
        "comes first, and the address second",
        fixes=lambda: [Fix("Swap the operands", swap)],
    )


@form_check(INVALID_OPERAND, on=ast.GetElementPtr)
@first_fault(Stage.OPERANDS)
def element_address(module: Module, node: ast.GetElementPtr) -> Findings:
    base, source = type_of(node.pointer), node.source
    if not isinstance(base.scalar, types.PointerType):
        message = f"`getelementptr` starts from a pointer or a vector of them, not {show(base)}"
        yield INVALID_OPERAND.at(at_type(node.pointer), message)
    if node.indices or not node.constant:
        yield from sized(module, node, source)
    if is_scalable(module, source.type):
        if isinstance(module.resolve(source.type), types.StructType):
            message = "the fields of a struct with scalable vectors have no addresses"
            yield INVALID_OPERAND.at(source, message)
        elif node.constant:
            message = f"the size of {show(source.type)} is not a constant"
            yield INVALID_OPERAND.at(source, message, releases=features.SCALABLE_GEP_CHECK)
    yield from _pointee(node.pointer, source)


def _pointee(pointer: ast.Value, ref: ast.TypeRef) -> Findings:
    """With typed pointers, an access says the same type twice."""
    scalar = type_of(pointer).scalar
    actual = scalar.pointee if isinstance(scalar, types.PointerType) else None
    if actual and actual is not ref.type:
        message = f"this says {show(ref.type)}, but the pointer is to {show(actual)}"
        releases = telling_apart(scalar, scalar.erased)
        yield INVALID_OPERAND.at(ref, message, releases=releases, fixes=changes_to(ref, actual))
