"""How calls connect to bodies: directly, through known pointers, or through a broker."""

from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from ll_lsp.analysis.call_targets import Targets, targets_of
from ll_lsp.analysis.pointers import name_of
from ll_lsp.analysis.values import origin_of
from ll_lsp.model import Header, Instruction, Module, as_kind
from ll_lsp.model.value_types import constant_index
from ll_lsp.syntax import Form, Statement, ast, per_form
from ll_lsp.syntax.statement import outermost_values

Call = Instruction[ast.Call]


class Site(NamedTuple):
    """One way in which a call enters a function."""

    call: Call
    callee: Header | None
    """None if we cannot tell which."""
    pointer: ast.Value
    """The operand that names it."""
    arguments: tuple[ast.Argument | None, ...]
    """By the callee's positions. None for one that a broker makes up."""

    @property
    def is_callback(self) -> bool:
        return self.pointer is not self.call.node.callee

    @property
    def bodiless(self) -> str | None:
        """The callee's name, if it is only declared or, as in a pasted function, not even that."""
        if self.callee:
            return name_of(self.callee) if self.callee.node.is_declaration else None
        name = "" if self.is_callback else self.call.callee_name
        return name if name and not self.call.module.lookup(name) else None


def sites_of(call: Call) -> list[Site]:
    node = call.node
    targets = _targets(call)
    sites = [Site(call, header, node.callee, node.arguments) for header in targets.headers]
    if not targets.complete:
        sites.append(Site(call, None, node.callee, node.arguments))
    for header in targets.headers:
        sites += _callbacks(call, header)
    return sites


def _targets(call: Call) -> Targets:
    if callee := call.callee:
        return Targets([callee.header], not callee.replaceable)
    if header := _function_in(call, call.node.callee):
        return Targets([header], True)
    return targets_of(call)


def _function_in(call: Call, value: ast.Value) -> Header | None:
    return as_kind(origin_of(call, value).base, ast.FunctionHeader)


def _callbacks(call: Call, broker: Header) -> Iterator[Site]:
    """Each `!callback` entry is the callee's position, its arguments' positions, and a flag."""
    arguments = call.node.arguments

    def argument(index: int | None) -> ast.Argument | None:
        return arguments[index] if index is not None and 0 <= index < len(arguments) else None

    for attachment in broker.node.attachments:
        if attachment.kind.text != "!callback" or not broker.node.is_declaration:
            continue
        for entry in _elements(call.module, broker, attachment.metadata):
            numbers = [
                constant_index(element.value) if isinstance(element, ast.ValueMetadata) else None
                for _, element in _elements(call.module, *entry)
            ]
            if len(numbers) < 2 or (pointer := argument(numbers[0])) is None:
                continue
            passed = [argument(index) for index in numbers[1:-1]]
            if numbers[-1]:
                passed += arguments[len(broker.node.parameters) :]
            callee = _function_in(call, pointer.value)
            yield Site(call, callee, pointer.value, tuple(passed))


def _elements(
    module: Module, holder: Statement, metadata: ast.Metadata
) -> list[tuple[Statement, ast.Metadata]]:
    if isinstance(metadata, ast.MetadataRef) and (
        definition := module.find(holder[metadata], ast.MetadataDefinition)
    ):
        holder, metadata = definition, definition.node.metadata
    elements = metadata.elements if isinstance(metadata, ast.MetadataTuple) else ()
    return [(holder, element) for element in elements]


@per_form
def operands_by_global(form: Form) -> list[tuple[ast.GlobalRef, ast.Value]]:
    """Each mention of a global, with the whole operand that it is part of."""
    outermost = outermost_values(form.all(ast.Value))
    starts = [value.start for value in outermost]
    references = form.all(ast.GlobalRef)
    return [(ref, outermost[bisect_right(starts, ref.start) - 1]) for ref in references]
