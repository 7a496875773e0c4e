"""The uses of names that nothing defines, and the names that are defined twice."""

from typing import TypeVar

from ll_lsp.model import Function, Operand, per_function
from ll_lsp.model.bodies import statements_by_form, statements_in
from ll_lsp.model.module import Module, while_held
from ll_lsp.syntax import Chunk, Form, Statement, ast, names, per_pattern

S = TypeVar("S", bound=ast.Symbol)


def undefined_symbols(module: Module, chunk: Chunk, kind: type[S]) -> list[tuple[Statement, S]]:
    """A chunk's uses of undefined top-level names of one kind. One pass serves all kinds."""
    return [
        (user, use) for user, use in all_undefined_symbols(module, chunk) if isinstance(use, kind)
    ]


@while_held
def all_undefined_symbols(module: Module, chunk: Chunk) -> list[tuple[Statement, ast.Symbol]]:
    groups = statements_by_form(module, chunk).items()
    missing = module.undefined(
        {s.slots[slot] for form, group in groups for slot in _symbol_slots(form) for s in group}
    )
    users = statements_in(module, chunk) if missing else ()
    return [(user, use) for user in users for use in user.form.symbol_uses if user[use] in missing]


@per_pattern
def _symbol_slots(form: Form) -> list[int]:
    return [use.slot for use in form.symbol_uses if not isinstance(use, ast.SummaryRef)]


def has_doubtful_uses(function: Function) -> bool:
    return bool(function.doubtful_uses)


@per_function
def redefined_names(function: Function) -> set[str | None]:
    return {local.name for local in function.redefinitions}


@per_function
def undefined_locals(function: Function) -> list[Operand[ast.LocalRef]]:
    uses, defined = function.doubtful_uses if function.names_known else (), function.locals
    return [
        Operand(user, ref)
        for user, ref in uses
        if (name := user.slots[ref.slot]) not in defined
        # A broken statement may have taken that number, or opened that block.
        if not (function.damaged and names.is_numbered(name))
    ]
