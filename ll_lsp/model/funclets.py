"""Exception pads, and how funclets nest."""

from typing import cast

from ll_lsp.model.function import Block, Function, Instruction
from ll_lsp.model.memos import per_function
from ll_lsp.syntax import ast

PADS = (ast.LandingPad, ast.FuncletPad, ast.CatchSwitch)

Pad = Instruction[ast.Instruction]


def pad_of(block: Block) -> Pad | None:
    """The first pad in a block, even if it is not at the top."""
    return next((cast(Pad, i) for i in block.instructions if isinstance(i.node, PADS)), None)


def unwind_target(node: ast.Instruction) -> ast.Value | None:
    """The label that an exception goes to from a terminator; None if it goes to the caller."""
    if isinstance(node, ast.CatchSwitch):
        return node.unwind
    if node.opcode in ("invoke", "cleanupret") and node.targets:
        return node.targets[-1]
    return None


def enclosing_token(node: ast.Node) -> ast.Value | None:
    """The operand that names the pad that an instruction is within, or returns from."""
    if isinstance(node, ast.FuncletPad | ast.CatchSwitch):
        return node.parent
    if isinstance(node, ast.FuncletRet):
        return node.pad
    bundles = node.bundles if isinstance(node, ast.Call) else ()
    operands = [b.operands[0] for b in bundles if b.tag.value == "funclet" and b.operands]
    return operands[0] if operands else None


def enclosing_pad(user: Instruction) -> Pad | None:
    token = enclosing_token(user.node)
    found = user.function.defining(user, token, ast.Instruction) if token else None
    return found if found and isinstance(found.node, ast.FuncletPad | ast.CatchSwitch) else None


@per_function
def funclets_of(function: Function) -> dict[Block, list[Pad | None]]:
    """The innermost pads that each reachable block can run in, where None is the function itself.

    It mirrors LLVM's `colorEHFunclets`, and needs the function's edges.
    """
    found: dict[Block, list[Pad | None]] = {}
    pending: list[tuple[Block, Pad | None]] = [(function.blocks[0], None)]
    while pending:
        block, pad = pending.pop()
        pad = pad_of(block) or pad
        if pad in found.setdefault(block, []):
            continue
        found[block].append(pad)
        last = block.instructions[-1]
        if last.opcode == "catchret":
            catchpad = enclosing_pad(last)
            catchswitch = catchpad and enclosing_pad(catchpad)
            pad = catchswitch and enclosing_pad(catchswitch)
        pending += [(successor, pad) for successor in block.successors]
    return found
