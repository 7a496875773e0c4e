"""How funclets nest, and where exceptions go when they leave one."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple, cast

from ll_lsp.checking import Finding, Findings, Related, function_check, instruction_check
from ll_lsp.llvm import types
from ll_lsp.model import Function, Instruction
from ll_lsp.model.funclets import Pad, enclosing_pad, enclosing_token, pad_of, unwind_target
from ll_lsp.rules.verify.invalid_unwinding.rule import INVALID_UNWINDING
from ll_lsp.syntax import Span, ast

_FUNCLETS = ("catchpad", "cleanuppad")
_ENCLOSERS = {
    "catchpad": ("catchswitch",),
    "catchret": ("catchpad",),
    "cleanupret": ("cleanuppad",),
    "cleanuppad": (*_FUNCLETS, "none"),
    "catchswitch": (*_FUNCLETS, "none"),
}
"""What the token after `within` or `from` can be."""
_USERS = ("call", "invoke", "phi", "select", *_ENCLOSERS)
"""`phi` and `select` cannot take any token, which is reported there."""


class _Edge(NamedTuple):
    jump: Pad
    destination: Pad | None
    """None for the caller."""

    @property
    def span(self) -> Span:
        return self.jump.span(unwind_target(self.jump.node) or self.jump.node.keyword)


@instruction_check(INVALID_UNWINDING, on=(ast.FuncletPad, ast.CatchSwitch, ast.FuncletRet))
def nesting(user: Pad) -> Findings:
    token = enclosing_token(user.node)
    assert token is not None
    if _is_wrong_token(user, token):
        wanted = " or ".join(f"`{kind}`" for kind in _ENCLOSERS[user.node.opcode])
        yield INVALID_UNWINDING.at(token, f"the token of a `{user.node.opcode}` must be a {wanted}")
    if isinstance(user.node, ast.FuncletPad):
        for use in user.uses:
            if (opcode := use.user.opcode) and opcode not in _USERS:
                yield INVALID_UNWINDING.at(use.span, f"`{opcode}` cannot use a funclet's token")


def _is_wrong_token(user: Pad, token: ast.Value) -> bool:
    allowed = _ENCLOSERS[user.node.opcode]
    if isinstance(token, ast.Keyword):
        return token.text not in allowed
    found = user.function.definition(user, token)
    if found is None or found.type is not types.TOKEN:
        return False
    pad = enclosing_pad(user)
    return pad is None or pad.node.opcode not in allowed


@function_check(INVALID_UNWINDING)
def unwinding(function: Function) -> Findings:
    if function.node is None or not function.node.find("personality") or function.damaged:
        return
    pads = [*function.all(ast.FuncletPad), *function.all(ast.CatchSwitch)]
    if not pads or not function.edges_known or not all(map(_is_rightly_nested, pads)):
        return
    if looped := _on_cycle({pad: enclosing_pad(pad) for pad in pads}):
        yield INVALID_UNWINDING.at(looped.name_span, "this pad is within itself")
        return
    exits: dict[Pad, _Edge] = {}
    for edge in _edges(function):
        if fault := _entry_fault(edge) or _exit_fault(edge, exits):
            yield fault
    siblings = {
        pad: edge.destination
        for pad, edge in exits.items()
        if edge.destination and enclosing_pad(edge.destination) is enclosing_pad(pad)
    }
    onward = {pad: to for pad, to in siblings.items() if pad.node.opcode != "catchpad"}
    if looped := _on_cycle(onward):
        message = "this leads back here: pads cannot handle each other's exceptions"
        yield INVALID_UNWINDING.at(exits[looped].span, message)


def _is_rightly_nested(user: Instruction) -> bool:
    token = enclosing_token(user.node)
    if token is None or (isinstance(token, ast.Keyword) and isinstance(user.node, ast.Call)):
        return token is None
    known = isinstance(token, ast.Keyword) or enclosing_pad(user) is not None
    is_call = isinstance(user.node, ast.Call)
    return known and (is_call or not _is_wrong_token(cast(Pad, user), token))


def _on_cycle(successors: Mapping[Pad, Pad | None]) -> Pad | None:
    walk_of: dict[Pad, Pad] = {}
    for start in successors:
        pad: Pad | None = start
        while pad and pad not in walk_of:
            walk_of[pad] = start
            pad = successors.get(pad)
        if pad and walk_of[pad] is start:
            return pad
    return None


def _edges(function: Function) -> Iterator[_Edge]:
    """The unwind edges between funclets, leaving out those that another check refuses."""
    for block in function.blocks:
        jump = cast(Pad, block.terminator)
        target = unwind_target(jump.node)
        if not _is_rightly_nested(jump):
            continue
        if target is None:
            if jump.node.opcode == "cleanupret":
                yield _Edge(jump, None)
            continue
        destination = function.block(jump, target)
        pad = pad_of(destination) if destination else None
        if pad and pad.node.opcode in ("cleanuppad", "catchswitch"):
            yield _Edge(jump, pad)


def _pads_around(jump: Pad) -> Iterator[Pad]:
    """The pads that enclose a jump, innermost first. A `catchswitch` counts as around itself."""
    pad = jump if jump.node.opcode == "catchswitch" else enclosing_pad(jump)
    while pad:
        yield pad
        pad = enclosing_pad(pad)


def _entry_fault(edge: _Edge) -> Finding | None:
    jump, destination = edge
    if destination is None or jump.callee_name.startswith("@llvm."):
        return None
    around, parent = list(_pads_around(jump)), enclosing_pad(destination)
    if destination in around:
        message = "a pad cannot handle an exception that is raised within it"
    elif parent and parent not in around:
        message = f"`{destination.name}` is within `{parent.name}`, and this is not"
    elif jump.node.opcode == "cleanupret" and parent is around[0]:
        message = f"`cleanupret` must leave its cleanup, but `{destination.name}` is within it"
    else:
        return None
    return INVALID_UNWINDING.at(edge.span, message)


def _exit_fault(edge: _Edge, exits: dict[Pad, _Edge]) -> Finding | None:
    """Notes the edge in `exits` for each pad that it leaves."""
    stays_in = enclosing_pad(edge.destination) if edge.destination else None
    for pad in _pads_around(edge.jump):
        if pad is stays_in:
            break
        is_outer_switch = pad.node.opcode == "catchswitch" and pad is not edge.jump
        first = _own_exit(pad) if is_outer_switch else exits.setdefault(pad, edge)
        if first.destination is not edge.destination:
            message = f"all exceptions that leave `{pad.name}` must go to the same place"
            related = [Related(first.span, "this one goes elsewhere")]
            return INVALID_UNWINDING.at(edge.span, message, related=related)
        if is_outer_switch:
            break
    return None


def _own_exit(switch: Pad) -> _Edge:
    target = unwind_target(switch.node)
    block = switch.function.block(switch, target) if target else None
    return _Edge(switch, pad_of(block) if block else None)
