"""What the nodes of the simpler attachments must hold."""

import math
import struct
from collections.abc import Callable
from functools import cache
from itertools import starmap

from ll_lsp.analysis import tbaa
from ll_lsp.checking.metadata import Fault, Faults, named_fault
from ll_lsp.llvm import ALL, features, types
from ll_lsp.model import as_kind
from ll_lsp.model.attributes import function_attributes
from ll_lsp.model.metadata.nodes import STRING, TUPLE, Metadata, definition, global_behind
from ll_lsp.syntax import Form, Statement, ast, per_form

_CAPTURES = ("address_is_null", "address", "read_provenance", "provenance")
_VISITED_FIRST = ("!DILocation", "!DISubprogram", "!DICompileUnit")
_AMDGPU = ("amdgcn", "amdgpu", "r600")
_ALIGNMENT_LIMITS = {29: ALL - features.LARGE_ALIGNMENTS, 32: features.LARGE_ALIGNMENTS}


@cache
def as_tuple(check: Callable[[Metadata], Faults]) -> Callable[[Metadata], Faults]:
    """The same check, for a node that may turn out to be a specialised one."""

    def checked(node: Metadata) -> Faults:
        is_empty_list = not node.has_fields and check in (scope_list, access_groups, callee_types)
        if node.kind == TUPLE or check in (loop, no_location, empty, nonnull):
            yield from check(node)
        elif not is_empty_list:
            yield Fault(node.home, f"this must be a tuple, not {node.described}")

    return checked


def access_tag(node: Metadata) -> Faults:
    return starmap(Fault, tbaa.attached_tag(node))


def empty(node: Metadata) -> Faults:
    if node.operands or node.has_fields:
        yield Fault(node.home, "this node must be empty")


def nonnull(node: Metadata) -> Faults:
    return (fault._replace(releases=features.NONNULL_CHECK) for fault in empty(node))


def one_integer(node: Metadata, bits: int = 64) -> Faults:
    operands = node.operands
    if len(operands) != 1 or operands[0].integer is None or operands[0].bits != bits:
        yield Fault(node.home, f"this node must hold one `i{bits}`")


def alignment(node: Metadata) -> Faults:
    yield from one_integer(node)
    (operand,) = node.operands
    value = operand.integer or 0
    if value.bit_count() != 1:
        yield Fault(operand.span, "this must be a power of two")
    for exponent, releases in _ALIGNMENT_LIMITS.items():
        if value > 1 << exponent:
            yield Fault(operand.span, f"this can be at most {1 << exponent}", releases)


def accuracy(node: Metadata) -> Faults:
    operands = node.operands
    value = operands[0].value if len(operands) == 1 else None
    if value is None or value.type is not types.FLOAT:
        yield Fault(node.home, "this node must hold one `float`")
    elif isinstance(value, ast.Keyword) or (
        isinstance(value, ast.Float) and not _is_positive(value.text)
    ):
        yield Fault(operands[0].span, "this must be a finite number above zero")


def _is_positive(text: str) -> bool:
    try:
        is_bits = text.startswith("0x")
        number = struct.unpack(">d", int(text, 16).to_bytes(8))[0] if is_bits else float(text)
    except (ValueError, OverflowError):
        return True  # Whether this is a `float` at all is for the rules on constants.
    return bool(0 < number < math.inf)


def annotation(node: Metadata) -> Faults:
    if not node.operands:
        yield Fault(node.home, "this node cannot be empty")
    for operand in node.operands:
        if operand.kind == TUPLE and _all_strings(operand):
            yield Fault(operand.span, "this must be a string", ALL - features.ANNOTATION_TUPLES)
        elif operand.kind != STRING:
            yield Fault(operand.span, "this must be a string or a tuple of strings")


def _all_strings(node: Metadata) -> bool:
    return all(operand.kind == STRING for operand in node.operands)


def scope_list(node: Metadata) -> Faults:
    assert isinstance(node.node, ast.MetadataTuple)
    module, statement = node.module, node.statement
    for element in node.node.elements:
        if not isinstance(element, ast.MetadataRef):
            yield from _scope(Metadata(module, statement, element))
        elif fault := named_fault(module, _scope, statement[element]):  # Long lists share scopes.
            yield fault


def _scope(scope: Metadata) -> Faults:
    usual = scope.name and _own_references(scope.statement, 1)
    if usual and _own_references(definition(scope.module, usual[0]), 0) is not None:
        return
    if not scope.is_node:
        yield Fault(scope.span, "this must be a scope: a list of scopes holds only nodes")
    else:
        yield from _identified(scope, "a scope", "an identity, a domain", 2)
        domain = scope.operands[1]
        if not domain.is_node:
            yield Fault(domain.span, "a scope's domain must be a node")
        else:
            yield from _identified(domain, "a domain", "an identity", 1)


def _own_references(statement: Statement, count: int) -> list[str] | None:
    """The other nodes in one as LLVM makes them: itself, `count` nodes, and perhaps a name."""
    slots = _reference_slots(statement.form)
    if len(slots) != count + 1 or statement.slots[slots[0]] != statement.slots[0]:
        return None
    return [statement.slots[slot] for slot in slots[1:]]


@per_form
def _reference_slots(form: Form) -> list[int]:
    """Those of a tuple that holds only names of nodes, and then at most a string."""
    node = form.node.metadata if isinstance(form.node, ast.MetadataDefinition) else None
    elements = list(node.elements) if isinstance(node, ast.MetadataTuple) else []
    if elements and isinstance(elements[-1], ast.MetadataString):
        elements.pop()
    slots = [each.slot for each in elements if isinstance(each, ast.MetadataRef)]
    return slots if len(slots) == len(elements) else []


def _identified(node: Metadata, what: str, parts: str, count: int) -> Faults:
    operands = node.operands
    if len(operands) not in (count, count + 1):
        yield Fault(node.home, f"{what} must hold {parts} and at most a name besides")
    elif operands[0].key != node.key and operands[0].kind != STRING:
        yield Fault(operands[0].span, f"{what} must start with itself or with a string")
    elif operands[count:] and operands[count].kind != STRING:
        yield Fault(operands[count].span, f"the name of {what} must be a string")


def access_groups(node: Metadata) -> Faults:
    for group in node.operands:
        if not group.is_distinct or group.operands:
            yield Fault(group.span, "this must be an access group, which is `distinct !{}`")


def relaxation_tags(node: Metadata) -> Faults:
    for tag in () if _is_tag(node) else node.operands:
        if not _is_tag(tag):
            yield Fault(tag.span, "this must be a tag, which is a tuple of two strings")


def _is_tag(node: Metadata) -> bool:
    return len(node.operands) == 2 and _all_strings(node)


def callee_types(node: Metadata) -> Faults:
    for entry in node.operands:
        parts = entry.operands
        if node.module.release in features.CALLGRAPH_METADATA:
            if len(parts) != 1 or parts[0].kind != STRING:
                yield Fault(entry.span, "this must be a tuple of one type's name")
        elif len(parts) != 2 or parts[0].integer != 0:
            yield Fault(entry.span, "this must be a tuple of the offset 0 and a type's name")
        elif not (parts[1].string or "").endswith(".generalized"):
            yield Fault(parts[1].span, "this must be a type's name that ends in `.generalized`")


def allocation_token(node: Metadata) -> Faults:
    parts = node.operands
    if len(parts) != 2 or parts[0].kind != STRING or parts[1].integer is None:
        yield Fault(node.home, "this node must hold a string and an integer")


def captures(node: Metadata) -> Faults:
    if not node.operands:
        yield Fault(node.home, "this node cannot be empty")
    for operand in node.operands:
        if operand.string not in _CAPTURES:
            choices = ", ".join(f'`!"{name}"`' for name in _CAPTURES)
            yield Fault(operand.span, f"this must be one of {choices}")


def loop(node: Metadata) -> Faults:
    for option in node.operands:
        parts = option.operands
        if not parts or parts[0].string != "llvm.loop.estimated_trip_count":
            continue
        if len(parts) != 2 or not 0 < parts[1].bits <= 32:
            yield Fault(option.home, "an estimated trip count is one integer of at most 32 bits")


def no_location(node: Metadata) -> Faults:
    pending, seen = [node], {node.key}
    while pending:
        current = pending.pop()
        operands = current.operands or _nodes_in_fields(current)
        if operands and operands[0].key == current.key:
            continue  # It may be a loop's node, which LLVM can come to first through `!llvm.loop`.
        for operand in operands:
            if operand.kind == "!DILocation":
                message = "this cannot be a location; only `!llvm.loop` holds those"
                yield Fault(operand.span, message)
            elif operand.is_node and operand.key not in seen:
                seen.add(operand.key)
                pending.append(operand)


def _nodes_in_fields(node: Metadata) -> list[Metadata]:
    """A debug node's tuples and locations. LLVM comes to the rest through `!dbg` first."""
    if not isinstance(node.node, ast.SpecialisedNode) or node.kind in _VISITED_FIRST:
        return []
    values = (value for field in node.node.fields for value in field.values)
    held = (Metadata(node.module, node.statement, v) for v in values if isinstance(v, ast.Metadata))
    return [each for each in held if each.kind in (TUPLE, "!DILocation")]


def one_pointer(node: Metadata) -> Faults:
    operands = node.operands
    value = operands[0].value if len(operands) == 1 else None
    if value is None or not isinstance(value.type, types.PointerType):
        yield Fault(node.home, "this node must hold one pointer to a global")


def other_global(node: Metadata, owner: Statement) -> Faults:
    assert isinstance(owner.node, ast.Global)
    name = owner[owner.node.name]
    if node.operands and global_behind(node.operands[0], aliases=True) == name:
        yield Fault(node.span, f"this must name a global other than `{name}` itself")


def work_group_size(node: Metadata, owner: Statement) -> Faults:
    module, sizes = node.module, [operand.integer for operand in node.operands]
    header = as_kind(owner, ast.FunctionHeader)
    if not header or not module.triple.startswith(_AMDGPU) or len(sizes) != 3 or None in sizes:
        return
    total, key = math.prod(size or 0 for size in sizes), "amdgpu-flat-work-group-size"
    given = function_attributes(module, header).string(key)
    limits = [limit.strip() for limit in (given.value or "").split(",")] if given else []
    if limits != [str(total)] * 2:
        yield Fault(node.span, f'with this size, the function needs `"{key}"="{total},{total}"`')
