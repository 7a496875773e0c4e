"""How calls connect to bodies: directly, or through a broker that calls back."""

from collections.abc import Iterator
from typing import NamedTuple

from ll_lsp.llvm.library_flows import behaviour_of
from ll_lsp.model import Callee, Instruction, Module
from ll_lsp.model.value_types import constant_index
from ll_lsp.syntax import Statement, ast

Call = Instruction[ast.Call]


class Site(NamedTuple):
    """One way in which a call enters a function."""

    call: Call
    callee: Callee | None
    """None if we cannot tell which."""
    pointer: ast.Value
    """The operand that names it."""
    arguments: tuple[ast.Argument | None, ...]
    """By the callee's positions. None for one that a broker makes up."""
    shifted: frozenset[int] = frozenset()
    """The positions at which a broker passes a pointer to somewhere in the argument's object."""

    @staticmethod
    def of(call: Call, callee: Callee | None = None) -> "Site":
        return Site(call, callee, call.node.callee, call.node.arguments)

    @property
    def is_callback(self) -> bool:
        return self.pointer is not self.call.node.callee

    @property
    def bodiless(self) -> str | None:
        """The callee's name, if it is only declared or, as in a pasted function, not even that."""
        if self.callee:
            return self.callee.name if self.callee.header.node.is_declaration else None
        name = "" if self.is_callback else self.call.callee_name
        return name if name and not self.call.module.lookup(name) else None


def callbacks(site: Site) -> Iterator[Site]:
    """The calls that a function without a body makes in turn. Their callees are left open."""
    call, broker = site.call, site.callee
    if broker is None or site.is_callback or not site.bodiless:
        return
    arguments = call.node.arguments

    def argument(index: int | None) -> ast.Argument | None:
        return arguments[index] if index is not None and 0 <= index < len(arguments) else None

    behaviour = behaviour_of(broker.name)
    if behaviour and (known := behaviour.callback):
        if pointer := argument(known.callee):
            given = tuple(map(argument, known.arguments))
            yield Site(call, None, pointer.value, given, known.shifted)
        return
    # Each `!callback` entry is the callee's position, its arguments' positions, and a flag.
    module, header = broker.module, broker.header
    for attachment in header.node.attachments:
        if attachment.kind.text != "!callback":
            continue
        for entry in _elements(module, header, attachment.metadata):
            numbers = [
                constant_index(element.value) if isinstance(element, ast.ValueMetadata) else None
                for _, element in _elements(module, *entry)
            ]
            if len(numbers) < 2 or (pointer := argument(numbers[0])) is None:
                continue
            passed = [argument(index) for index in numbers[1:-1]]
            if numbers[-1]:
                passed += arguments[len(header.node.parameters) :]
            yield Site(call, None, pointer.value, tuple(passed))


def _elements(
    module: Module, holder: Statement, metadata: ast.Metadata
) -> list[tuple[Statement, ast.Metadata]]:
    if isinstance(metadata, ast.MetadataRef) and (
        definition := module.find(holder[metadata], ast.MetadataDefinition)
    ):
        holder, metadata = definition, definition.node.metadata
    elements = metadata.elements if isinstance(metadata, ast.MetadataTuple) else ()
    return [(holder, element) for element in elements]
