"""Calls of intrinsics, as LLVM sees them once it has upgraded the old ones."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from ll_lsp.llvm import features
from ll_lsp.llvm.intrinsics import Intrinsic, Mismatch, lookup
from ll_lsp.llvm.releases import OLDEST
from ll_lsp.llvm.types import FunctionType, IntType, NamedType, StructType, Type
from ll_lsp.llvm.upgrades import Upgrade, find_upgrade
from ll_lsp.model import attributes
from ll_lsp.model.constants import unsigned_value
from ll_lsp.model.function import Function, Instruction
from ll_lsp.model.module import Module
from ll_lsp.model.operands import Operand
from ll_lsp.syntax import Statement, ast, names

INTRINSIC_PREFIX = ("@llvm.", '@"llvm.')
"""How the canonical name of an intrinsic starts."""


class Identity(NamedTuple):
    """What a function of some name and type is. All of it is None for a name unknown to LLVM."""

    intrinsic: Intrinsic | None = None
    """The intrinsic whose rules it must obey."""
    mismatch: Mismatch | None = None
    upgrade: Upgrade | None = None


def identify(module: Module, name: str, signature: FunctionType) -> Identity:
    """`name` has its `@`."""
    identity = identify_in(name, signature, module.release)
    if identity.mismatch and isinstance(signature.result, NamedType):
        # Several results may be declared as a named struct.
        body = module.resolve(signature.result)
        if not isinstance(body, StructType):
            is_defined = module.find(signature.result.name, ast.TypeDefinition)
            return identity if is_defined else Identity()
        literal = FunctionType(body, signature.parameters, signature.variadic)
        return identify_in(name, literal, module.release)
    return identity


@lru_cache(maxsize=4096)
def identify_in(name: str, signature: FunctionType, release: int) -> Identity:
    bare = names.bare(name)
    upgrade = find_upgrade(bare, signature, release)
    if upgrade is None:
        intrinsic = lookup(bare, release)
    elif upgrade.new_name:
        intrinsic = lookup(upgrade.new_name, release)
    elif upgrade.extended:
        intrinsic, signature = lookup(bare, release), upgrade.extended
    elif upgrade.dropped is not None:
        intrinsic = lookup(bare, release)
        kept = tuple(t for i, t in enumerate(signature.parameters) if i != upgrade.dropped)
        signature = FunctionType(signature.result, kept, signature.variadic)
    elif "vector.splice" in bare:
        # It becomes one of two intrinsics, which between them keep its limits.
        earlier = (lookup(bare, older) for older in range(release - 1, OLDEST, -1))
        intrinsic = next(filter(None, earlier), None)
    else:
        intrinsic = None
    match = intrinsic.match(signature) if intrinsic else None
    if not isinstance(match, Mismatch):
        return Identity(intrinsic, None, upgrade)
    dropped = upgrade.dropped if upgrade else None
    if match.part == "parameter" and dropped is not None and match.position >= dropped:
        match = match._replace(position=match.position + 1)
    return Identity(intrinsic, match, upgrade)


def has_fixed_attributes(module: Module, header: Statement[ast.FunctionHeader]) -> bool:
    """Whether LLVM replaces a function's written attributes with those of its intrinsic."""
    name = header[header.node.name]
    if not name.startswith(INTRINSIC_PREFIX):
        return False
    intrinsic, mismatch, upgrade = identify(module, name, header.node.signature)
    if mismatch and not upgrade:
        return module.release not in features.MISMATCH_KEEPS_ATTRIBUTES
    return bool(intrinsic or upgrade)


def integer_constant(value: ast.Value) -> int | None:
    """A literal integer's value, read as signed unless it is one bit wide."""
    unsigned = unsigned_value(value)
    if unsigned is None or not isinstance(value.type, IntType):
        return None
    bits = value.type.bits
    return unsigned - (1 << bits) if bits > 1 and unsigned.bit_length() == bits else unsigned


class IntrinsicCall(NamedTuple):
    """A call whose types all fit its intrinsic."""

    module: Module
    statement: Instruction[ast.Call]
    intrinsic: Intrinsic
    arguments: Sequence[ast.Argument]
    """Without any that an upgrade drops or adds."""
    is_upgraded: bool

    @property
    def name(self) -> str:
        """The name without `llvm.`, `experimental.` and the suffix, such as `gc.statepoint`."""
        return self.intrinsic.name.removeprefix("llvm.").removeprefix("experimental.")

    @property
    def node(self) -> ast.Call:
        return self.statement.node

    @property
    def function(self) -> Function:
        return self.statement.function

    @property
    def result(self) -> Type:
        return self.node.signature.result

    def type(self, position: int) -> Type:
        return self.arguments[position].type_ref.type

    def value(self, position: int) -> ast.Value:
        return self.arguments[position].value

    def operand(self, position: int) -> Operand:
        return Operand(self.statement, self.value(position))

    def integer(self, position: int) -> int | None:
        return integer_constant(self.value(position))

    def attribute(self, position: int, name: str) -> ast.Attribute | None:
        return attributes.find(self.arguments[position].attributes, name)

    def metadata(self, position: int) -> ast.Metadata | None:
        value = self.value(position)
        return value.metadata if isinstance(value, ast.MetadataValue) else None

    def bundles(self, tag: str) -> list[ast.Bundle]:
        return [bundle for bundle in self.node.bundles if bundle.tag.value == tag]


def names_a_global(call: ast.Call) -> bool:
    return isinstance(call.callee, ast.GlobalRef)


def intrinsic_call(call: Instruction[ast.Call]) -> IntrinsicCall | None:
    """The intrinsic that a call names; None unless the call fits its declaration and LLVM's."""
    name, node = call.callee_name, call.node
    if not name.startswith(INTRINSIC_PREFIX):
        return None
    module = call.module
    intrinsic, mismatch, upgrade = identify(module, name, node.signature)
    if intrinsic is None or mismatch or not is_consistent(node):
        return None
    if module.lookup(name) and not call.called_function:
        return None
    arguments = node.arguments
    if upgrade and upgrade.dropped is not None:
        arguments = arguments[: upgrade.dropped] + arguments[upgrade.dropped + 1 :]
    return IntrinsicCall(module, call, intrinsic, arguments, upgrade is not None)


def is_consistent(call: ast.Call) -> bool:
    """Whether the arguments fit the call's own function type."""
    given = tuple(argument.type_ref.type for argument in call.arguments)
    wanted = call.signature.parameters
    return wanted == (given[: len(wanted)] if call.signature.variadic else given)
