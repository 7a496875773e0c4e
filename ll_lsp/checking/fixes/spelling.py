"""Fixes that put one word or name in place of another."""

from collections.abc import Iterable

from ll_lsp.checking.finding import Fix, Fixes
from ll_lsp.edit import Edit
from ll_lsp.edit.changes import Place
from ll_lsp.model import Module, derived
from ll_lsp.syntax import names
from ll_lsp.syntax.lookalikes import Lookalikes, nearest


def changes_to(place: Place, *texts: object) -> Fixes:
    """One unsafe fix for each replacement: a word, a number or a type."""
    return lambda: [Fix(f"Change to `{text}`", [Edit(place, str(text))]) for text in texts]


def respellings(place: Place, written: str, known: Iterable[str], form: str = "{}") -> Fixes:
    """Changes to the known words that are nearest to the written one, each put into `form`."""
    return lambda: changes_to(place, *map(form.format, nearest(written, known)))()


def similar_symbols(module: Module, name: str, limit: int = 3) -> list[str]:
    """The module's names that are nearest to an undefined one."""
    candidates = [] if names.is_numbered(name) else _symbols(module, name[0]).of(name)
    return nearest(name, candidates, limit=limit)


@derived
def _symbols(module: Module, sigil: str) -> Lookalikes:
    return Lookalikes(module.names(sigil))
