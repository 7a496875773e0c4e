"""Names that are defined twice, and numbers out of sequence."""

from collections.abc import Iterator

from ll_lsp.checking.checks import Findings, chunk_check, function_check, module_check
from ll_lsp.checking.finding import Fix, Related, Rule, Severity
from ll_lsp.edit import edits
from ll_lsp.edit.changes import Renaming, Renumbering, removal
from ll_lsp.edit.naming import fresh_name
from ll_lsp.edit.values import is_pure
from ll_lsp.llvm import features
from ll_lsp.llvm.releases import ALL
from ll_lsp.model.bindings import locals_in_order
from ll_lsp.model.bodies import HIGHEST_NUMBER
from ll_lsp.model.function import Block, Function, Instruction, Local
from ll_lsp.model.module import Module
from ll_lsp.syntax import ast, names
from ll_lsp.syntax.chunks import Chunk
from ll_lsp.syntax.statement import Statement

REDEFINITION = Rule(
    "redefinition",
    Severity.ERROR,
    "Reports a name that is defined twice.",
    why="LLVM refuses to read the module. A value is assigned once; values and blocks share their "
    "function's names; and a function that is defined is not declared as well.",
    bad="define i32 @f(i32 %x) {\n  %x = add i32 %x, 1\n  ret i32 %x\n}",
    good="define i32 @f(i32 %x) {\n  %x.1 = add i32 %x, 1\n  ret i32 %x.1\n}",
    fix="Renames or renumbers the later definition, with the uses below it (unsafe: it guesses "
    "what each use means), or removes a repeated one (safe for a top-level line that is an exact "
    "copy, unless it defines a private or numbered global).",
)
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

_CANNOT_REPEAT = ("@", "%", "$", "!")


@function_check(REDEFINITION, NUMBERING)
def local_names(function: Function) -> Findings:
    for local in function.redefinitions:
        yield from _redefined(function, local)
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


@chunk_check(NUMBERING)
def node_numbers(module: Module, chunk: Chunk) -> Findings:
    for entity in module.section(chunk).entities:
        if entity.slots and len(entity.slots[0]) > 10 and isinstance(entity.node, ast.Definition):
            name = entity[entity.node.name]
            if name[0] == "!" and names.is_numbered(name) and int(name[1:]) > HIGHEST_NUMBER:
                message = f"a node's number is at most {HIGHEST_NUMBER}"
                yield NUMBERING.at(entity.span(entity.node.name), message)


def _implicit_holder(function: Function, local: Local) -> Local | None:
    if len(function.misnumbered) > 20:
        return None
    holders = (other for other in locals_in_order(function) if other.name == local.name)
    return next((other for other in holders if not other.name_node), None)


def renumbering_fixes(function: Function) -> Iterator[Fix]:
    if not function.damaged:
        # A dangling use may have been meant for a number that something is about to get.
        safe = not function.redefinitions and not function.has_dangling_uses
        yield Fix("Renumber the function", [Renumbering(function)], safe)


def _redefined(function: Function, local: Local) -> Findings:
    name = local.name or ""
    first = function.locals[name]

    def fixes() -> Iterator[Fix]:
        if isinstance(local, Instruction) and _is_copy(local, first):
            yield Fix("Remove the repeated instruction", [removal(local)])
        if names.is_numbered(name):
            yield from renumbering_fixes(function)
        elif not function.damaged:
            new = fresh_name(function, name, "")
            yield Fix(f"Rename it to `{new}`", [Renaming(function, local, new)])

    yield REDEFINITION.at(
        local.name_span,
        f"`{name}` is already defined in `{function.name}`",
        related=[Related(first.name_span, "the first definition")],
        fixes=fixes,
    )


def _is_copy(instruction: Instruction[ast.Node], first: Local) -> bool:
    if not isinstance(first, Instruction) or instruction is instruction.block.terminator:
        return False
    if first.block is not instruction.block or first.text() != instruction.text():
        return False
    # It gives another value if it builds on the first, or reads what has changed since.
    builds_on_it = any(instruction[ref] == first.name for ref in instruction.form.local_uses)
    is_next = instruction.index == first.index + 1
    return (is_next or is_pure(first.node)) and (
        isinstance(first.node, ast.Phi) or not builds_on_it
    )


@module_check(REDEFINITION)
def top_level_names(module: Module) -> Findings:
    for name in module.repeated_names():
        if name.startswith(_CANNOT_REPEAT) and name != '@""':
            definitions = module.find_all(name, ast.Definition)
            for other in definitions[1:]:
                yield from _repeated(name, definitions[0], other)


def _repeated(
    name: str, first: Statement[ast.Definition], other: Statement[ast.Definition]
) -> Findings:
    def fixes() -> Iterator[Fix]:
        has_body = isinstance(other.node, ast.FunctionHeader) and not other.node.is_declaration
        if first.text() == other.text() and not has_body:
            # Two like lines for a private object may have been meant for two objects.
            is_own = isinstance(other.node, ast.Global) and (
                names.is_numbered(name) or other.node.linkage in ("private", "internal")
            )
            yield Fix("Remove the repeated line", [edits.remove_statement(other)], not is_own)
            return
        for spare in (other, first):
            if isinstance(spare.node, ast.Global) and spare.node.is_declaration:
                yield Fix("Remove the declaration", [edits.remove_statement(spare)])
                return

    declared = isinstance(first.node, ast.Global) and first.node.is_declaration
    yield REDEFINITION.at(
        other.span(other.node.name),
        f"`{name}` is already {'declared' if declared else 'defined'} in this module",
        related=[Related(first.span(first.node.name), "the first one")],
        fixes=fixes,
    )
