"""Fixed-size allocas that are not in the entry block."""

from collections.abc import Iterator
from functools import partial

from ll_lsp.analysis.producers import is_compiled
from ll_lsp.analysis.reachability import cycles
from ll_lsp.checking import Findings, Fix, Rule, Severity, function_check, having
from ll_lsp.checking.when_run import when_run
from ll_lsp.edit.naming import moved
from ll_lsp.llvm import types
from ll_lsp.model import Block, Function, Instruction, per_function
from ll_lsp.syntax import ast

MISPLACED_ALLOCA = Rule(
    "misplaced-alloca",
    Severity.WARNING,
    "Reports a fixed-size `alloca` in a loop, or as a hint anywhere else outside the entry block.",
    why="Each time an `alloca` runs it takes more stack, which comes back only when the function "
    "returns: a long loop overflows the stack. Outside the entry block it is also not promoted to "
    "a register.",
    bad="""
        declare i1 @fill(ptr)

        define void @pump() {
        entry:
          br label %again
        again:
          %chunk = alloca [256 x i8]
          %more = call i1 @fill(ptr %chunk)
          br i1 %more, label %again, label %stop
        stop:
          ret void
        }
    """,
    good="""
        declare i1 @fill(ptr)

        define void @pump() {
        entry:
          %chunk = alloca [256 x i8]
          br label %again
        again:
          %more = call i1 @fill(ptr %chunk)
          br i1 %more, label %again, label %stop
        stop:
          ret void
        }
    """,
    fix="Moves it to the entry block. Unsafe: every trip then gets the same memory.",
)


@function_check(MISPLACED_ALLOCA, when=having(ast.Alloca))
def allocas_outside_the_entry(function: Function) -> Findings:
    for alloca in function.all(ast.Alloca):
        node = alloca.node
        if not alloca.block.index or node.flags or not function.edges_known:
            continue
        if not isinstance(node.count, ast.Integer | None):
            continue
        loop = cycles(function).get(alloca.block)
        grows = loop is not None and not _restores_stack(function, loop)
        message = f"`{alloca.name}` is outside the entry block, so it cannot become a register"
        if grows:
            message = f"each trip round the loop takes more stack for `{alloca.name}`, "
            message += "and none comes back until the function returns"
        yield when_run(
            MISPLACED_ALLOCA,
            alloca,
            node.keyword,
            message,
            hint=not grows or _is_from_builtin(function, node),
            left_by_compilers=False,
            fixes=partial(_hoist, alloca),
        )


def _restores_stack(function: Function, loop: set[Block]) -> bool:
    calls = (call for call in function.all(ast.Call) if call.block in loop)
    return any(call.callee_name.startswith("@llvm.stackrestore") for call in calls)


def _is_from_builtin(function: Function, node: ast.Alloca) -> bool:
    """C's `alloca(n)` asks for fresh memory on every trip; it gives bytes, aligned for any type."""
    allocated = node.allocated.type
    element = allocated.element if isinstance(allocated, types.ArrayType) else allocated
    aligned = node.align is not None and node.align.literal.value >= 16
    return element is types.I8 and aligned and is_compiled(function)


def _hoist(alloca: Instruction[ast.Alloca]) -> Iterator[Fix]:
    yield Fix("Move it to the entry block", moved(alloca, _after_slots(alloca.function), "slot"))


@per_function
def _after_slots(function: Function) -> Instruction:
    return next(i for i in function.blocks[0].instructions if not isinstance(i.node, ast.Alloca))
