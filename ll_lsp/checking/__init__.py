"""The engine, which knows no one rule. These are the names that rules are made of."""

from ll_lsp.checking.checks import (
    Findings,
    chunk_check,
    form_check,
    function_check,
    having,
    instruction_check,
    intrinsic_check,
    lit_check,
    module_check,
    statement_check,
)
from ll_lsp.checking.diagnostic import Diagnostic
from ll_lsp.checking.finding import Finding, Fix, Fixes, Related, Rule, Severity
from ll_lsp.checking.wording import counted, show

__all__ = [
    "Diagnostic",
    "Finding",
    "Findings",
    "Fix",
    "Fixes",
    "Related",
    "Rule",
    "Severity",
    "chunk_check",
    "counted",
    "form_check",
    "function_check",
    "having",
    "instruction_check",
    "intrinsic_check",
    "lit_check",
    "module_check",
    "show",
    "statement_check",
]
