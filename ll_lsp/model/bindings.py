"""Which definition a use of a local name means, even while a function's numbering is broken."""

from collections.abc import Iterator

from ll_lsp.model.function import Argument, Block, Function, Instruction, Local
from ll_lsp.model.memos import per_function
from ll_lsp.syntax import ast, names


def locals_in_order(function: Function) -> Iterator[Local]:
    """Every definition of a name, written or implicit, repeated ones included."""
    yield from function.arguments
    for block in function.blocks:
        yield block
        yield from (instruction for instruction in block.instructions if instruction.name)


def definitions_of(function: Function, name: str) -> list[Local]:
    """A name's definitions, in order. A written number hides an implicit one."""
    first = function.locals.get(name)
    if first is None or (function.node is None and not first.name_node):
        return []  # After a broken header, nothing tells where the count stands.
    return [first, *_repeats(function).get(name, ())]


@per_function
def _repeats(function: Function) -> dict[str | None, list[Local]]:
    repeats: dict[str | None, list[Local]] = {}
    for local in function.redefinitions:
        repeats.setdefault(local.name, []).append(local)
    return repeats


def meanings(user: Instruction, ref: ast.LocalRef) -> list[Local]:
    """What an operand can mean, the likeliest last. Nothing for a dangling use."""
    function, name, index = user.block.function, user[ref], user.index
    if ref.type is Block.type:
        entry = function.blocks[0]
        may_follow_entry = user.block in entry.successors or not function.edges_known
        return block_meanings(function, name, isinstance(user.node, ast.Phi) and may_follow_entry)
    found = definitions_of(function, name)
    if len(found) > 1 and isinstance(user.node, ast.Phi):
        origin = next((each.block for each in user.node.entries if each.value is ref), None)
        source = function.block(user, origin) if origin else None
        if source and source.instructions:
            index = source.instructions[-1].index + 1
    values = [local for local in found if not isinstance(local, Block)]
    if not values:
        # A block without a label may have slid into the number of a value that was deleted.
        return [block for block in found if block.name_node][::-1]
    above = [v for v in values if isinstance(v, Argument) or v.index < index]
    return [*values[len(above) :][::-1], *above]


def block_meanings(function: Function, name: str, may_be_entry: bool = False) -> list[Local]:
    """Like `meanings`, for a name where a block is due. The entry is due only as a predecessor."""
    found = definitions_of(function, name)
    blocks: list[Local] = [local for local in found if isinstance(local, Block)]
    if not blocks and may_be_entry and name in _entry_aliases(function):
        return [function.blocks[0]]
    return (blocks or found)[::-1]


@per_function
def _entry_aliases(function: Function) -> set[str]:
    """The numbers that an entry without a label may have had until a parameter was typed."""
    if function.node is None or not function.blocks or function.blocks[0].label:
        return set()
    entry = function.blocks[0]
    aliases = {entry.name, *(a.name for a in function.arguments if names.is_numbered(a.name))}
    body = (local for local in locals_in_order(function) if not isinstance(local, Argument))
    numbers = (
        int(n[1:]) for local in body if local.name_node and names.is_numbered(n := local.name or "")
    )
    if (first := next(numbers, None)) and first <= int(entry.name[1:]):
        aliases.add(f"%{first - 1}")
    return aliases


def means_displaced_entry(user: Instruction, ref: ast.LocalRef) -> bool:
    """Whether a phi means the entry block by a number that is no longer that block's."""
    function = user.block.function
    entry = function.blocks[0]
    return function.locals.get(user[ref]) is not entry and meanings(user, ref) == [entry]


@per_function
def has_displaced_entry(function: Function) -> bool:
    return any(
        means_displaced_entry(phi, entry.block)
        for phi in function.all(ast.Phi)
        for entry in phi.node.entries
        if isinstance(entry.block, ast.LocalRef)
    )
