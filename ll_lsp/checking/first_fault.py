"""Reports one fault for an instruction, whichever rules find some. The rest tend to follow."""

from collections.abc import Callable
from enum import IntEnum, auto
from functools import wraps
from operator import itemgetter
from typing import Any

from ll_lsp.checking.checks import Findings, Scope
from ll_lsp.checking.registry import checks_for
from ll_lsp.llvm import DEFAULT, types
from ll_lsp.model import Module
from ll_lsp.model.constants import operands
from ll_lsp.model.type_facts import is_sound, is_value_type
from ll_lsp.syntax import ast

_Check = Callable[[Module, Any], Findings]


class Stage(IntEnum):
    """A fault hides those of later stages."""

    OPERANDS = auto()
    OPERATION = auto()
    """The conversion, indices or orderings that an instruction applies to its operands."""
    RESULT = auto()
    FLAGS = auto()


_STAGED: dict[_Check, tuple[Stage, _Check]] = {}


def first_fault(stage: Stage) -> Callable[[_Check], _Check]:
    """Makes a form check report only an instruction's first fault, and only if its types are sound.

    A fault that the default release shares comes before one that it does not.
    """

    def decorate(check: _Check) -> _Check:
        @wraps(check)
        def first(module: Module, node: ast.Instruction) -> Findings:
            if not any(check(module, node)) or not _has_sound_types(module, node):
                return []
            rivals = checks_for(None).on_kind[Scope.FORM][type(node)]
            faults = [
                ((DEFAULT not in found.releases, its_stage), run, found)
                for its_stage, run in (_STAGED[c.run] for c in rivals if c.run in _STAGED)
                for found in run(module, node)
                if module.release in found.releases
            ]
            faults.sort(key=itemgetter(0))
            return [found for _, run, found in faults[:1] if run is check]

        _STAGED[first] = stage, check
        return first

    return decorate


def _has_sound_types(module: Module, node: ast.Instruction) -> bool:
    if not all(is_value_type(module, value.type) for value in operands(node) if value.type):
        return False
    written = [field.type for field in vars(node).values() if isinstance(field, ast.TypeRef)]
    if isinstance(node, ast.Call):
        return is_sound(module, node.signature)
    if isinstance(node, ast.Alloca | ast.GetElementPtr):
        return all(type_ is not types.VOID and is_sound(module, type_) for type_ in written)
    return all(is_value_type(module, type_) for type_ in written)
