"""The few facts of locations and variables that nearly every instruction asks for, read quickly.

A glance never reports. Where it shows anything unusual, a check takes a closer look.
"""

from typing import NamedTuple

from ll_lsp.ir.module import Module, derived
from ll_lsp.rules.metadata.debug_scopes import subprogram_named_by
from ll_lsp.rules.metadata.items import named
from ll_lsp.syntax import ast
from ll_lsp.syntax.statement import Form, per_form


class _Layout(NamedTuple):
    """The slots of a node's fields."""

    kind: str
    scope: int | None = None
    inlined_at: int | None = None
    argument: int | None = None
    has_group: bool = False


Glance = tuple[str, str | None, str | None, int]
"""A node's kind, the subprogram of its scope, its `inlinedAt:` and its `arg:`."""

_UNCLEAR: Glance = ("", None, None, 0)


class Glances(dict[str, Glance]):
    """By the node's name. It must not outlive the check that made it."""

    def __init__(self, module: Module) -> None:
        self._module = module
        self._layouts: dict[Form, _Layout | None] = {}
        self._subprograms: dict[str, str | None] = {}
        self._functions: dict[str, str | None] = {}

    def __missing__(self, name: str) -> Glance:
        found = self._module.lookup(name)
        if found is None:
            return _UNCLEAR
        layout = self._layouts.get(found.form)
        if layout is None:
            layout = self._layouts[found.form] = _layout(found.form)
            if layout is None:
                return _UNCLEAR
        kind, scope_slot, inlined_at, argument, has_group = layout
        slots, owner = found.slots, None
        if scope_slot is not None:
            scope = slots[scope_slot]
            owner = self._subprograms.get(scope)
            if owner is None:
                owner = self._subprograms[scope] = subprogram_named_by(self._module, scope)
        if has_group and not (owner and _has_key_instructions(self._module, owner)):
            owner = None
        outer = None if inlined_at is None else slots[inlined_at]
        number = 0 if argument is None else int(slots[argument][2:])
        glance = self[name] = kind, owner, outer, number
        return glance

    def function_of(self, location: str) -> str | None:
        """The subprogram that a location is in or was inlined into."""
        known = self._functions
        chain = []
        name: str | None = location
        owner = None
        while name is not None:
            if name in known:
                owner = known[name]
                break
            known[name] = None  # This ends a cycle.
            chain.append(name)
            kind, owner, name, _ = self[name]
            if kind != "!DILocation" or owner is None:
                owner = None
                break
        for link in chain:
            known[link] = owner
        return owner


@per_form
def _layout(form: Form) -> _Layout | None:
    owner = form.node
    node = owner.metadata if isinstance(owner, ast.MetadataDefinition) else None
    if not isinstance(node, ast.SpecialisedNode):
        return None
    values = {field.name.text: field.values[0] for field in node.fields if field.name}
    kinds = {"scope": ast.MetadataRef, "inlinedAt": ast.MetadataRef, "arg": ast.NumberSlot}
    slots: list[int | None] = []
    for field, kind in kinds.items():
        value = values.get(field)
        if value is not None and not isinstance(value, kind):
            return None
        slots.append(value.slot if isinstance(value, ast.Slot) else None)
    return _Layout(node.kind.text, slots[0], slots[1], slots[2], "atomGroup" in values)


@derived
def _has_key_instructions(module: Module, subprogram: str) -> bool:
    return bool(named(module, subprogram).number("keyInstructions"))
