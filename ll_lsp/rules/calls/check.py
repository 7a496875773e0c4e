"""Finds each call's callee once, and has every kind of mismatch reported."""

from ll_lsp.analysis.call_mismatches import Kind, mismatches
from ll_lsp.checking.checks import Findings, statement_check
from ll_lsp.model.function import Instruction
from ll_lsp.model.module import Module
from ll_lsp.rules.calls import abi_attributes, convention, signature
from ll_lsp.rules.calls.abi_attributes import ABI_MISMATCH
from ll_lsp.rules.calls.convention import CONVENTION_MISMATCH
from ll_lsp.rules.calls.signature import (
    ARGUMENT_COUNT,
    ARGUMENT_TYPE,
    RETURN_TYPE,
    VARIADIC_MISMATCH,
)
from ll_lsp.rules.calls.site import Site
from ll_lsp.syntax import ast


@statement_check(
    CONVENTION_MISMATCH,
    ABI_MISMATCH,
    ARGUMENT_COUNT,
    ARGUMENT_TYPE,
    RETURN_TYPE,
    VARIADIC_MISMATCH,
    on=ast.Call,
    when=lambda node: not isinstance(node.callee, ast.InlineAsm),
)
def call_against_callee(module: Module, call: Instruction[ast.Call], node: ast.Call) -> Findings:
    callee = call.callee
    found = mismatches(module, call, callee) if callee else None
    if not callee or not found:
        return
    site = Site(module, call, callee)
    for mismatch in found:
        if mismatch.kind is Kind.CONVENTION:
            yield convention.report(site, mismatch)
        elif mismatch.kind is Kind.ATTRIBUTE:
            yield abi_attributes.report(site, mismatch)
    yield from signature.report(site, found)
