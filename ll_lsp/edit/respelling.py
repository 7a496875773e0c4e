"""Writes a `Numbering` into the text: definitions, uses, broken lines and LLVM's comments."""

from collections.abc import Iterator

from ll_lsp.edit import edits
from ll_lsp.edit.changes import Edit
from ll_lsp.edit.numbering import Numbering, replacing
from ll_lsp.model import Argument, Block, Instruction, Local, bindings
from ll_lsp.model.bodies import addressed_blocks, statements_in
from ll_lsp.model.mentions import mentions_in
from ll_lsp.syntax import Span, Statement, ast, comments


def in_function(numbering: Numbering) -> Iterator[Edit]:
    """Some of these lie in text that is being removed or replaced, and must then be dropped."""
    function = numbering.function
    heads: list[Local] = [*function.arguments, *function.blocks]
    for local in heads:
        yield from _in_definition(numbering, local)
    if function.node is None:
        yield from _in_broken(numbering, function.header)
    for statement in function.statements:
        yield from in_statement(numbering, statement)
    for chunk in addressed_blocks(numbering.function.module).get(function.name, ()):
        for other in statements_in(numbering.function.module, chunk):
            yield from in_addresses(numbering, other)
    for comment in comments.comments_in(function.span):
        for written, span in comments.blocks_named_in(comment):
            yield from in_comment(numbering, written, span)


def in_comment(numbering: Numbering, written: str, span: Span) -> Iterator[Edit]:
    meanings = bindings.block_meanings(numbering.function, written, may_be_entry=True)
    blocks = [local for local in meanings if isinstance(local, Block)]
    if (new := numbering.of_use(written, blocks)) != written:
        yield Edit(span, new[1:])


def in_statement(numbering: Numbering, statement: Instruction) -> Iterator[Edit]:
    if statement.name:
        yield from _in_definition(numbering, statement)
    if isinstance(statement.node, ast.Broken):
        yield from _in_broken(numbering, statement)
    for ref in statement.form.local_uses:
        written = statement[ref]
        spelling = numbering.of_label if ref.type is Block.type else numbering.of_use
        if (new := spelling(written, bindings.meanings(statement, ref))) != written:
            yield Edit(statement.span(ref), new)


def _in_definition(numbering: Numbering, local: Local) -> Iterator[Edit]:
    name = numbering.name(local)
    if local.name_node:
        if name and name != local.name and name[0] == "%":
            yield Edit(local.name_span, name[1:] if isinstance(local, Block) else name)
        elif name is None and isinstance(local, Instruction) and local.form.tokens[2:]:
            after_equals = local.span(local.form.tokens[2])
            yield Edit(local.name_span.to(after_equals.before), "")
    elif name and numbering.must_be_written(local):
        if isinstance(local, Argument):
            yield Edit(local.name_span.after, f" {name}")
        elif isinstance(local, Instruction):
            yield Edit(local.span().before, f"{name} = ")
        else:
            yield Edit(edits.above(local.first_statement), f"{name[1:]}:\n")


def _in_broken(numbering: Numbering, statement: Statement) -> Iterator[Edit]:
    for mention in mentions_in(numbering.function.module, statement, numbering.function):
        written, scope = mention.symbol
        is_use = not mention.defines or statement is numbering.function.header
        if scope and is_use and (new := numbering.of_name(written)) != written:
            yield Edit(mention.span, new)


def in_addresses(numbering: Numbering, statement: Statement) -> Iterator[Edit]:
    function = numbering.function
    for address in statement.form.all(ast.BlockAddress) if function.name in statement.slots else ():
        written = statement[address.block]
        if statement[address.function] == function.name:
            new = numbering.of_label(written, bindings.block_meanings(function, written))
            if new != written:
                yield Edit(statement.span(address.block), new)


def in_declaration(header: Statement, old: str, new: str | None) -> Iterator[Edit]:
    """Renames a parameter that has no body to be used in, or closes the gap that it leaves."""
    new_name = replacing(old, new or old)
    for parameter in header.form.all(ast.Parameter):
        if parameter.name and (name := new_name(header[parameter.name])) != header[parameter.name]:
            yield Edit(header.span(parameter.name), name)
