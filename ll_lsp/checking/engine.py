"""Runs the checks over a document, one chunk at a time, and caches what they find."""

import logging
from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import cache, partial
from itertools import filterfalse, product
from typing import cast

from ll_lsp.checking import checks
from ll_lsp.checking.diagnostic import Diagnostic, QuickFix, judged
from ll_lsp.checking.finding import Finding, Fix, Rule, Severity
from ll_lsp.checking.ordering import in_order, settled
from ll_lsp.checking.registry import all_rules
from ll_lsp.edit.changes import Change
from ll_lsp.model.bodies import free, functions_in, statements_by_form
from ll_lsp.model.document import Document
from ll_lsp.model.module import Module, derived
from ll_lsp.rules.unreadable_file import why_unreadable
from ll_lsp.store.read_ahead import is_large
from ll_lsp.syntax import ast
from ll_lsp.syntax.chunks import Chunk
from ll_lsp.syntax.statement import Form, Span, Statement, per_form

INTERNAL_ERROR = Rule(
    "internal-error",
    Severity.ERROR,
    "Reports a fault in ll-lsp itself.",
    why="One check could not finish here, so it may have missed something. The other checks, "
    "functions and files are not affected. Please report it with the IR that causes it.",
    bad="",
    good="",
)

_log = logging.getLogger(__name__)


def check(document: Document) -> list[Diagnostic]:
    """Everything that is wrong with a document, in the order of its text."""
    return in_order(document, check_in_steps(document))


def check_in_steps(document: Document) -> Iterator[list[Diagnostic]]:
    """The same, one short step at a time. An edit to the document ends the iterator's use."""
    all_rules()
    if log := document.log:
        for log_check in checks.LOG_CHECKS:
            yield from log_check(log)
        return
    if unreadable := why_unreadable(document.buffer):
        yield [unreadable]
        return
    for module in document.modules:
        yield from check_chunks(module)
        yield from check_whole(module)


def check_whole(module: Module) -> Iterator[list[Diagnostic]]:
    """What each module check finds."""
    for module_check in checks.MODULE_CHECKS:
        yield module.cache.result(module_check, _check_module, module, module_check)


def check_chunks(module: Module) -> Iterator[list[Diagnostic]]:
    """Findings wait for the last steps, as reading all of a skimmed module may overturn them."""
    all_rules()
    while True:
        cache = module.cache
        unchecked = list(filterfalse(cache.keys.__contains__, module.chunks))
        lightly = partial(_check_lightly, in_passing=is_large(unchecked))
        check = lightly if module.is_large else _check_chunk
        for chunk in module.in_reading_order(unchecked):
            if chunk not in cache.keys:
                cache.result(chunk, check, module, chunk)
                yield []
        if module.confirm() and module.cache is cache:
            yield from cache.results(module.chunks)
            return


def check_chunk(module: Module, chunk: Chunk) -> list[Diagnostic]:
    """What the shape, statement and function checks find in one chunk."""
    all_rules()
    return module.cache.result(_key_in_full(module, chunk), _check_chunk, module, chunk)


def check_once(module: Module, chunk: Chunk) -> list[Diagnostic]:
    """Like `check_chunk`, but the findings are not kept."""
    found = check_chunk(module, chunk)
    module.cache.forget(_key_in_full(module, chunk))
    return found


def _key_in_full(module: Module, chunk: Chunk) -> Hashable:
    """The chunk alone is the key of what a whole check finds, which is light in a large module."""
    return (_check_chunk, chunk) if module.is_large else chunk


def _check_lightly(module: Module, chunk: Chunk, in_passing: bool) -> list[Diagnostic]:
    """A finding's spans and fixes hold its whole function in memory. These do not.

    The few functions that an edit affects stay in memory, as the next edit may affect them too.
    """
    is_ours_alone = in_passing and not module.holds(chunk) and not chunk.pieces
    found = [(d, d.detached()) for d in _check_chunk(module, chunk)]
    if is_ours_alone:
        free(module, chunk)
    kept = [
        light._replace(find_fixes=partial(_fixes_anew, module, chunk, light))
        if d.find_fixes
        else light
        for d, light in found
    ]
    return settled(chunk, kept)


def _fixes_anew(module: Module, chunk: Chunk, wanted: Diagnostic) -> Iterator[Fix]:
    for fix in module.while_held(chunk, _by_identity)[_identity(wanted)].fixes():
        yield Fix(fix.title, _edits_of(fix), fix.safe)


def _by_identity(module: Module, chunk: Chunk) -> dict[Hashable, Diagnostic]:
    return {_identity(found): found for found in reversed(_check_chunk(module, chunk))}


def _identity(found: Diagnostic) -> Hashable:
    return found.code, found.message, found.span.locate()


def _edits_of(fix: QuickFix) -> Iterator[Change]:
    yield from fix.edits


def _check_module(module: Module, module_check: checks.ModuleCheck) -> list[Diagnostic]:
    findings = _run(module_check, Span(module.chunks[0], 0, 0), module)
    return [found for finding in findings if (found := judged(module, finding, None))]


def _check_chunk(module: Module, chunk: Chunk) -> list[Diagnostic]:
    findings: list[tuple[Finding, Statement[ast.Node] | None]] = []
    findings += _check_statements(module, statements_by_form(module, chunk))
    for chunk_check in checks.CHUNK_CHECKS:
        findings += [(f, None) for f in _run(chunk_check, Span(chunk, 0, 0), module, chunk)]
    for function in functions_in(module, chunk):
        for function_check in checks.FUNCTION_CHECKS:
            for finding in _run(function_check, function.header.node, module, function):
                findings.append((finding, function.header))
    return [
        found for finding, statement in findings if (found := judged(module, finding, statement))
    ]


def _check_statements(
    module: Module, groups: dict[Form, list[Statement[ast.Node]]]
) -> Iterator[tuple[Finding, Statement[ast.Node]]]:
    for form, group in groups.items():
        if shared := _check_form(module, form):
            yield from product(shared, group)
        plan = _statement_plan(form)
        for statement, (statement_check, node) in product(group, plan) if plan else ():
            try:
                for finding in statement_check(module, statement, node):
                    yield finding, statement
            except Exception as error:
                yield _internal_error(statement_check, node, error), statement


@derived
def _check_form(module: Module, form: Form) -> list[Finding]:
    findings = []
    for form_check in checks.FORM_CHECKS:
        findings += _run(form_check, form.node, module, form)
    for node in form.nodes:
        for shape_check in _shape_checks(cast(type, type(node))):
            findings += _run(shape_check, node, module, node)
    return findings


@cache
def _shape_checks(kind: type) -> list[checks.ShapeCheck]:
    return [check for kinds, check in checks.SHAPE_CHECKS if issubclass(kind, kinds)]


@cache
def _statement_checks(kind: type) -> list[tuple[checks.When, checks.StatementCheck]]:
    return [
        (when, check) for kinds, when, check in checks.STATEMENT_CHECKS if issubclass(kind, kinds)
    ]


@per_form
def _statement_plan(form: Form) -> list[tuple[checks.StatementCheck, ast.Node]]:
    return [
        (check, node)
        for node in form.nodes
        for when, check in _statement_checks(cast(type, type(node)))
        if when is None or when(node)
    ]


def _run(
    check: Callable[..., Iterable[Finding]], place: Span | ast.Node, *arguments: object
) -> list[Finding]:
    try:
        return list(check(*arguments))
    except Exception as error:
        return [_internal_error(check, place, error)]


def _internal_error(
    check: Callable[..., object], place: Span | ast.Node, error: Exception
) -> Finding:
    name = f"{check.__module__}.{check.__name__}"
    _log.debug("%s failed", name, exc_info=error)
    return INTERNAL_ERROR.at(place, f"ll-lsp failed in {name}: {error!r}")
