"""Offers the changes of `ll_lsp.ide.refactoring` where each applies."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import cast

from ll_lsp import lazy
from ll_lsp.analysis.call_mismatches import convention_of
from ll_lsp.edit import Change, Refusal, Removal, edits
from ll_lsp.edit.linked_files import ALONE, HERE, LinkedFiles
from ll_lsp.edit.numbering import titled
from ll_lsp.ide.actions import Action
from ll_lsp.ide.cursor import Cursor, cursor_at
from ll_lsp.ide.refactoring import function_uses, local_names, signatures
from ll_lsp.ide.refactoring.debug_info import without_debug_info
from ll_lsp.ide.short_names import short_name
from ll_lsp.llvm import conventions, types
from ll_lsp.llvm.conventions import ENTRY_POINTS
from ll_lsp.model import Document, Function, Header, Module, all_functions, derived
from ll_lsp.model.mentions import Symbol, chunks_with
from ll_lsp.store.outline import key_of
from ll_lsp.syntax import Chunk, Range, ast, names, per_chunk

REWRITE = "refactor.rewrite"
_COMMON_CONVENTIONS = [conventions.CONVENTIONS[word].number for word in ("ccc", "fastcc", "coldcc")]
_MAX_TEXT = 200_000
"""With more text to read than this, a change is offered untried, and may refuse when chosen."""
_NUMBERED = lazy.regex(r"%[0-9]")
_DEBUG_INFO = lazy.regex(r"!dbg !|!llvm\.dbg\.cu = ")


def actions(document: Document, where: Range, files: LinkedFiles = ALONE) -> Iterator[Action]:
    cursor = None if document.is_read_only else cursor_at(document, where.start)
    if cursor is None:
        return
    module, statement = cursor.module, cursor.statement
    if statement and isinstance(statement.node, ast.FunctionHeader):
        yield from _on_header(files, cursor, cast(Header, statement))
    if cursor.function:
        yield from _on_undefined_value(files, cursor, cursor.function)
        yield from _on_numbers(cursor, cursor.function)
    if any(map(_has_numbers, module.chunks)):
        naming = partial(_in_all, module, partial(local_names.with_all_named, document))
        yield Action("Name all unnamed values", "source.nameValues", naming)
        renumbering = partial(_in_all, module, local_names.renumbered)
        yield Action("Renumber all values", "source.renumber", renumbering)
    if any(map(_has_debug_info, module.chunks)):
        stripping = partial(without_debug_info, module)
        yield Action("Strip debug info", "source.stripDebugInfo", stripping)


def _in_all(module: Module, change: Callable[[Function], list[Change]]) -> list[Change]:
    return [edit for function in all_functions(module) for edit in change(function)]


@per_chunk
def _has_numbers(chunk: Chunk) -> bool:
    return _NUMBERED.search(chunk.text) is not None


@per_chunk
def _has_debug_info(chunk: Chunk) -> bool:
    return _DEBUG_INFO.search(chunk.text) is not None


def _on_numbers(cursor: Cursor, function: Function) -> Iterator[Action]:
    symbol = cursor.symbol
    is_on_number = symbol is not None and symbol.scope and names.is_numbered(symbol.name)
    if not is_on_number and cursor.statement is not function.header:
        return
    if function.node and any(map(names.is_numbered, function.locals)):
        naming = partial(local_names.with_all_named, cursor.document, function)
        yield Action(f"Name the unnamed values of {short_name(function.name)}", REWRITE, naming)
    if function.node and not local_names.is_in_sequence(function):
        renumbering = partial(local_names.renumbered, function)
        yield Action(f"Renumber {short_name(function.name)}", REWRITE, renumbering)


def _on_header(files: LinkedFiles, cursor: Cursor, header: Header) -> Iterator[Action]:
    module, node = cursor.module, header.node
    index = next((i for i, item in enumerate(node.parameters) if cursor.is_on(item)), None)
    if index is not None:
        yield from _removals(files, cursor, header, index)
    if cursor.is_on(node.name, node.parameter_list):
        pointer = module.pointer_to(types.I8, 0)
        yield from _additions(files, module, header, [pointer, types.I32], None)
    if cursor.is_on(node.keyword, node.name):
        yield from _conventions(files, module, header)


def _removals(files: LinkedFiles, cursor: Cursor, header: Header, index: int) -> Iterator[Action]:
    module, function = cursor.module, cursor.function
    if not _allows(partial(function_uses.uses_to_remove, index=index), module, header):
        return
    reach = files.reach(HERE, module, key_of(header))
    name = function_uses.parameter_name(header, index)
    title = f"Remove parameter {name} here and at every call"
    filler = edits.filler(module, header.node.parameters[index].type_ref.type)
    if function and name in function.uses:
        title += f", leaving `{filler}` in its uses"
    elif function is None and files.is_in_group:
        title += f", leaving `{filler}` in any uses"
    if function:
        title = titled(title, [Removal(function, function.arguments[index])])
    removal = partial(signatures.without_parameter, files, module, header, index)
    yield Action(title, REWRITE, removal, reach.remark())


def _on_undefined_value(files: LinkedFiles, cursor: Cursor, function: Function) -> Iterator[Action]:
    mention = cursor.mention
    if mention is None or function.node is None or not isinstance(mention.node, ast.LocalRef):
        return
    name, type_ = mention.symbol.name, mention.node.type
    if name in function.locals or names.is_numbered(name) or type_ in (None, types.TOKEN):
        return
    if type_ and edits.filler(cursor.module, type_):
        yield from _additions(files, cursor.module, cast(Header, function.header), [type_], name)


def _additions(
    files: LinkedFiles, module: Module, header: Header, choices: list[types.Type], name: str | None
) -> Iterator[Action]:
    if not _allows(function_uses.uses_to_retype, module, header):
        return
    own = key_of(header)
    reach = files.reach(HERE, module, own)
    is_called = len(chunks_with(module, Symbol(own))) > 1 or reach.linked or not reach.is_known
    # Which files have the callers' callers is known only once they are all read.
    threading_remark = reach._replace(is_known=not files.is_in_group).remark()
    for type_ in choices:
        title = f"Add parameter `{type_}{f' {name}' if name else ''}` to {own}"
        add = partial(signatures.with_parameter, files, module, header, type_, name)
        yield Action(title, REWRITE, partial(add, False), reach.remark())
        if is_called:
            title += " and thread it through the callers"
            yield Action(title, REWRITE, partial(add, True), threading_remark)


def _conventions(files: LinkedFiles, module: Module, header: Header) -> Iterator[Action]:
    node, name = header.node, key_of(header)
    present = convention_of(node)
    if present in ENTRY_POINTS or not _allows(function_uses.all_uses, module, header):
        return
    remark = files.reach(HERE, module, name).remark()
    for number in [conventions.C] if node.signature.variadic else _conventions_to_offer(module):
        if number != present:
            title = f"Change {name} and its calls to `{conventions.spelling(number)}`"
            change = partial(signatures.with_convention, files, module, header, number)
            yield Action(title, REWRITE, change, remark)


@derived
def _conventions_to_offer(module: Module) -> list[int]:
    written = (header.node.convention for header in module.entities(ast.FunctionHeader))
    in_use = {convention.number for convention in written if convention} - ENTRY_POINTS
    return list(dict.fromkeys([*_COMMON_CONVENTIONS, *sorted(in_use)]))


def _allows(check: Callable[[Module, Header], object], module: Module, header: Header) -> bool:
    chunks = chunks_with(module, Symbol(key_of(header)))
    if sum(len(chunk.text) for chunk in chunks) > _MAX_TEXT:
        return True
    try:
        check(module, header)
    except Refusal:
        return False
    return True
