"""Puts a function around instructions that were pasted without one."""

from collections.abc import Callable, Container, Iterator

from ll_lsp.edit import Edit, edits
from ll_lsp.llvm.types import LABEL, VOID
from ll_lsp.model import Function, Instruction, Module, functions_in
from ll_lsp.store.excerpts import Excerpt
from ll_lsp.syntax import Span, Statement, ast, names

_NEED_UNWINDING = (ast.LandingPad, ast.FuncletPad, ast.FuncletRet, ast.CatchSwitch, ast.Resume)


def can_wrap(module: Module) -> bool:
    """Whether the instructions can follow each other, with a new block for each that they name."""
    (function,) = functions_in(module, module.chunks[0])
    kept = _distinct(function)
    blocks = [name for each in kept for name in _blocks_named(each)]
    return not (
        any(block.label for block in function.blocks)
        or function.all((*_NEED_UNWINDING, ast.Broken))
        or any(each.opcode == "invoke" for each in kept)
        or any(map(_terminates, kept[:-1]))
        or len(blocks) > len(set(blocks))
        or any(isinstance(local, Instruction) for local in function.redefinitions if local in kept)
    )


def wrapped(module: Module, gone: Container[object], named: Callable[[str], str]) -> Iterator[Edit]:
    """`gone` are the statements that other edits remove, and `named` replaces a number."""
    section = module.section(module.chunks[0])
    if not isinstance(section, Excerpt):
        return
    (function,) = functions_in(module, section.chunk)
    kept = [each for each in _distinct(function) if each not in gone]
    first, last = function.statements[0], function.statements[-1]
    defined = {each[each.name_node] for each in kept if each.name_node}
    parameters = {
        each[use]: use.type or "ptr"
        for each in kept
        for use in each.form.local_uses
        if each[use] not in defined and use.type is not LABEL
    }
    result = next((each.node.type_ref.type for each in function.all(ast.Ret)), VOID)
    listed = ", ".join(f"{type_} {named(name)}" for name, type_ in parameters.items())
    yield Edit(edits.above(first), f"define {result} @pasted({listed}) {{\npasted.entry:\n")
    nodes = [entity for entity in section.entities[1:] if entity not in gone]
    moved = [node for node in nodes if node.span().start < last.span().start]
    yield from map(edits.remove_statement, moved)
    for each in kept:
        if isinstance(each.node, ast.Phi):
            yield Edit(edits.above(each), _edges_into(each, named))
        for node in (*filter(None, [each.name_node]), *each.form.local_uses):
            if names.is_numbered(each[node]):
                yield Edit(each.span(node), named(each[node]))
    if kept and _terminates(kept[-1]):
        ending = [f"{named(name)[1:]}:\n  unreachable" for name in _blocks_named(kept[-1])]
    else:
        ending = ["  ret void"]
    yield _below(last, [*ending, "}", *(node.text() for node in moved)])
    repeats = [each for each in function.statements if each not in kept and each not in gone]
    yield from _commented_out([*section.prose, *repeats])


def _below(statement: Statement, lines: list[str]) -> Edit:
    """It goes on the next line, since another edit may remove the statement's own."""
    chunk = statement.chunk
    end = chunk.line_end(statement.span().end)
    at = min(end + 1, len(chunk.text))
    return Edit(Span(chunk, at, at), "\n" * (at == end) + "".join(f"{line}\n" for line in lines))


def _distinct(function: Function) -> list[Instruction]:
    """Several messages may print one instruction."""
    firsts: dict[str, Instruction] = {}
    for each in function.statements:
        firsts.setdefault(each.text(), each)
    return list(firsts.values())


def _terminates(statement: Statement) -> bool:
    return isinstance(statement.node, ast.Instruction) and statement.node.is_terminator


def _blocks_named(instruction: Instruction) -> list[str]:
    uses = instruction.form.local_uses
    return list(dict.fromkeys(instruction[use] for use in uses if use.type is LABEL))


def _edges_into(phi: Instruction, named: Callable[[str], str]) -> str:
    """Ends the block so far, and reaches a new one from each block that the phi names."""
    blocks, join = [named(name) for name in _blocks_named(phi)], f"pasted.join{phi.index}"
    cases = " ".join(f"i32 {index}, label {name}" for index, name in enumerate(blocks[1:]))
    lines = [f"  switch i32 0, label {blocks[0] if blocks else '%' + join} [{cases}]"]
    lines += [f"{name[1:]}:\n  br label %{join}" for name in blocks]
    return "".join(f"{line}\n" for line in [*lines, f"{join}:"])


def _commented_out(statements: list[Statement]) -> Iterator[Edit]:
    starts = set()
    for span in (each.span() for each in statements):
        at = span.chunk.line_start(span.start)
        while at < span.end:
            starts.add((span.chunk, at))
            at = span.chunk.line_end(at) + 1
    return (Edit(Span(chunk, at, at), "; ") for chunk, at in starts)
