"""The few facts of debug nodes that nearly every instruction and node asks for, read quickly.

A summary never reports. Where it shows anything unusual, a check takes a closer look.
"""

from collections.abc import Iterable
from typing import NamedTuple

from ll_lsp.analysis.debug_info.scopes import BLOCKS, DECLARATION, subprogram_named_by
from ll_lsp.model import Module, derived
from ll_lsp.model.metadata.nodes import NULL, TUPLE, Unresolved, named
from ll_lsp.store.node_heads import DECLARATION_KIND, TUPLE_KIND, Head, heads_near, kinds_of
from ll_lsp.syntax import Form, ast, per_form


class _Layout(NamedTuple):
    """The slots of a node's fields."""

    kind: str
    scope: int | None = None
    inlined_at: int | None = None
    argument: int | None = None
    has_group: bool = False


NodeSummary = tuple[str, str | None, str, str]
"""A node's kind, the subprogram of its scope, its `inlinedAt:` and its `arg:`."""

_UNCLEAR: Head = ("", "", "", "", "", "")
_KINDS = {TUPLE_KIND: TUPLE, DECLARATION_KIND: DECLARATION}
_MAX_NESTING = 100


class NodeKinds(dict[str, str | None]):
    """The kinds of nodes by name. None is for those that need a closer look.

    Like `NodeSummaries`, it must not outlive the check that made it.
    """

    def __init__(self, module: Module) -> None:
        self._module = module

    def preload(self, names: Iterable[str]) -> None:
        """Looks up many names at once, which costs less than one at a time."""
        if self._module.is_large:
            kinds = kinds_of(self._module.store, names)
            self.update(zip(kinds, map(_KINDS.get, kinds.values(), kinds.values()), strict=True))

    def __missing__(self, name: str) -> str | None:
        self.preload([name])
        if name not in self:
            found = self._module.lookup(name)
            self[name] = _evident_kind(found.form) if found else None
        return self[name]

    def odd_tuples(self, names: set[str], allowed: frozenset[str]) -> set[str]:
        """The names that are not evidently of a tuple whose elements have those kinds."""
        elements = {}
        for name in names:
            found = self._module.lookup(name)
            others = _unnamed_kinds(found.form) if found else None
            if found and others is not None and others <= allowed:
                elements[name] = found.slots[1:]
        self.preload(set().union(*elements.values()).difference(self))
        kind_of = self.__getitem__
        usual = [name for name, own in elements.items() if allowed.issuperset(map(kind_of, own))]
        return names.difference(usual)


@per_form
def _evident_kind(form: Form) -> str | None:
    owner = form.node
    if not isinstance(owner, ast.MetadataDefinition):
        return None
    if isinstance(owner.metadata, ast.MetadataTuple):
        return TUPLE
    kind = owner.metadata.kind.text
    if kind != "!DISubprogram":
        return kind
    if not owner.distinct:
        return DECLARATION  # Or else it is reported for not being distinct.
    return kind if any(token.text == "DISPFlagDefinition" for token in form.tokens) else None


@per_form
def _unnamed_kinds(form: Form) -> frozenset[str] | None:
    """For a tuple of references and nulls, the kinds of the latter."""
    owner = form.node
    node = owner.metadata if isinstance(owner, ast.MetadataDefinition) else None
    if not isinstance(node, ast.MetadataTuple):
        return None
    others = {type(element) for element in node.elements} - {ast.MetadataRef}
    return frozenset(NULL for _ in others) if others <= {ast.MetadataNull} else None


class NodeSummaries(dict[str, NodeSummary]):
    """Summaries by the node's name. It must not outlive the check that made it."""

    def __init__(self, module: Module) -> None:
        self._module = module
        self.kinds = NodeKinds(module)
        self._nearby: dict[str, Head] = {}
        """The heads in the run that was last looked into."""
        self._subprograms: dict[str, str | None] = {}
        self._functions: dict[str, str | None] = {}

    def __missing__(self, name: str) -> NodeSummary:
        _, kind, argument, scope, outer, group = self._nearby.get(name) or self._head(name)
        owner = self._subprograms.get(scope) or self._subprogram(scope)
        if group and not (owner and _has_key_instructions(self._module, owner)):
            owner = None
        summary = self[name] = kind, owner, outer, argument
        return summary

    def _head(self, name: str) -> Head:
        self._nearby = heads_near(self._module.store, name)
        if name in self._nearby:
            return self._nearby[name]
        found = self._module.lookup(name)
        layout = _layout(found.form) if found else None
        if found is None or layout is None:
            return _UNCLEAR
        kind, scope, outer, argument, has_group = layout
        return (
            name,
            kind,
            "" if argument is None else found.slots[argument][2:],
            "" if scope is None else found.slots[scope],
            "" if outer is None else found.slots[outer],
            "1" if has_group else "",
        )

    def _subprogram(self, scope: str) -> str | None:
        if not scope:
            return None
        known, inner = self._subprograms, scope
        for _ in range(_MAX_NESTING):
            head = self._nearby.get(inner)
            kind = head[1] if head else self.kinds[inner]
            if kind == "!DISubprogram" or known.get(inner):
                owner = known[scope] = known.get(inner) or inner
                return owner
            inner = (head or self._head(inner))[3] if kind in BLOCKS else ""
            if not inner:
                break
        return subprogram_named_by(self._module, scope)

    def retains_only_its_own(self, subprogram: str, retained: str) -> bool:
        """Whether `retained` is evidently a tuple of nodes whose scopes lie in the subprogram."""
        found = self._module.lookup(retained)
        if found is None or _unnamed_kinds(found.form) != frozenset():
            return False
        return {self[element][1] for element in found.slots[1:]} <= {subprogram}

    def function_of(self, location: str) -> str | None:
        """The subprogram that a location is in or was inlined into."""
        known = self._functions
        chain = []
        name, owner = location, None
        while name:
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
    try:
        return bool(named(module, subprogram).number("keyInstructions"))
    except Unresolved:
        return False
