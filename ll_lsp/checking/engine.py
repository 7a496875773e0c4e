"""Runs the checks over a module, one chunk at a time, and caches what they find."""

import logging
from collections.abc import Callable, Hashable, Iterator
from functools import partial
from itertools import product, repeat

from ll_lsp.checking.checks import Check, Scope
from ll_lsp.checking.diagnostic import Diagnostic, QuickFix, judged
from ll_lsp.checking.finding import RULES, Finding, Fix
from ll_lsp.checking.ledger import ledger_of
from ll_lsp.checking.ordering import Step, Together, settled
from ll_lsp.checking.registry import Checks, Groups, checks_for
from ll_lsp.edit import Change
from ll_lsp.edit.changes import Place
from ll_lsp.model import Function
from ll_lsp.model.bodies import functions_in, statements_by_form
from ll_lsp.model.intrinsic_calls import INTRINSIC_PREFIX, intrinsic_call
from ll_lsp.model.module import Module, derived, while_held
from ll_lsp.store.read_ahead import is_large
from ll_lsp.syntax import Chunk, Form, Span, Statement, ast

_log = logging.getLogger(__name__)


def check_whole(module: Module, checks: Checks) -> Iterator[list[Diagnostic]]:
    """What each module check finds."""
    for check in checks.of[Scope.MODULE]:
        yield module.store.cache.result(check.run, _check_module, module, check)


def check_chunks(module: Module, checks: Checks) -> Iterator[Step]:
    """Findings wait for the last steps, as reading all of a skimmed module may overturn them."""
    while True:
        cache, ledger = module.store.cache, ledger_of(module, checks)
        ledger.catch_up(module)
        unchecked = list(ledger.unchecked)
        lightly = partial(_check_lightly, in_passing=is_large(unchecked))
        check = lightly if module.is_large else _check_chunk
        for chunk in module.store.in_reading_order(unchecked):
            if chunk in ledger.unchecked:
                cache.result(ledger.key(chunk), check, module, chunk, checks)
                ledger.enter(chunk)
                yield []
        if module.store.confirm() and module.store.cache is cache:
            yield Together(ledger.found())
            return


def check_chunk(module: Module, chunk: Chunk, checks: Checks) -> list[Diagnostic]:
    """What all but the module checks find in one chunk."""
    return module.store.cache.result(
        _key_in_full(module, chunk, checks), _check_chunk, module, chunk, checks
    )


def check_once(module: Module, chunk: Chunk, checks: Checks) -> list[Diagnostic]:
    """Like `check_chunk`, but the findings are not kept."""
    found = check_chunk(module, chunk, checks)
    module.store.cache.forget(_key_in_full(module, chunk, checks))
    return found


def _key_in_full(module: Module, chunk: Chunk, checks: Checks) -> Hashable:
    """In a large module, `check_chunks` keeps only light findings."""
    key = ledger_of(module, checks).key(chunk)
    return (_check_chunk, key) if module.is_large else key


def _check_lightly(
    module: Module, chunk: Chunk, checks: Checks, in_passing: bool
) -> list[Diagnostic]:
    """A finding's spans and fixes hold its whole function in memory. These do not.

    The few functions that an edit affects stay in memory, as the next edit may affect them too.
    """
    is_ours_alone = in_passing and not module.store.holds(chunk) and not chunk.pieces
    kept = [light(module, chunk, found) for found in _check_chunk(module, chunk, checks)]
    if is_ours_alone:
        module.store.evict(chunk)
    return settled(chunk, kept)


def light(module: Module, chunk: Chunk, found: Diagnostic) -> Diagnostic:
    """The same without its function, which is checked again if its fixes are asked for."""
    detached = found.detached()
    fixes = partial(_fixes_anew, module, chunk, detached)
    return detached._replace(find_fixes=fixes) if found.find_fixes else detached


def _fixes_anew(module: Module, chunk: Chunk, wanted: Diagnostic) -> Iterator[Fix]:
    for fix in _by_identity(module, chunk)[_identity(wanted)].fixes():
        yield Fix(fix.title, _edits_of(fix), fix.safe, fix.key)


@while_held
def _by_identity(module: Module, chunk: Chunk) -> dict[Hashable, Diagnostic]:
    return {
        _identity(found): found for found in reversed(_check_chunk(module, chunk, checks_for(None)))
    }


def _identity(found: Diagnostic) -> Hashable:
    return found.code, found.message, found.span.locate()


def _edits_of(fix: QuickFix) -> Iterator[Change]:
    yield from fix.edits


def _check_module(module: Module, check: Check) -> list[Diagnostic]:
    findings = run_check(check, Span(module.chunks[0], 0, 0), module)
    return [found for finding in findings if (found := judged(module, finding, None))]


def _check_chunk(module: Module, chunk: Chunk, checks: Checks) -> list[Diagnostic]:
    findings: list[tuple[Finding, Statement | None]] = []
    for_statements = checks.for_statements
    for form, group in statements_by_form(module, chunk).items():
        if shared := _check_form(module, form, checks):
            findings += product(shared, group)
        if plan := for_statements(form):
            _check_statements(module, group, plan, findings)
    findings += zip(_run_all(checks.for_chunks, Span(chunk, 0, 0), module, chunk), repeat(None))
    for function in functions_in(module, chunk):
        if not function.is_excerpt:
            groups = checks.for_functions(frozenset(function.by_kind))
            found = _run_all(groups, function.header.node, function)
            findings += zip(found, repeat(function.header))
        if checks.of[Scope.INTRINSIC]:
            findings += _check_intrinsics(module, function, checks)
    return [each for finding, at in findings if (each := judged(module, finding, at))]


def _run_all(groups: Groups, place: Place, *arguments: object) -> list[Finding]:
    """This is `run_check`, written out for dozens of checks of thousands of small functions."""
    found = []
    for when, group in groups:
        try:
            if when and not when(*arguments):
                continue
        except Exception:
            _log.debug("%s failed", when, exc_info=True)  # The checks will meet the same fault.
        for check in group:
            try:
                for finding in check.run(*arguments):
                    found.append(_declared(check, finding))
            except Exception as error:
                found.append(_internal_error(check.run, place, error))
    return found


def _check_statements(
    module: Module,
    group: list[Statement],
    plan: list[tuple[Check, ast.Node | None]],
    findings: list[tuple[Finding, Statement | None]],
) -> None:
    """This is `run_check`, written out for the innermost loop."""
    for check, node in plan:
        run = check.run
        for statement in group:
            try:
                for finding in run(module, statement, node) if node else run(statement):
                    findings.append((_declared(check, finding), statement))
            except Exception as error:
                findings.append((_internal_error(run, node or statement.node, error), statement))


def _check_intrinsics(
    module: Module, function: Function, checks: Checks
) -> Iterator[tuple[Finding, Statement]]:
    for statement in function.all(ast.Call):
        callee = statement.node.callee
        name = statement.slots[callee.slot] if type(callee) is ast.GlobalRef else ""
        if not name.startswith(INTRINSIC_PREFIX) or name.startswith("@llvm.dbg."):
            continue
        try:
            call = intrinsic_call(statement)
        except Exception as error:
            yield _internal_error(intrinsic_call, statement.node, error), statement
            continue
        for check in checks.on_intrinsic(call.name) if call else ():
            yield from zip(run_check(check, statement.node, call), repeat(statement))


@derived
def _check_form(module: Module, form: Form, checks: Checks) -> list[Finding]:
    """This is `run_check`, written out for the many checks that find nothing in a form."""
    is_vouched_for = form.pattern and _is_sound_with_any_types(module, form.pattern, checks)
    if is_vouched_for and all(map(module.defines_type, form.type_names)):
        return []
    found, on_kind = [], checks.on_kind[Scope.FORM]
    for subject in (form, *form.nodes):
        for check in on_kind[type(subject)]:
            try:
                for finding in check.run(module, subject):
                    if module.release in _declared(check, finding).releases:
                        found.append(finding)
            except Exception as error:
                place = subject if isinstance(subject, ast.Node) else form.node
                found.append(_internal_error(check.run, place, error))
    return found


@derived
def _is_sound_with_any_types(module: Module, form: Form, checks: Checks) -> bool:
    """Whether the form checks find nothing, having asked of its types only that they exist."""
    return not _check_form(module, form, checks) and not module.store.cache.has_read_a_type


def run_check(check: Check, place: Place, *arguments: object) -> list[Finding]:
    """A check that fails gives one `internal-error` at `place`, and the others go on."""
    try:
        found = list(check.run(*arguments))
    except Exception as error:
        return [_internal_error(check.run, place, error)]
    return found and [_declared(check, finding) for finding in found]


def _declared(check: Check, finding: Finding) -> Finding:
    if finding.rule not in check.rules:
        _log.error("%s reports `%s`: name that rule in its decorator", check.run, finding.rule.code)
    return finding


def _internal_error(run: Callable[..., object], place: Place, error: Exception) -> Finding:
    name = f"{run.__module__}.{run.__name__}"
    _log.debug("%s failed", name, exc_info=error)
    return RULES["internal-error"].at(place, f"ll-lsp failed in {name}: {error!r}")
