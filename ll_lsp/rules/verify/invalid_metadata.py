"""Metadata that LLVM cannot read.

Mirrors `LLParser::parseSpecializedMDNode`, `parseMDField`, `parseNamedMetadata` and
`parseDebugRecord`.
"""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from ll_lsp.analysis.debug_info.records import DEBUG_INTRINSICS, arity_problem, readings
from ll_lsp.analysis.debug_info.version import is_verified
from ll_lsp.checking import (
    Finding,
    Findings,
    Fix,
    Related,
    Rule,
    Severity,
    chunk_check,
    form_check,
    function_check,
    having,
    statement_check,
)
from ll_lsp.checking.fixes.spelling import respellings
from ll_lsp.checking.metadata import has_specialised_nodes
from ll_lsp.edit import Edit
from ll_lsp.llvm import features
from ll_lsp.llvm.metadata import LIMITS, Field, node_kinds, words
from ll_lsp.model import Function, Module, derived, functions_in
from ll_lsp.model.metadata.fields import ParseError, out_of_range
from ll_lsp.model.metadata.parsing import (
    field_values,
    has_word,
    is_sound,
    must_be_distinct,
    not_distinct,
    parse_errors,
)
from ll_lsp.model.plans import planned, planned_groups
from ll_lsp.syntax import Chunk, Form, Span, Statement, ast, per_form

INVALID_METADATA = Rule(
    "invalid-metadata",
    Severity.ERROR,
    "Reports a metadata node or debug record that LLVM cannot read.",
    why="Each kind of node has its own fields, and each field takes one kind of value within "
    "limits. LLVM stops reading at an unknown, repeated or missing field, even in a node that "
    "nothing uses.",
    bad='!0 = !DIFile(filename: "main.c", directry: "/src")',
    good='!0 = !DIFile(filename: "main.c", directory: "/src")',
    fix="Corrects a misspelt name, adds a missing field or removes a repeated one; these guess, "
    "and are unsafe. Writing `0` for `DIFlagZero` is safe. So is adding a required `distinct`, "
    "except to a subprogram that does not say whether it is a definition.",
)


_BLANKS = {"node": "null", "string": '""', "u32": "0", "integer": "0"}


@form_check(INVALID_METADATA, on=Form)
def readable(module: Module, form: Form) -> Findings:
    """The model finds these errors, as it keeps all other rules from reading such a node."""
    return [_finding(form, error) for error in parse_errors(form)]


def _finding(form: Form, error: ParseError) -> Finding:
    related = [Related(error.earlier, "it is first given here")] if error.earlier else []
    fixes = partial(_fixes, form.node, error)
    return INVALID_METADATA.at(
        error.place, error.message, releases=error.releases, related=related, fixes=fixes
    )


def _fixes(owner: ast.Node, error: ParseError) -> Iterator[Fix]:
    if error.misspelt:
        yield from respellings(error.place, *error.misspelt)()
    if error.meant:
        is_flag = isinstance(error.place, ast.Word)
        yield Fix(f"Change to `{error.meant}`", [Edit(error.place, error.meant)], safe=is_flag)
    if error.surplus:
        yield Fix("Remove this field", [_removal(*error.surplus)])
    if error.missing and all(field.kind in _BLANKS for field in error.missing[1]):
        yield _addition(*error.missing)
    node = owner.metadata if isinstance(owner, ast.MetadataDefinition) else None
    if error.lacks_distinct and isinstance(node, ast.SpecialisedNode):
        edit = Edit(ast.between(node.start, node.start), "distinct ")
        # A subprogram that does not say is a definition to LLVM, but may be meant as a declaration.
        says = field_values(node, "spFlags") or field_values(node, "isDefinition")
        yield Fix("Add `distinct`", [edit], safe=bool(says) or node.kind.text != "!DISubprogram")


def _removal(node: ast.SpecialisedNode, index: int) -> Edit:
    """Removes a field and one comma."""
    fields = node.fields
    if index:
        return Edit(ast.between(fields[index - 1].end, fields[index].end), "")
    return Edit(ast.between(fields[0].start, fields[1].start if fields[1:] else fields[0].end), "")


def _addition(node: ast.SpecialisedNode, fields: tuple[Field, ...]) -> Fix:
    text = ", ".join(f"{field.name}: {_BLANKS[field.kind]}" for field in fields)
    end = node.fields[-1].end if node.fields else node.end - 1
    edit = Edit(ast.between(end, end), f", {text}" if node.fields else text)
    return Fix("Add " + " and ".join(f"`{field.name}:`" for field in fields), [edit])


def _has_numeric_flags(node: ast.MetadataDefinition) -> bool:
    held = node.metadata
    if node.distinct or not isinstance(held, ast.SpecialisedNode) or must_be_distinct(held):
        return False
    return any(isinstance(value, ast.NumberSlot) for value in field_values(held, "spFlags"))


@statement_check(INVALID_METADATA, on=ast.MetadataDefinition, when=_has_numeric_flags)
def numeric_definition(module: Module, entity: Statement, node: ast.MetadataDefinition) -> Findings:
    held = node.metadata
    assert isinstance(held, ast.SpecialisedNode)
    flags = field_values(held, "spFlags")[0]
    assert isinstance(flags, ast.NumberSlot)
    if entity.number(flags) & words()["DISPFlag"]["DISPFlagDefinition"].value:
        yield _finding(entity.form, not_distinct(entity.form, held))


@form_check(INVALID_METADATA, on=ast.SpecialisedNode)
def negative_unsigned(module: Module, node: ast.SpecialisedNode) -> Findings:
    if node.kind.text != "!DIEnumerator" or not has_word(node, "isUnsigned", "true"):
        return
    for value in field_values(node, "value"):
        if isinstance(value, ast.Number) and value.value < 0:
            message = "an enumerator with `isUnsigned: true` cannot be negative"
            yield INVALID_METADATA.at(value, message)


class _Limit(NamedTuple):
    slot: int
    safe_lengths: range
    """A slot whose text has one of these lengths is within the limit, whatever it holds."""
    field: Field
    node: ast.Node


@chunk_check(INVALID_METADATA, when=has_specialised_nodes)
def slot_limits(module: Module, chunk: Chunk) -> Findings:
    for group, limits in planned_groups(module, chunk, _limits):
        for slot, safe_lengths, field, node in limits:
            for statement in [s for s in group if len(s.slots[slot]) not in safe_lengths]:
                if not isinstance(node, ast.NumberSlot):
                    message = f"`{field.name}:` cannot be empty"
                    yield INVALID_METADATA.at(statement.span(node), message)
                elif not LIMITS[field.kind][0] <= statement.number(node) <= LIMITS[field.kind][1]:
                    yield INVALID_METADATA.at(statement.span(node), out_of_range(field))


@per_form
def _limits(form: Form) -> list[_Limit]:
    limits = []
    for node in form.all(ast.SpecialisedNode):
        kind = node_kinds().get(node.kind.text)
        for written in node.fields:
            field = kind.fields.get(written.name.text) if kind and written.name else None
            value = written.values[0]
            if field and isinstance(value, ast.NumberSlot) and field.kind in LIMITS:
                safe = range(len(f": {LIMITS[field.kind][1]}"))
                limits.append(_Limit(value.slot, safe, field, value))
            elif field and isinstance(value, ast.Text) and field.kind == "name":
                limits.append(_Limit(value.slot, range(len('"x"'), 1 << 62), field, value))
    return limits


@function_check(INVALID_METADATA)
def too_few_arguments(function: Function) -> Findings:
    """Once LLVM turns these calls into records, it discards the debug info instead."""
    module = function.module
    if module.release in features.DEBUG_RECORDS or "dbg" not in function.header.chunk.text:
        return
    for call, (callee, records) in planned(function.all(ast.Call), readings):
        if callee is None or call.slots[callee] in records or not is_verified(module):
            continue
        if problem := arity_problem(call, call.slots[callee]):
            yield INVALID_METADATA.at(*problem)


@function_check(INVALID_METADATA, when=having(ast.DebugRecord))
def mixed_styles(function: Function) -> Findings:
    if not any(is_sound(record.form) for record in function.by_kind.get(ast.DebugRecord, ())):
        return
    module = function.module
    if any(module.lookup(name) for name in DEBUG_INTRINSICS):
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
    calls = (call for call in function.all(ast.Call) if call.callee_name in DEBUG_INTRINSICS)
    return next((call.span(call.node.callee) for call in calls), None)
