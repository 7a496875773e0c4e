"""Reads, writes, calls and branches through addresses that do not allow them."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple, cast

from ll_lsp.analysis import contracts
from ll_lsp.analysis.accesses import (
    Access,
    all_definite_accesses,
    definite_accesses,
    is_volatile,
    memory_intrinsics,
)
from ll_lsp.analysis.alignment import misalignment
from ll_lsp.analysis.offsets import offset_of
from ll_lsp.analysis.pointers import (
    Address,
    is_constant,
    name_of,
    node_of,
    object_size,
)
from ll_lsp.analysis.slot_parts import sound_parts
from ll_lsp.analysis.values import (
    is_null,
    is_unreachable_marker,
    known_integer,
    origin_of,
    original,
    traceable_accesses,
    undefined_word,
)
from ll_lsp.checking import (
    Finding,
    Findings,
    Fixes,
    Rule,
    Severity,
    counted,
    function_check,
    instruction_check,
)
from ll_lsp.checking.when_run import defined_here, when_run
from ll_lsp.llvm import types
from ll_lsp.llvm.c_library import MALLOC_ALIGNMENT
from ll_lsp.llvm.memory_effects import READ, WRITE
from ll_lsp.model import (
    Argument,
    Function,
    Instruction,
    Local,
    Module,
    as_call,
    attributes,
    derived,
)
from ll_lsp.model.constants import signed
from ll_lsp.model.sizes import size_of
from ll_lsp.rules.lint.invalid_access import absolute_addresses, realignment
from ll_lsp.syntax import Form, ast, per_form

INVALID_ACCESS = Rule(
    "invalid-access",
    Severity.WARNING,
    "Reports a read, write, call or branch through an address that does not allow it.",
    why="The address is null, an `inbounds` offset from null, `undef` or `poison`, outside its "
    "object, less aligned than the instruction claims, or in constant memory or code; or a "
    "`memcpy`'s ranges overlap; or an `indirectbr` does not list its target. That is "
    "undefined behaviour, so the optimiser may delete the whole path that leads to it. It is a "
    "hint in dead code, and on conditional paths of a compiler's output.",
    bad="""
        define void @clear() {
          %count = alloca i32, align 8
          store i64 0, ptr %count
          ret void
        }
    """,
    good="""
        define void @clear() {
          %count = alloca i64, align 8
          store i64 0, ptr %count
          ret void
        }
    """,
    fix="Raises the alignment of the alloca or variable: safe up to 4096, unless it is `inalloca`, "
    "has a section, a comdat or attributes, or another module may supply it. Or lowers the "
    "access's: safe unless it is volatile, or atomic and would become a library call. "
    "Changes an offset from `null` to `inttoptr`: unsafe, since a base may have been meant.",
)

_NULL_PAGE = 4096
_NULL_IS_VALID = {"null_pointer_is_valid", '"null-pointer-is-valid"'}
_AMDGPU_CONSTANT_SPACES = (4, 6)
_JUDGED = frozenset(
    {ast.Alloca, ast.Variable, ast.FunctionHeader, ast.Keyword, ast.Integer, ast.BlockAddress}
)
_VERBS = {READ: "reads", WRITE: "writes", READ | WRITE: "updates"}


class _Fault(NamedTuple):
    message: str
    hint: bool = False
    fixes: Fixes | None = None


@function_check(INVALID_ACCESS)
def through_pointers(function: Function) -> Findings:
    sound: set[tuple[object, ...]] = set()
    for instruction, access in _suspects(function):
        address = origin_of(instruction, access.pointer)
        node = node_of(address.base)
        key = (access, node, address.offset)
        is_overaligned = type(node) is ast.Call and (access.alignment or 0) > MALLOC_ALIGNMENT
        if not (type(node) in _JUDGED or is_overaligned) or key in sound:
            continue
        fault = _fault(instruction, access, address)
        if fault and not is_unreachable_marker(instruction.node):
            yield _finding(instruction, access, address, fault)
        elif address.offset is not None and not is_overaligned:
            sound.add(key)


def _has_copied_parameter(function: Function) -> bool:
    return any(attributes.find(each.node.attributes, "byval") for each in function.arguments)


@function_check(INVALID_ACCESS, when=_has_copied_parameter)
def through_copied_parameters(function: Function) -> Findings:
    for instruction, access in all_definite_accesses(function):
        address = origin_of(instruction, access.pointer)
        if isinstance(address.base, Argument) and (fault := _fault(instruction, access, address)):
            yield _finding(instruction, access, address, fault)


@function_check(INVALID_ACCESS)
def constant_spaces(function: Function) -> Findings:
    if not _is_for_amdgpu(function.module):
        return
    for instruction, access in all_definite_accesses(function):
        pointer = access.pointer.type
        if access.mode & WRITE and types.space_of(pointer) in _AMDGPU_CONSTANT_SPACES:
            message = f"this writes through `{pointer}`, which is constant memory on AMDGPU"
            yield when_run(INVALID_ACCESS, instruction, access.pointer, message)


@derived
def _is_for_amdgpu(module: Module) -> bool:
    return module.triple.startswith(("amdgcn", "r600"))


def _suspects(function: Function) -> Iterator[tuple[Instruction, Access]]:
    sound = sound_parts(function)
    for instruction, root in traceable_accesses(function):
        if instruction not in sound and not _reads_through_merge(instruction, root):
            for access in definite_accesses(instruction):
                yield instruction, access
    for call in function.all(ast.Call):
        for pointer, type_ in _returned_through(call.form):
            size = size_of(function.module, type_)
            if size and size.stored and not size.scalable:
                yield call, Access(pointer, WRITE, size.stored)


@per_form
def _returned_through(form: Form) -> list[tuple[ast.Value, types.Type]]:
    return [
        (argument.value, sret.type_ref.type)
        for argument in cast(ast.Call, form.node).arguments
        if (sret := attributes.find(argument.attributes, "sret")) and sret.type_ref
    ]


def _reads_through_merge(instruction: Instruction, root: Local | None) -> bool:
    """Whether it loads through a phi of different values, which leads to no one object."""
    if type(root) is not Instruction or type(root.node) is not ast.Phi:
        return False
    names = len(root.node.entries) + 2  # Its own, its blocks' and one value's.
    return type(instruction.node) is ast.Load and len(set(root.slots)) > names


def _finding(instruction: Instruction, access: Access, address: Address, fault: _Fault) -> Finding:
    return when_run(
        INVALID_ACCESS,
        instruction,
        access.pointer,
        fault.message,
        hint=fault.hint,
        related=defined_here(address.base),
        fixes=fault.fixes,
    )


def _fault(instruction: Instruction, access: Access, address: Address) -> _Fault | None:
    node, verb, name = node_of(address.base), _VERBS[access.mode], name_of(address.base)
    if isinstance(node, ast.Keyword | ast.Integer):
        fault = _constant_address(instruction, access.pointer, address, f"this {verb} through")
        if fault and access.size is None and (call := as_call(instruction)):
            return _of_unknown_length(call, fault)
        # A volatile access to address zero is how a program crashes on purpose.
        return fault and fault._replace(hint=fault.hint or is_volatile(instruction))
    if isinstance(node, ast.BlockAddress):
        return _Fault(f"this {verb} through a `blockaddress`, which is only good for branching")
    if isinstance(node, ast.FunctionHeader):
        return _Fault(f"this {verb} the code of `{name}`", hint=access.mode == READ)
    if access.mode & WRITE and is_constant(address.base):
        return _Fault(f"this {verb} `{name}`, which is `constant`: the write may vanish or crash")
    size, start = object_size(instruction.module, address.base), address.offset
    if not (size is None or start is None) and access.size and not 0 <= start <= size - access.size:
        where, has = f"{counted(access.size, 'byte')} at offset {start}", counted(size, "byte")
        # An empty variable marks where a section or a GPU's dynamic shared memory starts.
        is_label = size == 0 and isinstance(node, ast.Variable)
        return _Fault(f"this {verb} {where} of `{name}`, which has only {has}", is_label)
    found = misalignment(instruction, access, address)
    if found is None:
        return None
    message = f"this assumes alignment {access.alignment}, but {found.reason}"
    fixes = partial(realignment.fixes, instruction, access, found.start, found.actual)
    return _Fault(message, not found.is_sure, fixes)


def _of_unknown_length(call: Instruction[ast.Call], fault: _Fault) -> _Fault:
    """Copying nothing is defined for any pointer, and empty containers do it all the time."""
    if not call.callee_name.startswith("@llvm.mem") or len(call.node.arguments) < 3:
        return fault
    if known_integer(call, call.node.arguments[2].value):
        return fault
    return _Fault(f"{fault.message} unless the length is 0", hint=True)


def _constant_address(
    user: Instruction, pointer: ast.Value, address: Address, action: str
) -> _Fault | None:
    node, offset = node_of(address.base), address.offset
    if word := undefined_word(node):
        return _Fault(f"{action} a pointer that is `{word}`, which is undefined behaviour")
    if isinstance(node, ast.Integer) and isinstance(node.type, types.IntType) and node.value:
        number = signed(node.value, node.type.bits)
        if abs(number) == 1:
            return _Fault(f"{action} the address {number}, which looks like a sentinel", hint=True)
        return None
    written = (pointer.type, cast(ast.Value, node).type)
    if not is_null(node) or any(map(types.space_of, written)):
        return None
    if contracts.of_function(user.function).properties & _NULL_IS_VALID:
        return None
    if offset is None or not 0 <= offset < _NULL_PAGE:
        steps = offset_of(user, pointer).steps
        if not any(step.has("inbounds") for _, step in steps):
            return _Fault(f"{action} an offset from `null`, which points into no object", hint=True)
        message = f"{action} an `inbounds` offset from `null`, which is `null` or `poison`: "
        message += "the optimiser may delete the path; use `inttoptr` for an absolute address"
        return _Fault(message, fixes=partial(absolute_addresses.fixes, *steps[-1]))
    return _Fault(f"{action} a null pointer, which is undefined behaviour")


@function_check(INVALID_ACCESS, when=memory_intrinsics)
def overlapping_copies(function: Function) -> Findings:
    for name, call in memory_intrinsics(function):
        accesses = definite_accesses(call) if name == "memcpy" else ()
        if len(accesses) != 2:
            continue
        target, source = (origin_of(call, access.pointer) for access in accesses)
        if target.base is not source.base or not name_of(target.base):
            continue
        if target.offset is None or source.offset is None:
            continue
        distance = abs(target.offset - source.offset)
        if distance == 0:
            message = "this copies memory onto itself, which does nothing"
        elif distance < (accesses[0].size or 0):
            message = "source and destination overlap, which only `llvm.memmove` allows"
        else:
            continue
        yield when_run(INVALID_ACCESS, call, call.node.callee, message, hint=not distance)


@instruction_check(
    INVALID_ACCESS, on=ast.Call, when=lambda call: type(call.callee) is not ast.GlobalRef
)
def callees(call: Instruction[ast.Call]) -> Findings:
    callee = call.node.callee
    address = origin_of(call, callee)
    fault = None
    if isinstance(address.base, ast.BlockAddress):
        fault = _Fault("this calls a `blockaddress`, which is only good for branching")
    elif isinstance(address.base, ast.Keyword | ast.Integer) and not call.node.space:
        fault = _constant_address(call, callee, address, "this calls")
    if fault:
        message, hint, fixes = fault
        yield when_run(INVALID_ACCESS, call, callee, message, hint=hint, fixes=fixes)


@instruction_check(INVALID_ACCESS, on=ast.IndirectBr)
def destinations(branch: Instruction[ast.IndirectBr]) -> Findings:
    node = branch.node
    target = node_of(origin_of(branch, node.address).base)
    if isinstance(target, ast.Keyword | ast.Integer | ast.Global):
        message = "this is not a `blockaddress`, so branching to it is undefined behaviour"
        yield when_run(INVALID_ACCESS, branch, node.address, message)
    elif not node.destinations:
        message = "this `indirectbr` lists no destination, so reaching it is undefined behaviour"
        yield when_run(INVALID_ACCESS, branch, node.keyword, message)
    elif isinstance(target, ast.BlockAddress):
        holder, written = original(branch, node.address)
        listed = {branch[each] for each in node.destinations if isinstance(each, ast.LocalRef)}
        if written is target and holder[target.block] not in listed:
            message = "this block is not among the destinations, so branching to it is undefined "
            yield when_run(INVALID_ACCESS, branch, node.address, f"{message}behaviour")
