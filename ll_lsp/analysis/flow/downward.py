"""From a name to what its uses make of it."""

from typing import cast

from ll_lsp.analysis.flow import calls, crossing, order, positions
from ll_lsp.analysis.flow.answers import Move, Outcome, Step
from ll_lsp.analysis.flow.constants import operands_by_global, scalars_of
from ll_lsp.analysis.flow.positions import ANYWHERE, Role, extent, moved
from ll_lsp.analysis.flow.search import Query, Search, can_lead_on, can_point, is_top_piece
from ll_lsp.analysis.flow.sites import Call
from ll_lsp.analysis.flow.states import Exit, Link, State, Symbol
from ll_lsp.analysis.flow.uses import Use
from ll_lsp.analysis.pointers import derivation
from ll_lsp.analysis.reloads import Store, loads_after
from ll_lsp.llvm import types
from ll_lsp.model import Instruction, Module
from ll_lsp.syntax import Statement, ast


def advance(search: Search, state: State) -> None:
    holder, reader = state.holder, search.reader
    if isinstance(holder, Symbol):
        for module in reader.program.modules_naming(*holder):
            for user in reader.mentions(module, holder.name):
                _from_global(search, state, module, holder.name, user)
            if reader.is_spent:
                break
        return
    if holder.function.is_excerpt and isinstance(holder, Instruction) and not search.backward:
        search.end(state, Outcome.EXCERPT, None, holder)
    if holder.name in holder.function.names_in_broken:
        for broken in holder.function.all(ast.Broken):
            if holder.name in broken.slots and broken is not holder:
                search.end(state, Outcome.BROKEN, None, broken)
    for use in holder.uses:
        reader.spend(1)
        if not reader.is_spent:
            _follow(Use(search, state, use, state.position))


def _from_global(search: Search, state: State, module: Module, name: str, user: Statement) -> None:
    node = user.node
    if isinstance(node, ast.Broken):
        search.end(state, Outcome.BROKEN, None, user)
    if isinstance(node, ast.MetadataDefinition):
        return
    operands = {
        operand: None for ref, operand in operands_by_global(user.form) if user[ref] == name
    }
    for operand in operands:
        scalars = scalars_of(module, user.form, operand)
        search.reader.spend(1 + len(scalars) // 8)
        for part, value, named, offset in scalars:
            if all(user[ref] != name for ref in named):
                continue
            position = positions.inserted(moved(state.position, offset), part)
            if isinstance(user, Instruction):
                _follow(Use(search, state, user.operand(operand), position))
            elif isinstance(node, ast.Variable):
                stored = positions.behind(position, extent(module, operand.type), Role.WRITTEN)
                if variable := search.reader.symbol(module, user[node.name]):
                    link = Link(state, Step(Move.STORE, user, value))
                    search.add(State(None, variable, stored, True), link)
            elif isinstance(node, ast.Alias) and node.keyword.text == "alias":
                if alias := search.reader.symbol(module, user[node.name]):
                    link = Link(state, Step(Move.DERIVED, user, node.name))
                    search.add(State(None, alias, position, False), link)
                is_open = position[1:] or isinstance(search, Query)
                if is_open and node.linkage not in crossing.LOCAL_LINKAGES:
                    search.end(state, Outcome.UNKNOWN_MEMORY, user[node.name], user, node.name)
            elif isinstance(node, ast.Global):  # A resolver or a personality.
                search.end(state, Outcome.UNKNOWN_CALLER, name, user, value)


def _follow(use: Use) -> None:
    user, operand, position = use.user, use.operand, use.position
    node = user.node
    step = derivation(user)
    if step and step[0] is operand:
        use.derive(moved(position, *positions.distance(user, step[1])))
        return
    match node:
        case ast.Load():
            if use.wants_loads:
                _read(use)
        case ast.Store() | ast.AtomicRmw():
            _write(use, node.pointer, node.value)
        case ast.Call():
            calls.follow(use, cast(Call, user))
        case ast.Select() if operand is node.condition:
            pass
        case ast.ExtractElement() | ast.InsertElement() if operand is node.index:
            pass
        case ast.Phi() | ast.Select() | ast.Unary():
            use.derive(position)
        case ast.Cast() if use.depth and _hides_a_pointer(user, node):
            use.end(Outcome.UNKNOWN_MEMORY)
        case ast.Cast() | ast.ShuffleVector():
            use.derive(moved(position, 0))
        case ast.BitExtract() | ast.BitInsert() if operand is node.offset:
            pass
        case ast.Binary() | ast.GetElementPtr() | ast.BitExtract() | ast.BitInsert():
            if not (use.depth and _only_counts(user)):
                use.derive(moved(position, None))
        case ast.ExtractValue() | ast.ExtractElement():
            use.derive(positions.extracted(position, positions.selected(user.module, node)[1]))
        case ast.InsertValue() | ast.InsertElement():
            part = positions.selected(user.module, node)[1]
            if operand is node.element:
                use.derive(positions.inserted(position, part))
            elif not part.covers(position[0]):
                use.derive(position)
        case ast.VaArg() if use.depth >= 2:
            use.load((ANYWHERE, *position[3:]))
        case ast.CmpXchg() if operand is not node.expected:
            _write(use, node.pointer, node.replacement)
        case ast.Ret():
            exit_ = Exit(use.state, None, position, Step(Move.RETURN, user, operand))
            crossing.leave(use.search, user.function, exit_)
        case ast.Resume() | ast.FuncletPad():
            use.end(Outcome.UNKNOWN_CALLER, user.function.name)


def _read(use: Use) -> None:
    """Only at a known offset is a narrow load sure to read a pointer, and not a number near it."""
    load, part = use.user, use.position[1]
    inside = positions.inside(use.position, extent(load.module, load.type))
    is_exact = part.role is Role.WRITTEN and not (part.is_anywhere or part.stride)
    if inside and inside[1:] and is_exact and not can_lead_on(load):
        use.end(Outcome.UNKNOWN_MEMORY)
    use.load(inside)


def _hides_a_pointer(user: Instruction, cast_: ast.Cast) -> bool:
    """All of a pointer may fit what is not followed: a float, pieces, or elsewhere an `i32`."""
    source = cast_.operand.type
    is_foreign = types.space_of(source) != 0
    is_whole = is_foreign or cast_.opcode == "bitcast" or is_top_piece(user)
    return is_whole and not can_point(user.module, cast_.to.type)


def _only_counts(user: Instruction) -> bool:
    """An index gives no access to its own object, nor does the distance between two elements."""
    node = user.node
    if isinstance(node, ast.GetElementPtr):
        return not isinstance(node.pointer, ast.Keyword)
    if isinstance(node, ast.Binary) and node.opcode in ("sdiv", "ashr") and node.has("exact"):
        difference = user.function.defining(user, node.left, ast.Binary)
        if difference and difference.node.opcode == "sub":
            ends = difference.node.left, difference.node.right
            return all(user.function.defining(difference, end, ast.Cast) for end in ends)
    return False


def _write(use: Use, pointer: ast.Value, value: ast.Value) -> None:
    user, state, position = use.user, use.state, use.position
    whole = extent(user.module, value.type)
    computes = isinstance(user.node, ast.AtomicRmw) and user.node.operation.text != "xchg"
    if use.operand is pointer:
        inside = positions.inside(position, whole)
        if inside and computes and inside[1:]:
            # The pointer in memory moves, whichever way the trace is going.
            shifted = positions.behind(moved(inside, None), whole, position[1].role)
            use.go_up(pointer, shifted, None)
        if use.wants_stores:
            # Whoever reads through a pointer that is stored here does so from now on.
            is_read = inside and positions.wants_stores(inside)
            use.go_up(value, inside, Move.STORE, order.at(user, True) if is_read else None)
        if use.wants_loads:
            use.load(inside)
    elif slot := order.variable_at(user.operand(pointer)):
        for load in loads_after(slot, cast(Store, user)):
            steps = Step(Move.LOAD, load, load.name_node), Step(Move.STORE, user)
            link = Link(state, steps[0], earlier_step=steps[1])
            use.search.add(State(state.scope, load, position, False, state.order), link)
    else:
        stored = positions.behind(
            moved(position, None) if computes else position, whole, Role.WRITTEN
        )
        use.go_up(pointer, stored, Move.STORE, order.at(user))
