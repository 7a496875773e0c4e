"""Finds the statements of a chunk that have work to do, asking each form only once."""

from collections.abc import Callable, Iterable, Sequence
from itertools import compress
from typing import TypeVar

from ll_lsp.model.bodies import statements_by_form
from ll_lsp.model.module import Module
from ll_lsp.syntax import Chunk, Form, Statement

P = TypeVar("P")
S = TypeVar("S", bound=Statement)


def planned(statements: Sequence[S], plan_of: Callable[[Form], P | None]) -> Iterable[tuple[S, P]]:
    """Each statement whose form has a plan that is not empty, with that plan."""
    plans = [plan_of(statement.form) for statement in statements]
    return zip(compress(statements, plans), filter(None, plans), strict=True)


def planned_groups(
    module: Module, chunk: Chunk, plan_of: Callable[[Form], P | None]
) -> list[tuple[list[Statement], P]]:
    """Like `planned` for a whole chunk, with all statements of a form together."""
    groups = statements_by_form(module, chunk).items()
    return [(group, plan) for form, group in groups if (plan := plan_of(form))]
