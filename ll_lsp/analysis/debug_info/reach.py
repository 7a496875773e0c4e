"""Which nodes LLVM's verifier comes to, before and after it strips the debug info.

This goes through the whole module, so it is asked only once a fault has been found.
"""

from collections.abc import Iterable, Iterator
from enum import IntEnum

from ll_lsp.analysis.reachability import flood
from ll_lsp.llvm import features
from ll_lsp.model import Module, derived, functions_in
from ll_lsp.syntax import Chunk, Form, Statement, ast, per_form

_STRIPPED = ("!llvm.loop", "!heapallocsite", "!DIAssignID")


class Reach(IntEnum):
    NEVER = 0
    AS_DEBUG_INFO = 1
    """It is verified, and is gone once the debug info is stripped."""
    LASTING = 2
    """It is verified, and is still there after that."""


def reach_of(module: Module, statement: Statement, node: ast.Node) -> Reach:
    """Whether, and for how long, the verifier comes to a node that is written in a statement."""
    owner = statement.node
    if not isinstance(owner, ast.MetadataDefinition):
        roots = _roots(module, statement)
        around = (r for root, r in roots if root.start <= node.start and node.end <= root.end)
        return max(around, default=Reach.NEVER)
    name = statement[owner.name]
    for reach in (Reach.LASTING, Reach.AS_DEBUG_INFO):
        if name in _from_entities(module, reach) or name in _from_bodies(module, reach):
            return reach
    return Reach.NEVER


@derived
def lasting_unit(module: Module) -> Statement[ast.MetadataDefinition] | None:
    """A compile unit that outlasts `!llvm.dbg.cu`, so that the stripped module is invalid too."""
    lasting = _from_entities(module, Reach.LASTING) | _from_bodies(module, Reach.LASTING)
    definitions = _definitions(module) if lasting else {}
    for name in sorted(lasting):
        node = definitions[name].node.metadata
        if isinstance(node, ast.SpecialisedNode) and node.kind.text == "!DICompileUnit":
            return definitions[name]
    return None


@derived
def _definitions(module: Module) -> dict[str, Statement[ast.MetadataDefinition]]:
    """Unlike a look-up of each name, this adds only one dependency to whatever reads it."""
    backwards = reversed(list(module.entities(ast.MetadataDefinition)))
    return {statement[statement.node.name]: statement for statement in backwards}


@derived
def _from_entities(module: Module, reach: Reach) -> set[str]:
    entities = [*module.entities(ast.NamedMetadata), *module.entities(ast.Global)]
    reached = _closure(module, _mentioned(module, entities, reach), set())
    if reach is Reach.AS_DEBUG_INFO:
        reached |= _of_variables(module)
    return reached


def _of_variables(module: Module) -> set[str]:
    """From a global variable, LLVM goes to its description and expression, and no further."""
    definitions = _definitions(module)
    attached = {
        variable[attachment.metadata]
        for variable in module.entities(ast.Variable)
        for attachment in variable.node.attachments
        if attachment.kind.text == "!dbg" and isinstance(attachment.metadata, ast.MetadataRef)
    }
    pairs = [
        found
        for name in attached
        if (found := definitions.get(name))
        and isinstance(found.node.metadata, ast.SpecialisedNode)
        and found.node.metadata.kind.text == "!DIGlobalVariableExpression"
    ]
    return {slot for pair in pairs for slot in pair.slots if slot in definitions}


@derived
def _from_bodies(module: Module, reach: Reach) -> set[str]:
    return set().union(*[_from_chunk(module, chunk, reach) for chunk in module.all_chunks()])


@derived
def _from_chunk(module: Module, chunk: Chunk, reach: Reach) -> set[str]:
    statements = [s for function in functions_in(module, chunk) for s in function.statements]
    names = _mentioned(module, statements, reach)
    kept = _left_of_loops(module, statements) if reach is Reach.LASTING else set()
    return kept | _closure(module, names, _from_entities(module, reach)) if names else kept


def _left_of_loops(module: Module, statements: Iterable[Statement]) -> set[str]:
    """Of what `!llvm.loop` leads to, LLVM strips only the locations."""
    loops = [
        statement[attachment.metadata]
        for statement in statements
        if isinstance(statement.node, ast.Instruction)
        for attachment in statement.node.attachments
        if attachment.kind.text == "!llvm.loop" and isinstance(attachment.metadata, ast.MetadataRef)
    ]
    definitions = _definitions(module) if loops else {}

    def named_by(name: str) -> list[str]:
        found = definitions.get(name)
        return [found[use] for use in _outside_locations(found.form)] if found else []

    reached = flood(loops, named_by) & definitions.keys()
    return {name for name in reached if not _locations(definitions[name].form)}


def _locations(form: Form) -> list[ast.SpecialisedNode]:
    return [node for node in form.all(ast.SpecialisedNode) if node.kind.text == "!DILocation"]


def _outside_locations(form: Form) -> list[ast.MetadataRef]:
    locations = _locations(form)
    return [r for r in _references(form) if not any(n.start <= r.start < n.end for n in locations)]


def _closure(module: Module, names: set[str], known: set[str]) -> set[str]:
    """The nodes that `names` lead to, without going through any that are `known`."""
    definitions = _definitions(module)

    def fresh(slots: Iterable[str]) -> list[str]:
        return [name for name in slots if name in definitions and name not in known]

    return flood(fresh(names), lambda name: fresh(definitions[name].slots))


def _mentioned(module: Module, statements: Iterable[Statement], reach: Reach) -> set[str]:
    return {
        statement.slots[reference.slot]
        for statement in statements
        if _references(statement.form)
        for root, its_reach in _roots(module, statement)
        if its_reach is reach
        for reference in _references(statement.form)
        if root.start <= reference.start < root.end
    }


@per_form
def _references(form: Form) -> list[ast.MetadataRef]:
    return form.all(ast.MetadataRef)


def _roots(module: Module, statement: Statement) -> Iterator[tuple[ast.Node, Reach]]:
    node = statement.node
    if isinstance(node, ast.NamedMetadata):
        is_stripped = node.name.text.startswith("!llvm.dbg.") or node.name.text == "!llvm.gcov"
        yield node, Reach.AS_DEBUG_INFO if is_stripped else Reach.LASTING
    elif isinstance(node, ast.DebugRecord):
        # Of a label's record, LLVM verifies only the location.
        yield node.operands[-1] if node.kind.text == "#dbg_label" else node, Reach.AS_DEBUG_INFO
    elif isinstance(node, ast.Call) and is_debug_call(statement, node):
        is_label = len(node.arguments) == 1 and module.release in features.DEBUG_RECORDS
        for part in node.attachments if is_label else (node,):
            yield part, Reach.AS_DEBUG_INFO
    elif isinstance(node, ast.Instruction | ast.FunctionHeader):
        is_header = isinstance(node, ast.FunctionHeader)
        for attachment in node.attachments:
            kind = attachment.kind.text
            if kind == "!dbg" or is_header or module.release in features.ATTACHMENT_CHECK:
                is_stripped = kind == "!dbg" or (kind in _STRIPPED and not is_header)
                yield attachment, Reach.AS_DEBUG_INFO if is_stripped else Reach.LASTING
        if isinstance(node, ast.Call):
            yield node.argument_list, Reach.LASTING


def is_debug_call(statement: Statement, call: ast.Call) -> bool:
    callee = call.callee
    return isinstance(callee, ast.GlobalRef) and statement[callee].startswith("@llvm.dbg.")
