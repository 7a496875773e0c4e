"""Runs this package's checks on one shared `Facts`, and decides how loud a finding should be."""

from collections.abc import Callable, Iterable
from typing import cast

from ll_lsp.analysis import contracts
from ll_lsp.analysis.facts import Facts, per_function
from ll_lsp.analysis.pointers import Base, name_of
from ll_lsp.analysis.reachability import Runs, how_often
from ll_lsp.checking.checks import Findings, function_check
from ll_lsp.checking.finding import Finding, Fixes, Related, Rule, Severity
from ll_lsp.model.function import Argument, Function, Instruction
from ll_lsp.syntax import ast
from ll_lsp.syntax.statement import Statement

BodyCheck = Callable[[Facts], Findings]

_BODY_CHECKS: list[BodyCheck] = []
_COMPILERS_ATTRIBUTES = ('"target-cpu"', '"target-features"', '"stack-protector-buffer-size"')


def body_check(check: BodyCheck) -> BodyCheck:
    """`check(facts)` is a function check that shares its analyses with the others."""
    _BODY_CHECKS.append(check)
    return check


@function_check()
def behaviour(function: Function) -> Findings:
    facts = Facts(function.module, function)
    for check in _BODY_CHECKS:
        yield from check(facts)


def when_run(
    rule: Rule,
    facts: Facts,
    instruction: Instruction[ast.Node],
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
    runs = Runs.ALWAYS if hint else how_often(facts, instruction)
    if runs is Runs.NEVER:
        hint, message = True, f"{message} (this code never runs)"
    elif runs is Runs.SOMETIMES and left_by_compilers and is_compiled(facts):
        hint, message = True, f"{message} (compilers leave this on paths that are never taken)"
    severity = Severity.HINT if hint else Severity.WARNING
    place = instruction.span(node)
    return rule.at(place, message, severity=severity, related=related, fixes=fixes)


@per_function
def is_compiled(facts: Facts) -> bool:
    """Whether the function shows that a front end or an optimiser wrote it."""
    header = header_of(facts)
    if facts.module.lookup("!llvm.ident") or (header and header.node.has("local_unnamed_addr")):
        return True
    return not promises(facts).properties.isdisjoint(_COMPILERS_ATTRIBUTES)


def header_of(facts: Facts) -> Statement[ast.FunctionHeader] | None:
    function = facts.function
    return cast("Statement[ast.FunctionHeader]", function.header) if function.node else None


@per_function
def promises(facts: Facts) -> contracts.Contract:
    header = header_of(facts)
    return contracts.as_written(facts.module, header) if header else contracts.Contract()


def defined_here(base: Base) -> list[Related]:
    """A note at the definition of an argument, an instruction or a global."""
    message = f"`{name_of(base)}` is defined here"
    if isinstance(base, Argument | Instruction):
        return [Related(base.name_span, message)]
    if isinstance(base, Statement) and isinstance(base.node, ast.Definition):
        return [Related(base.span(base.node.name), message)]
    return []
