"""Named types that hold themselves, or are defined below a use that needs them."""

from collections.abc import Iterator
from functools import partial

from ll_lsp.checking import Findings, Fix, Related, module_check, statement_check
from ll_lsp.edit import edits
from ll_lsp.llvm import ALL, Releases, features, types
from ll_lsp.model import Module, function_of
from ll_lsp.model.cycles import first_of_each_cycle
from ll_lsp.model.type_facts import contents
from ll_lsp.rules.verify.invalid_type.rule import INVALID_TYPE
from ll_lsp.syntax import Statement, ast

_Entity = Statement
_Definition = Statement[ast.TypeDefinition]


def _is_struct(node: ast.TypeDefinition) -> bool:
    return node.body is None or isinstance(node.body.type, types.StructType)


def _named_types_held(body: types.Type) -> list[str]:
    held, pending = [], [body]
    while pending:
        part = pending.pop()
        if isinstance(part, types.NamedType):
            held.append(part.name)
        pending += part.parts if isinstance(part, types.StructType | types.ArrayType) else ()
    return held


@module_check(INVALID_TYPE)
def recursive_structs(module: Module) -> Findings:
    structs, edges = {}, {}
    for found in module.entities(ast.TypeDefinition):
        name, body = found[found.node.name], found.node.body
        if body and _is_struct(found.node) and module.lookup(name) is found:
            structs[name], edges[name] = found, _named_types_held(body.type)
    for name in first_of_each_cycle(edges):
        first = structs[name]
        message = f"`{name}` holds itself, so it would be endless: hold a pointer instead"
        yield INVALID_TYPE.at(
            first.span(first.node.name), message, releases=features.RECURSION_CHECK
        )


@statement_check(INVALID_TYPE, on=ast.TypeDefinition, when=lambda node: not _is_struct(node))
def recursive_alias(module: Module, statement: _Definition, node: ast.TypeDefinition) -> Findings:
    name = statement[node.name]
    for use in statement.form.all(ast.TypeName):
        if statement[use] == name:
            yield INVALID_TYPE.at(use, f"only a struct can refer to itself, and `{name}` is none")
            return


@module_check(INVALID_TYPE)
def defined_too_late(module: Module) -> Findings:
    below = {
        d[d.node.name]: d
        for d in module.entities(ast.TypeDefinition)
        if module.lookup(d[d.node.name]) is d
    }
    aliases = {name for name, definition in below.items() if not _is_struct(definition.node)}
    for entity in module.entities(ast.Node):
        if not below:
            return
        if isinstance(entity.node, ast.TypeDefinition):
            below.pop(entity[entity.node.name], None)
            if not aliases:
                continue
        for statement in _statements(module, entity):
            for node, name, releases in _needs(module, statement, aliases):
                if name in below and module.release in releases:
                    definition = below.pop(name)
                    yield INVALID_TYPE.at(
                        statement.span(node),
                        f"`{name}` is needed here, but LLVM has not yet read its definition",
                        releases=releases,
                        related=[Related(definition.span(definition.node.name), "defined here")],
                        fixes=partial(_move_up, definition, entity),
                    )


def _statements(module: Module, entity: _Entity) -> list[_Entity]:
    function = function_of(module, entity) if isinstance(entity.node, ast.FunctionHeader) else None
    return [entity, *(function.statements if function else ())]


def _needs(
    module: Module, statement: _Entity, aliases: set[str]
) -> Iterator[tuple[ast.Node, str, Releases]]:
    """The named types that must be defined above a statement."""
    for node in statement.form.nodes:
        if isinstance(node, ast.TypeName) and statement[node] in aliases:
            yield node, statement[node], ALL
        for ref, releases, deep in _needed_bodies(node):
            for part in contents(module, ref.type) if deep else [ref.type]:
                if isinstance(part, types.NamedType) and module.resolve(part) is not part:
                    yield ref, part.name, releases


def _needed_bodies(node: ast.Node) -> Iterator[tuple[ast.TypeRef, Releases, bool]]:
    """The types whose bodies a node needs, each with whether it needs their sizes too."""
    match node:
        case ast.Aggregate() if node.type_ref and node.elements:
            yield node.type_ref, ALL, False
        case ast.Keyword() | ast.Parameter() | ast.Argument() | ast.Phi() if node.type_ref:
            yield node.type_ref, features.OPAQUE_VALUE_CHECK, False
        case ast.GetElementPtr() if node.indices:
            yield node.source, ALL, True
        case ast.ExtractValue() | ast.InsertValue() if node.aggregate.type_ref:
            yield node.aggregate.type_ref, ALL, False
        case ast.Alloca() if not node.align:
            yield node.allocated, features.IMPLIED_ALIGN, True
        case ast.Load() | ast.Store():
            ref = node.type_ref if isinstance(node, ast.Load) else node.value.type_ref
            if ref:
                releases = features.OPAQUE_VALUE_CHECK if node.align else features.IMPLIED_ALIGN
                yield ref, releases, not node.align


def _move_up(definition: _Definition, above: _Entity) -> list[Fix]:
    moves = [edits.insert_before(above, definition.text()), edits.remove_statement(definition)]
    return [Fix(f"Move the definition of `{definition[definition.node.name]}` up", moves, True)]
