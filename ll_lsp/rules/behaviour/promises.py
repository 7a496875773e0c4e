"""Bodies and calls that do what their attributes promise they will not."""

from collections.abc import Iterator
from functools import lru_cache, partial
from typing import NamedTuple, cast

from ll_lsp.analysis import contracts, summaries
from ll_lsp.analysis.contracts import Contract, pointer_mode
from ll_lsp.analysis.summaries import MAX_DEPTH, MODES, Act, Deed, Done
from ll_lsp.checking.checks import Findings, function_check
from ll_lsp.checking.finding import Finding, Related, Rule, Severity
from ll_lsp.llvm.memory_effects import ANYTHING, BOTH, WRITE
from ll_lsp.model.attributes import AttributeSet, Located, resolved
from ll_lsp.model.function import Function, Instruction
from ll_lsp.model.module import Module
from ll_lsp.model.operands import as_kind
from ll_lsp.rules.behaviour import weakening
from ll_lsp.rules.behaviour.checking import when_run
from ll_lsp.rules.behaviour.weakening import Owner
from ll_lsp.syntax import ast
from ll_lsp.syntax.statement import Form, per_form

BROKEN_PROMISE = Rule(
    "broken-promise",
    Severity.WARNING,
    "Reports code that does what an attribute promises it will not.",
    why="The optimiser trusts `memory(…)`, `nounwind`, `noreturn`, `readonly`, `captures`, "
    "`noundef` and `nonnull` without looking at the code. It deletes, merges and reorders calls "
    "on their word. A pass that adds to a body has to update them.",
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
    Act.READS: "the optimiser may move calls past stores, or reuse an earlier result",
    Act.WRITES: "the optimiser may delete calls, or keep using the old value",
    Act.CAPTURES: "the optimiser will miss accesses through the copy",
    Act.UNWINDS: "the optimiser deletes the callers' handlers",
    Act.RETURNS: "the optimiser deletes the code after each call",
}


class _Breach(NamedTuple):
    parameter: int | None
    """Whose attribute is broken; None for the function's."""
    deed: Deed


@function_check(BROKEN_PROMISE)
def bodies(function: Function) -> Findings:
    header, contract = as_kind(function.header, ast.FunctionHeader), contracts.of_function(function)
    if header is None or "naked" in contract.properties:
        return
    done = list(_suspects(function, contract))
    written = {deed.target for _, deed in done if deed.act is Act.WRITES}
    breaches = [
        (i, b) for i, deed in done if (b := _breach(contract, deed, deed.target in written))
    ]
    deeds = list({breach.deed for _, breach in breaches})
    seen = set()
    for instruction, breach in sorted(breaches, key=lambda found: not found[1].deed.certain):
        deed = breach.deed
        if (instruction, breach.parameter) in seen:
            continue
        seen.add((instruction, breach.parameter))
        target = deed.target
        name = function.arguments[target].name if isinstance(target, int) else target
        what = f"{'this' if deed.certain else 'on some paths this'} {_action(deed, name)}"
        yield _finding(instruction, header, breach, what, deeds)


def _suspects(function: Function, contract: Contract) -> Iterator[Done]:
    """The deeds of the kinds that the function promises anything about."""
    limited = _LIMITING.intersection(frozenset().union(*contract.parameters))
    if contract.memory != ANYTHING or limited - {"nocapture"}:
        yield from summaries.accesses(function)
    if "nocapture" in limited:
        yield from summaries.captures(function)
    if "noreturn" in contract.properties:
        yield from (Done(ret, Deed(Act.RETURNS)) for ret in function.all(ast.Ret))
    if "nounwind" in contract.properties:
        yield from summaries.unwinding(function)
    if contract.memory == ANYTHING:
        return
    for call in function.all(ast.Call):
        theirs = contracts.of_call(call).memory
        if theirs.other & ~contract.memory.other or theirs.argument:
            found = summaries.through_call(call, MAX_DEPTH)
            yield from (done for done in found if done.deed.act in MODES)


def _breach(contract: Contract, deed: Deed, also_writes: bool) -> _Breach | None:
    """A function may read back what it wrote, whatever it says about reading."""
    act, target = deed.act, deed.target
    if act is Act.UNWINDS or act is Act.RETURNS:
        promise = "nounwind" if act is Act.UNWINDS else "noreturn"
        return _Breach(None, deed) if promise in contract.properties else None
    if isinstance(target, str):
        allowed = contract.memory.other | (contract.memory.errno if "errno" in target else 0)
        limits: list[tuple[int | None, int]] = [(None, allowed)]
    else:
        attributes = contract.parameter(target or 0)
        if "byval" in attributes:
            return None
        if act is Act.CAPTURES:
            return _Breach(target, deed) if "nocapture" in attributes else None
        limits = [(target, pointer_mode(attributes)), (None, contract.memory.argument)]
    for parameter, allowed in limits:
        if MODES[act] & ~(BOTH if also_writes and allowed & WRITE else allowed):
            return _Breach(parameter, deed)
    return None


def _action(deed: Deed, name: str | None) -> str:
    if deed.act is Act.CAPTURES:
        return f"lets `{name}` outlive the call"
    if deed.target is None:
        return str(deed.act.value)
    return f"{deed.act.value} {'through ' if isinstance(deed.target, int) else ''}`{name}`"


@function_check(BROKEN_PROMISE)
def calls(function: Function) -> Findings:
    """A call's own attributes, where they promise more than its callee's."""
    module = function.module
    for call in function.all(ast.Call):
        name = call.callee_name
        callee = module.find(name, ast.FunctionHeader) if _has_promises(call.form) else None
        if callee is None or callee.node.is_declaration:
            continue
        own, theirs = contracts.as_written(module, call), contracts.as_written(module, callee)
        if not _promises_more(own, theirs):
            continue
        deeds = summaries.summary(module, name, 0 if own.memory == ANYTHING else MAX_DEPTH)
        written = {deed.target for deed in deeds if deed.act is Act.WRITES}
        breaches = [
            breach
            for deed in deeds
            if deed.certain
            and (breach := _breach(own, deed, deed.target in written))
            and not _breach(theirs, deed, deed.target in written)
        ]
        for breach in breaches[:1]:
            target = breach.deed.target
            subject = _argument_text(call, target) if isinstance(target, int) else target
            what = f"`{name}` {_action(breach.deed, subject)}"
            yield _finding(call, call, breach, what, [each.deed for each in breaches])


@per_form
def _has_promises(form: Form) -> bool:
    node = cast(ast.Call, form.node)
    names = AttributeSet(form.all(ast.Attribute)).names
    return bool(node.attributes or names & _LIMITING)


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
    instruction: Instruction,
    owner: Owner,
    breach: _Breach,
    what: str,
    deeds: list[Deed],
) -> Finding:
    broken = _broken_attributes(instruction.module, owner, breach)
    spelling = " ".join(located.statement.text(located.node) for located in broken)
    whose = "this call" if owner is instruction else f"`{instruction.function.name}`"
    whose = whose if breach.parameter is None else "that pointer"
    act = breach.deed.act
    return when_run(
        BROKEN_PROMISE,
        instruction,
        None,
        f"{what}, but {whose} is `{spelling}`: {_CONSEQUENCES[act]}",
        hint=not breach.deed.certain,
        # An inlined callee's `resume` stays, whether or not anything can throw.
        left_by_compilers=act in (Act.UNWINDS, Act.RETURNS),
        related=[Related(located.span, "the promise is here") for located in broken[:1]],
        fixes=partial(weakening.fixes, instruction.module, owner, broken, deeds),
    )


def _broken_attributes(module: Module, owner: Owner, breach: _Breach) -> list[Located]:
    """Those that forbid the deed, each on its own."""
    node, index = owner.node, breach.parameter
    items = node.arguments if isinstance(node, ast.Call) else node.parameters
    found = []
    for located in resolved(
        module, owner, node.attributes if index is None else items[index].attributes
    ):
        one = AttributeSet([located.node])
        if index is None:
            alone = Contract(one.memory, one.names)
        else:
            alone = Contract(parameters=(frozenset(),) * index + (one.names,))
        if _breach(alone, breach.deed, False):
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
        theirs = contracts.of_call(call)
        if theirs.memory.other & WRITE and "noreturn" not in theirs.properties:
            message = f"`{name}` may write any memory, but `{function.name}` promises not to"
            yield when_run(BROKEN_PROMISE, call, call.node.callee, message, hint=True)
