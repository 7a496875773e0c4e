"""Field offsets that depend on a data layout, in a module that has none."""

from ll_lsp.checking import Finding, Findings, Related, Rule, Severity, form_check
from ll_lsp.llvm import types
from ll_lsp.llvm.data_layout import DataLayout
from ll_lsp.model import Module, derived
from ll_lsp.model.sizes import Size, size_in, size_of
from ll_lsp.model.value_types import constant_index, step_into
from ll_lsp.syntax import Span, ast

_EXAMPLE = """
    target datalayout = "e-m:e-i64:64-i128:128-n32:64-S128"

    define ptr @total(ptr %record) {
      %at = getelementptr { i32, i64 }, ptr %record, i32 0, i32 1
      ret ptr %at
    }
"""

MISSING_DATA_LAYOUT = Rule(
    "missing-data-layout",
    Severity.HINT,
    "Reports, once, struct offsets that depend on a `target datalayout` which the module lacks.",
    why="LLVM's default layout aligns `i64` to 4 bytes, and most targets align it to 8. An "
    "optimiser that runs with the default turns fields into byte offsets, which then disagree "
    "with the code generator and with C. Recent releases of `opt` take the layout from the "
    "triple, but a pass manager that a front end runs itself does not.",
    bad=_EXAMPLE.split("\n", 2)[2],
    good=_EXAMPLE,
    summarise=lambda module, places: _once(places),
)

_USUAL_LAYOUT = "i64:64-i128:128"
_LIKE_THE_DEFAULT = ("i386", "i486", "i586", "i686")
_MESSAGE = (
    "the module has no `target datalayout`, and LLVM's default gives this another offset than "
    "most targets do, since it aligns `i64` to 4 bytes"
)


@form_check(MISSING_DATA_LAYOUT, on=ast.GetElementPtr)
def offsets(module: Module, node: ast.GetElementPtr) -> Findings:
    if module.directive("datalayout") or module.triple.startswith(_LIKE_THE_DEFAULT):
        return
    outer: types.Type | None = None
    for index in node.indices:
        inner = step_into(module, outer, index) if outer else node.source.type
        if inner is None:
            return
        is_field = outer is not None and isinstance(module.resolve(outer), types.StructType)
        measured = outer if outer and is_field else inner
        ours = size_of(module, measured)
        usual = _usual_size(module, measured)
        if ours is None or usual is None:
            return
        position = constant_index(index)
        if is_field:
            differs = ours.offsets[position or 0] != usual.offsets[position or 0]
        else:
            differs = position != 0 and ours.allocated != usual.allocated
        if differs:
            yield MISSING_DATA_LAYOUT.at(node.source, _MESSAGE)
            return
        outer = inner


@derived
def _usual_size(module: Module, type_: types.Type) -> Size | None:
    return size_in(module, DataLayout.parse(_USUAL_LAYOUT), type_)


def _once(places: list[Span]) -> Finding:
    others = [Related(place, "this offset differs too") for place in places[1:4]]
    return MISSING_DATA_LAYOUT.at(places[0], _MESSAGE, related=others)
