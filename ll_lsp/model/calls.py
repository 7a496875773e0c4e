"""Small facts about calls."""

from collections.abc import Iterator

from ll_lsp.llvm.types import PointerType
from ll_lsp.model.bodies import chunks_mentioning, functions_in
from ll_lsp.model.function import Instruction
from ll_lsp.model.module import Module, while_held
from ll_lsp.syntax import Chunk, ast


def is_musttail(call: ast.Call) -> bool:
    return call.tail is not None and call.tail.text == "musttail"


def bundles_tagged(call: ast.Call, tag: str) -> list[ast.Bundle]:
    return [bundle for bundle in call.bundles if bundle.tag.value == tag]


def pointer_arguments(call: ast.Call) -> list[tuple[int, ast.Value]]:
    """The arguments of pointer type, with their positions."""
    arguments = enumerate(call.arguments)
    return [(i, each.value) for i, each in arguments if isinstance(each.type_ref.type, PointerType)]


def instructions_after(call: Instruction[ast.Call]) -> Iterator[Instruction]:
    """The rest of a call's block, without debug records."""
    return (later for later in call.block.instructions if later.index > call.index)


def direct_calls(module: Module, name: str) -> Iterator[Instruction[ast.Call]]:
    """The calls that name a global with no cast or alias between, in order."""
    for chunk in chunks_mentioning(module, name):
        yield from _calls_by_callee(module, chunk).get(name, ())


@while_held
def _calls_by_callee(module: Module, chunk: Chunk) -> dict[str, list[Instruction[ast.Call]]]:
    found: dict[str, list[Instruction[ast.Call]]] = {}
    for function in functions_in(module, chunk):
        for call in function.all(ast.Call):
            found.setdefault(call.callee_name, []).append(call)
    return found
