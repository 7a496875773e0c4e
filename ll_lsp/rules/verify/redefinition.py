"""Names that are defined twice.

Mirrors `LLParser::PerFunctionState::setInstName`, `LLParser::parseGlobal` and
`parseFunctionHeader`.
"""

from collections.abc import Iterator

from ll_lsp.checking import (
    Findings,
    Fix,
    Related,
    Rule,
    Severity,
    function_check,
    module_check,
)
from ll_lsp.checking.fixes.numbering import renumbering_fixes
from ll_lsp.edit import Renaming, edits, fresh_name
from ll_lsp.edit.changes import removal
from ll_lsp.edit.values import is_pure
from ll_lsp.model import Function, Instruction, Local, Module
from ll_lsp.syntax import Statement, ast, names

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

_CANNOT_REPEAT = ("@", "%", "$", "!")


@function_check(REDEFINITION)
def local_names(function: Function) -> Findings:
    for local in function.redefinitions:
        yield from _redefined(local)


def _redefined(local: Local) -> Findings:
    function, name = local.function, local.name or ""
    first = function.locals[name]

    def fixes() -> Iterator[Fix]:
        if isinstance(local, Instruction) and _is_copy(local, first):
            yield Fix("Remove the repeated instruction", [removal(local)])
        if names.is_numbered(name):
            yield from renumbering_fixes(function)
        elif not function.damaged:
            new = fresh_name(function, name, "")
            yield Fix(f"Rename it to `{new}`", [Renaming(function, local, new)])

    message = f"`{name}` is already defined in `{function.name}`"
    related = [Related(first.name_span, "the first definition")]
    yield REDEFINITION.at(local.name_span, message, related=related, fixes=fixes)


def _is_copy(instruction: Instruction, first: Local) -> bool:
    if not isinstance(first, Instruction) or instruction is instruction.block.terminator:
        return False
    if first.block is not instruction.block or first.text() != instruction.text():
        return False
    # It gives another value if it builds on the first, or reads what has changed since.
    builds_on_it = any(instruction[ref] == first.name for ref in instruction.form.local_uses)
    is_next = instruction.index == first.index + 1
    is_phi = isinstance(first.node, ast.Phi)
    return (is_next or is_pure(first.node)) and (is_phi or not builds_on_it)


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
    message = f"`{name}` is already {'declared' if declared else 'defined'} in this module"
    related = [Related(first.span(first.node.name), "the first one")]
    yield REDEFINITION.at(other.span(other.node.name), message, related=related, fixes=fixes)
