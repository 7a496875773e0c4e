"""One hint for a module that still writes typed pointers, with a fix for all of them."""

import re
from collections.abc import Iterator
from operator import attrgetter

from ll_lsp.checking import Findings, Fix, Rule, Severity, module_check
from ll_lsp.edit import Edit
from ll_lsp.llvm import features
from ll_lsp.llvm.asm_constraints import BadConstraint, parse_constraints
from ll_lsp.llvm.attributes import TYPE_ATTRIBUTES
from ll_lsp.model import Module, attributes
from ll_lsp.model.pointer_syntax import statements_in, typed_pointers, with_typed_pointers
from ll_lsp.syntax import Statement, ast

TYPED_POINTER = Rule(
    "typed-pointers",
    Severity.HINT,
    "Reports, once, that a module writes pointers as `T*`.",
    why="Since LLVM 15 there is one pointer type for each address space, `ptr`. Later releases "
    "still read `i32*`, but ignore the `i32`.",
    bad="declare void @free(i8*)",
    good="declare void @free(ptr)",
    fix="Changes every typed pointer to `ptr`, and writes out the pointee where `byval`, `sret`, "
    "inline assembly or an intrinsic relied on it. Safe only if LLVM already reads them as `ptr`: "
    "the release is pinned to 16 or later, or other syntax shows that.",
)

_POINTEE_READERS = {
    r"@llvm\.(?:arm|aarch64)\.lda?(?:xr|r?ex)\.": 0,
    r"@llvm\.(?:arm|aarch64)\.stl?(?:xr|r?ex)\.": 1,
    r"@llvm\.preserve\.(?:array|struct)\.access\.index\.": 0,
    r"@llvm\.experimental\.gc\.statepoint\.": 2,
}
"""The intrinsics whose meaning depends on a pointee, and the argument that has it."""


@module_check(TYPED_POINTER)
def outdated_pointers(module: Module) -> Findings:
    if module.pinned and module.pinned not in features.OPAQUE_POINTERS:
        return
    if first := next(with_typed_pointers(module), None):
        opaque = min(features.OPAQUE_POINTERS)
        message = f"this module has typed pointers, which LLVM {opaque} replaced with `ptr`"
        if module.typed_pointers and not module.pinned:
            message += f", so it is judged by LLVM {module.release}"
        place = first.span(typed_pointers(first.form)[0])
        yield TYPED_POINTER.at(place, message, fixes=lambda: _upgrade(module))


def _upgrade(module: Module) -> Iterator[Fix]:
    """Not offered where other syntax would then be read by no release."""
    if not module.chunks_showing(attrgetter("predates_opaque_pointers")):
        # LLVM 15 reads both kinds, but cannot link a module of one kind with one of the other.
        safe = module.is_surely_for(features.OPAQUE_POINTERS) and not module.typed_pointers
        yield Fix("Change all typed pointers to `ptr`", _all_edits(module), safe)


def _all_edits(module: Module) -> Iterator[Edit]:
    """Reads every chunk, as this process may have left the checking of most to workers."""
    for chunk in module.all_chunks():
        for statement in statements_in(module, chunk):
            if typed_pointers(statement.form):
                yield from _edits(statement)


def _edits(statement: Statement) -> Iterator[Edit]:
    for ref in typed_pointers(statement.form):
        between = statement.text(ast.between(ref.parts[0].end, ref.end - 1)).strip(" ")
        span, new = statement.span(ref), f"ptr {between}".rstrip(" ")
        text = span.chunk.text
        # `*` and `{` part two words, where `ptr` would join them.
        before, after = text[span.start - 1 : span.start], text[span.end : span.end + 1]
        yield Edit(span, " " * before.isalnum() + new + " " * (after.isalnum() or after == "-"))
    for node in statement.form.nodes:
        if isinstance(node, ast.Parameter | ast.Argument) and (pointee := _pointee(node)):
            for attribute in (a for a in node.attributes if isinstance(a, ast.Attribute)):
                if attribute.name in TYPE_ATTRIBUTES and attribute.type_ref is None:
                    yield Edit(statement.span(attribute).after, f"({pointee})")
    if isinstance(statement.node, ast.Call):
        for argument in _needing_element_types(statement, statement.node):
            pointee = _pointee(argument)
            if pointee and not attributes.find(argument.attributes, "elementtype"):
                yield Edit(statement.span(argument.value).before, f"elementtype({pointee}) ")


def _pointee(holder: ast.Parameter | ast.Argument) -> str | None:
    ref = holder.type_ref
    return str(ref.parts[0].type.erased) if ref.starred else None


def _needing_element_types(statement: Statement, call: ast.Call) -> list[ast.Argument]:
    """The arguments whose pointee LLVM 15 wants as `elementtype`."""
    callee = call.callee
    if isinstance(callee, ast.InlineAsm):
        try:
            operands = [c for c in parse_constraints(callee.constraints.value) if c.takes_argument]
        except BadConstraint:
            return []
        return [a for a, c in zip(call.arguments, operands, strict=False) if c.indirect]
    name = statement[callee] if isinstance(callee, ast.GlobalRef) else ""
    found = (position for pattern, position in _POINTEE_READERS.items() if re.match(pattern, name))
    return [argument for position in found for argument in call.arguments[position : position + 1]]
