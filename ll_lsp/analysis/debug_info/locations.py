"""Finds a location that an instruction could borrow."""

from ll_lsp.analysis.debug_info.scopes import attached_subprogram, debug_attachment
from ll_lsp.analysis.debug_info.summaries import NodeSummaries
from ll_lsp.model import Instruction
from ll_lsp.model.metadata.parsing import is_sound
from ll_lsp.model.plans import planned
from ll_lsp.syntax import Form, ast, per_form


def location_near(instruction: Instruction) -> str | None:
    """The nearest one that suits, from the same block if possible, or else one at line 0."""
    module, function = instruction.module, instruction.function
    subprogram = attached_subprogram(module, function.header)
    if subprogram is None or subprogram.name is None:
        return None
    function_of = NodeSummaries(module).function_of

    def distance(other: Instruction) -> tuple[bool, int, bool]:
        offset = other.index - instruction.index
        return other.block is not instruction.block, abs(offset), offset < 0

    suitable = [
        (distance(other), other[location])
        for other, location in planned(function.statements, _location)
        if function_of(other[location]) == subprogram.name
    ]
    return min(suitable)[1] if suitable else f"!DILocation(line: 0, scope: {subprogram.name})"


@per_form
def _location(form: Form) -> ast.MetadataRef | None:
    node = form.node
    found = debug_attachment(node) if isinstance(node, ast.Instruction) and is_sound(form) else None
    return found.metadata if found and isinstance(found.metadata, ast.MetadataRef) else None
