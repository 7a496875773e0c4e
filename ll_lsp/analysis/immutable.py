"""Memory that never changes, so that LLVM does not count a read of it as an effect."""

from ll_lsp.analysis.pointers import Base
from ll_lsp.llvm import types
from ll_lsp.model import Argument, Instruction, Module, derived
from ll_lsp.model.value_types import constant_index
from ll_lsp.syntax import Statement, ast

_CONSTANT_SPACES = {"amdgcn": (4, 6), "r600": (4, 6), "nvptx": (4, 101), "nvptx64": (4, 101)}


def is_constant_on_gpu(module: Module, base: Base) -> bool:
    """Whether its address space is constant, or it is `noalias readonly`, as AMDGPU once held."""
    spaces = _constant_spaces(module)
    if not spaces:
        return False
    if isinstance(base, Argument):
        if "noalias" in base.attributes and "readonly" in base.attributes:
            return True
        return isinstance(base.type, types.PointerType) and base.type.space in spaces
    node = base.node if isinstance(base, Statement) else None
    return isinstance(node, ast.Variable) and node.space is not None and node.space.value in spaces


@derived
def _constant_spaces(module: Module) -> tuple[int, ...]:
    return _CONSTANT_SPACES.get(module.triple.partition("-")[0], ())


def is_invariant_load(instruction: Instruction) -> bool:
    """Whether a load has `!invariant.load`, or a `!tbaa` tag that is marked as immutable."""
    node = instruction.node
    for attachment in node.attachments if type(node) is ast.Load else ():
        kind, tag = attachment.kind.text, attachment.metadata
        if kind == "!invariant.load":
            return True
        name = instruction[tag] if kind == "!tbaa" and isinstance(tag, ast.MetadataRef) else None
        if name and _is_immutable_tag(instruction.module, name):
            return True
    return False


@derived
def _is_immutable_tag(module: Module, name: str) -> bool:
    definition = module.find(name, ast.MetadataDefinition)
    tag = definition.node.metadata if definition else None
    # The flag is a fourth operand, or a fifth in the format that also gives a size.
    flag = tag.elements[-1] if isinstance(tag, ast.MetadataTuple) and tag.elements[3:] else None
    return isinstance(flag, ast.ValueMetadata) and constant_index(flag.value) == 1
