"""Arguments and results that their attributes rule out."""

from collections.abc import Iterator

from ll_lsp.analysis import contracts
from ll_lsp.analysis.producers import is_compiled
from ll_lsp.analysis.values import undefined_word
from ll_lsp.checking import Findings, instruction_check
from ll_lsp.checking.when_run import when_run
from ll_lsp.llvm import types
from ll_lsp.model import Instruction
from ll_lsp.rules.lint.broken_promise import BROKEN_PROMISE
from ll_lsp.syntax import ast


def _suspect_arguments(call: ast.Call) -> list[tuple[int, ast.Value]]:
    return [(i, each.value) for i, each in enumerate(call.arguments) if _is_suspect(each.value)]


@instruction_check(BROKEN_PROMISE, on=ast.Call, when=_suspect_arguments)
def constant_arguments(call: Instruction[ast.Call]) -> Findings:
    if call.callee_name == "@llvm.coro.id":
        return  # CoroSplit sets the promise to `null` and leaves its `nonnull`. Nothing reads it.
    contract = contracts.of_call(call)
    for index, value in _suspect_arguments(call.node):
        yield from _against(call, value, contract.parameter(index), "parameter")


@instruction_check(
    BROKEN_PROMISE, on=ast.Ret, when=lambda ret: ret.value and _is_suspect(ret.value)
)
def constant_result(ret: Instruction[ast.Ret]) -> Findings:
    assert ret.node.value
    yield from _against(ret, ret.node.value, contracts.of_function(ret.function).result, "result")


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
        is_address = types.space_of(value.type) > 0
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
