"""Fixes that take back a broken promise, and only for its owner."""

import re
from collections.abc import Iterator, Mapping
from itertools import count
from typing import Any

from ll_lsp.analysis.summaries import MODES, Effect
from ll_lsp.checking import Fix
from ll_lsp.edit import Edit, edits
from ll_lsp.llvm.memory_effects import MODE_WORDS
from ll_lsp.model import Module, as_kind, attribute_arguments
from ll_lsp.model.attributes import Located
from ll_lsp.syntax import Statement, ast

Owner = Statement[ast.FunctionHeader] | Statement[ast.Call]

_GROUP_NUMBER = re.compile(r"#0*([0-9]{1,10})\b")


def fixes(
    module: Module, owner: Owner, broken: list[Located], effects: list[Effect]
) -> Iterator[Fix]:
    """Makes `broken` allow `effects`: `memory(…)` is widened, and any other attribute removed."""
    changes = {located: _weakened(located.node, effects) for located in broken}
    made: list[Edit] = []
    for holder in dict.fromkeys(located.statement for located in broken):
        own = {found.node: text for found, text in changes.items() if found.statement is holder}
        group = as_kind(holder, ast.AttributeGroup)
        made += _in_group(module, owner, group, own) if group else _in_place(holder, own)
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
    default = modes.pop("")
    parts = [f"{at}: {MODE_WORDS[mode]}" for at, mode in sorted(modes.items()) if mode != default]
    return f"memory({', '.join([MODE_WORDS[default], *parts] if default else parts)})"


def _in_place(holder: Statement, changes: Mapping[Any, str]) -> list[Edit]:
    return [
        Edit(holder.span(node), text) if text else edits.remove_word(holder.span(node))
        for node, text in changes.items()
    ]


def _in_group(
    module: Module, owner: Owner, group: Statement[ast.AttributeGroup], changes: Mapping[Any, str]
) -> list[Edit]:
    """Changes the group if the owner is its only user, or else gives the owner a changed copy."""
    name = group[group.node.name]
    references = [a for a in owner.node.attributes if isinstance(a, ast.GroupRef)]
    reference = owner.span(next(each for each in references if owner[each] == name))
    kept = [text for a in group.node.attributes if (text := changes.get(a, group.text(a)))]
    if not kept:  # LLVM rejects an empty group.
        return [edits.remove_word(reference)]
    mentioned = [int(n) for chunk in module.chunks for n in _GROUP_NUMBER.findall(chunk.text)]
    if mentioned.count(int(name[1:])) <= 2:
        return _in_place(group, changes)
    last = max(module.entities(ast.AttributeGroup), key=lambda each: int(each[each.node.name][1:]))
    # A number that is used but not defined is not free: its users would get these attributes.
    taken = set(mentioned)
    fresh = next(f"#{n}" for n in count(int(last[last.node.name][1:]) + 1) if n not in taken)
    line = f"attributes {fresh} = {{ {' '.join(kept)} }}"
    return [Edit(reference, fresh), edits.insert_after(last, line)]
