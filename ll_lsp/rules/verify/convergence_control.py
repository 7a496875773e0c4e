"""Mirrors `GenericConvergenceVerifier::visit` and `GenericConvergenceVerifier::verify`."""

from collections.abc import Callable
from typing import NamedTuple

from ll_lsp.analysis.reachability import flood
from ll_lsp.checking import Finding, Findings, Rule, Severity, function_check
from ll_lsp.llvm import features
from ll_lsp.model import Block, Function, Instruction
from ll_lsp.model.attributes import function_attributes
from ll_lsp.model.availability import reaches
from ll_lsp.model.calls import bundles_tagged
from ll_lsp.model.intrinsic_calls import has_fixed_attributes, intrinsic_call
from ll_lsp.syntax import ast

_EXAMPLE = """\
declare void @barrier() convergent
define void @f() convergent {
  %all = call token @llvm.experimental.convergence.entry()
  call void @barrier()
  ret void
}"""

CONVERGENCE_CONTROL = Rule(
    "convergence-control",
    Severity.ERROR,
    "Reports a convergence control token that is made or used against the rules.",
    why="Once a function uses these tokens, each of its convergent calls needs one. Their regions "
    "must nest, and a token enters a cycle only through `llvm.experimental.convergence.loop` in "
    "its header. LLVM rejects the module.",
    bad=_EXAMPLE,
    good=_EXAMPLE.replace(
        "call void @barrier()", 'call void @barrier() [ "convergencectrl"(token %all) ]'
    ),
)

_PREFIX = "@llvm.experimental.convergence."


class _Operation(NamedTuple):
    call: Instruction[ast.Call]
    role: str | None
    """`entry`, `anchor` or `loop`, for a call that makes a token."""
    token: ast.Value | None
    is_convergent: bool

    def fault(self, message: str) -> Finding:
        place = self.call.span(self.call.node.callee)
        return CONVERGENCE_CONTROL.at(place, message, releases=features.CONVERGENCE_TOKENS)


@function_check(CONVERGENCE_CONTROL)
def convergence(function: Function) -> Findings:
    if "convergence" not in function.header.chunk.text or function.damaged:
        return
    operations = [_operation(call) for call in function.all(ast.Call)]
    if not any(operation.role or operation.token for operation in operations):
        return
    faults = list(_local_faults(operations))
    yield from faults
    if not faults and function.edges_known:
        yield from _region_faults(function, operations)


def _role(call: Instruction[ast.Call] | None) -> str | None:
    role = call.callee_name.removeprefix(_PREFIX) if call else None
    return role if role in ("entry", "anchor", "loop") else None


def _operation(call: Instruction[ast.Call]) -> _Operation:
    bundles = bundles_tagged(call.node, "convergencectrl")
    token = next((operand for bundle in bundles for operand in bundle.operands), None)
    return _Operation(call, _role(call), token, _is_convergent(call))


def _is_convergent(call: Instruction[ast.Call]) -> bool:
    if "convergent" in call.function_attributes:
        return True
    if known := intrinsic_call(call):
        return "convergent" in known.intrinsic.properties
    callee = call.called_function
    if callee is None or has_fixed_attributes(call.module, callee):
        return False
    return "convergent" in function_attributes(call.module, callee)


def _local_faults(operations: list[_Operation]) -> Findings:
    converged: set[Block] = set()
    for operation in operations:
        block = operation.call.block
        if problem := _problem(operation, block in converged):
            yield operation.fault(problem)
        elif operation.token and not operation.is_convergent:
            finding = operation.fault("only a `convergent` call can take a convergence token")
            yield finding._replace(releases=features.CONVERGENT_CALL_CHECK)
        if operation.is_convergent:
            converged.add(block)


def _problem(operation: _Operation, is_preceded: bool) -> str | None:
    call, role, token, is_convergent = operation
    function = call.function
    if token and call.operand(token).source and not _role(function.defining(call, token, ast.Call)):
        return "a convergence token must come from one of the convergence intrinsics"
    if role == "entry" and function.node and "convergent" not in function.function_attributes:
        return f"`{function.name}` must be `convergent` to have an entry token"
    if role == "entry" and call.block.index:
        return "the entry token must be made in the entry block"
    if role in ("entry", "loop") and is_preceded:
        return "no convergent call may come before this one in its block"
    if role in ("entry", "anchor"):
        return "this starts a new region, so it takes no token" if token else None
    if (role or is_convergent) and not bundles_tagged(call.node, "convergencectrl"):
        return 'this function controls convergence, so this call needs a `"convergencectrl"` bundle'
    return None


def _region_faults(function: Function, operations: list[_Operation]) -> Findings:
    """Follows the stack of open regions. Using a token closes all that were opened after it."""
    tree = function.dominators
    by_block: dict[Block, list[_Operation]] = {}
    for operation in operations:
        by_block.setdefault(operation.call.block, []).append(operation)
    entering: dict[Block, list[Instruction[ast.Call]]] = {}
    for block in tree.order:
        stack = list(entering.get(block, ()))
        for operation in by_block.get(block, ()):
            call = operation.call
            maker = function.defining(call, operation.token, ast.Call) if operation.token else None
            if maker and maker in stack:
                del stack[stack.index(maker) + 1 :]
                yield from _cycle_faults(operation, maker.block)
            elif maker and reaches(maker, call):
                yield operation.fault("this token's region was closed by a use of an earlier token")
            if operation.role:
                stack.append(call)
        for successor in block.successors:
            earlier = entering.get(successor, stack)
            still_open = (maker for maker in earlier if maker in stack)
            entering[successor] = [m for m in still_open if tree.dominates(m.block, successor)]


def _cycle_faults(operation: _Operation, origin: Block) -> Findings:
    block = operation.call.block
    ahead = set() if block is origin else _reachable(block, origin, lambda each: each.successors)
    if block not in ahead:
        return
    cycle = ahead & _reachable(block, origin, lambda each: each.predecessors)
    tree = block.function.dominators
    if operation.role != "loop":
        message = "a token from outside a cycle can be used in it only by the loop intrinsic"
        yield operation.fault(message)
    elif not all(tree.dominates(block, member) for member in cycle):
        message = "this must be in the header of each cycle that its token is outside of"
        yield operation.fault(message)


def _reachable(
    start: Block, avoiding: Block, neighbours: Callable[[Block], list[Block]]
) -> set[Block]:
    """The blocks that are one or more edges away."""
    return flood(set(neighbours(start)) - {avoiding}, lambda b: set(neighbours(b)) - {avoiding})
