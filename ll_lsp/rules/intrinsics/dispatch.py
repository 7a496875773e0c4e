"""Gives each well-typed call of an intrinsic to the checks that are about that intrinsic."""

import re
from collections.abc import Callable
from functools import cache

from ll_lsp.checking.checks import Findings, statement_check
from ll_lsp.model.function import Instruction
from ll_lsp.model.intrinsic_calls import INTRINSIC_PREFIX, IntrinsicCall, intrinsic_call
from ll_lsp.model.module import Module
from ll_lsp.syntax import ast

IntrinsicCheck = Callable[[IntrinsicCall], Findings]
_CHECKS: list[tuple[str, IntrinsicCheck]] = []


def intrinsic_check(pattern: str) -> Callable[[IntrinsicCheck], IntrinsicCheck]:
    """`check(call)` runs where the regular expression matches all of `IntrinsicCall.name`."""

    def register(check: IntrinsicCheck) -> IntrinsicCheck:
        _CHECKS.append((pattern, check))
        return check

    return register


def names_a_global(call: ast.Call) -> bool:
    return isinstance(call.callee, ast.GlobalRef)


@statement_check(ast.Call, when=names_a_global)
def _dispatch(module: Module, statement: Instruction[ast.Call], node: ast.Call) -> Findings:
    assert isinstance(node.callee, ast.GlobalRef)
    name = statement.slots[node.callee.slot]
    if not name.startswith(INTRINSIC_PREFIX) or name.startswith("@llvm.dbg."):
        return ()
    call = intrinsic_call(module, statement)
    return [finding for check in _checks_for(call.name) for finding in check(call)] if call else ()


@cache
def _checks_for(name: str) -> list[IntrinsicCheck]:
    return [check for pattern, check in _CHECKS if re.fullmatch(pattern, name)]
