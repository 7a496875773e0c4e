"""Metadata that LLVM's parser refuses: unknown nodes, and operands where they may not be."""

from collections.abc import Iterator

from ll_lsp.llvm import DEFAULT, features, types
from ll_lsp.llvm.metadata import DEBUG_RECORDS, LIMITS, expression_words, node_kinds
from ll_lsp.model.metadata.fields import POSITIONAL, ParseError, field_errors, is_signed
from ll_lsp.syntax import Form, ast, per_form

_NODES = (ast.MetadataRef, ast.MetadataTuple, ast.SpecialisedNode)


@per_form
def is_sound(form: Form) -> bool:
    """Whether the metadata means what it says. If not, that is reported, and nothing else is."""
    if any(DEFAULT in fault.releases for fault in parse_errors(form)):
        return False
    return not any(_is_mistyped(m.value) for m in form.all(ast.ValueMetadata))


def _is_mistyped(value: ast.Value) -> bool:
    if isinstance(value, ast.Integer):
        return not isinstance(value.type, types.IntType)
    if isinstance(value, ast.Float):
        return not isinstance(value.type, types.FloatType)
    if isinstance(value, ast.Keyword) and value.text in ("true", "false"):
        return value.type is not types.I1
    return isinstance(value, ast.Placeholder)


_OF_METADATA = (ast.Metadata, ast.DebugRecord, ast.NamedMetadata)


@per_form
def parse_errors(form: Form) -> list[ParseError]:
    faults: list[ParseError] = []
    for node in form.nodes:
        if not isinstance(node, _OF_METADATA):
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
            faults.append(ParseError(node, "a value in metadata cannot be `metadata`"))
    return faults


def _specialised(form: Form, node: ast.SpecialisedNode) -> Iterator[ParseError]:
    name = node.kind.text
    kind = node_kinds().get(name)
    if kind is None:
        message = f"`{name}` is not a kind of node"
        yield ParseError(node.kind, message, misspelt=(name, node_kinds()))
        return
    if name not in POSITIONAL:
        yield from field_errors(form, node, kind)
        yield from _locals_among(tuple(field.values[0] for field in node.fields))
        if not _is_distinct(form, node) and must_be_distinct(node):
            yield not_distinct(form, node)
        return
    for field in node.fields:
        if field.name or len(field.values) > 1:
            yield ParseError(field, f"`{name}` takes plain operands, without names or `|`")
        elif name == "!DIExpression":
            yield from _expression_operand(form, field.values[0])
        elif not isinstance(field.values[0], ast.ValueMetadata):
            yield ParseError(field, "`!DIArgList` takes typed values, such as `i32 %x`")
    if name == "!DIArgList":
        yield from _argument_list(form, node)


def _expression_operand(form: Form, operand: ast.Node) -> Iterator[ParseError]:
    if isinstance(operand, ast.Word) and operand.type == "WORD":
        if operand.text not in expression_words():
            message = f"`{operand.text}` is not a DWARF operation"
            yield ParseError(operand, message, misspelt=(operand.text, expression_words()))
    elif not isinstance(operand, ast.Number):
        yield ParseError(operand, "`!DIExpression` takes `DW_OP_` words and integers")
    elif is_signed(form, operand) or operand.value > LIMITS["u64"][1]:
        fits = LIMITS["i64"][0] <= operand.value <= LIMITS["i64"][1]
        message = "the integers of a `!DIExpression` are unsigned and have 64 bits"
        yield ParseError(operand, message, meant=str(operand.value % (1 << 64)) if fits else "")


def _argument_list(form: Form, node: ast.SpecialisedNode) -> Iterator[ParseError]:
    message = "`!DIArgList` can only be written in place, as an operand of a call or debug record"
    owned: list[ast.Metadata] = [owner.metadata for owner in form.all(ast.MetadataDefinition)]
    owned += [attachment.metadata for attachment in form.all(ast.Attachment)]
    operands = [value.metadata for value in form.all(ast.MetadataValue)]
    operands += form.node.operands if isinstance(form.node, ast.DebugRecord) else ()
    has_locals = any(_locals_among(tuple(field.values[0] for field in node.fields)))
    if node not in operands and has_locals:
        yield ParseError(node.kind, message)
    elif node in owned:
        yield ParseError(node.kind, message, features.ARG_LIST_IS_NO_NODE)


def _locals_among(operands: tuple[ast.Node, ...]) -> Iterator[ParseError]:
    for operand in operands:
        if isinstance(operand, ast.ValueMetadata) and isinstance(operand.value, ast.LocalRef):
            message = "a node belongs to the module, so it cannot hold a function's local value"
            yield ParseError(operand.value, message)


def _named(node: ast.NamedMetadata) -> Iterator[ParseError]:
    for operand in node.operands:
        is_expression = isinstance(operand, ast.SpecialisedNode) and (
            operand.kind.text == "!DIExpression" or operand.kind.text not in node_kinds()
        )
        if not is_expression and not isinstance(operand, ast.MetadataRef):
            message = "named metadata lists nodes by number: define this one as `!N = …`"
            yield ParseError(operand, message)


def _record(node: ast.DebugRecord) -> Iterator[ParseError]:
    name = node.kind.text
    roles = DEBUG_RECORDS[name]
    if len(roles) != len(node.operands):
        message = f"`{name}` takes {len(roles)} operands: {', '.join(roles)}"
        yield ParseError(node.kind, message)
    else:
        for role, operand in zip(roles, node.operands, strict=True):
            if role in ("value", "address") or isinstance(operand, _NODES):
                continue
            if not (isinstance(operand, ast.ValueMetadata) and _is_mistyped(operand.value)):
                yield ParseError(operand, f"the {role} of `{name}` must be a node")


def _is_distinct(form: Form, node: ast.SpecialisedNode) -> bool:
    owner = form.node
    if not isinstance(owner, ast.MetadataDefinition):
        return False
    return owner.metadata is node and bool(owner.distinct)


def field_values(node: ast.SpecialisedNode, name: str) -> tuple[ast.Node, ...]:
    return next((f.values for f in node.fields if f.name and f.name.text == name), ())


def has_word(node: ast.SpecialisedNode, name: str, word: str) -> bool:
    values = field_values(node, name)
    return any(isinstance(value, ast.Word) and value.text == word for value in values)


def must_be_distinct(node: ast.SpecialisedNode) -> bool:
    if node.kind.text != "!DISubprogram":
        return node.kind.text in ("!DICompileUnit", "!DIAssignID")
    if field_values(node, "spFlags"):
        return has_word(node, "spFlags", "DISPFlagDefinition")
    if field_values(node, "isDefinition"):
        return has_word(node, "isDefinition", "true")
    fields = node_kinds()[node.kind.text].fields
    return all(field.name and field.name.text in fields for field in node.fields)


def not_distinct(form: Form, node: ast.SpecialisedNode) -> ParseError:
    what = f"a `{node.kind.text}`"
    if node.kind.text == "!DISubprogram":
        what += " that is a definition"
    if not isinstance(form.node, ast.MetadataDefinition) or form.node.metadata is not node:
        return ParseError(node.kind, f"{what} must be defined as `!N = distinct …`")
    return ParseError(node.kind, f"{what} must be `distinct`", lacks_distinct=True)
