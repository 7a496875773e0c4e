"""Debug records, and the calls to `llvm.dbg` intrinsics that came before them."""

from typing import NamedTuple

from ll_lsp.ir.bodies import all_functions
from ll_lsp.ir.function import Argument, Function, Instruction
from ll_lsp.ir.module import Module, derived
from ll_lsp.llvm import types
from ll_lsp.llvm.metadata import DEBUG_RECORDS
from ll_lsp.llvm.releases import ALL, since
from ll_lsp.rules.checks import Findings, function_check
from ll_lsp.rules.finding import Related
from ll_lsp.rules.metadata.codes import INVALID_METADATA, MISSING_DEBUG_LOCATION
from ll_lsp.rules.metadata.debug_expressions import ENTRY_VALUE, find_step, fragment_faults
from ll_lsp.rules.metadata.debug_locations import borrow
from ll_lsp.rules.metadata.debug_scopes import (
    attached_subprogram,
    debug_attachment,
    has_flag,
    owner_of,
)
from ll_lsp.rules.metadata.debug_verdict import discarding, is_verified
from ll_lsp.rules.metadata.forms import is_sound
from ll_lsp.rules.metadata.items import TUPLE, VALUE, Fault, Faults, Item, first
from ll_lsp.rules.metadata.plans import planned
from ll_lsp.rules.metadata.reach import FIRST_WITH_RECORDS
from ll_lsp.syntax import ast
from ll_lsp.syntax.statement import Form, Span, per_form

_INTRINSICS = {
    "@llvm.dbg.addr": "#dbg_value",
    **{f"@llvm.dbg.{name}": f"#dbg_{name}" for name in ("value", "declare", "assign", "label")},
}
_KINDS = {
    "variable": "!DILocalVariable",
    "label": "!DILabel",
    "expression": "!DIExpression",
    "address expression": "!DIExpression",
    "assignment": "!DIAssignID",
    "location": "!DILocation",
}


class _Record(NamedTuple):
    operands: dict[str, ast.Metadata]
    """By role. A call may lack its location."""
    unsettled: list[tuple[str, ast.Metadata]]
    """The operands whose kind is wrong or does not show in the form."""
    is_plain: bool
    """Whether its expression evidently has no fragment or entry value."""


@function_check
def records(module: Module, function: Function) -> Findings:
    candidates = planned(function.statements, _readings)
    if any(isinstance(statement.node, ast.DebugRecord) for statement, _ in candidates):
        yield from _mixed_styles(module, function)
    if not candidates or not is_verified(module):
        return
    # The arguments of functions that were inlined into one without debug info can conflict.
    arguments: dict[int, Item] | None = {} if attached_subprogram(module, function.header) else None
    for statement, readings in candidates:
        node = statement.node
        if isinstance(node, ast.Call):
            assert isinstance(node.callee, ast.GlobalRef)
            name = _INTRINSICS.get(statement[node.callee], "")
        else:
            (name,) = readings
        record = readings.get(name)
        if record is None:
            continue
        if "location" not in record.operands:
            yield discarding(module, _unlocated(module, statement), MISSING_DEBUG_LOCATION)
        elif fault := first(module, _faults(module, statement, name, record, arguments)):
            yield discarding(module, fault)


@per_form
def _readings(form: Form) -> dict[str, _Record]:
    """What the statement is as each record that it could be."""
    node = form.node
    if isinstance(node, ast.DebugRecord) and is_sound(form):
        return {node.kind.text: _record(node.kind.text, list(node.operands))}
    if not isinstance(node, ast.Call) or not isinstance(node.callee, ast.GlobalRef):
        return {}
    values = [argument.value for argument in node.arguments]
    operands = [value.metadata for value in values if isinstance(value, ast.MetadataValue)]
    if len(operands) < len(values) or not is_sound(form):
        return {}
    location = [attachment.metadata] if (attachment := debug_attachment(node)) else []
    return {
        name: _record(name, operands + location)
        for name, roles in DEBUG_RECORDS.items()
        if len(roles) == len(operands) + 1
    }


def _record(name: str, written: list[ast.Metadata]) -> _Record:
    operands = dict(zip(DEBUG_RECORDS[name], written, strict=False))
    unsettled = [
        (role, operand)
        for role, operand in operands.items()
        if role not in ("variable", "label", "location") and not _evidently_suits(role, operand)
    ]
    expression = operands.get("expression")
    is_plain = expression is None or (
        isinstance(expression, ast.SpecialisedNode) and len(expression.fields) < 2
    )
    return _Record(operands, unsettled, is_plain)


def _evidently_suits(role: str, operand: ast.Metadata) -> bool:
    if isinstance(operand, ast.SpecialisedNode):
        return operand.kind.text == ("!DIArgList" if role == "value" else _KINDS.get(role))
    return role not in _KINDS and isinstance(operand, ast.ValueMetadata)


def _unlocated(module: Module, statement: Instruction[ast.Node]) -> Fault:
    assert isinstance(statement.node, ast.Call)
    span = statement.span(statement.node.callee)
    message = "a call to a debug intrinsic needs a `!dbg` location"
    return Fault(span, message, fixes=lambda: borrow(module, statement))


def _faults(
    module: Module,
    statement: Instruction[ast.Node],
    name: str,
    record: _Record,
    arguments: dict[int, Item] | None,
) -> Faults:
    operands = record.operands
    for role, operand in record.unsettled:
        yield from _operand(role, Item(module, statement, operand))
    role = "label" if "label" in operands else "variable"
    subject = Item(module, statement, operands[role])
    if subject.kind != _KINDS[role]:
        yield from _operand(role, subject)
    location = Item(module, statement, operands["location"])
    if location.kind != "!DILocation":
        if module.release >= FIRST_WITH_RECORDS:  # Or else it is like any other instruction's.
            yield from _operand("location", location)
        return
    declared, here = owner_of(subject), owner_of(location)
    if declared != here and declared and here:
        message = f"this {role} belongs to `{declared}`, but its location is in `{here}`"
        related = Related(subject.home, f"the {role}"), Related(location.home, "the location")
        yield Fault(subject.span, message, ALL, related)
    if name == "#dbg_declare":
        yield from _declared_address(statement, operands["value"])
    if not record.is_plain:
        yield from _expression(statement, subject, Item(module, statement, operands["expression"]))
    if arguments is not None and not location.has("inlinedAt"):
        yield from _argument(subject, arguments)


def _operand(role: str, item: Item) -> Faults:
    if role in _KINDS:
        if item.kind != _KINDS[role]:
            yield Fault(item.span, f"the {role} must be a `{_KINDS[role]}`, not {item.described}")
        return
    is_empty = item.kind in ("!DIExpression", "!DIAssignID") or (
        item.kind == TUPLE
        and all(each.is_null for each in item.operands[:1])
        and len(item.operands) < 2
    )
    if not is_empty and item.kind != VALUE and (role, item.kind) != ("value", "!DIArgList"):
        message = f"the {role} must be a typed value or `!{{}}`, not {item.described}"
        if not _is_wrapped_constant(item):
            yield Fault(item.span, message)


def _is_wrapped_constant(item: Item) -> bool:
    """As a call's argument, LLVM reads `!{i32 0}` as `i32 0`."""
    is_argument = isinstance(item.user.node, ast.Call)
    return is_argument and [operand.kind for operand in item.operands] == [VALUE]


def _declared_address(statement: Instruction[ast.Node], address: ast.Metadata) -> Faults:
    type_ = address.value.type if isinstance(address, ast.ValueMetadata) else None
    if type_ and not isinstance(type_, types.PointerType | types.IntType):
        message = f"the address of a declared variable must be a pointer, not `{type_}`"
        yield Fault(statement.span(address), message, since(21))


def _expression(statement: Instruction[ast.Node], variable: Item, expression: Item) -> Faults:
    if not has_flag(variable, "DIFlagArtificial"):
        yield from fragment_faults(variable, expression)
    if find_step(expression, ENTRY_VALUE) and not _may_have_entry_value(statement):
        message = f"in IR, `{ENTRY_VALUE}` is only for a `swiftasync` argument"
        yield Fault(expression.span, message, since(11))


def _may_have_entry_value(statement: Instruction[ast.Node]) -> bool:
    value = next((each.value for each in statement.form.all(ast.ValueMetadata)), None)
    if isinstance(value, ast.Keyword):
        return value.text in ("undef", "poison")
    local = statement.block.function.definition(statement, value) if value else None
    attributes = local.node.attributes if isinstance(local, Argument) and local.node else ()
    return any(isinstance(a, ast.Attribute) and a.name == "swiftasync" for a in attributes)


def _argument(variable: Item, arguments: dict[int, Item]) -> Faults:
    number = variable.number("arg")
    other = arguments.setdefault(number, variable) if number else variable
    if not other.same(variable):
        arguments[number] = variable
        related = Related(other.span, "the other is here")
        yield Fault(variable.span, f"another variable is argument {number} too", ALL, (related,))


def _mixed_styles(module: Module, function: Function) -> Findings:
    """For a function that has debug records."""
    if any(module.lookup(name) for name in _INTRINSICS):
        call = _first_intrinsic_call(module)
    else:
        call = _intrinsic_call(function)
    if call:
        message = "a module that has debug records cannot also call the `llvm.dbg` intrinsics"
        yield INVALID_METADATA.at(call, message, releases=since(FIRST_WITH_RECORDS))


@derived
def _first_intrinsic_call(module: Module) -> Span | None:
    return next(filter(None, map(_intrinsic_call, all_functions(module, "@llvm.dbg."))), None)


def _intrinsic_call(function: Function) -> Span | None:
    if "@llvm.dbg." not in function.header.chunk.text:
        return None
    for call in function.all(ast.Call):
        callee = call.node.callee
        if isinstance(callee, ast.GlobalRef) and call[callee] in _INTRINSICS:
            return call.span(callee)
    return None
