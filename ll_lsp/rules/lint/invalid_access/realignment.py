"""Fixes for an access that claims more alignment than its alloca or global variable has."""

from collections.abc import Iterator

from ll_lsp.analysis.accesses import Access, is_volatile
from ll_lsp.analysis.pointers import Address, name_of
from ll_lsp.checking import Fix
from ll_lsp.edit import Edit
from ll_lsp.model import Instruction, attributes
from ll_lsp.syntax import Statement, ast

_PAGE = 4096
"""Loaders, object formats and stacks may not provide a greater alignment."""
_SOLE_DEFINITIONS = ("external", "internal", "private")
"""With any other linkage, the linker may take another module's copy, with its own alignment."""


def fixes(instruction: Instruction, access: Access, address: Address, actual: int) -> list[Fix]:
    """Raising the object's alignment comes first, unless only lowering the access's is safe."""
    found = [*_raised(address, access.alignment or 1), *_lowered(instruction, access, actual)]
    return sorted(found, key=lambda fix: not fix.safe)


def _raised(address: Address, wanted: int) -> Iterator[Fix]:
    base = address.base
    if not isinstance(base, Statement) or not isinstance(base.node, ast.Alloca | ast.Variable):
        return
    if address.offset is None or address.offset % wanted or wanted.bit_count() != 1:
        return
    node = base.node
    if node.align:
        edit = Edit(base.span(node.align.literal), str(wanted))
    else:
        edit = Edit(base.span(_before_alignment(node)).after, f", align {wanted}")
    title = f"Raise the alignment of `{name_of(base) or 'alloca'}` to {wanted}"
    yield Fix(title, [edit], safe=wanted <= _PAGE and _is_ours_to_place(node))


def _before_alignment(node: ast.Alloca | ast.Variable) -> ast.Node:
    if isinstance(node, ast.Alloca):
        return node.count or node.allocated
    return node.properties[-1] if node.properties else node.initializer or node.type_ref


def _is_ours_to_place(node: ast.Alloca | ast.Variable) -> bool:
    """Whether nothing else depends on where the object lies, or can put it elsewhere.

    A section's variables may be read as one array, in which padding would be a hole. A variable's
    attributes can name a section too, and an `inalloca` lies where its callee expects it.
    """
    if isinstance(node, ast.Alloca):
        return not node.has("inalloca")
    is_placed = node.find("section") or node.find("comdat") or node.attributes
    return node.linkage in _SOLE_DEFINITIONS and not is_placed


def _lowered(instruction: Instruction, access: Access, actual: int) -> Iterator[Fix]:
    edit = _claiming(instruction, access, actual)
    if edit is None:
        return
    title = f"Change to `align {actual}`"
    is_atomic = getattr(instruction.node, "atomicity", None) is not None
    needs_library = is_atomic and (access.size is None or actual < access.size)
    if needs_library:
        title += ", which calls the atomics library"
    # Some targets split an under-aligned access, which shows if it is volatile.
    yield Fix(title, [edit], safe=not needs_library and not is_volatile(instruction))


def _claiming(instruction: Instruction, access: Access, actual: int) -> Edit | None:
    """The edit after which an access claims only the alignment that it has."""
    node = instruction.node
    if isinstance(align := getattr(node, "align", None), ast.Align):
        return Edit(instruction.span(align.literal), str(actual))
    if isinstance(node, ast.Load | ast.Store) and not node.atomicity:
        return Edit(instruction.span(node.pointer).after, f", align {actual}")
    # An element-wise atomic copy must claim at least the size of its elements.
    if isinstance(node, ast.Call) and ".atomic" not in instruction.callee_name:
        argument = next(each for each in node.arguments if each.value is access.pointer)
        if claim := attributes.find(argument.attributes, "align"):
            return Edit(instruction.span(claim.numbers[0]), str(actual))
    return None
