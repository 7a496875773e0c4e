"""Findings about what happens at run time, which are only hints where the code may never run."""

from collections.abc import Iterable

from ll_lsp.analysis.pointers import Base, name_of
from ll_lsp.analysis.producers import is_compiled
from ll_lsp.analysis.reachability import Runs, how_often
from ll_lsp.checking.finding import Finding, Fixes, Related, Rule, Severity
from ll_lsp.model import Argument, Instruction
from ll_lsp.syntax import Statement, ast


def when_run(
    rule: Rule,
    instruction: Instruction,
    node: ast.Node | None,
    message: str,
    *,
    hint: bool = False,
    left_by_compilers: bool = True,
    related: Iterable[Related] = (),
    fixes: Fixes | None = None,
) -> Finding:
    """A finding about something that goes wrong only if `instruction` runs.

    It is a hint in dead code. If compilers leave such things on paths that they cannot prove
    dead (an unrolled loop's last copies, the rest of an inlined callee), it is also a hint on any
    conditional path of a compiler's output.
    """
    runs = Runs.ALWAYS if hint else how_often(instruction)
    if runs is Runs.NEVER:
        hint, message = True, f"{message} (this code never runs)"
    elif runs is Runs.SOMETIMES and left_by_compilers and is_compiled(instruction.function):
        hint, message = True, f"{message} (compilers leave this on paths that are never taken)"
    severity = Severity.HINT if hint else Severity.WARNING
    place = instruction.span(node)
    return rule.at(place, message, severity=severity, related=related, fixes=fixes)


def defined_here(base: Base) -> list[Related]:
    """A note at the definition of an argument, an instruction or a global."""
    message = f"`{name_of(base)}` is defined here"
    if isinstance(base, Argument | Instruction):
        return [Related(base.name_span, message)]
    if isinstance(base, Statement) and isinstance(base.node, ast.Definition):
        return [Related(base.span(base.node.name), message)]
    return []
