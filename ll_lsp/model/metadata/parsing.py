"""Metadata that LLVM's parser refuses: unknown nodes, and operands where they may not be."""

from collections.abc import Iterator

from ll_lsp.checking.checks import Findings, form_check, statement_check
from ll_lsp.checking.finding import Finding, Fix
from ll_lsp.edit.changes import Edit
from ll_lsp.llvm import features, types
from ll_lsp.llvm.metadata import DEBUG_RECORDS, LIMITS, expression_words, node_kinds, words
from ll_lsp.llvm.releases import NEWEST
from ll_lsp.model.metadata.fields import POSITIONAL, field_faults, is_signed, offer, respellings
from ll_lsp.model.module import Module
from ll_lsp.rules.metadata.codes import INVALID_METADATA
from ll_lsp.syntax import ast
from ll_lsp.syntax.statement import Form, Statement, per_form

_NODES = (ast.MetadataRef, ast.MetadataTuple, ast.SpecialisedNode)


@form_check(INVALID_METADATA, on=Form)
def readable(module: Module, form: Form) -> Findings:
    return _faults(form)


@per_form
def is_sound(form: Form) -> bool:
    """Whether the metadata means what it says. If not, that is reported, and nothing else is."""
    if any(NEWEST in fault.releases for fault in _faults(form)):
        return False
    quoted = any(field.name and field.name.slot >= 0 for field in form.all(ast.Field))
    return not quoted and not any(_is_mistyped(m.value) for m in form.all(ast.ValueMetadata))


def _is_mistyped(value: ast.Value) -> bool:
    if isinstance(value, ast.Integer):
        return not isinstance(value.type, types.IntType)
    if isinstance(value, ast.Float):
        return not isinstance(value.type, types.FloatType)
    if isinstance(value, ast.Keyword) and value.text in ("true", "false"):
        return value.type is not types.I1
    return isinstance(value, ast.Placeholder)


@per_form
def _faults(form: Form) -> list[Finding]:
    faults: list[Finding] = []
    for node in form.nodes:
        if not isinstance(node, ast.Metadata | ast.DebugRecord | ast.NamedMetadata):
            continue
        if isinstance(node, ast.SpecialisedNode):
            faults += _specialised(form, node)
        elif isinstance(node, ast.MetadataTuple):
            faults += _locals_among(node.elements)
        elif isinstance(node, ast.DebugRecord):
            faults += _record(node)
        elif isinstance(node, ast.NamedMetadata):
            faults += _named(node)
        elif isinstance(node, ast.ValueMetadata) and node.value.type is types.METADATA:
            faults.append(INVALID_METADATA.at(node, "a value in metadata cannot be `metadata`"))
    return faults


def _specialised(form: Form, node: ast.SpecialisedNode) -> Iterator[Finding]:
    name = node.kind.text
    kind = node_kinds().get(name)
    if kind is None:
        fixes = respellings(node.kind, name, node_kinds())
        yield INVALID_METADATA.at(node.kind, f"`{name}` is not a kind of node", fixes=fixes)
        return
    if name not in POSITIONAL:
        yield from field_faults(form, node, kind)
        yield from _locals_among(tuple(field.values[0] for field in node.fields))
        if not _is_distinct(form, node) and _must_be_distinct(node):
            yield _not_distinct(form, node)
        return
    for field in node.fields:
        if field.name or len(field.values) > 1:
            yield INVALID_METADATA.at(field, f"`{name}` takes plain operands, without names or `|`")
        elif name == "!DIExpression":
            yield from _expression_operand(form, field.values[0])
        elif not isinstance(field.values[0], ast.ValueMetadata):
            yield INVALID_METADATA.at(field, "`!DIArgList` takes typed values, such as `i32 %x`")
    if name == "!DIArgList":
        yield from _argument_list(form, node)


def _expression_operand(form: Form, operand: ast.Node) -> Iterator[Finding]:
    if isinstance(operand, ast.Word) and operand.type == "WORD":
        if operand.text not in expression_words():
            fixes = respellings(operand, operand.text, expression_words())
            message = f"`{operand.text}` is not a DWARF operation"
            yield INVALID_METADATA.at(operand, message, fixes=fixes)
    elif not isinstance(operand, ast.Number):
        yield INVALID_METADATA.at(operand, "`!DIExpression` takes `DW_OP_` words and integers")
    elif is_signed(form, operand) or operand.value > LIMITS["u64"][1]:
        unsigned = str(operand.value % (1 << 64))
        fix = Fix(f"Change to `{unsigned}`", [Edit(operand, unsigned)])
        yield INVALID_METADATA.at(
            operand,
            "the integers of a `!DIExpression` are unsigned and have 64 bits",
            fixes=offer(fix) if LIMITS["i64"][0] <= operand.value <= LIMITS["i64"][1] else None,
        )


def _argument_list(form: Form, node: ast.SpecialisedNode) -> Iterator[Finding]:
    message = "`!DIArgList` can only be written in place, as an operand of a call or debug record"
    owners: list[ast.MetadataDefinition | ast.Attachment] = [
        *form.all(ast.MetadataDefinition),
        *form.all(ast.Attachment),
    ]
    operands = [value.metadata for value in form.all(ast.MetadataValue)]
    operands += form.node.operands if isinstance(form.node, ast.DebugRecord) else ()
    has_locals = any(_locals_among(tuple(field.values[0] for field in node.fields)))
    if node not in operands and has_locals:
        yield INVALID_METADATA.at(node.kind, message)
    elif any(owner.metadata is node for owner in owners):
        yield INVALID_METADATA.at(node.kind, message, releases=features.ARG_LIST_IS_NO_NODE)


def _locals_among(operands: tuple[ast.Node, ...]) -> Iterator[Finding]:
    for operand in operands:
        if isinstance(operand, ast.ValueMetadata) and isinstance(operand.value, ast.LocalRef):
            message = "a node belongs to the module, so it cannot hold a function's local value"
            yield INVALID_METADATA.at(operand.value, message)


def _named(node: ast.NamedMetadata) -> Iterator[Finding]:
    for operand in node.operands:
        is_expression = isinstance(operand, ast.SpecialisedNode) and (
            operand.kind.text == "!DIExpression" or operand.kind.text not in node_kinds()
        )
        if not is_expression and not isinstance(operand, ast.MetadataRef):
            message = "named metadata lists nodes by number: define this one as `!N = …`"
            yield INVALID_METADATA.at(operand, message)


def _record(node: ast.DebugRecord) -> Iterator[Finding]:
    name = node.kind.text
    roles = DEBUG_RECORDS[name]
    if len(roles) != len(node.operands):
        message = f"`{name}` takes {len(roles)} operands: {', '.join(roles)}"
        yield INVALID_METADATA.at(node.kind, message)
    else:
        for role, operand in zip(roles, node.operands, strict=True):
            if role in ("value", "address") or isinstance(operand, _NODES):
                continue
            if not (isinstance(operand, ast.ValueMetadata) and _is_mistyped(operand.value)):
                yield INVALID_METADATA.at(operand, f"the {role} of `{name}` must be a node")


def _is_distinct(form: Form, node: ast.SpecialisedNode) -> bool:
    owner = form.node
    return (
        isinstance(owner, ast.MetadataDefinition)
        and owner.metadata is node
        and bool(owner.distinct)
    )


def _given(node: ast.SpecialisedNode, name: str) -> tuple[ast.Node, ...]:
    return next((f.values for f in node.fields if f.name and f.name.text == name), ())


def _says(node: ast.SpecialisedNode, name: str, word: str) -> bool:
    return any(isinstance(value, ast.Word) and value.text == word for value in _given(node, name))


def _must_be_distinct(node: ast.SpecialisedNode) -> bool:
    if node.kind.text != "!DISubprogram":
        return node.kind.text in ("!DICompileUnit", "!DIAssignID")
    if _given(node, "spFlags"):
        return _says(node, "spFlags", "DISPFlagDefinition")
    if _given(node, "isDefinition"):
        return _says(node, "isDefinition", "true")
    fields = node_kinds()[node.kind.text].fields
    return all(field.name and field.name.text in fields for field in node.fields)


def _not_distinct(form: Form, node: ast.SpecialisedNode) -> Finding:
    what = f"a `{node.kind.text}`"
    if node.kind.text == "!DISubprogram":
        what += " that is a definition"
    if not isinstance(form.node, ast.MetadataDefinition) or form.node.metadata is not node:
        return INVALID_METADATA.at(node.kind, f"{what} must be defined as `!N = distinct …`")
    edit = Edit(ast.between(node.start, node.start), "distinct ")
    # A subprogram that does not say is a definition to LLVM, but may be meant as a declaration.
    says = _given(node, "spFlags") or _given(node, "isDefinition")
    fix = Fix("Add `distinct`", [edit], safe=bool(says) or node.kind.text != "!DISubprogram")
    return INVALID_METADATA.at(node.kind, f"{what} must be `distinct`", fixes=offer(fix))


def _has_numeric_flags(node: ast.MetadataDefinition) -> bool:
    held = node.metadata
    if node.distinct or not isinstance(held, ast.SpecialisedNode) or _must_be_distinct(held):
        return False
    return any(isinstance(value, ast.NumberSlot) for value in _given(held, "spFlags"))


@statement_check(INVALID_METADATA, on=ast.MetadataDefinition, when=_has_numeric_flags)
def numeric_definition(
    module: Module, statement: Statement, node: ast.MetadataDefinition
) -> Findings:
    held = node.metadata
    assert isinstance(held, ast.SpecialisedNode)
    flags = _given(held, "spFlags")[0]
    assert isinstance(flags, ast.NumberSlot)
    if statement.number(flags) & words()["DISPFlag"]["DISPFlagDefinition"].value:
        yield _not_distinct(statement.form, held)


@form_check(INVALID_METADATA, on=ast.SpecialisedNode)
def negative_unsigned(module: Module, node: ast.SpecialisedNode) -> Findings:
    if node.kind.text != "!DIEnumerator" or not _says(node, "isUnsigned", "true"):
        return
    for value in _given(node, "value"):
        if isinstance(value, ast.Number) and value.value < 0:
            message = "an enumerator with `isUnsigned: true` cannot be negative"
            yield INVALID_METADATA.at(value, message)
