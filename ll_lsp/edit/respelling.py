"""Writes a `Numbering` into the text: definitions, uses, broken lines and LLVM's comments."""

import re
from collections.abc import Callable, Iterator

from ll_lsp.edit import edits
from ll_lsp.edit.changes import Edit
from ll_lsp.edit.numbering import Numbering, replacing
from ll_lsp.model import bindings
from ll_lsp.model.bodies import addressed_blocks, statements_in
from ll_lsp.model.function import Argument, Block, Instruction, Local
from ll_lsp.model.mentions import mentions_in
from ll_lsp.model.module import Module
from ll_lsp.syntax import ast, comments, names, slots
from ll_lsp.syntax.statement import Span, Statement


def in_function(module: Module, numbering: Numbering) -> Iterator[Edit]:
    """Some of these lie in text that is being removed or replaced, and must then be dropped."""
    function = numbering.function
    heads: list[Local] = [*function.arguments, *function.blocks]
    for local in heads:
        yield from _in_definition(numbering, local)
    if function.node is None:
        yield from _in_broken(module, numbering, function.header)
    for statement in function.statements:
        yield from in_statement(module, numbering, statement)
    for chunk in addressed_blocks(module).get(function.name, ()):
        for other in statements_in(module, chunk):
            yield from _in_addresses(numbering, other)
    for comment in comments.comments_in(function.span):
        for written, span in comments.blocks_named_in(comment):
            meanings = bindings.block_meanings(function, written, may_be_entry=True)
            blocks = [local for local in meanings if isinstance(local, Block)]
            if (new := numbering.of_use(written, blocks)) != written:
                yield Edit(span, new[1:])


def in_statement(
    module: Module, numbering: Numbering, statement: Instruction[ast.Node]
) -> Iterator[Edit]:
    if statement.name:
        yield from _in_definition(numbering, statement)
    if isinstance(statement.node, ast.Broken):
        yield from _in_broken(module, numbering, statement)
    for ref in statement.form.local_uses:
        written = statement[ref]
        spelling = numbering.of_label if ref.type is Block.type else numbering.of_use
        if (new := spelling(written, bindings.meanings(statement, ref))) != written:
            yield Edit(statement.span(ref), new)
    yield from _in_addresses(numbering, statement)


def _in_definition(numbering: Numbering, local: Local) -> Iterator[Edit]:
    name = numbering.name(local)
    if local.name_node:
        if name and name != local.name and name[0] == "%":
            yield Edit(local.name_span, name[1:] if isinstance(local, Block) else name)
        elif name is None and isinstance(local, Instruction) and isinstance(local.node, ast.Call):
            call = local.span(local.node.tail or local.node.keyword)
            yield Edit(local.name_span.to(call.before), "")
    elif name and numbering.must_be_written(local):
        if isinstance(local, Argument):
            yield Edit(local.name_span.after, f" {name}")
        elif isinstance(local, Instruction):
            yield Edit(local.span().before, f"{name} = ")
        else:
            yield Edit(edits.above(local.first_statement), f"{name[1:]}:\n")


def _in_broken(
    module: Module, numbering: Numbering, statement: Statement[ast.Node]
) -> Iterator[Edit]:
    for mention in mentions_in(module, statement, numbering.function):
        written, scope = mention.symbol
        is_use = not mention.defines or statement is numbering.function.header
        if scope and is_use and (new := numbering.of_name(written)) != written:
            yield Edit(mention.span, new)


def _in_addresses(numbering: Numbering, statement: Statement[ast.Node]) -> Iterator[Edit]:
    function = numbering.function
    for address in statement.form.all(ast.BlockAddress) if function.name in statement.slots else ():
        written = statement[address.block]
        if statement[address.function] == function.name:
            new = numbering.of_label(written, bindings.block_meanings(function, written))
            if new != written:
                yield Edit(statement.span(address.block), new)


def in_new_text(module: Module, numbering: Numbering, edit: Edit) -> Edit:
    """An edit within the function, with the names in its text brought up to date."""
    function = numbering.function
    if not _is_within(edit.span, function.span):
        return edit
    text = edit.text

    def new_name(written: str, start: int, end: int) -> str:
        if module.lookup(written) and not _stands_as_operand(text, start, end):
            return written  # A type may have the same name as a value.
        if text.endswith("label ", 0, start) or text.startswith(" ]", end):
            return numbering.of_label(written, bindings.block_meanings(function, written, True))
        return numbering.of_name(written)

    return edit._replace(text=with_names(text, new_name))


def _is_within(inner: Span, outer: Span) -> bool:
    return inner.chunk is outer.chunk and outer.start <= inner.start <= outer.end


def _stands_as_operand(text: str, start: int, end: int) -> bool:
    """A type has its value after it, or else a bracket or keyword before it."""
    before, after = text[:start].rstrip(), text[end:]
    is_last = not after or after.startswith((",", ")", "\n", " ]", " = ", " to "))
    return is_last and not before.endswith(("(", "{", " to", " x", "alloca", "load"))


def with_names(text: str, new_name: Callable[[str, int, int], str]) -> str:
    """Replaces each `%name` outside strings, given its start and end."""

    def replaced(slot: re.Match[str]) -> str:
        if slot[0][0] != "%":
            return slot[0]
        old = names.canonical(slot[0])
        return slot[0] if (new := new_name(old, *slot.span())) == old else new

    return slots.SLOT.sub(replaced, text)


def in_declaration(header: Statement[ast.Node], old: str, new: str | None) -> Iterator[Edit]:
    """Renames a parameter that has no body to be used in, or closes the gap that it leaves."""
    new_name = replacing(old, new or old)
    for parameter in header.form.all(ast.Parameter):
        if parameter.name and (name := new_name(header[parameter.name])) != header[parameter.name]:
            yield Edit(header.span(parameter.name), name)
