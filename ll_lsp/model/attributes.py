"""The attributes of functions, calls, results and parameters, with their groups resolved."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import reduce
from typing import NamedTuple

from ll_lsp.lazy import cached_property
from ll_lsp.llvm.attributes import ATTRIBUTES
from ll_lsp.llvm.memory_effects import ANYTHING, OLDER_ATTRIBUTES, MemoryEffects
from ll_lsp.model import attribute_arguments as arguments
from ll_lsp.model.module import Module, derived
from ll_lsp.syntax import Span, Statement, ast

Owner = ast.FunctionHeader | ast.Call
Written = ast.Attribute | ast.StringAttribute
_ABOUT_MEMORY = {"memory", *OLDER_ATTRIBUTES}


class AttributeSet:
    """Attributes by name. A string attribute's name is its key in quotes: `'"target-cpu"'`."""

    def __init__(
        self, written: Iterable[ast.Node] = (), owner: Owner | None = None, broken: bool = False
    ) -> None:
        self._written: list[Written] = []
        self.by_name: dict[str, Written] = {}
        for each in written:
            if type(each) is ast.Attribute:
                self.by_name[each.name] = each
                broken = broken or each.name not in ATTRIBUTES
            elif type(each) is ast.StringAttribute:
                self.by_name[f'"{each.key}"'] = each
            else:
                continue
            self._written.append(each)
        self.owner = owner
        """The header or call whose function attributes these are."""
        self.complete = not broken
        """False if a misspelt attribute or a broken group may have been meant to add something."""

    def __contains__(self, name: str) -> bool:
        return name in self.by_name

    def keyword(self, name: str) -> ast.Attribute | None:
        found = self.by_name.get(name)
        return found if isinstance(found, ast.Attribute) else None

    def string(self, key: str) -> ast.StringAttribute | None:
        found = self.by_name.get(f'"{key}"')
        return found if isinstance(found, ast.StringAttribute) else None

    @cached_property
    def names(self) -> frozenset[str]:
        """The names in one spelling for all releases: `captures(none)` counts as `nocapture`."""
        if "captures" not in self.by_name:
            return frozenset(self.by_name)
        return frozenset(["nocapture" if _captures_none(a) else _name(a) for a in self._written])

    @cached_property
    def memory(self) -> MemoryEffects:
        """What `memory(…)` and the older function attributes allow between them."""
        if _ABOUT_MEMORY.isdisjoint(self.by_name):
            return ANYTHING
        return reduce(MemoryEffects.meet, map(_memory_effects, self._written), ANYTHING)


def _name(attribute: Written) -> str:
    return attribute.name if isinstance(attribute, ast.Attribute) else f'"{attribute.key}"'


def _captures_none(attribute: Written) -> bool:
    if not isinstance(attribute, ast.Attribute) or attribute.name != "captures":
        return False
    return arguments.readable(arguments.captures, attribute) == {"": ["none"]}


def _memory_effects(attribute: Written) -> MemoryEffects:
    if not isinstance(attribute, ast.Attribute) or attribute.name != "memory":
        return OLDER_ATTRIBUTES.get(_name(attribute), ANYTHING)
    modes = arguments.readable(arguments.memory, attribute)
    if modes is None:
        return ANYTHING
    default = modes.pop("")
    argument, errno = modes.pop("argmem", default), modes.pop("errnomem", default)
    inaccessible = modes.pop("inaccessiblemem", default)
    for mode in modes.values():  # A target's own state is out of the module's reach too.
        inaccessible |= mode
    return MemoryEffects(argument, inaccessible, errno, default)


def function_attributes(module: Module, owner: Statement[Owner]) -> AttributeSet:
    """A header's or a call's own function attributes, and those of its groups."""
    return merged(module, owner.node, group_names(owner))


def group_names(owner: Statement[Owner]) -> tuple[str, ...]:
    return tuple([owner.slots[a.slot] for a in owner.node.attributes if type(a) is ast.GroupRef])


def group_named(module: Module, name: str) -> Statement[ast.AttributeGroup] | None:
    """A group's last definition replaces the others."""
    return next(reversed(module.find_all(name, ast.AttributeGroup)), None)


@derived
def merged(module: Module, owner: Owner | None, groups: tuple[str, ...]) -> AttributeSet:
    """What all statements of one form share that name these groups; with no owner, the groups."""
    written, broken = list(owner.attributes) if owner else [], False
    for name in groups:
        if group := group_named(module, name):
            written += group.node.attributes
        elif module.lookup(name):
            broken = True
    return AttributeSet(written, owner, broken)


class Located(NamedTuple):
    statement: Statement
    """The statement that spells the attribute out: its owner, or an attribute group."""
    node: Written

    @property
    def span(self) -> Span:
        return self.statement.span(self.node)


def resolved(module: Module, owner: Statement, attributes: ast.Attributes) -> Iterator[Located]:
    """Where each of an owner's attributes is written, with the contents of `#N` in its place."""
    for attribute in attributes:
        if not isinstance(attribute, ast.GroupRef):
            yield Located(owner, attribute)
        elif group := group_named(module, owner[attribute]):
            yield from (Located(group, a) for a in group.node.attributes if isinstance(a, Written))


def carriers(node: Owner) -> tuple[ast.Parameter | ast.Argument, ...]:
    """A function's parameters or a call's arguments."""
    return node.arguments if isinstance(node, ast.Call) else node.parameters


def find(attributes: ast.Attributes, name: str) -> ast.Attribute | None:
    """A keyword attribute of a parameter, an argument or a result, which cannot be in a group."""
    for attribute in attributes:
        if type(attribute) is ast.Attribute and attribute.name == name:
            return attribute
    return None
