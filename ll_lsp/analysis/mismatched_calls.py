"""The calls that differ from their callees, in a function or in a module."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from ll_lsp.analysis.call_mismatches import Kind, Mismatch, mismatches
from ll_lsp.analysis.callees import calls_to
from ll_lsp.model import Callee, Function, Instruction, Module, all_functions, derived, per_function
from ll_lsp.model.calls import is_musttail
from ll_lsp.syntax import ast

_Call = Instruction[ast.Call]
_Way = tuple[str, Kind, int, str | None, str | None]


@per_function
def mismatched_calls(function: Function) -> list[tuple[_Call, Callee, list[Mismatch]]]:
    return [
        (call, callee, found)
        for call in function.all(ast.Call)
        if (callee := call.callee) and (found := mismatches(call, callee))
    ]


def alike(callee: Callee, mismatch: Mismatch) -> Iterator[tuple[_Call, Mismatch]]:
    """Every call that differs from the callee in the same way and can be changed alone.

    A `musttail` call cannot, as it must also match its caller.
    """
    wanted = _way(callee, mismatch)
    for call in calls_to(callee.module, callee.header):
        for found in mismatches(call, call.callee or callee):
            if _way(callee, found) == wanted and not is_musttail(call.node):
                yield call, found


def count_alike(callee: Callee, mismatch: Mismatch) -> int:
    return _census_for(callee).ways[_way(callee, mismatch)]


def has_musttail_calls(callee: Callee) -> bool:
    return callee.name in _census_for(callee).musttail_callees


def has_replaceable_calls(callee: Callee) -> bool:
    """Whether some call reaches it through an alias that the linker may replace."""
    return callee.name in _census_for(callee).replaceable_callees


class _Census(NamedTuple):
    ways: Counter[_Way]
    musttail_callees: set[str]
    replaceable_callees: set[str]


def _way(callee: Callee, mismatch: Mismatch) -> _Way:
    ours, theirs = (a.name if a else None for a in (mismatch.at_call, mismatch.at_callee))
    return callee.name, mismatch.kind, mismatch.position, ours, theirs


def _census_for(callee: Callee) -> _Census:
    """One census serves all callees, except in a large module. Only a fix may ask for it."""
    name = callee.name if callee.module.is_large else None
    return _census(callee.module, name)


@derived
def _census(module: Module, name: str | None) -> _Census:
    header = module.find(name, ast.FunctionHeader) if name else None
    everywhere = (call for function in all_functions(module) for call in function.all(ast.Call))
    census = _Census(Counter(), set(), set())
    for call in calls_to(module, header) if header else everywhere:
        if (callee := call.callee) and callee.replaceable:
            census.replaceable_callees.add(callee.name)
        if callee and is_musttail(call.node):
            census.musttail_callees.add(callee.name)
        elif callee:
            census.ways.update(_way(callee, found) for found in mismatches(call, callee))
    return census
