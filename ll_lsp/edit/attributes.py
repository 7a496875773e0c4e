"""Rewrites the function attributes of one header or call, and of nothing that shares its groups."""

from collections.abc import Mapping
from itertools import count
from typing import Any

from ll_lsp import lazy
from ll_lsp.edit import edits
from ll_lsp.edit.changes import Edit
from ll_lsp.llvm.memory_effects import MODE_WORDS
from ll_lsp.model import Module, as_kind
from ll_lsp.model.attributes import Located
from ll_lsp.syntax import Statement, ast

Owner = Statement[ast.FunctionHeader] | Statement[ast.Call]

_GROUP_NUMBER = lazy.regex(r"#0*([0-9]{1,10})\b")


def rewritten(module: Module, owner: Owner, changes: Mapping[Located, str]) -> list[Edit]:
    """Gives each attribute its new text. An empty one removes it."""
    made: list[Edit] = []
    for holder in dict.fromkeys(located.statement for located in changes):
        own = {found.node: text for found, text in changes.items() if found.statement is holder}
        group = as_kind(holder, ast.AttributeGroup)
        made += _in_group(module, owner, group, own) if group else _in_place(holder, own)
    return made


def memory_text(default: int, modes: Mapping[str, int]) -> str:
    """A `memory(…)` that gives some locations their modes, and all others the default."""
    parts = [f"{at}: {MODE_WORDS[mode]}" for at, mode in sorted(modes.items()) if mode != default]
    return f"memory({', '.join([MODE_WORDS[default], *parts] if default or not parts else parts)})"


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
