"""Moves an instruction to a loop's preheader, which it makes if there is none."""

from collections.abc import Iterator

from ll_lsp.analysis.loops import Loop
from ll_lsp.analysis.speculation import KEPT_METADATA
from ll_lsp.edit import edits
from ll_lsp.edit.changes import Change, Edit, removal
from ll_lsp.edit.naming import fresh_name
from ll_lsp.edit.printing import edited
from ll_lsp.model import Instruction
from ll_lsp.syntax import ast, names


def has_room(loop: Loop) -> bool:
    """A new preheader takes over the header's phi entries from outside, so none may be missing."""
    function = loop.header.function
    return loop.preheader is not None or all(
        {function.block(phi, entry.block) for entry in phi.node.entries}.issuperset(loop.entries)
        for phi in loop.header.phis
    )


def hoisted(instruction: Instruction, loop: Loop, is_speculative: bool) -> list[Change]:
    node, name = instruction.node, instruction.name
    assert isinstance(node, ast.Instruction)
    lost = [a for a in node.attachments if is_speculative and a.kind.text not in KEPT_METADATA]
    inner = [Edit(instruction.span(attachment), "") for attachment in lost]
    if name and names.is_numbered(name):
        name = fresh_name(instruction.function, name, "hoisted")
        if node.result:
            inner.append(Edit(instruction.span(node.result), name))
        else:
            inner.append(Edit(instruction.span().before, f"{name} = "))
    line = edited(instruction.span(), inner)
    if preheader := loop.preheader:
        return [removal(instruction, name), edits.insert_before(preheader.instructions[-1], line)]
    return [removal(instruction, name), *_in_new_preheader(loop, line)]


def _in_new_preheader(loop: Loop, line: str) -> Iterator[Edit]:
    header, entries = loop.header, loop.entries
    function, taken = header.function, set[str]()
    name, lines = fresh_name(function, header.name, "preheader", taken), []
    for entry in entries:
        for operand in entry.instructions[-1].operands:
            if operand.definition is header:
                yield Edit(operand.span, name)
    for phi in header.phis:
        first, *others = [e for e in phi.node.entries if function.block(phi, e.block) in entries]
        value = phi.text(first.value)
        if others:
            value = fresh_name(function, phi.name or "", "initial", taken)
            incoming = ", ".join(map(phi.text, (first, *others)))
            lines.append(f"{value} = phi {phi.text(phi.node.type_ref)} {incoming}")
            yield from edits.remove_items(phi, phi.node.entries, others)
        yield Edit(phi.span(first), f"[ {value}, {name} ]")
    body = "".join(f"  {each}\n" for each in (*lines, line, f"br label {header.name}"))
    yield Edit(edits.above(header.label or header.first_statement), f"{name[1:]}:\n{body}\n")
