"""A call with fewer or more arguments than its callee has parameters."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator

from ll_lsp import lazy
from ll_lsp.analysis.call_mismatches import Kind, surplus_positions
from ll_lsp.analysis.mismatched_calls import has_musttail_calls, mismatched_calls
from ll_lsp.checking import Finding, Findings, Fix, Rule, Severity, counted, function_check
from ll_lsp.checking.call_sites import WHEN_AN_ERROR, CallSite, example
from ll_lsp.edit import Edit, edits, fresh_name, values
from ll_lsp.edit.declaring import abi_words
from ll_lsp.llvm.types import FunctionType, IntType
from ll_lsp.model import Argument, Function, Instruction, Module, attributes, derived, function_of
from ll_lsp.syntax import ast, names
from ll_lsp.syntax.patterns import NAME

ARGUMENT_COUNT = Rule(
    "argument-count",
    Severity.WARNING,
    "Reports a call with fewer or more arguments than its callee has parameters.",
    why="With opaque pointers LLVM accepts such a call. Running it is undefined behaviour: a "
    "missing argument is whatever was left in its register." + WHEN_AN_ERROR,
    bad=example("declare void @fill(ptr, i32)", "call void @fill(ptr %p)"),
    good=example("declare void @fill(ptr, i32)", "call void @fill(ptr %p, i32 %n)"),
    fix="Passes a value that is in scope (the caller's like-named parameter first, `poison` last), "
    "drops the surplus argument, or adds the parameter. Unsafe: it guesses.",
)

_GLOBAL = lazy.regex(f"@(?=({NAME}))", re.ASCII)


@function_check(ARGUMENT_COUNT, when=mismatched_calls)
def argument_counts(function: Function) -> Findings:
    for call, callee, found in mismatched_calls(function):
        kinds = (Kind.MISSING_ARGUMENT, Kind.SURPLUS_ARGUMENT)
        if first := next((each for each in found if each.kind in kinds), None):
            yield _count(CallSite(call, callee), first.position)


def _count(site: CallSite, position: int) -> Finding:
    call, header = site.call.node, site.header
    given, wanted = len(call.arguments), len(header.parameters)
    least = "at least " if header.signature.variadic else ""
    takes = f"{site.name} takes {least}{counted(wanted, 'argument')}"
    missing = given < wanted
    return site.signature_finding(
        ARGUMENT_COUNT,
        call.argument_list if missing else call.arguments[position],
        f"{takes}, but this call passes {given}",
        "this is undefined behaviour" + (": the callee reads a value that was never set" * missing),
        site.note(header.parameter_list, takes),
        lambda: (_for_missing if missing else _for_surplus)(site),
    )


def _for_missing(site: CallSite) -> Iterator[Fix]:
    call, parameters = site.call.node, site.header.parameters
    missing = surplus_positions(len(parameters), len(call.arguments), lambda p, a: _fit(site, p, a))
    ranked = [_candidates(site, index) for index in missing]
    if not all(ranked) or not site.can_retype:
        return
    choices = [[candidates[0] for candidates in ranked]]
    if len(missing) == 1:
        choices += [[name] for name in ranked[0][1:3]]
    choices.append([candidates[-1] for candidates in ranked])
    for choice in dict.fromkeys(map(tuple, choices)):
        changes = []
        for done, (index, value) in enumerate(zip(missing, choice, strict=True)):
            text = site.argument_text(index, value)
            changes.append(_insert_argument(site.call, index - done, done, text))
        passed = ", ".join(f"`{value}`" for value in choice)
        yield Fix(f"Pass {passed}", [*changes, *site.retype()])


def _fit(site: CallSite, parameter_index: int, argument_index: int) -> float:
    parameter = site.header.parameters[parameter_index]
    argument = site.call.node.arguments[argument_index]
    named_alike = (
        parameter.name is not None
        and isinstance(argument.value, ast.LocalRef)
        and not names.is_numbered(site.call[argument.value])
        and site.callee.header[parameter.name] == site.call[argument.value]
    )
    return (parameter.type_ref.type.erased is argument.type_ref.type.erased) + named_alike / 4


def _candidates(site: CallSite, index: int) -> list[str]:
    """The like-named value, then those that the call does not pass yet, and a constant last."""
    call, parameter = site.call, site.header.parameters[index]
    type_ = parameter.type_ref.type
    if attributes.find(parameter.attributes, "immarg"):
        return ["false" if type_ is IntType(1) else "0"] if isinstance(type_, IntType) else []
    wanted = site.callee.header[parameter.name] if parameter.name else None
    wanted = None if wanted is None or names.is_numbered(wanted) else wanted
    passed = {call[ref] for ref in call.form.local_uses}
    ranked = sorted(
        values.in_scope(call, None, type_, [wanted] if wanted else []),
        key=lambda value: (
            value.name != wanted,
            value.name in passed,
            # A pass that gives the callee one more parameter has often given the caller one too.
            -value.index if isinstance(value, Argument) else 1,
        ),
    )
    filler = edits.filler(site.call.module, type_)
    return [value.name or "" for value in ranked] + ([filler] if filler else [])


def _insert_argument(call: Instruction[ast.Call], position: int, inserted: int, text: str) -> Edit:
    arguments = call.node.arguments
    if position < len(arguments):
        return Edit(call.span(arguments[position]).before, f"{text}, ")
    if arguments:
        return Edit(call.span(arguments[-1]).after, f", {text}")
    opening = call.node.argument_list.start + 1
    return Edit(call.span(ast.between(opening, opening)), f", {text}" if inserted else text)


def _for_surplus(site: CallSite) -> Iterator[Fix]:
    call, parameters = site.call, site.header.parameters
    arguments = call.node.arguments
    surplus = surplus_positions(len(arguments), len(parameters), lambda a, p: _fit(site, p, a))
    plural = "s" if surplus[1:] else ""
    if site.can_retype:
        removal = edits.remove_items(call, arguments, [arguments[index] for index in surplus])
        yield Fix(f"Drop the surplus argument{plural}", [*removal, *site.retype()])
    if _can_change_callee(site):
        yield Fix(f"Add the parameter{plural} to {site.name}", _new_parameters(site, surplus))


def _can_change_callee(site: CallSite) -> bool:
    if site.callee.name.startswith("@llvm.") or site.call.node.signature.variadic:
        return False
    if isinstance(site.call.node.type_ref.type, FunctionType):
        return False
    # With typed pointers, every other use spells out the old type.
    if site.call.module.typed_pointers:
        return site.callee.direct and _mentions(site.call.module, site.callee.name) == 2
    return not has_musttail_calls(site.callee)


def _mentions(module: Module, name: str) -> int:
    """How often the text has a global's name, if only as the start of another."""
    written, bare = _written_globals(module), name[1:]
    start = bisect_left(written, bare)
    return bisect_right(written, bare, start, key=lambda other: other[: len(bare)]) - start


@derived
def _written_globals(module: Module) -> list[str]:
    return sorted(name for chunk in module.all_chunks() for name in _GLOBAL.findall(chunk.text))


def _new_parameters(site: CallSite, positions: list[int]) -> Iterator[Edit]:
    call, header, parameters = site.call, site.callee.header, site.header.parameters
    body = function_of(site.call.module, header)
    taken: set[str] = set()
    for done, index in enumerate(positions):
        argument = call.node.arguments[index]
        words = [str(argument.type_ref.type), *abi_words(call, argument.attributes)]
        if body:
            base = call[argument.value] if isinstance(argument.value, ast.LocalRef) else "%0"
            words.append(fresh_name(body, "%extra" if names.is_numbered(base) else base, "", taken))
        text = " ".join(words)
        if index - done < len(parameters):
            yield Edit(header.span(parameters[index - done]).before, f"{text}, ")
        else:
            end = parameters[-1].end if parameters else site.header.parameter_list.start + 1
            comma = ", " if parameters or done else ""
            yield Edit(header.span(ast.between(end, end)), comma + text)
