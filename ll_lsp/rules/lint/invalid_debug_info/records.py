"""The operands of debug records, and of the calls to `llvm.dbg` intrinsics before them."""

from typing import NamedTuple

from ll_lsp.analysis.debug_info.records import Record, arity_problem, readings
from ll_lsp.analysis.debug_info.scopes import (
    attached_subprogram,
    has_flag,
    owner_of,
)
from ll_lsp.analysis.debug_info.summaries import NodeSummaries
from ll_lsp.analysis.debug_info.version import is_verified
from ll_lsp.checking import Findings, Related, function_check
from ll_lsp.checking.metadata import Fault, Faults, discarding, first, holding
from ll_lsp.llvm import ALL, features, types
from ll_lsp.model import Argument, Function, Instruction, Module
from ll_lsp.model.metadata.nodes import NULL, TUPLE, VALUE, Metadata
from ll_lsp.model.plans import planned
from ll_lsp.rules.lint.invalid_debug_info.expressions import (
    ENTRY_VALUE,
    FRAGMENT,
    expr_ops,
    find_op,
    fragment_faults,
    fragment_problem,
    size_named,
)
from ll_lsp.rules.lint.invalid_debug_info.rule import INVALID_DEBUG_INFO
from ll_lsp.syntax import Form, ast, per_form

_KINDS = {
    "variable": "!DILocalVariable",
    "label": "!DILabel",
    "expression": "!DIExpression",
    "address expression": "!DIExpression",
    "assignment": "!DIAssignID",
    "location": "!DILocation",
}


class _Slots(NamedTuple):
    """A record is sound if the summaries of the nodes in these slots show nothing amiss."""

    variable: int
    location: int
    assignment: int | None
    fragment: tuple[int, ...] | None


@function_check(INVALID_DEBUG_INFO)
def records(function: Function) -> Findings:
    module = function.module
    if "dbg" in function.header.chunk.text and is_verified(module):
        return [discarding(INVALID_DEBUG_INFO, module, f) for f in _in_function(function)]
    return ()


def _in_function(function: Function) -> Faults:
    module = function.module
    summaries = NodeSummaries(module)
    # The arguments of functions that were inlined into one without debug info can conflict.
    has_arguments = attached_subprogram(module, function.header) is not None
    arguments: dict[int, tuple[Instruction, ast.Metadata, str]] = {}
    for statement, (callee, plans) in planned(function.statements, _plans):
        slots = statement.slots
        name = "" if callee is None else slots[callee]
        if name not in plans:
            if module.release in features.DEBUG_RECORDS and (bad := arity_problem(statement, name)):
                yield Fault(*bad)
            continue
        record, usual = plans[name]
        variable, location = record.operands.get("variable"), record.operands.get("location")
        if location is None:
            continue  # That is `missing-debug-location`.
        is_evident = usual is not None and _looks_sound(module, summaries, slots, usual)
        if not is_evident and (fault := first(module, _faults(statement, record))):
            yield fault
        elif has_arguments and type(variable) is ast.MetadataRef:
            name = slots[variable.slot]
            number = int(summaries[name][3] or 0)
            if number and type(location) is ast.MetadataRef:
                kind, _, inlined_at, _ = summaries[slots[location.slot]]
                if kind and not inlined_at:
                    other = arguments.get(number)
                    arguments[number] = statement, variable, name
                    if other and other[2] != name:
                        yield from holding(module, _conflict(statement, variable, *other[:2]))


@per_form
def _plans(form: Form) -> tuple[int | None, dict[str, tuple[Record, _Slots | None]]] | None:
    """A form's `readings`, each with the slots that can show it to be sound."""
    found = readings(form)
    return found and (found[0], {name: (r, _usual(*r)) for name, r in found[1].items()})


def _looks_sound(module: Module, summaries: NodeSummaries, slots: list[str], usual: _Slots) -> bool:
    variable, location, assignment, fragment = usual
    kind, owner, _, _ = summaries[slots[variable]]
    location_kind, here, _, _ = summaries[slots[location]]
    if kind != "!DILocalVariable" or location_kind != "!DILocation" or owner != here:
        return False
    if assignment is not None and summaries[slots[assignment]][0] != "!DIAssignID":
        return False
    return fragment is None or not fragment_problem(fragment, size_named(module, slots[variable]))


def _usual(name: str, operands: dict[str, ast.Metadata]) -> _Slots | None:
    named = {role: ref.slot for role, ref in operands.items() if isinstance(ref, ast.MetadataRef)}
    if named.keys() - {"assignment"} != {"variable", "location"}:
        return None
    if not all(role in named or _evidently_suits(role, node) for role, node in operands.items()):
        return None
    expression = operands["expression"]
    assert isinstance(expression, ast.SpecialisedNode)
    operations = {op.name: op.operands for op in expr_ops(expression)}
    fragment = operations.get(FRAGMENT)
    if ENTRY_VALUE in operations or (fragment is not None and len(fragment) != 2):
        return None
    if name == "#dbg_declare" and _unfit_address(operands["value"]):
        return None
    return _Slots(named["variable"], named["location"], named.get("assignment"), fragment)


def _evidently_suits(role: str, operand: ast.Metadata) -> bool:
    if isinstance(operand, ast.SpecialisedNode):
        return operand.kind.text == ("!DIArgList" if role == "value" else _KINDS.get(role))
    return role not in _KINDS and isinstance(operand, ast.ValueMetadata)


def _faults(statement: Instruction, record: Record) -> Faults:
    module, operands = statement.module, record.operands
    for role in [role for role in operands if role not in ("variable", "label", "location")]:
        yield from _operand(role, Metadata(module, statement, operands[role]))
    role = "label" if "label" in operands else "variable"
    subject = Metadata(module, statement, operands[role])
    if subject.kind != _KINDS[role]:
        yield from _operand(role, subject)
    location = Metadata(module, statement, operands["location"])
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
        expression = Metadata(module, statement, operands["expression"])
        yield from _expression(statement, subject, expression)


def _operand(role: str, item: Metadata) -> Faults:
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


def _is_wrapped_constant(item: Metadata) -> bool:
    """As a call's argument, LLVM reads `!{i32 0}` as `i32 0`, and `!{null}` as `!{}`."""
    is_argument = isinstance(item.user.node, ast.Call)
    return is_argument and [operand.kind for operand in item.operands] in ([VALUE], [NULL])


def _unfit_address(address: ast.Metadata) -> types.Type | None:
    type_ = address.value.type if isinstance(address, ast.ValueMetadata) else None
    return None if isinstance(type_, types.PointerType | types.IntType) else type_


def _expression(statement: Instruction, variable: Metadata, expression: Metadata) -> Faults:
    if not has_flag(variable, "DIFlagArtificial"):
        yield from fragment_faults(variable, expression)
    if find_op(expression, ENTRY_VALUE) and not _may_have_entry_value(statement):
        message = f"in IR, `{ENTRY_VALUE}` is only for a `swiftasync` argument"
        yield Fault(expression.span, message, features.ENTRY_VALUE_CHECK)


def _may_have_entry_value(statement: Instruction) -> bool:
    value = next((each.value for each in statement.form.all(ast.ValueMetadata)), None)
    if isinstance(value, ast.Keyword):
        return value.text in ("undef", "poison")
    local = statement.block.function.definition(statement, value) if value else None
    return isinstance(local, Argument) and "swiftasync" in local.attributes


def _conflict(record: Instruction, ours: ast.Node, earlier: Instruction, its: ast.Node) -> Faults:
    variable = Metadata(record.module, record, ours)
    other = Metadata(record.module, earlier, its)
    if not other.same(variable):
        message = f"another variable is argument {variable.number('arg')} too"
        yield Fault(variable.span, message, ALL, (Related(other.span, "the other is here"),))
