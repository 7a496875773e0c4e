"""Numbered values, blocks and nodes that are out of sequence.

Mirrors `LLParser::PerFunctionState::setInstName` and `defineBB`.
"""

from ll_lsp.checking import Findings, Related, Rule, Severity, chunk_check, function_check
from ll_lsp.checking.fixes.numbering import renumbering_fixes
from ll_lsp.llvm import ALL, features
from ll_lsp.model import Block, Function, Local, Module
from ll_lsp.model.bindings import locals_in_order
from ll_lsp.model.bodies import HIGHEST_NUMBER
from ll_lsp.syntax import Chunk, ast, names

NUMBERING = Rule(
    "numbering",
    Severity.ERROR,
    "Reports a numbered value or block that is out of sequence.",
    why="Unnamed parameters, blocks and results share one count from `%0`, and an entry block or a "
    "result without a name takes a number too. LLVM refuses a number that is too low, and before "
    "LLVM 18 one that is too high.",
    bad="define i32 @f(i32 %0) {\n  %1 = add i32 %0, 1\n  ret i32 %1\n}",
    good="define i32 @f(i32 %0) {\n  %2 = add i32 %0, 1\n  ret i32 %2\n}",
    fix="Renumbers the function. A dangling use whose number is needed becomes `%deleted.N`. Safe "
    "where no name is defined twice and no use dangles.",
)


@function_check(NUMBERING)
def local_numbers(function: Function) -> Findings:
    for local, expected in function.misnumbered:
        number = int((local.name or "")[1:])
        too_low = number < expected
        is_gap = not too_low and number <= HIGHEST_NUMBER
        message = f"`{local.name}` is out of sequence: the next number is `%{expected}`"
        holder = _implicit_holder(function, local) if too_low else None
        what = "block" if isinstance(holder, Block) else "value"
        note = f"this unnamed {what} takes `{holder.name}`" if holder else ""
        yield NUMBERING.at(
            local.name_span,
            message + (f", because an unnamed {what} takes `{holder.name}`" if holder else ""),
            releases=ALL - features.NUMBERING_GAPS if is_gap else ALL,
            related=[Related(holder.name_span, note)] if holder else [],
            fixes=lambda: renumbering_fixes(function),
        )


def _implicit_holder(function: Function, local: Local) -> Local | None:
    if len(function.misnumbered) > 20:
        return None
    holders = (other for other in locals_in_order(function) if other.name == local.name)
    return next((other for other in holders if not other.name_node), None)


@chunk_check(NUMBERING)
def node_numbers(module: Module, chunk: Chunk) -> Findings:
    for entity in module.section(chunk).entities:
        if entity.slots and len(entity.slots[0]) > 10 and isinstance(entity.node, ast.Definition):
            name = entity[entity.node.name]
            if name[0] == "!" and names.is_numbered(name) and int(name[1:]) > HIGHEST_NUMBER:
                message = f"a node's number is at most {HIGHEST_NUMBER}"
                yield NUMBERING.at(entity.span(entity.node.name), message)
