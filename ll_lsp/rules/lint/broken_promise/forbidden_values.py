"""Arguments and results that their attributes rule out."""

from collections.abc import Iterator
from itertools import combinations
from typing import cast

from ll_lsp.analysis import contracts
from ll_lsp.analysis.pointers import address_of, name_of, root_of
from ll_lsp.analysis.producers import is_compiled
from ll_lsp.analysis.values import undefined_word
from ll_lsp.checking import Findings, function_check
from ll_lsp.checking.when_run import when_run
from ll_lsp.llvm import types
from ll_lsp.llvm.memory_effects import WRITE
from ll_lsp.model import Function, Instruction
from ll_lsp.rules.lint.broken_promise import BROKEN_PROMISE
from ll_lsp.syntax import Form, ast, per_form


@function_check(BROKEN_PROMISE)
def constants(function: Function) -> Findings:
    for call in function.all(ast.Call):
        for index, value in _suspect_arguments(call.form):
            contract = contracts.of_call(call)
            yield from _against(call, value, contract.parameter(index), "parameter")
    for ret in function.all(ast.Ret):
        if ret.node.value and _is_suspect(ret.node.value):
            result = contracts.of_function(function).result
            yield from _against(ret, ret.node.value, result, "result")


@per_form
def _suspect_arguments(form: Form) -> list[tuple[int, ast.Value]]:
    arguments = enumerate(cast(ast.Call, form.node).arguments)
    return [(index, each.value) for index, each in arguments if _is_suspect(each.value)]


def _is_suspect(value: ast.Value) -> bool:
    return any(_words(value))


def _words(value: ast.Value) -> Iterator[str]:
    if isinstance(value, ast.Keyword) and value.text == "null":
        yield "null"
    for part in value.elements if isinstance(value, ast.Aggregate) else (value,):
        if word := undefined_word(part):
            yield word


def _against(
    instruction: Instruction, value: ast.Value, attributes: frozenset[str], place: str
) -> Findings:
    word = next(_words(value))
    forbidding = ["dereferenceable", "noundef", "dereferenceable_or_null"]
    if word == "null":
        is_address = isinstance(value.type, types.PointerType) and value.type.space > 0
        properties = contracts.of_function(instruction.function).properties
        is_address |= "null_pointer_is_valid" in properties
        forbidding = ["nonnull"] if is_address else ["nonnull", "dereferenceable"]
    broken = next((name for name in forbidding if name in attributes), None)
    if broken is None:
        return
    is_undefined = not attributes.isdisjoint(("noundef", "dereferenceable"))
    consequence = "is undefined behaviour" if is_undefined else "makes it `poison`"
    message = f"`{word}` for a {place} that is `{broken}` {consequence}"
    # Front ends pass `undef` for what they know to be unused, such as a bare lambda's `this`.
    hint = word == "undef" and is_compiled(instruction.function)
    yield when_run(BROKEN_PROMISE, instruction, value, message, hint=hint)


@function_check(BROKEN_PROMISE)
def aliased_arguments(function: Function) -> Findings:
    for call in function.all(ast.Call):
        pointers = _pointer_arguments(call.form)
        if not pointers or call.callee_name.startswith("@llvm.mem"):
            continue
        roots = {root_of(call, value) for _, value in pointers}
        if len(roots) == len(pointers):
            continue
        addresses = [address_of(call, value) for _, value in pointers]
        if len(set(addresses)) == len(addresses):
            continue
        contract = contracts.of_call(call)
        for (one, address), (other, same) in combinations(zip(pointers, addresses, strict=True), 2):
            if address != same or address.offset is None or not name_of(address.base):
                continue
            names = contract.parameter(one[0]) | contract.parameter(other[0])
            modes = contract.through(one[0]), contract.through(other[0])
            if "noalias" in names and "byval" not in names and all(modes) and max(modes) >= WRITE:
                message = "this pointer is also another argument, and one of the two is `noalias`: "
                message += "it is undefined for the callee to write through one and use the other"
                yield when_run(BROKEN_PROMISE, call, other[1], message, hint=True)
                break


@per_form
def _pointer_arguments(form: Form) -> list[tuple[int, ast.Value]]:
    """A call's pointer arguments with their positions, if it has at least two."""
    arguments = enumerate(cast(ast.Call, form.node).arguments)
    found = [(i, a.value) for i, a in arguments if isinstance(a.type_ref.type, types.PointerType)]
    return found if len(found) > 1 else []
