"""Loads of memory that nothing wrote, whose value is used where `undef` is undefined behaviour."""

from collections.abc import Iterator
from typing import cast

from ll_lsp.analysis import contracts
from ll_lsp.analysis.accesses import definite_accesses, memory_intrinsic
from ll_lsp.analysis.producers import is_compiled
from ll_lsp.analysis.reachability import Runs, how_often
from ll_lsp.analysis.reloads import Load, Store, loads_after, slot_of, stores_before
from ll_lsp.analysis.unwritten import unwritten_loads
from ll_lsp.checking import Findings, Related, Rule, Severity, function_check, having
from ll_lsp.checking.when_run import defined_here, when_run
from ll_lsp.llvm import types
from ll_lsp.model import Function, Instruction, Use, as_call
from ll_lsp.model.value_types import constant_index
from ll_lsp.syntax import ast

_EXAMPLE = """
    define i32 @share(i32 %total) {
      %parts = alloca i32
      store i32 4, ptr %parts
      %n = load i32, ptr %parts
      %each = udiv i32 %total, %n
      ret i32 %each
    }
"""

UNINITIALISED_READ = Rule(
    "uninitialised-read",
    Severity.WARNING,
    "Reports a load of memory that nothing wrote, whose value reaches a branch, an address, a "
    "divisor or a `noundef` position.",
    why="Memory from `alloca`, `malloc` or `new` starts as `undef`, not as zero. Copying that is "
    "harmless, but these uses are undefined behaviour: the optimiser picks a branch as it likes, "
    "or deletes the path. A load is reported only if no write can precede its first run, on "
    "any path.",
    bad=_EXAMPLE.replace("      store i32 4, ptr %parts\n", ""),
    good=_EXAMPLE,
)

_DIVISIONS = ("udiv", "sdiv", "urem", "srem")
_COMPUTING = (ast.Cast, ast.Compare, ast.GetElementPtr, ast.ExtractValue, ast.ExtractElement)
_WELL_DEFINED = ("noundef", "dereferenceable", "dereferenceable_or_null")
_MAX_VALUES = 200
_MAX_SHIFT = 1024


@function_check(UNINITIALISED_READ, when=having(ast.Load))
def unwritten_memory(function: Function) -> Findings:
    for load, allocation, is_only_at_first in unwritten_loads(function):
        uses = [found for found in _fatal_uses(load) if how_often(found[0]) is not Runs.NEVER]
        if is_only_at_first:  # A use in another block may be skipped the first time round.
            uses = [found for found in uses if found[0].block is load.block]
        if not uses:
            continue
        user, what = min(uses, key=lambda found: how_often(found[0]) is not Runs.ALWAYS)
        # Optimisers hoist loads, and rustc reads the payload of a variant that cannot exist.
        is_left_over = is_compiled(function) and "optnone" not in function.function_attributes
        yield when_run(
            UNINITIALISED_READ,
            load,
            load.node.pointer,
            f"nothing has written what this {'first ' * is_only_at_first}reads of "
            f"`{allocation.name}`, and the value reaches {what}: "
            "that is undefined behaviour, so the optimiser may delete the path",
            hint=is_left_over and how_often(user) is Runs.SOMETIMES,
            left_by_compilers=False,
            related=[Related(user.span(), f"it reaches {what} here"), *defined_here(allocation)],
        )


def _fatal_uses(load: Load) -> Iterator[tuple[Instruction, str]]:
    """The instructions that need the value, or one computed from it, to be well defined."""
    values: list[Instruction] = [load]
    undefined: dict[Instruction, int] = {load: _all_bits(load.type)}
    for value in values:
        node = value.node
        if isinstance(node, ast.Load) and any(a.kind.text == "!noundef" for a in node.attachments):
            yield value, "a load that is `!noundef`"
        for use in value.uses:
            if what := _demand(use):
                yield use.user, what
            elif len(values) < _MAX_VALUES:
                for result in _results(use):
                    bits = _carried(use, undefined[value]) & _all_bits(result.type)
                    if bits and result not in undefined:
                        undefined[result] = bits
                        values.append(result)


def _demand(use: Use) -> str | None:
    user, node, value = use.user, use.user.node, use.value
    if isinstance(node, ast.Br | ast.Switch | ast.IndirectBr):
        return "a branch"
    if isinstance(node, ast.Binary) and node.opcode in _DIVISIONS and value is node.right:
        return "a divisor"
    if any(access.pointer is value and access.size for access in definite_accesses(user)):
        return "an address"
    if isinstance(node, ast.Ret) and "noundef" in contracts.of_function(user.function).result:
        return "a `noundef` result"
    call = as_call(user)
    if call is None:
        return None
    if value is call.node.callee:
        return "a call's address"
    for index, argument in enumerate(call.node.arguments):
        if argument.value is value:
            if index == 2 and memory_intrinsic(call.callee_name).startswith("mem"):
                return "the length of a memory intrinsic"
            if not contracts.of_call(call).parameter(index).isdisjoint(_WELL_DEFINED):
                return "a `noundef` argument"
    return None


def _results(use: Use) -> list[Instruction]:
    """The values that a use makes undefined. `freeze`, `or` and a real merge can mend one."""
    user, node = use.user, use.user.node
    if isinstance(node, ast.Store) and node.value is use.value:
        store = cast(Store, user)
        slot = slot_of(user.function.definition(user, node.pointer))
        loads = loads_after(slot, store) if slot else []
        return [load for load in loads if slot and stores_before(slot, load) == [store]]
    if isinstance(node, ast.Binary):
        other = node.right if use.value is node.left else node.left
        is_unknown_mask = node.opcode == "and" and constant_index(other) is None
        return [] if node.opcode == "or" or is_unknown_mask else [user]
    is_copy = isinstance(node, ast.Phi) and len(node.entries) == 1
    is_negation = isinstance(node, ast.Unary) and node.opcode == "fneg"
    return [user] if is_copy or is_negation or isinstance(node, _COMPUTING) else []


def _carried(use: Use, bits: int) -> int:
    """Which bits a use leaves undefined, given its operand's. Masks and shifts drop some."""
    node = use.user.node
    if isinstance(node, ast.Store) or use.user.opcode in ("trunc", "zext", "sext", "phi"):
        return bits
    if not isinstance(node, ast.Binary):
        return -1
    number = constant_index(node.right if use.value is node.left else node.left)
    if number is not None and node.opcode == "and":
        return bits & number
    if number is not None and node.opcode == "mul":
        return bits * (number & -number)
    if number is not None and use.value is node.left and 0 <= number < _MAX_SHIFT:
        if node.opcode == "shl":
            return bits << number
        if node.opcode in ("lshr", "ashr"):
            return bits >> number
    return bits if node.opcode in ("add", "sub", "xor") else -1


def _all_bits(type_: types.Type | None) -> int:
    scalar = type_ and type_.scalar
    return (1 << scalar.bits) - 1 if isinstance(scalar, types.IntType) else -1
