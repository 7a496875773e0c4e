"""The names in a statement, what each means, and everywhere else that it is meant."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ll_lsp.model.bodies import addressed_blocks, chunks_mentioning_any, function_of, functions_in
from ll_lsp.model.function import Argument, Block, Function, Instruction, Local
from ll_lsp.model.module import Module
from ll_lsp.syntax import Chunk, Form, Span, Statement, ast, per_form
from ll_lsp.syntax.name_search import may_mention

_NAME_TOKENS = {"LOCAL", "GLOBAL_NAME", "METADATA_NAME", "COMDAT_NAME", "GROUP", "SUMMARY"} | {
    f"{kind}_DEF" for kind in ("LOCAL", "GLOBAL", "METADATA", "COMDAT", "SUMMARY", "NAMED_METADATA")
}
_FOLLOWS_TYPE = {"LOCAL", "GLOBAL_NAME", "STAR", "CONSTANT", "LBRACE"}
_NEARBY = 50
"""How many chunks before and after one count as near it."""


class Symbol(NamedTuple):
    """What a name means, whether or not anything defines it."""

    name: str
    """Canonical, with its sigil; a label's has `%`."""
    scope: Statement | None = None
    """The header of the function that it is local to. A `%name` without one is a type."""


class Mention(NamedTuple):
    symbol: Symbol
    statement: Statement
    node: ast.Node
    defines: bool = False
    written: bool = True
    """False where the name is implied: an unnamed value or block, or a bare `comdat`."""

    @property
    def span(self) -> Span:
        """A label's has neither `%` nor `:`."""
        return self.statement.span(self.node)


def mentions_in(
    module: Module, statement: Statement, function: Function | None
) -> Iterator[Mention]:
    """A statement's names, in order. `function` is the one that it heads or is in."""
    root = statement.node
    if isinstance(root, ast.Broken):
        yield from _guessed(module, statement, root, function)
        return
    scope = function.header if function else None
    if isinstance(root, ast.FunctionHeader):
        scope = statement
    for node in _naming_nodes(statement.form):
        match node:
            case ast.Name():
                is_entity = isinstance(root, ast.Definition) and node is root.name
                symbol = Symbol(statement[node], None if is_entity else scope)
                yield Mention(symbol, statement, node, defines=True)
            case ast.Symbol():
                yield Mention(Symbol(statement[node]), statement, node)
            case ast.LocalRef() if scope:
                yield Mention(Symbol(statement[node], scope), statement, node)
            case ast.BlockAddress() if owner := module.lookup(statement[node.function]):
                yield Mention(Symbol(statement[node.block], owner), statement, node.block)
            case ast.NamedMetadata():
                yield Mention(Symbol(node.name.text), statement, node.name, defines=True)
            case ast.Property() if isinstance(root, ast.Global):
                comdat = Symbol("$" + statement[root.name][1:])
                yield Mention(comdat, statement, node, written=False)


@per_form
def _naming_nodes(form: Form) -> list[ast.Node]:
    kinds = (ast.Name, ast.Symbol, ast.LocalRef, ast.BlockAddress, ast.NamedMetadata)
    found = [
        node
        for node in form.nodes
        if isinstance(node, kinds)
        or (isinstance(node, ast.Property) and node.keyword.text == "comdat" and not node.value)
    ]
    return sorted(found, key=lambda n: (n.block if isinstance(n, ast.BlockAddress) else n).start)


def _guessed(
    module: Module, statement: Statement, root: ast.Broken, function: Function | None
) -> Iterator[Mention]:
    """A broken statement has no nodes, so its tokens and the names in scope decide."""
    tokens = statement.form.tokens
    in_body = isinstance(statement, Instruction)
    is_header = root.opens_body or root.opening == "declare"
    scope = function.header if function else statement if is_header else None
    for token, following in zip(tokens, [*tokens[1:], None], strict=True):
        if token.type not in _NAME_TOKENS:
            continue
        name = statement.slots[token.slot] if token.slot >= 0 else token.text
        is_own = token.slot < 0 or (root.name is not None and root.name.slot == token.slot)
        if name[0] != "%" or scope is None:
            yield Mention(Symbol(name), statement, token, defines=is_own and not in_body)
            continue
        could_be_value = is_own or (function is not None and name in function.locals)
        before_value = not is_own and following is not None and following.type in _FOLLOWS_TYPE
        if module.lookup(name) and (before_value or not could_be_value):
            yield Mention(Symbol(name), statement, token)
        else:
            yield Mention(Symbol(name, scope), statement, token, defines=is_own or not in_body)


def local_of(module: Module, symbol: Symbol) -> Local | None:
    """The argument, block or instruction that a local name means."""
    function = function_of(module, symbol.scope) if symbol.scope else None
    return function.locals.get(symbol.name) if function else None


def definitions(module: Module, symbol: Symbol) -> list[Mention]:
    """Where a name is defined, which may be several places. It reads no other function."""
    if symbol.scope:
        found = _of_sole_instruction(module, symbol)
        return [m for m in found or occurrences(module, symbol, [symbol.scope.chunk]) if m.defines]
    return [
        mention
        for entity in module.find_all(symbol.name, ast.Node)
        for mention in mentions_in(module, entity, None)
        if mention.defines and mention.symbol == symbol
    ]


def _of_sole_instruction(module: Module, symbol: Symbol) -> list[Mention]:
    """The mentions in the one instruction that defines a name, which spares a long function."""
    local = local_of(module, symbol)
    if not isinstance(local, Instruction) or not local.name_node:
        return []
    if local.function.damaged or local.function.redefinitions:
        return []
    return [each for each in mentions_in(module, local, local.function) if each.symbol == symbol]


def occurrences(
    module: Module, symbol: Symbol, chunks: Iterable[Chunk] | None = None
) -> Iterator[Mention]:
    """Definitions and uses, in the order of the text; with `chunks`, only those in them."""
    for chunk in chunks_with(module, symbol) if chunks is None else chunks:
        found = list(_in_chunk(module, symbol, chunk))
        if symbol.scope and symbol.scope.chunk is chunk:
            found += _implied_definition(module, symbol)
        yield from sorted(found, key=lambda m: (m.statement.at + m.node.start, not m.defines))


def chunks_with(module: Module, symbol: Symbol) -> list[Chunk]:
    """The chunks that may have an occurrence, found without reading their statements."""
    name, scope = symbol
    if scope is None:
        return chunks_mentioning_any(module, _spelled_as(name))
    block = local_of(module, symbol)
    if not isinstance(block, Block):
        return [scope.chunk]
    wanted = {scope.chunk, *addressed_blocks(module).get(block.function.name, ())}
    return [chunk for chunk in module.all_chunks() if chunk in wanted]


def chunks_near_with(module: Module, symbol: Symbol, places: Iterable[Chunk]) -> list[Chunk]:
    """The `chunks_with` a name; in a vast module, only those near some other chunks."""
    if symbol.scope or not is_vast(module):
        return chunks_with(module, symbol)
    chunks, names = module.all_chunks(), _spelled_as(symbol.name)
    near = {i for at in map(chunks.index, places) for i in range(at - _NEARBY, at + _NEARBY + 1)}
    candidates = [chunks[index] for index in sorted(near) if 0 <= index < len(chunks)]
    return [chunk for chunk in candidates if any(may_mention(chunk, name) for name in names)]


def is_vast(module: Module) -> bool:
    return module.is_large and len(module.chunks) > 20 * _NEARBY


def _spelled_as(name: str) -> list[str]:
    """A global mentions the comdat of its own name with a bare `comdat`."""
    return [name, "@" + name[1:]] if name[0] == "$" else [name]


def statements_in(module: Module, chunk: Chunk) -> Iterator[tuple[Statement, Function | None]]:
    """Every entity, label and instruction of a chunk with its function, labels out of order."""
    functions = {function.header: function for function in functions_in(module, chunk)}
    for entity in module.section(chunk).entities:
        function = functions.get(entity)
        yield entity, function
        if function:
            yield from ((block.label, function) for block in function.blocks if block.label)
            yield from ((statement, function) for statement in function.statements)


def _in_chunk(module: Module, symbol: Symbol, chunk: Chunk) -> Iterator[Mention]:
    name = symbol.name
    in_slot = "@" + name[1:] if name[0] == "$" else name
    is_named_metadata = name[0] == "!" and not name[1:].isdigit()
    for statement, function in statements_in(module, chunk):
        if name in statement.slots or in_slot in statement.slots or is_named_metadata:
            mentions = mentions_in(module, statement, function)
            yield from (mention for mention in mentions if mention.symbol == symbol)


def _implied_definition(module: Module, symbol: Symbol) -> list[Mention]:
    local = local_of(module, symbol)
    if local is None or local.name_node:
        return []
    if isinstance(local, Argument):
        return [Mention(symbol, local.header, local.node, True, False)]
    first = local if isinstance(local, Instruction) else next(iter(local.instructions), None)
    return [Mention(symbol, first, first.node, True, False)] if first else []
