"""What attributes and intrinsics promise about a function or a call, in every release's words."""

from __future__ import annotations

from itertools import zip_longest
from typing import NamedTuple

from ll_lsp.llvm import c_library, intrinsics
from ll_lsp.llvm.memory_effects import ANYTHING, BOTH, POINTER_MODES, READ, MemoryEffects
from ll_lsp.model import Function, Instruction, Module, as_kind, derived, per_function
from ll_lsp.model.attributes import AttributeSet, Owner, carriers, group_names, merged
from ll_lsp.syntax import Statement, ast, names

_HARMLESS_BUNDLES = frozenset({"funclet", "ptrauth", "kcfi", "convergencectrl"})


class Contract(NamedTuple):
    memory: MemoryEffects = ANYTHING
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


def of_call(call: Instruction[ast.Call]) -> Contract:
    """What a call and its callee's header promise between them."""
    module, node = call.module, call.node
    own = as_written(module, call)
    if isinstance(node.callee, ast.InlineAsm):
        options = {word.text for word in node.callee.options}
        memory = ANYTHING if "sideeffect" in options else own.memory
        quiet = set() if "unwind" in options else {"nounwind"}
        return own._replace(memory=memory, properties=own.properties | quiet)
    callee, name = call.callee, call.callee_name
    # LLVM declares an intrinsic itself when it is called.
    name = callee.name if callee else name if name.startswith("@llvm.") else ""
    if not name or (callee and callee.replaceable):
        return own
    theirs = declared(module, name)
    tags = effective_bundles(node)
    if tags and name != "@llvm.assume":
        extra = READ if tags == {"deopt"} else BOTH
        theirs = theirs._replace(memory=MemoryEffects(*(mode | extra for mode in theirs.memory)))
    return own.meet(theirs)


def effective_bundles(node: ast.Call) -> set[str]:
    """The tags of the operand bundles that add to what the callee does."""
    return {bundle.tag.value for bundle in node.bundles} - _HARMLESS_BUNDLES


@derived
def declared(module: Module, name: str) -> Contract:
    """What a function's header promises. LLVM overrides an intrinsic's with its own table."""
    header = module.find(name, ast.FunctionHeader)
    intrinsic = intrinsics.lookup(names.bare(name), module.release)
    if intrinsic is None:
        return as_written(module, header) if header else Contract()
    parameters, result = intrinsic.parameter_attributes, intrinsic.result_attributes
    return Contract(intrinsic.memory, intrinsic.properties, parameters, result)


@per_function
def of_function(function: Function) -> Contract:
    """What a definition's header promises of its body."""
    header = as_kind(function.header, ast.FunctionHeader)
    return as_written(function.module, header) if header else Contract()


def as_written(module: Module, owner: Statement[Owner]) -> Contract:
    """What one header or call says itself, with its attribute groups."""
    return _as_written(module, owner.node, group_names(owner))


@derived
def _as_written(module: Module, node: Owner, groups: tuple[str, ...]) -> Contract:
    own = merged(module, node, groups)
    parameters = tuple([_names(item.attributes) for item in carriers(node)])
    return Contract(own.memory, own.names, parameters, _names(node.result_attributes))


def _names(written: ast.Attributes) -> frozenset[str]:
    """Most attributes are keywords whose arguments do not matter here."""
    plain = [each.name for each in written if type(each) is ast.Attribute]
    if len(plain) == len(written) and "captures" not in plain:
        return frozenset(plain)
    return AttributeSet(written).names


def pointer_mode(attributes: frozenset[str]) -> int:
    """What a parameter's own attributes allow."""
    mode = BOTH
    for name in attributes & POINTER_MODES.keys():
        mode &= POINTER_MODES[name]
    return mode


def returns_twice(call: Instruction[ast.Call]) -> bool:
    """`setjmp` and its kin do, even where the attribute was forgotten."""
    name = call.callee_name
    is_known = name in c_library.RETURNS_TWICE or name == "@llvm.eh.sjlj.setjmp"
    return is_known or "returns_twice" in of_call(call).properties


@per_function
def is_reentered(function: Function) -> bool:
    """Whether one of its calls returns twice, after which later writes have come first."""
    return any(map(returns_twice, function.all(ast.Call)))
