"""Where a module writes its pointers as `ptr`, and where as `T*`."""

from collections.abc import Iterator
from operator import attrgetter

from ll_lsp.model.module import Module
from ll_lsp.syntax import Chunk, Form, Span, Statement, ast, per_form


def first_ptr(module: Module) -> Span | None:
    for chunk in module.chunks_showing(attrgetter("opaque_pointers")):
        for statement in statements_in(module, chunk):
            for token in statement.form.tokens:
                if token.type == "PTR":
                    return statement.span(token)
    return None


def with_typed_pointers(module: Module) -> Iterator[Statement]:
    """The statements that write a typed pointer, in the order of the text."""
    for chunk in module.chunks_showing(attrgetter("typed_pointers")):
        yield from (s for s in statements_in(module, chunk) if typed_pointers(s.form))


@per_form
def typed_pointers(form: Form) -> list[ast.TypeRef]:
    """A form's typed pointers that are not inside another, in order."""
    outermost: list[ast.TypeRef] = []
    for ref in reversed(form.all(ast.TypeRef)):
        if ref.starred and (not outermost or ref.end <= outermost[-1].start):
            outermost.append(ref)
    return outermost[::-1]


def statements_in(module: Module, chunk: Chunk) -> Iterator[Statement]:
    bodies = {body.header: body.parts for body in module.store.bodies(chunk)}
    for index, entity in enumerate(module.section(chunk).entities):
        yield entity
        for start, statements in bodies.get(index, ()):
            yield from (statement.placed(chunk, start) for statement in statements)
