"""Finds the statements of a chunk that have work to do, asking each form only once."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from ll_lsp.ir.bodies import functions_in
from ll_lsp.ir.module import Module
from ll_lsp.syntax import ast
from ll_lsp.syntax.chunks import Chunk
from ll_lsp.syntax.statement import Form, Statement

P = TypeVar("P")
S = TypeVar("S", bound=Statement[ast.Node])


def planned(statements: Sequence[S], plan_of: Callable[[Form], P | None]) -> list[tuple[S, P]]:
    """Each statement whose form has a plan that is not empty, with that plan."""
    plans = {form: plan for form in {s.form for s in statements} if (plan := plan_of(form))}
    return [(s, plans[s.form]) for s in statements if s.form in plans] if plans else []


def statements_in(module: Module, chunk: Chunk) -> list[Statement[ast.Node]]:
    """The entities, and then the statements of the bodies."""
    statements = list(module.section(chunk).entities)
    for function in functions_in(module, chunk):
        statements += function.statements
    return statements
