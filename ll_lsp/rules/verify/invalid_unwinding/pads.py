"""Where pads stand, which edges lead to them, and what they are given."""

from collections.abc import Iterator
from functools import partial
from itertools import chain

from ll_lsp import lazy
from ll_lsp.checking import (
    Findings,
    Fix,
    Related,
    form_check,
    function_check,
    having,
    instruction_check,
    show,
)
from ll_lsp.edit import Edit, edges, edits, fresh_name
from ll_lsp.edit.naming import moved
from ll_lsp.llvm import types
from ll_lsp.model import Block, Function, Instruction, Module, derived
from ll_lsp.model.funclets import PADS, Pad, pad_of, unwind_target
from ll_lsp.model.type_facts import is_value_type, telling_apart
from ll_lsp.model.value_types import global_type
from ll_lsp.rules.verify.invalid_unwinding.rule import INVALID_UNWINDING
from ll_lsp.syntax import ast

_PERSONALITY = lazy.regex(r"personality|FrameHandler|_specific_handler|_except_handler")
_HANDLING = (*PADS, ast.Resume)


@form_check(INVALID_UNWINDING, on=ast.LandingPad)
def clauses(module: Module, node: ast.LandingPad) -> Findings:
    if not node.clauses and not node.has("cleanup"):
        end = node.type_ref.end
        fix = Fix("Add `cleanup`", [Edit(ast.between(end, end), " cleanup")])
        message = "a `landingpad` needs `cleanup`, `catch` or `filter`, or nothing would land here"
        yield INVALID_UNWINDING.at(node.keyword, message, fixes=lambda: [fix])
    for clause in node.clauses:
        value = clause.value
        if not is_value_type(module, value.type):
            continue
        if isinstance(value, ast.LocalRef):
            yield INVALID_UNWINDING.at(value, "a clause takes a constant")
        elif clause.keyword.text == "catch" and not isinstance(value.type, types.PointerType):
            yield INVALID_UNWINDING.at(clause, f"`catch` takes a pointer, not {show(value.type)}")
        elif clause.keyword.text == "filter" and not _is_filter(value):
            yield INVALID_UNWINDING.at(clause, "`filter` takes an array of pointers")


def _is_filter(value: ast.Value) -> bool:
    if not isinstance(value.type, types.ArrayType):
        return False
    if isinstance(value, ast.Aggregate):
        numbers = [item for item in value.elements if isinstance(item, ast.Integer) and item.value]
        plain = value.type.element in (types.I8, types.I16, types.I32, types.I64)
        return bool(value.elements) and not (plain and len(numbers) == len(value.elements))
    return not isinstance(value, ast.Keyword) or value.text == "zeroinitializer"


@function_check(INVALID_UNWINDING, when=having(*_HANDLING))
def handling(function: Function) -> Findings:
    users: list[Instruction] = function.all(_HANDLING)
    if function.node and not function.node.find("personality"):
        first = users[0]
        assert isinstance(first.node, ast.Instruction)
        yield INVALID_UNWINDING.at(
            first.span(first.node.keyword),
            f"`{first.node.opcode}` needs `{function.name}` to have a `personality`",
            related=[Related(function.header.span(function.node.name), "it has none")],
            fixes=lambda: _add_personality(function),
        )
    yield from _one_exception_type(function.module, users)


def _add_personality(function: Function) -> Iterator[Fix]:
    header = function.header
    assert function.node is not None
    attachments = function.node.attachments
    before = header.span(attachments[0] if attachments else header.form.tokens[-1]).before
    for name in _personalities(function.module):
        text = f"personality {global_type(function.module, name)} {name} "
        yield Fix(f"Add the personality `{name}`", [Edit(before, text)])


@derived
def _personalities(module: Module) -> list[str]:
    likely = sorted(filter(_PERSONALITY.search, module.names("@")))
    return [name for name in likely if module.find(name, ast.FunctionHeader)]


def _one_exception_type(module: Module, users: list[Instruction]) -> Findings:
    by_type: dict[types.Type, list[tuple[Instruction, ast.TypeRef]]] = {}
    for user in users:
        node = user.node
        ref = node.type_ref if isinstance(node, ast.LandingPad) else None
        ref = node.value.type_ref if isinstance(node, ast.Resume) else ref
        if ref and is_value_type(module, ref.type):
            by_type.setdefault(ref.type, []).append((user, ref))
    if len(by_type) < 2:
        return
    usual = max(by_type, key=lambda type_: len(by_type[type_]))
    model, model_ref = by_type.pop(usual)[0]
    for type_, ((user, ref), *_) in by_type.items():
        yield INVALID_UNWINDING.at(
            user.span(ref),
            f"this function's exceptions are {show(usual)} elsewhere, and can have only one type",
            releases=telling_apart(type_, usual),
            related=[Related(model.span(model_ref), "the other type")],
        )


@instruction_check(INVALID_UNWINDING, on=PADS)
def placement(pad: Pad) -> Findings:
    block, opcode = pad.block, pad.node.opcode
    first = block.first_non_phi
    if block.function.is_excerpt:
        return
    if block.index == 0:
        message = f"nothing unwinds to the entry block, so it cannot hold a `{opcode}`"
        yield INVALID_UNWINDING.at(pad.node.keyword, message, fixes=lambda: _new_entry(block))
    elif first and first is not pad and not isinstance(first.node, ast.Broken):
        movable = pad_of(block) is pad and not pad.node.is_terminator
        fixes = [Fix(f"Move the `{opcode}` up", moved(pad, first, "pad"))] if movable else []
        message = f"a `{opcode}` must come first in its block, after any `phi`"
        yield INVALID_UNWINDING.at(pad.node.keyword, message, fixes=lambda: fixes)
    else:
        for predecessor in dict.fromkeys(block.predecessors):
            yield from _edges_into(pad, predecessor)


def _new_entry(old: Block) -> Iterator[Fix]:
    target = next((block for block in old.function.orphans if not pad_of(block)), None)
    title = "Add an entry block" + (f" that goes to `{target.name}`" if target else "")
    yield Fix(title, edges.new_entry(old, target))


def _edges_into(pad: Pad, predecessor: Block) -> Findings:
    jump, function = predecessor.terminator, predecessor.function
    assert jump is not None and isinstance(jump.node, ast.Instruction)
    node, kind = jump.node, pad.node.opcode
    for target in node.targets:
        if function.block(jump, target) is not pad.block:
            continue
        unwinds = target is unwind_target(node)
        handles = isinstance(node, ast.CatchSwitch) and not unwinds
        if kind == "catchpad":
            assert isinstance(pad.node, ast.FuncletPad)
            parent = function.defining(pad, pad.node.parent, ast.CatchSwitch)
            allowed, way = handles and parent in (jump, None), "a handler of its own `catchswitch`"
        elif kind == "landingpad":
            allowed, way = unwinds and isinstance(node, ast.Call), "an `invoke`'s `unwind` label"
        else:
            allowed, way = unwinds, "an `unwind` label"
        if not allowed:
            message = f"`{pad.block.name}` starts with a `{kind}`, so it can only be {way}"
            related = [Related(pad.node.keyword, "the pad")]
            yield INVALID_UNWINDING.at(jump.span(target), message, related=related)


def _needs_pads(node: ast.Instruction) -> bool:
    return isinstance(node, ast.CatchSwitch) or unwind_target(node) is not None


@instruction_check(
    INVALID_UNWINDING, on=(ast.Call, ast.CatchSwitch, ast.FuncletRet), when=_needs_pads
)
def destinations(jump: Pad) -> Findings:
    node, unwind = jump.node, unwind_target(jump.node)
    pads = "`landingpad`" if isinstance(node, ast.Call) else "`cleanuppad` or `catchswitch`"
    for target in node.targets if isinstance(node, ast.CatchSwitch) else node.targets[-1:]:
        block = jump.function.block(jump, target)
        if block is None or pad_of(block) or not block.instructions:
            continue
        if any(isinstance(other.node, ast.Broken) for other in block.instructions):
            continue
        wanted = pads if target is unwind else "`catchpad`"
        message = f"an exception goes to `{block.name}`, so that must start with a {wanted}"
        if not all(_only_unwinds_to(source, block) for source in block.predecessors):
            related = [Related(block.name_span, "here")]
            fixes = partial(_without_unwinding, jump, block)
            yield INVALID_UNWINDING.at(target, message, related=related, fixes=fixes)
        elif block.predecessors[:1] == [jump.block]:
            source = Related(target, "it comes from here")
            yield INVALID_UNWINDING.at(
                block.name_span, message, related=[source], fixes=partial(_add_pad, jump, block)
            )


def _add_pad(jump: Pad, block: Block) -> Iterator[Fix]:
    function, first = block.function, block.first_non_phi
    if not isinstance(jump.node, ast.Call) or first is None or function.all(PADS[1:]):
        return
    pads = (pad.node.type_ref.type for pad in function.all(ast.LandingPad))
    resumed = (each.node.value.type for each in function.all(ast.Resume))
    usual = types.StructType((jump.module.pointer_to(types.I8, 0), types.I32), False)
    type_ = next(chain(pads, resumed), usual)
    # A debug record may not stand between a block's phis and its pad.
    place = function.statements[block.phis[-1].index + 1] if block.phis else block.first_statement
    line = f"{fresh_name(function, '%exception', '')} = landingpad {type_} cleanup"
    yield Fix("Add a `landingpad` for cleaning up", [edits.insert_before(place, line)])


def _without_unwinding(jump: Pad, block: Block) -> Iterator[Fix]:
    labels = edges.labels_for(jump, block.name)
    if cuts := edges.without_labels(jump, labels):
        changes = [*cuts, *edges.forgotten(block, {jump.block.name})]
        yield Fix(edges.title_without(jump, labels), changes)


def _only_unwinds_to(source: Block, block: Block) -> bool:
    jump = source.terminator
    if jump is None or not isinstance(jump.node, ast.Instruction):
        return False
    unwind = unwind_target(jump.node)
    edges = [target for target in jump.node.targets if block.function.block(jump, target) is block]
    return edges == [unwind]
