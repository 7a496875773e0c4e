"""What a fault in debug info costs.

LLVM strips the debug info if its version is not the current one, or else if it is faulty. Then it
verifies what is left, and now any fault is an error.
"""

from ll_lsp.analysis.debug_info.reach import Reach, lasting_unit, reach_of
from ll_lsp.checking.checks import Findings
from ll_lsp.checking.finding import Finding, Related, Rule, Severity
from ll_lsp.llvm.metadata import DEBUG_INFO_VERSION
from ll_lsp.model import Module, derived
from ll_lsp.model.metadata.nodes import Fault, Item, Unresolved, listed
from ll_lsp.rules.metadata.codes import INVALID_DEBUG_INFO
from ll_lsp.syntax import ast
from ll_lsp.syntax.statement import Statement

VERSION_FLAG = "Debug Info Version"


@derived
def debug_version(module: Module) -> int | None:
    """0 if it has none; None if the flags cannot be read."""
    try:
        value = version_value(module)
        return (value and value.integer) or 0
    except Unresolved:
        return None


def version_value(module: Module) -> Item | None:
    flags = [flag.operands for flag in listed(module, "!llvm.module.flags")]
    for operands in flags:
        if len(operands) >= 3 and operands[1].string == VERSION_FLAG:
            return operands[2]
    if any(len(operands) != 3 or operands[1].string is None for operands in flags):
        raise Unresolved
    return None


def is_verified(module: Module) -> bool:
    return debug_version(module) == DEBUG_INFO_VERSION


def in_node(module: Module, statement: Statement, node: ast.Node, faults: list[Fault]) -> Findings:
    """For the faults of a node, which count only if something leads to it."""
    reach = reach_of(module, statement, node)
    for fault in faults:
        if reach is Reach.LASTING:
            yield _finding(INVALID_DEBUG_INFO, fault, Severity.ERROR, "")
        elif reach is Reach.AS_DEBUG_INFO and is_verified(module):
            yield discarding(module, fault)


def discarding(module: Module, fault: Fault, rule: Rule = INVALID_DEBUG_INFO) -> Finding:
    """For a fault that goes when the debug info is stripped, in a module that `is_verified`."""
    unit = lasting_unit(module)
    if unit is None:
        return _finding(rule, fault, Severity.WARNING, ", so LLVM discards all debug info")
    why = Related(unit.span(unit.node.name), "other metadata keeps this unit from being discarded")
    fault = fault._replace(related=(*fault.related, why))
    return _finding(rule, fault, Severity.ERROR, ", and LLVM cannot discard this debug info")


def _finding(rule: Rule, fault: Fault, severity: Severity, consequence: str) -> Finding:
    finding = fault.reported(rule)
    return finding._replace(message=fault.message + consequence, severity=severity)
