"""Nodes that LLVM's parser refuses, and their fixes.

What shows in a form is found by `model.metadata.parsing`, as no other rule may read such a node.
"""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from ll_lsp.checking.checks import Findings, chunk_check, form_check, statement_check
from ll_lsp.checking.finding import Finding, Fix, Related
from ll_lsp.checking.fixes.spelling import respellings
from ll_lsp.edit.changes import Edit
from ll_lsp.llvm.metadata import LIMITS, Field, node_kinds, words
from ll_lsp.model import Module
from ll_lsp.model.metadata.fields import ParseError, out_of_range
from ll_lsp.model.metadata.parsing import (
    field_values,
    has_word,
    must_be_distinct,
    not_distinct,
    parse_errors,
)
from ll_lsp.model.plans import planned_groups
from ll_lsp.rules.verify.invalid_metadata.rule import INVALID_METADATA
from ll_lsp.syntax import ast
from ll_lsp.syntax.chunks import Chunk
from ll_lsp.syntax.statement import Form, Statement, per_form

_BLANKS = {"node": "null", "string": '""', "u32": "0", "integer": "0"}


@form_check(INVALID_METADATA, on=Form)
def readable(module: Module, form: Form) -> Findings:
    return [_finding(form, error) for error in parse_errors(form)]


def _finding(form: Form, error: ParseError) -> Finding:
    return INVALID_METADATA.at(
        error.place,
        error.message,
        releases=error.releases,
        related=[Related(error.earlier, "it is first given here")] if error.earlier else [],
        fixes=partial(_fixes, form.node, error),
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
def numeric_definition(
    module: Module, statement: Statement, node: ast.MetadataDefinition
) -> Findings:
    held = node.metadata
    assert isinstance(held, ast.SpecialisedNode)
    flags = field_values(held, "spFlags")[0]
    assert isinstance(flags, ast.NumberSlot)
    if statement.number(flags) & words()["DISPFlag"]["DISPFlagDefinition"].value:
        yield _finding(statement.form, not_distinct(statement.form, held))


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


@chunk_check(INVALID_METADATA)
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
