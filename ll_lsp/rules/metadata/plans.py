"""Finds the statements of a chunk that have work to do, asking each form only once."""

from collections.abc import Callable, Iterable, Sequence
from itertools import compress
from typing import TypeVar

from ll_lsp.ir.bodies import functions_in
from ll_lsp.ir.module import Module
from ll_lsp.syntax import ast
from ll_lsp.syntax.chunks import Chunk
from ll_lsp.syntax.statement import Form, Statement

P = TypeVar("P")
S = TypeVar("S", bound=Statement[ast.Node])


def planned(statements: Sequence[S], plan_of: Callable[[Form], P | None]) -> Iterable[tuple[S, P]]:
    """Each statement whose form has a plan that is not empty, with that plan."""
    forms = [statement.form for statement in statements]
    by_form = {form: plan for form in set(forms) if (plan := plan_of(form))}
    if not by_form:
        return ()
    plans = list(map(by_form.get, forms))
    return zip(compress(statements, plans), filter(None, plans), strict=True)


def statements_in(module: Module, chunk: Chunk) -> list[Statement[ast.Node]]:
    """The entities, and then the statements of the bodies."""
    statements = list(module.section(chunk).entities)
    for function in functions_in(module, chunk):
        statements += function.statements
    return statements
