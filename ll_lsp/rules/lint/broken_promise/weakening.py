"""Fixes that take back a broken promise, and only for its owner."""

from collections.abc import Iterator

from ll_lsp.analysis.summaries import MODES, Effect
from ll_lsp.checking import Fix
from ll_lsp.edit.attributes import Owner, memory_text, rewritten
from ll_lsp.model import Module, attribute_arguments
from ll_lsp.model.attributes import Located
from ll_lsp.syntax import ast


def fixes(
    module: Module, owner: Owner, broken: list[Located], effects: list[Effect]
) -> Iterator[Fix]:
    """Makes `broken` allow `effects`: `memory(…)` is widened, and any other attribute removed."""
    changes = {located: _weakened(located.node, effects) for located in broken}
    made = rewritten(module, owner, changes)
    new = next(filter(None, changes.values()), None)
    old = " ".join(located.statement.text(located.node) for located in broken)
    yield Fix(f"Change to `{new}`" if new else f"Remove `{old}`", made, safe=True)


def _weakened(attribute: ast.Attribute | ast.StringAttribute, effects: list[Effect]) -> str:
    if not isinstance(attribute, ast.Attribute) or attribute.name != "memory":
        return ""
    modes = attribute_arguments.memory(attribute)
    for location in ("argmem", "inaccessiblemem"):
        modes.setdefault(location, modes[""])
    for effect in effects:
        modes["argmem" if isinstance(effect.target, int) else ""] |= MODES.get(effect.kind, 0)
    return memory_text(modes.pop(""), modes)
