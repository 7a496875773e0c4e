"""Edits that a function's header and a call of it have in common."""

from collections.abc import Iterator, Sequence

from ll_lsp.analysis.call_mismatches import ABI_ATTRIBUTES
from ll_lsp.analysis.interfaces import IN_MEMORY, Passed
from ll_lsp.edit import edits
from ll_lsp.edit.changes import Edit
from ll_lsp.llvm import conventions
from ll_lsp.llvm.types import Type
from ll_lsp.model import Header
from ll_lsp.syntax import Statement, ast


def set_convention(
    statement: Statement[ast.Call] | Statement[ast.FunctionHeader], number: int
) -> Edit:
    node = statement.node
    if node.convention and number == conventions.C:
        return edits.remove_word(statement.span(node.convention))
    if node.convention:
        return Edit(statement.span(node.convention), conventions.spelling(number))
    rest = (node.space or node.type_ref) if isinstance(node, ast.Call) else node.result
    following = node.result_attributes[0] if node.result_attributes else rest
    return Edit(statement.span(following).before, f"{conventions.spelling(number)} ")


def relisted(
    statement: Statement, old: ast.ParameterList | ast.ArgumentList, new: Sequence[int | str]
) -> Iterator[Edit]:
    """Gives a list new items: each is a text, or the index of an old item that stays as it is."""
    start, previous = old.start + 1, -1
    texts: list[str] = []
    for item in [*new, len(old.items)]:
        if isinstance(item, str):
            texts.append(item)
            continue
        is_end = item == len(old.items)
        if texts or item != previous + 1 or (is_end and old.ellipsis):
            end = old.end - 1 if is_end else old.items[item].start
            written = ", ".join([""] * (previous >= 0) + texts + [""] * (not is_end))
            yield Edit(statement.span(ast.between(start, end)), written)
        if not is_end:
            start, previous, texts = old.items[item].end, item, []


def abi_words(value: Passed) -> list[str]:
    words = [
        f"{name}({value.pointee})" if name in IN_MEMORY and value.pointee else name
        for name in value.attributes
    ]
    return words + [f"align {value.align}"] * bool(value.align)


def other_words(
    statement: Statement, written: ast.Attributes, new: Passed, has_same_result: bool
) -> list[str]:
    """The attributes that can stay on a value whose ABI attributes become those of `new`."""
    going = {*ABI_ATTRIBUTES, *["align"] * bool(new.align), *["returned"] * (not has_same_result)}
    if new.in_memory != "sret":
        going |= {"writable", "dead_on_unwind"}
    kept = (a for a in written if not (isinstance(a, ast.Attribute) and a.name in going))
    return list(map(statement.text, kept))


def result_edit(
    statement: Statement[ast.Call] | Header,
    old: Passed,
    new: Passed,
    type_ref: ast.TypeRef,
    written: Type,
) -> Iterator[Edit]:
    """Writes a result's attributes, and `written` as the type."""
    node = statement.node
    attributes = node.result_attributes
    if old.type is not new.type or not old.has_attributes_of(new):
        others = other_words(statement, attributes, new, True) if old.type is new.type else []
        following = (node.space if isinstance(node, ast.Call) else None) or type_ref
        start = (attributes[0] if attributes else following).start
        words = "".join(f"{word} " for word in (*others, *abi_words(new)))
        yield Edit(statement.span(ast.between(start, following.start)), words)
    if written is not type_ref.type:
        yield Edit(statement.span(type_ref), str(written))
