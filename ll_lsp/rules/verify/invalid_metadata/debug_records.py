"""Debug records beside the `llvm.dbg` intrinsics, and calls of those with too few arguments."""

from ll_lsp.analysis.debug_info.records import DEBUG_INTRINSICS, arity_problem, readings
from ll_lsp.analysis.debug_info.version import is_verified
from ll_lsp.checking.checks import Findings, function_check
from ll_lsp.llvm import features
from ll_lsp.model import Function, Module, derived, functions_in
from ll_lsp.model.metadata.parsing import is_sound
from ll_lsp.model.plans import planned
from ll_lsp.rules.verify.invalid_metadata.rule import INVALID_METADATA
from ll_lsp.syntax import ast
from ll_lsp.syntax.statement import Span


@function_check(INVALID_METADATA)
def too_few_arguments(function: Function) -> Findings:
    """Once LLVM turns these calls into records, it discards the debug info instead."""
    module = function.module
    if module.release in features.DEBUG_RECORDS or "dbg" not in function.header.chunk.text:
        return
    for call, (callee, records) in planned(function.all(ast.Call), readings):
        if callee is None or call.slots[callee] in records or not is_verified(module):
            continue
        if problem := arity_problem(call, call.slots[callee]):
            yield INVALID_METADATA.at(*problem)


@function_check(INVALID_METADATA)
def mixed_styles(function: Function) -> Findings:
    if not any(is_sound(record.form) for record in function.by_kind.get(ast.DebugRecord, ())):
        return
    module = function.module
    if any(module.lookup(name) for name in DEBUG_INTRINSICS):
        call = _first_intrinsic_call(module)
    else:
        call = _intrinsic_call(function)
    if call:
        message = "a module that has debug records cannot also call the `llvm.dbg` intrinsics"
        yield INVALID_METADATA.at(call, message, releases=features.DEBUG_RECORDS)


@derived
def _first_intrinsic_call(module: Module) -> Span | None:
    chunks = (chunk for chunk in module.all_chunks() if "@llvm.dbg." in chunk.text)
    functions = (function for chunk in chunks for function in functions_in(module, chunk))
    return next(filter(None, map(_intrinsic_call, functions)), None)


def _intrinsic_call(function: Function) -> Span | None:
    if "@llvm.dbg." not in function.header.chunk.text:
        return None
    for call in function.all(ast.Call):
        callee = call.node.callee
        if isinstance(callee, ast.GlobalRef) and call[callee] in DEBUG_INTRINSICS:
            return call.span(callee)
    return None
