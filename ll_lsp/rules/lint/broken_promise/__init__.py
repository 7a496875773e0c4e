"""Bodies and calls that do what their attributes promise they will not."""

from collections.abc import Iterator
from functools import lru_cache, partial
from typing import NamedTuple

from ll_lsp.analysis import contracts, summaries
from ll_lsp.analysis.contracts import Contract, pointer_mode
from ll_lsp.analysis.named_calls import calls_by_name
from ll_lsp.analysis.summaries import MAX_DEPTH, MODES, Effect, EffectAt, EffectKind
from ll_lsp.checking import (
    Finding,
    Findings,
    Related,
    Rule,
    Severity,
    function_check,
    instruction_check,
)
from ll_lsp.checking.when_run import when_run
from ll_lsp.edit.attributes import Owner
from ll_lsp.llvm.instrumentation import is_instrumentation
from ll_lsp.llvm.memory_effects import ANYTHING, BOTH, WRITE
from ll_lsp.model import Function, Instruction, Module, as_kind
from ll_lsp.model.attributes import AttributeSet, Located, carriers, resolved
from ll_lsp.rules.lint.broken_promise import weakening
from ll_lsp.syntax import ast

BROKEN_PROMISE = Rule(
    "broken-promise",
    Severity.WARNING,
    "Reports code that does what an attribute promises it will not.",
    why="The optimiser trusts `memory(…)`, `nounwind`, `noreturn`, `readonly`, `captures`, "
    "`norecurse`, `noalias`, `noundef`, `nonnull`, `range`, `nofpclass`, `align` and "
    "`dereferenceable` without looking at the code. It deletes, merges and reorders calls on their "
    "word. A pass that adds to a body has to update them. The shadows and counters of "
    "LLVM's own sanitizers and profilers are not reported.",
    bad="""
        @events = global i64 0

        define void @reset(ptr %p) memory(argmem: write) {
          store i64 0, ptr %p
          store i64 1, ptr @events
          ret void
        }
    """,
    good="""
        @events = global i64 0

        define void @reset(ptr %p) memory(write, inaccessiblemem: none) {
          store i64 0, ptr %p
          store i64 1, ptr @events
          ret void
        }
    """,
    fix="Weakens or removes the attribute, in a new group if others share the old one. Safe: it "
    "only promises less.",
)

_LIMITING = frozenset({"readnone", "readonly", "writeonly", "nocapture"})
_CONSEQUENCES = {
    EffectKind.READS: "the optimiser may move calls past stores, or reuse an earlier result",
    EffectKind.WRITES: "the optimiser may delete calls, or keep using the old value",
    EffectKind.CAPTURES: "the optimiser will miss accesses through the copy",
    EffectKind.UNWINDS: "the optimiser deletes the callers' handlers",
    EffectKind.RETURNS: "the optimiser deletes the code after each call",
}


class _Violation(NamedTuple):
    parameter: int | None
    """Whose attribute is broken; None for the function's."""
    effect: Effect


@function_check(BROKEN_PROMISE)
def bodies(function: Function) -> Findings:
    header, contract = as_kind(function.header, ast.FunctionHeader), contracts.of_function(function)
    if header is None or "naked" in contract.properties:
        return
    own = list(_suspects(function, contract))
    written = {effect.target for _, effect in own if effect.kind is EffectKind.WRITES}
    violations = [
        (i, b) for i, effect in own if (b := _violation(contract, effect, effect.target in written))
    ]
    effects = list({violation.effect for _, violation in violations})
    seen = set()
    for instruction, violation in sorted(violations, key=lambda found: not found[1].effect.certain):
        effect = violation.effect
        if (instruction, violation.parameter) in seen:
            continue
        seen.add((instruction, violation.parameter))
        target = effect.target
        name = function.arguments[target].name if isinstance(target, int) else target
        what = f"{'this' if effect.certain else 'on some paths this'} {_action(effect, name)}"
        yield _finding(instruction, header, violation, what, effects)


def _suspects(function: Function, contract: Contract) -> Iterator[EffectAt]:
    """The effects of the kinds that the function promises anything about."""
    limited = _LIMITING.intersection(frozenset().union(*contract.parameters))
    if contract.memory != ANYTHING or limited - {"nocapture"}:
        yield from summaries.accesses(function)
    if "nocapture" in limited:
        yield from summaries.captures(function)
    if "noreturn" in contract.properties:
        yield from (EffectAt(ret, Effect(EffectKind.RETURNS)) for ret in function.all(ast.Ret))
    if "nounwind" in contract.properties:
        yield from summaries.unwinding(function)
    if contract.memory == ANYTHING:
        return
    for call in function.all(ast.Call):
        theirs = contracts.of_call(call).memory
        if theirs.other & ~contract.memory.other or theirs.argument:
            found = summaries.through_call(call, MAX_DEPTH)
            yield from (each for each in found if each.effect.kind in MODES)


def _violation(contract: Contract, effect: Effect, also_writes: bool) -> _Violation | None:
    """A function may read back what it wrote, whatever it says about reading."""
    kind, target = effect.kind, effect.target
    if kind is EffectKind.UNWINDS or kind is EffectKind.RETURNS:
        promise = "nounwind" if kind is EffectKind.UNWINDS else "noreturn"
        return _Violation(None, effect) if promise in contract.properties else None
    if isinstance(target, str) and is_instrumentation(target):
        return None  # LLVM's own passes leave the promises as they were.
    if isinstance(target, str):
        allowed = contract.memory.other | (contract.memory.errno if "errno" in target else 0)
        limits: list[tuple[int | None, int]] = [(None, allowed)]
    else:
        attributes = contract.parameter(target or 0)
        if "byval" in attributes:
            return None
        if kind is EffectKind.CAPTURES:
            return _Violation(target, effect) if "nocapture" in attributes else None
        limits = [(target, pointer_mode(attributes)), (None, contract.memory.argument)]
    for parameter, allowed in limits:
        if MODES[kind] & ~(BOTH if also_writes and allowed & WRITE else allowed):
            return _Violation(parameter, effect)
    return None


def _action(effect: Effect, name: str | None) -> str:
    if effect.kind is EffectKind.CAPTURES:
        return f"lets `{name}` outlive the call"
    if effect.target is None:
        return str(effect.kind.value)
    return f"{effect.kind.value} {'through ' if isinstance(effect.target, int) else ''}`{name}`"


def _has_promises(call: ast.Call) -> bool:
    return bool(call.attributes) or any(
        type(attribute) is ast.Attribute
        and (attribute.name in _LIMITING or attribute.name == "captures")
        for argument in call.arguments
        for attribute in argument.attributes
    )


@instruction_check(BROKEN_PROMISE, on=ast.Call, when=_has_promises)
def calls(call: Instruction[ast.Call]) -> Findings:
    """A call's own attributes, where they promise more than its callee's."""
    module, name = call.module, call.callee_name
    callee = module.find(name, ast.FunctionHeader)
    if callee is None or callee.node.is_declaration:
        return
    own, theirs = contracts.as_written(module, call), contracts.as_written(module, callee)
    if not _promises_more(own, theirs):
        return
    effects = summaries.summary(module, name, 0 if own.memory == ANYTHING else MAX_DEPTH)
    written = {effect.target for effect in effects if effect.kind is EffectKind.WRITES}
    violations = [
        violation
        for effect in effects
        if effect.certain
        and (violation := _violation(own, effect, effect.target in written))
        and not _violation(theirs, effect, effect.target in written)
    ]
    for violation in violations[:1]:
        target = violation.effect.target
        subject = _argument_text(call, target) if isinstance(target, int) else target
        what = f"`{name}` {_action(violation.effect, subject)}"
        yield _finding(call, call, violation, what, [each.effect for each in violations])


@lru_cache(maxsize=4096)
def _promises_more(own: Contract, theirs: Contract) -> bool:
    return bool(
        own.memory.meet(theirs.memory) != theirs.memory
        or (own.properties - theirs.properties) & {"nounwind", "noreturn"}
        or any((names - theirs.parameter(i)) & _LIMITING for i, names in enumerate(own.parameters))
    )


def _argument_text(call: Instruction[ast.Call], index: int) -> str:
    arguments = call.node.arguments
    return call.text(arguments[index].value) if index < len(arguments) else f"argument {index + 1}"


def _finding(
    instruction: Instruction, owner: Owner, violation: _Violation, what: str, effects: list[Effect]
) -> Finding:
    broken = _broken_attributes(instruction.module, owner, violation)
    spelling = " ".join(located.statement.text(located.node) for located in broken)
    whose = "this call" if owner is instruction else f"`{instruction.function.name}`"
    whose = whose if violation.parameter is None else "that pointer"
    kind = violation.effect.kind
    return when_run(
        BROKEN_PROMISE,
        instruction,
        None,
        f"{what}, but {whose} is `{spelling}`: {_CONSEQUENCES[kind]}",
        hint=not violation.effect.certain,
        # An inlined callee's `resume` stays, whether or not anything can throw.
        left_by_compilers=kind in (EffectKind.UNWINDS, EffectKind.RETURNS),
        related=[Related(located.span, "the promise is here") for located in broken[:1]],
        fixes=partial(weakening.fixes, instruction.module, owner, broken, effects),
    )


def _broken_attributes(module: Module, owner: Owner, violation: _Violation) -> list[Located]:
    """The attributes of which each forbids the effect on its own."""
    node, index = owner.node, violation.parameter
    written = node.attributes if index is None else carriers(node)[index].attributes
    found = []
    for located in resolved(module, owner, written):
        one = AttributeSet([located.node])
        if index is None:
            alone = Contract(one.memory, one.names)
        else:
            alone = Contract(parameters=(frozenset(),) * index + (one.names,))
        if _violation(alone, violation.effect, False):
            found.append(located)
    return found


@function_check(BROKEN_PROMISE)
def unknown_callees(function: Function) -> Findings:
    """Instrumentation calls a runtime that is only declared. So does C's `const`, and rightly."""
    contract = contracts.of_function(function)
    if contract.memory.other & WRITE:
        return
    for call in function.all(ast.Call):
        name = call.callee_name
        callee = function.module.find(name, ast.FunctionHeader)
        if not callee or not callee.node.is_declaration or name.startswith("@llvm."):
            continue
        if is_instrumentation(name):
            continue
        theirs = contracts.of_call(call)
        if theirs.memory.other & WRITE and "noreturn" not in theirs.properties:
            message = f"`{name}` may write any memory, but `{function.name}` promises not to"
            yield when_run(BROKEN_PROMISE, call, call.node.callee, message, hint=True)


@function_check(BROKEN_PROMISE, when=calls_by_name)
def recursion(function: Function) -> Findings:
    for call in calls_by_name(function).get(function.name, ()):
        header = call.called_function
        if header and "norecurse" in contracts.of_function(function).properties:
            written = resolved(function.module, header, header.node.attributes)
            broken = [each for each in written if "norecurse" in AttributeSet([each.node])]
            yield when_run(
                BROKEN_PROMISE,
                call,
                call.node.callee,
                f"`{function.name}` calls itself, but is `norecurse`: the optimiser may turn a "
                "global that only it uses into a local",
                left_by_compilers=False,
                related=[Related(broken[0].span, "the promise is here")],
                fixes=partial(weakening.fixes, function.module, header, broken, []),
            )
