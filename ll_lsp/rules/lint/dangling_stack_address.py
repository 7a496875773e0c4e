"""Stack addresses that outlive their frame."""

from collections.abc import Iterator
from functools import partial
from typing import cast

from ll_lsp.analysis import contracts
from ll_lsp.analysis.call_mismatches import convention_of
from ll_lsp.analysis.pointers import Base, name_of, node_of, object_size
from ll_lsp.analysis.producers import is_compiled
from ll_lsp.analysis.reachability import Runs, how_often
from ll_lsp.analysis.reloads import source_of
from ll_lsp.analysis.values import origin_of
from ll_lsp.checking import Findings, Fix, Rule, Severity, function_check
from ll_lsp.checking.when_run import defined_here, when_run
from ll_lsp.edit import edits
from ll_lsp.llvm import conventions, types
from ll_lsp.model import Argument, Function, Instruction, Operand
from ll_lsp.syntax import ast

DANGLING_STACK_ADDRESS = Rule(
    "dangling-stack-address",
    Severity.WARNING,
    "Reports the address of stack memory that is returned, or passed to a `tail` call.",
    why="A frame ends when its function returns. `tail` promises that the callee does not touch "
    "the caller's frame, so the optimiser deletes stores to it and ignores the callee's writes.",
    bad="""
        declare void @fill(ptr)

        define i32 @next() {
          %slot = alloca i32
          tail call void @fill(ptr %slot)
          %value = load i32, ptr %slot
          ret i32 %value
        }
    """,
    good="""
        declare void @fill(ptr)

        define i32 @next() {
          %slot = alloca i32
          call void @fill(ptr %slot)
          %value = load i32, ptr %slot
          ret i32 %value
        }
    """,
    fix="Removes `tail`. Safe, unless the program may rely on the call not growing the stack: it "
    "comes just before a `ret`, and is recursive or has a convention other than C's.",
)


def _is_in_frame(base: Base) -> bool:
    if isinstance(base, Argument):
        return "byval" in base.attributes
    return isinstance(node_of(base), ast.Alloca)


def _has_frame(function: Function) -> bool:
    return bool(function.all(ast.Alloca)) or any(map(_is_in_frame, function.arguments))


@function_check(DANGLING_STACK_ADDRESS, when=_has_frame)
def tail_calls(function: Function) -> Findings:
    for call in function.all(ast.Call):
        if call.node.tail and call.node.tail.text != "notail":
            yield from _tail_call(call, call.node.tail)


def _tail_call(call: Instruction[ast.Call], tail: ast.Word) -> Findings:
    for index, argument in enumerate(call.node.arguments):
        if not isinstance(argument.type_ref.type, types.PointerType):
            continue
        base = origin_of(call, argument.value).base
        if not _is_in_frame(base):
            continue
        contract = contracts.of_call(call)
        if contract.parameter(index) & {"byval", "inalloca", "preallocated", "swifterror"}:
            continue
        safe = not _may_need_to_be_a_jump(call)
        remove = Fix("Remove `tail`", [edits.remove_word(call.span(tail))], safe)
        yield when_run(
            DANGLING_STACK_ADDRESS,
            call,
            tail,
            f"`{tail.text}` promises that the callee does not touch this frame, "
            f"but it is handed `{name_of(base)}`",
            hint=not contract.through(index) and not contract.memory.other,
            left_by_compilers=False,
            related=defined_here(base),
            fixes=partial(list, [remove] if tail.text == "tail" else []),
        )
        return


def _may_need_to_be_a_jump(call: Instruction[ast.Call]) -> bool:
    """`tailcc` and other conventions guarantee a jump, and a recursive call may be a loop."""
    last_two = call.block.instructions[-2:]
    if last_two[0] is not call or not isinstance(last_two[-1].node, ast.Ret):
        return False
    is_recursive = call.callee_name == call.function.name
    return is_recursive or convention_of(call.node) != conventions.C


@function_check(DANGLING_STACK_ADDRESS, when=_has_frame)
def returned_addresses(function: Function) -> Findings:
    for ret in function.all(ast.Ret):
        value = ret.node.value
        if value is None or not isinstance(value.type, types.PointerType):
            continue
        for holder, operand in _returned(ret, value):
            base = origin_of(holder, operand).base
            if _is_in_frame(base) and object_size(function.module, base) != 0:
                message = f"this returns the address of `{name_of(base)}`, which ends with the call"
                yield when_run(
                    DANGLING_STACK_ADDRESS,
                    ret,
                    value,
                    message,
                    hint=holder is not ret and _is_doubtful(holder),
                    left_by_compilers=False,
                    related=defined_here(base),
                )
                break


def _returned(ret: Instruction, value: ast.Value) -> Iterator[Operand]:
    """The operand, and what it is on each edge into a shared return block."""
    yield Operand(ret, value)
    merge = ret.function.definition(ret, value)
    if not isinstance(merge, Instruction) or merge.block is not ret.block:
        return
    if isinstance(merge.node, ast.Phi):
        yield from (Operand(merge, entry.value) for entry in merge.node.entries)
    elif isinstance(merge.node, ast.Load):
        for source in ret.block.predecessors:
            if store := source_of(cast("Instruction[ast.Load]", merge), source):
                yield Operand(store, store.node.value)


def _is_doubtful(holder: Instruction) -> bool:
    """Jump threading gives a phi entries for edges that are never taken."""
    is_compiled_phi = isinstance(holder.node, ast.Phi) and is_compiled(holder.function)
    return is_compiled_phi or how_often(holder) is Runs.NEVER
