"""What attributes and intrinsics promise about a function or a call, in every release's words."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import zip_longest
from typing import NamedTuple

from ll_lsp.analysis.callees import callee_of
from ll_lsp.llvm import intrinsics
from ll_lsp.model.module import Module, derived
from ll_lsp.syntax import ast, names
from ll_lsp.syntax.statement import Statement

READ, WRITE = 1, 2
BOTH = READ | WRITE
MODE_WORDS = ("none", "read", "write", "readwrite")

_POINTER_MODES = {"readnone": 0, "readonly": READ, "writeonly": WRITE}
_HARMLESS_BUNDLES = frozenset({"funclet", "ptrauth", "kcfi", "convergencectrl"})


class Memory(NamedTuple):
    """The mode in which each kind of memory may be accessed."""

    argument: int = BOTH
    inaccessible: int = BOTH
    errno: int = BOTH
    other: int = BOTH

    @property
    def anywhere(self) -> int:
        return self.argument | self.inaccessible | self.errno | self.other

    def meet(self, other: Memory) -> Memory:
        return Memory(*(ours & theirs for ours, theirs in zip(self, other, strict=True)))


ANYTHING = Memory()

_OLDER_ATTRIBUTES = {
    **{name: Memory(mode, mode, mode, mode) for name, mode in _POINTER_MODES.items()},
    "argmemonly": Memory(BOTH, 0, 0, 0),
    "inaccessiblememonly": Memory(0, BOTH, 0, 0),
    "inaccessiblemem_or_argmemonly": Memory(BOTH, BOTH, 0, 0),
}


class Contract(NamedTuple):
    memory: Memory = ANYTHING
    properties: frozenset[str] = frozenset()
    """The function attributes' names: `nounwind`, `willreturn`, `convergent` and so on."""
    parameters: tuple[frozenset[str], ...] = ()
    """Each one's attributes' names. `captures(none)` counts as `nocapture`."""
    result: frozenset[str] = frozenset()

    def parameter(self, index: int) -> frozenset[str]:
        return self.parameters[index] if index < len(self.parameters) else frozenset()

    def through(self, index: int) -> int:
        """How the memory that one pointer argument leads to may be accessed."""
        attributes = self.parameter(index)
        return READ if "byval" in attributes else self.memory.argument & pointer_mode(attributes)

    def meet(self, other: Contract) -> Contract:
        """All that either promises."""
        pairs = zip_longest(self.parameters, other.parameters, fillvalue=frozenset[str]())
        return Contract(
            self.memory.meet(other.memory),
            self.properties | other.properties,
            tuple([ours | theirs for ours, theirs in pairs]),
            self.result | other.result,
        )


def of_call(module: Module, call: Statement[ast.Call]) -> Contract:
    """What a call and its callee's header promise between them."""
    node, own = call.node, as_written(module, call)
    if isinstance(node.callee, ast.InlineAsm):
        options = {word.text for word in node.callee.options}
        memory = ANYTHING if "sideeffect" in options else own.memory
        quiet = set() if "unwind" in options else {"nounwind"}
        return own._replace(memory=memory, properties=own.properties | quiet)
    callee = callee_of(module, call)
    name = callee.name if callee else _undeclared_intrinsic(call)
    if not name or (callee and callee.replaceable):
        return own
    theirs = declared(module, name)
    tags = {bundle.tag.value for bundle in node.bundles} - _HARMLESS_BUNDLES
    if tags and name != "@llvm.assume":
        extra = READ if tags == {"deopt"} else BOTH
        theirs = theirs._replace(memory=Memory(*(mode | extra for mode in theirs.memory)))
    return own.meet(theirs)


def _undeclared_intrinsic(call: Statement[ast.Call]) -> str:
    """LLVM declares an intrinsic itself when it is called."""
    callee = call.node.callee
    name = call[callee] if isinstance(callee, ast.GlobalRef) else ""
    return name if name.startswith("@llvm.") else ""


@derived
def declared(module: Module, name: str) -> Contract:
    """What a function's header promises. LLVM overrides an intrinsic's with its own table."""
    header = module.find(name, ast.FunctionHeader)
    intrinsic = intrinsics.lookup(names.bare(name), module.release)
    if intrinsic is None:
        return as_written(module, header) if header else Contract()
    reads, writes, arguments, inaccessible = intrinsic.memory
    mode = READ * reads | WRITE * writes
    memory = Memory(mode, mode, mode, mode)
    if arguments or inaccessible:
        memory = Memory(mode * arguments, mode * inaccessible, 0, 0)
    return Contract(
        memory, intrinsic.properties, intrinsic.parameter_attributes, intrinsic.result_attributes
    )


def as_written(
    module: Module, owner: Statement[ast.FunctionHeader] | Statement[ast.Call]
) -> Contract:
    """What one header or call says itself, with its attribute groups."""
    node = owner.node
    groups = [owner.slots[a.slot] for a in node.attributes if type(a) is ast.GroupRef]
    return _as_written(module, node, tuple(groups))


@derived
def _as_written(
    module: Module, node: ast.FunctionHeader | ast.Call, groups: tuple[str, ...]
) -> Contract:
    attributes = list(node.attributes)
    for name in groups:
        for group in module.find_all(name, ast.AttributeGroup):
            attributes += group.node.attributes
    memory = ANYTHING
    for attribute in attributes:
        if isinstance(attribute, ast.Attribute) and (limit := memory_limit(attribute)):
            memory = memory.meet(limit)
    items = node.arguments if isinstance(node, ast.Call) else node.parameters
    parameters = tuple([_names(item.attributes) for item in items])
    return Contract(memory, _names(attributes), parameters, _names(node.result_attributes))


def _names(attributes: Iterable[ast.Node]) -> frozenset[str]:
    found = set()
    for attribute in attributes:
        if isinstance(attribute, ast.StringAttribute):
            found.add(f'"{attribute.key}"')
        elif isinstance(attribute, ast.Attribute):
            found.add(name_of(attribute))
    return frozenset(found)


def name_of(attribute: ast.Attribute) -> str:
    """Its keyword, or `nocapture` for `captures(none)`."""
    if attribute.name == "captures" and [word.text for word in _inner(attribute)] == ["none"]:
        return "nocapture"
    return attribute.name


def pointer_mode(attributes: frozenset[str]) -> int:
    """What a parameter's own attributes allow."""
    mode = BOTH
    for name in attributes & _POINTER_MODES.keys():
        mode &= _POINTER_MODES[name]
    return mode


def memory_limit(attribute: ast.Attribute) -> Memory | None:
    """What one function attribute allows, if it is about memory."""
    if attribute.name != "memory":
        return _OLDER_ATTRIBUTES.get(attribute.name)
    modes = memory_locations(attribute)
    default = modes.pop("")
    argument, errno = modes.pop("argmem", default), modes.pop("errnomem", default)
    inaccessible = modes.pop("inaccessiblemem", default)
    for mode in modes.values():  # A target's own state is out of the module's reach too.
        inaccessible |= mode
    return Memory(argument, inaccessible, errno, default)


def memory_locations(attribute: ast.Attribute) -> dict[str, int]:
    """The modes in `memory(…)` by location, with the default under the empty name."""
    modes, location = {"": 0}, ""
    for word in _inner(attribute):
        if word.text == ",":
            location = ""
        elif word.type == "LABEL":
            location = word.text
        elif word.text != ":":
            modes[location] = MODE_WORDS.index(word.text) if word.text in MODE_WORDS else BOTH
    return modes


def _inner(attribute: ast.Attribute) -> tuple[ast.Word, ...]:
    return attribute.arguments.inner if attribute.arguments else ()
