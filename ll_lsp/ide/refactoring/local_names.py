"""Changes the names in one function, wherever they are written: broken lines and comments too."""

import re
from collections.abc import Iterator
from itertools import count

from ll_lsp.edit.changes import Edit
from ll_lsp.edit.printing import disjoint
from ll_lsp.edit.renumbering import Renumbering, fresh_name, locals_in_order
from ll_lsp.ide.filecheck import spellings
from ll_lsp.ide.filecheck.spellings import NewName
from ll_lsp.ir.bodies import addressed_blocks, function_of
from ll_lsp.ir.document import Document
from ll_lsp.ir.function import Argument, Block, Function, Instruction, Local
from ll_lsp.ir.mentions import mentions_in, statements_in
from ll_lsp.ir.module import Module
from ll_lsp.llvm import intrinsics
from ll_lsp.llvm.releases import NEWEST
from ll_lsp.syntax import ast, names
from ll_lsp.syntax.statement import Span, Statement

_BLOCK_COMMENT = re.compile(r"; (?:preds = [^\n]*|<label>:[0-9]+)")
_IN_COMMENT = re.compile(r'(?:%|<label>:)([-\w$.]+|"[^"\n]*")')


def replacing(old: str, new: str) -> NewName:
    """If `old` is a number, the numbers above it move down to close the gap."""

    def new_name(name: str) -> str:
        if name == old:
            return new
        follows = name[0] == old[0] and names.is_numbered(name) and names.is_numbered(old)
        return f"{name[0]}{int(name[1:]) - 1}" if follows and int(name[1:]) > int(old[1:]) else name

    return new_name


def renamed(
    document: Document, module: Module, header: Statement[ast.Node], new_name: NewName
) -> list[Edit]:
    """In the code, and in the function's FileCheck lines."""
    function = function_of(module, header)
    in_checks = spellings.of_locals(document, module, function, new_name) if function else ()
    return [*renamed_in_code(module, header, new_name), *in_checks]


def renamed_in_code(
    module: Module, header: Statement[ast.Node], new_name: NewName
) -> Iterator[Edit]:
    function = function_of(module, header)
    others = addressed_blocks(module).get(function.name, []) if function else []
    chunks = dict.fromkeys([header.chunk, *others])
    statements = (pair for chunk in chunks for pair in statements_in(module, chunk))
    for statement, owner in statements if function else [(header, None)]:
        for mention in mentions_in(module, statement, owner):
            old, scope = mention.symbol
            if scope is header and (new := new_name(old)) != old:
                is_label = isinstance(statement.node, ast.Label)
                yield Edit(mention.span, new[1:] if is_label else new)
    if function:
        yield from _unwritten(module, function, new_name)
        yield from _in_comments(function, new_name)


def _unwritten(module: Module, function: Function, new_name: NewName) -> Iterator[Edit]:
    """Definitions whose number is implied, and which now get a name."""
    gaining = {
        local: new
        for name, local in function.locals.items()
        if names.is_numbered(name)
        and (new := new_name(name)).startswith("%")  # Else a constant takes its place.
        and not names.is_numbered(new)
        and (not local.name_node or local.name_span.text.endswith('""'))
    }
    renumbering = Renumbering(module, function, renamed=gaining)
    for local in gaining:
        yield from disjoint(renumbering.definition_edits(local))


def _in_comments(function: Function, new_name: NewName) -> Iterator[Edit]:
    whole = function.span
    chunk = whole.chunk
    for comment in _BLOCK_COMMENT.finditer(chunk.text, whole.start, whole.end):
        if chunk.text.count('"', chunk.line_start(comment.start()), comment.start()) % 2:
            continue
        for found in _IN_COMMENT.finditer(chunk.text, *comment.span()):
            if (new := new_name(old := names.label_name(found[1]))) != old:
                yield Edit(Span(chunk, *found.span(1)), new[1:])


def with_all_named(document: Document, module: Module, function: Function) -> list[Edit]:
    """Each name keeps its number, as in `%arg0`, `%bb4` and `%v5`."""
    taken: set[str] = set()
    chosen, numbers = {}, count()
    for name, local in function.locals.items():
        if names.is_numbered(name) and _is_upgraded_to_void(local):
            chosen[name] = f"%{next(numbers)}"
        elif names.is_numbered(name):
            stem = "arg" if isinstance(local, Argument) else "bb" if type(local) is Block else "v"
            chosen[name] = fresh_name(function, name, stem, taken)
    return renamed(document, module, function.header, lambda name: chosen.get(name, name))


def _is_upgraded_to_void(local: Local) -> bool:
    """A call of an intrinsic that has lost its result. The newest release rejects a name on it."""
    if not isinstance(local, Instruction) or not isinstance(local.node, ast.Call):
        return False
    callee = local.node.callee
    intrinsic = isinstance(callee, ast.GlobalRef) and intrinsics.lookup(local[callee][1:], NEWEST)
    return not intrinsic.results if intrinsic else False


def renumbered(module: Module, function: Function) -> list[Edit]:
    """Without gaps or repeats, as LLVM prints them. Nothing if the parameters cannot be counted."""
    if function.node is None:
        return []
    renumbering = Renumbering(module, function)
    in_broken_lines = [
        Edit(mention.span, renumbering.name(local))
        for statement in function.all(ast.Broken)
        for mention in mentions_in(module, statement, function)
        if mention.symbol.scope and not mention.defines
        if (local := function.locals.get(mention.symbol.name))
        if renumbering.name(local) != local.name
    ]
    return disjoint([*renumbering.edits(), *in_broken_lines])


def is_in_sequence(function: Function) -> bool:
    numbers = (n for local in locals_in_order(function) if names.is_numbered(n := local.name or ""))
    return all(name == f"%{index}" for index, name in enumerate(numbers))
