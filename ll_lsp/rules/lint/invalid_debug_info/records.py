"""Debug records, and the calls to `llvm.dbg` intrinsics that came before them."""

from typing import NamedTuple

from ll_lsp.analysis.debug_info.scopes import (
    attached_subprogram,
    debug_attachment,
    has_flag,
    owner_of,
)
from ll_lsp.analysis.debug_info.summaries import Glances
from ll_lsp.analysis.debug_info.version import discarding, is_verified
from ll_lsp.checking.checks import Findings, function_check
from ll_lsp.checking.finding import Finding, Related, Severity
from ll_lsp.llvm import features, types
from ll_lsp.llvm.metadata import DEBUG_RECORDS
from ll_lsp.llvm.releases import ALL
from ll_lsp.model import Argument, Function, Instruction, Module, derived, functions_in
from ll_lsp.model.metadata.nodes import NULL, TUPLE, VALUE, Fault, Faults, Item, first
from ll_lsp.model.metadata.parsing import is_sound
from ll_lsp.model.plans import planned
from ll_lsp.rules.lint.invalid_debug_info.expressions import (
    ENTRY_VALUE,
    FRAGMENT,
    find_step,
    fragment_faults,
    fragment_problem,
    size_named,
    steps,
)
from ll_lsp.rules.lint.invalid_debug_info.locations import borrow
from ll_lsp.rules.metadata.codes import INVALID_DEBUG_INFO, INVALID_METADATA, MISSING_DEBUG_LOCATION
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
    name: str
    operands: dict[str, ast.Metadata]
    """By role. A call may lack its location."""
    usual: "_Usual | None"


class _Usual(NamedTuple):
    """A record that is sound if a glance at the nodes in these slots shows nothing amiss."""

    variable: int
    location: int
    assignment: int | None
    fragment: tuple[int, ...] | None


@function_check(INVALID_METADATA, INVALID_DEBUG_INFO, MISSING_DEBUG_LOCATION)
def records(function: Function) -> Findings:
    if "dbg" not in function.header.chunk.text:
        return
    candidates = list(planned(function.statements, _readings))
    if any(isinstance(statement.node, ast.DebugRecord) for statement, _ in candidates):
        yield from _mixed_styles(function.module, function)
    if not candidates or not is_verified(function.module):
        return
    glances = Glances(function.module)
    # The arguments of functions that were inlined into one without debug info can conflict.
    has_arguments = attached_subprogram(function.module, function.header) is not None
    arguments: dict[int, tuple[Instruction, ast.Metadata, str]] = {}
    for statement, (callee, readings) in candidates:
        slots = statement.slots
        record = readings.get("" if callee is None else slots[callee])
        if record is None:
            if callee is not None and slots[callee] in _INTRINSICS:
                yield from _misshapen_call(function.module, statement, slots[callee])
            continue
        if "location" not in record.operands:
            yield _unlocated(function.module, statement, record.operands.get("label"))
            continue
        usual, fault = record.usual, None
        if usual is None or not _looks_sound(function.module, glances, slots, usual):
            fault = first(function.module, _faults(function.module, statement, record))
        variable, location = record.operands.get("variable"), record.operands["location"]
        if has_arguments and type(variable) is ast.MetadataRef and not fault:
            name = slots[variable.slot]
            number = int(glances[name][3] or 0)
            if number and type(location) is ast.MetadataRef:
                kind, _, inlined_at, _ = glances[slots[location.slot]]
                if kind and not inlined_at:
                    other = arguments.get(number)
                    arguments[number] = statement, variable, name
                    if other and other[2] != name:
                        fault = first(
                            function.module,
                            _conflict(function.module, statement, variable, *other[:2]),
                        )
        if fault:
            yield discarding(function.module, fault)


def _looks_sound(module: Module, glances: Glances, slots: list[str], usual: _Usual) -> bool:
    variable, location, assignment, fragment = usual
    kind, owner, _, _ = glances[slots[variable]]
    location_kind, here, _, _ = glances[slots[location]]
    if kind != "!DILocalVariable" or location_kind != "!DILocation" or owner != here:
        return False
    if assignment is not None and glances[slots[assignment]][0] != "!DIAssignID":
        return False
    return fragment is None or not fragment_problem(fragment, size_named(module, slots[variable]))


@per_form
def _readings(form: Form) -> tuple[int | None, dict[str, _Record]] | None:
    """The slot of a call's callee, and the record that it is for each callee."""
    node = form.node
    if isinstance(node, ast.DebugRecord) and is_sound(form):
        return None, {"": _record(node.kind.text, list(node.operands))}
    if not isinstance(node, ast.Call) or not isinstance(node.callee, ast.GlobalRef):
        return None
    values = [argument.value for argument in node.arguments]
    if len(values) == 4 and isinstance(values[1], ast.Integer) and values[1].value == 0:
        del values[1]  # The offset that `llvm.dbg.value` once had.
    operands = [value.metadata for value in values if isinstance(value, ast.MetadataValue)]
    if not operands or not is_sound(form):
        return None
    location = [attachment.metadata] if (attachment := debug_attachment(node)) else []
    return node.callee.slot, {
        intrinsic: _record(name, operands + location)
        for intrinsic, name in _INTRINSICS.items()
        if len(DEBUG_RECORDS[name]) - 1 == len(operands) == len(values)
    }


def _record(name: str, written: list[ast.Metadata]) -> _Record:
    operands = dict(zip(DEBUG_RECORDS[name], written, strict=False))
    return _Record(name, operands, _usual(name, operands))


def _usual(name: str, operands: dict[str, ast.Metadata]) -> _Usual | None:
    named = {
        role: node.slot for role, node in operands.items() if isinstance(node, ast.MetadataRef)
    }
    if named.keys() - {"assignment"} != {"variable", "location"}:
        return None
    if not all(role in named or _evidently_suits(role, node) for role, node in operands.items()):
        return None
    expression = operands["expression"]
    assert isinstance(expression, ast.SpecialisedNode)
    operations = {step.name: step.operands for step in steps(expression)}
    fragment = operations.get(FRAGMENT)
    if ENTRY_VALUE in operations or (fragment is not None and len(fragment) != 2):
        return None
    if name == "#dbg_declare" and _unfit_address(operands["value"]):
        return None
    return _Usual(named["variable"], named["location"], named.get("assignment"), fragment)


def _evidently_suits(role: str, operand: ast.Metadata) -> bool:
    if isinstance(operand, ast.SpecialisedNode):
        return operand.kind.text == ("!DIArgList" if role == "value" else _KINDS.get(role))
    return role not in _KINDS and isinstance(operand, ast.ValueMetadata)


def _misshapen_call(module: Module, statement: Instruction, name: str) -> Findings:
    call, declared = statement.node, module.find(name, ast.FunctionHeader)
    assert isinstance(call, ast.Call)
    *roles, _ = DEBUG_RECORDS[_INTRINSICS[name]]
    if declared and declared.node.signature is not call.signature:
        return  # The call disagrees with its declaration, which has its own finding.
    if len(call.arguments) > len(roles):
        return  # LLVM drops such a call, or its surplus.
    message = f"`{name}` takes {len(roles)} `metadata` arguments: {', '.join(roles)}"
    fault = Fault(statement.span(call.argument_list), message)
    is_record = module.release in features.DEBUG_RECORDS
    yield discarding(module, fault) if is_record else fault.reported(INVALID_METADATA)


def _unlocated(module: Module, statement: Instruction, label: ast.Metadata | None) -> Finding:
    assert isinstance(statement.node, ast.Call)
    span = statement.span(statement.node.callee)
    message = "a call to a debug intrinsic needs a `!dbg` location"
    fault = Fault(span, message, fixes=lambda: borrow(module, statement))
    # Before records, LLVM discards a label of the wrong kind without looking for its location.
    if label and (
        module.release in features.DEBUG_RECORDS
        or not first(module, _operand("label", Item(module, statement, label)))
    ):
        return fault.reported(MISSING_DEBUG_LOCATION)._replace(severity=Severity.ERROR)
    return discarding(module, fault, MISSING_DEBUG_LOCATION)


def _faults(module: Module, statement: Instruction, record: _Record) -> Faults:
    operands = record.operands
    for role in [role for role in operands if role not in ("variable", "label", "location")]:
        yield from _operand(role, Item(module, statement, operands[role]))
    role = "label" if "label" in operands else "variable"
    subject = Item(module, statement, operands[role])
    if subject.kind != _KINDS[role]:
        yield from _operand(role, subject)
    location = Item(module, statement, operands["location"])
    if location.kind != "!DILocation":
        # Before records, it is checked like any instruction's. A label's is then passed over.
        if module.release in features.DEBUG_RECORDS and role != "label":
            yield from _operand("location", location)
        return
    declared, here = owner_of(subject), owner_of(location)
    if declared != here and declared and here:
        message = f"this {role} belongs to `{declared}`, but its location is in `{here}`"
        related = Related(subject.home, f"the {role}"), Related(location.home, "the location")
        yield Fault(subject.span, message, ALL, related)
    if record.name == "#dbg_declare" and (type_ := _unfit_address(operands["value"])):
        message = f"the address of a declared variable must be a pointer, not `{type_}`"
        yield Fault(statement.span(operands["value"]), message, features.DBG_DECLARE_CHECK)
    if "expression" in operands:
        yield from _expression(statement, subject, Item(module, statement, operands["expression"]))


def _operand(role: str, item: Item) -> Faults:
    if role in _KINDS:
        if item.kind != _KINDS[role]:
            yield Fault(item.span, f"the {role} must be a `{_KINDS[role]}`, not {item.described}")
        return
    if item.kind in (VALUE, "!DIExpression", "!DIAssignID") or _is_wrapped_constant(item):
        return
    is_empty = item.kind == TUPLE and not item.operands
    if not is_empty and (role, item.kind) != ("value", "!DIArgList"):
        message = f"the {role} must be a typed value or `!{{}}`, not {item.described}"
        yield Fault(item.span, message)


def _is_wrapped_constant(item: Item) -> bool:
    """As a call's argument, LLVM reads `!{i32 0}` as `i32 0`, and `!{null}` as `!{}`."""
    is_argument = isinstance(item.user.node, ast.Call)
    return is_argument and [operand.kind for operand in item.operands] in ([VALUE], [NULL])


def _unfit_address(address: ast.Metadata) -> types.Type | None:
    type_ = address.value.type if isinstance(address, ast.ValueMetadata) else None
    return None if isinstance(type_, types.PointerType | types.IntType) else type_


def _expression(statement: Instruction, variable: Item, expression: Item) -> Faults:
    if not has_flag(variable, "DIFlagArtificial"):
        yield from fragment_faults(variable, expression)
    if find_step(expression, ENTRY_VALUE) and not _may_have_entry_value(statement):
        message = f"in IR, `{ENTRY_VALUE}` is only for a `swiftasync` argument"
        yield Fault(expression.span, message, features.ENTRY_VALUE_CHECK)


def _may_have_entry_value(statement: Instruction) -> bool:
    value = next((each.value for each in statement.form.all(ast.ValueMetadata)), None)
    if isinstance(value, ast.Keyword):
        return value.text in ("undef", "poison")
    local = statement.block.function.definition(statement, value) if value else None
    attributes = local.node.attributes if isinstance(local, Argument) and local.node else ()
    return any(isinstance(a, ast.Attribute) and a.name == "swiftasync" for a in attributes)


def _conflict(
    module: Module,
    statement: Instruction,
    written: ast.Node,
    earlier: Instruction,
    earlier_written: ast.Node,
) -> Faults:
    variable, other = Item(module, statement, written), Item(module, earlier, earlier_written)
    if not other.same(variable):
        message = f"another variable is argument {variable.number('arg')} too"
        yield Fault(variable.span, message, ALL, (Related(other.span, "the other is here"),))


def _mixed_styles(module: Module, function: Function) -> Findings:
    """For a function that has debug records."""
    if any(module.lookup(name) for name in _INTRINSICS):
        call = _first_intrinsic_call(module)
    else:
        call = _intrinsic_call(function)
    if call:
        message = "a module that has debug records cannot also call the `llvm.dbg` intrinsics"
        yield INVALID_METADATA.at(call, message, releases=features.DEBUG_RECORDS)


@derived
def _first_intrinsic_call(module: Module) -> Span | None:
    chunks = (chunk for chunk in module.all_chunks() if "@llvm.dbg." in chunk.text)
    functions = (function for chunk in chunks for function in functions_in(module, chunk))
    return next(filter(None, map(_intrinsic_call, functions)), None)


def _intrinsic_call(function: Function) -> Span | None:
    if "@llvm.dbg." not in function.header.chunk.text:
        return None
    for call in function.all(ast.Call):
        callee = call.node.callee
        if isinstance(callee, ast.GlobalRef) and call[callee] in _INTRINSICS:
            return call.span(callee)
    return None
