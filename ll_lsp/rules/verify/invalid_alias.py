"""The targets of aliases and the resolvers of ifuncs.

Mirrors `LLParser::parseAliasOrIFunc`, and `Verifier::visitGlobalAlias` and `visitGlobalIFunc`.
"""

from itertools import islice

from ll_lsp.checking import (
    Findings,
    Related,
    Rule,
    Severity,
    module_check,
    show,
    statement_check,
)
from ll_lsp.llvm import ALL, features, types
from ll_lsp.model import Module
from ll_lsp.model.constants import is_undefined, unsigned_value
from ll_lsp.model.cycles import first_of_each_cycle
from ll_lsp.model.pointer_casts import stripped
from ll_lsp.model.type_facts import is_value_type
from ll_lsp.model.value_types import result_type
from ll_lsp.syntax import Statement, ast

INVALID_ALIAS = Rule(
    "invalid-alias",
    Severity.ERROR,
    "Reports an alias or ifunc whose target cannot serve.",
    why="An alias is a second name for an address in this object file, so it must lead to a "
    "definition here. An ifunc's resolver is a function, defined here, that returns the pointer "
    "to use.",
    bad="@real = external global i32\n@other = alias i32, ptr @real",
    good="@real = global i32 0\n@other = alias i32, ptr @real",
)

_Alias = Statement[ast.Alias]
_REPLACEABLE = ("weak", "linkonce")
_BORROWED = "available_externally"
_UNTYPED = ("bitcast", "getelementptr", "addrspacecast", "inttoptr")
"""The expressions that can be a target without a type before them."""


@statement_check(INVALID_ALIAS, on=ast.Alias)
def alias(module: Module, statement: _Alias, node: ast.Alias) -> Findings:
    return islice((f for f in _faults(module, statement) if module.release in f.releases), 1)


def _faults(module: Module, statement: _Alias) -> Findings:
    node = statement.node
    kind, target, type_ = node.keyword.text, node.target, node.target.type
    if node.space:
        yield INVALID_ALIAS.at(node.space, f"an {kind} is in the address space of its target")
    if type_ is None and isinstance(target, ast.ConstantExpression):
        if target.operation.opcode not in _UNTYPED:
            yield INVALID_ALIAS.at(target, "this target needs its type before it")
        type_ = result_type(module, target.operation)
    if not is_value_type(module, type_):
        return
    if not isinstance(type_, types.PointerType):
        message = f"the target of an {kind} is a pointer, not {show(type_)}"
        yield INVALID_ALIAS.at(target.type_ref or target, message)
    elif kind == "ifunc":
        yield from _resolver(module, statement, type_)
    else:
        yield from _aliasee(module, statement)
        if type_.pointee not in (None, node.value_type):
            message = f"this says {show(node.value_type)}, but the target is {show(type_)}"
            yield INVALID_ALIAS.at(node.type_ref, message, releases=features.TYPED_POINTERS)


def _aliasee(module: Module, statement: _Alias) -> Findings:
    node = statement.node
    if not _is_address(node.target):
        yield INVALID_ALIAS.at(node.target, "an alias must point to a global or into one")
    for ref in statement.form.all(ast.GlobalRef):
        name = statement[ref]
        found = module.find(name, ast.Global)
        if found is None:
            continue
        linkage, there = found.node.linkage, [Related(found.span(found.node.name), "the target")]
        if node.linkage == _BORROWED:
            if linkage != _BORROWED or ref is not stripped(node.target):
                message = f"an `{_BORROWED}` alias must name a global that is so too"
                yield INVALID_ALIAS.at(ref, message, related=there)
        elif found.node.is_declaration or linkage == _BORROWED:
            message = f"an alias needs a definition, and this file does not emit `{name}`"
            yield INVALID_ALIAS.at(ref, message, related=there)
        elif found.node.keyword.text == "alias" and linkage in _REPLACEABLE:
            message = f"the linker may replace the `{linkage}` alias `{name}`: name its target"
            yield INVALID_ALIAS.at(ref, message, related=there)


def _is_address(value: ast.Value) -> bool:
    if isinstance(value, ast.ConstantExpression):
        operation = value.operation
        if not isinstance(operation, ast.Cast):
            return True
        return unsigned_value(operation.operand) != 0 and not is_undefined(operation.operand)
    return isinstance(value, ast.GlobalRef | ast.LocalRef | ast.Placeholder | ast.Integer)


@module_check(INVALID_ALIAS)
def cycles(module: Module) -> Findings:
    aliases = {
        name: found
        for found in module.entities(ast.Alias)
        if found.node.keyword.text == "alias"
        and module.lookup(name := found[found.node.name]) is found
    }
    edges = {name: [a[ref] for ref in a.form.all(ast.GlobalRef)] for name, a in aliases.items()}
    for name in first_of_each_cycle(edges):
        first = aliases[name]
        if not any(alias(module, first, first.node)):
            message = f"`{name}` leads back to itself, so it has no address"
            yield INVALID_ALIAS.at(first.span(first.node.target), message)


def _resolver(module: Module, statement: _Alias, written: types.PointerType) -> Findings:
    node = statement.node
    holder, seen = statement, set()
    while isinstance(ref := stripped(holder.node.target), ast.GlobalRef) and holder not in seen:
        seen.add(holder)
        next_alias = module.find(holder[ref], ast.Alias)
        if next_alias is None or next_alias.node.keyword.text != "alias":
            break
        holder = next_alias
    found = module.find(holder[ref], ast.Global) if isinstance(ref, ast.GlobalRef) else None
    if found is None and isinstance(ref, ast.GlobalRef):
        return
    if found is None or not isinstance(found.node, ast.FunctionHeader):
        releases = ALL if ref is node.target else features.RESOLVER_CHECK
        yield INVALID_ALIAS.at(node.target, "a resolver must be a function", releases=releases)
    elif found.node.is_declaration or found.node.linkage == _BORROWED:
        message = "a resolver must be defined in this file"
        yield INVALID_ALIAS.at(node.target, message, releases=features.RESOLVER_BODY_CHECK)
    elif not isinstance(given := found.node.signature.result, types.PointerType):
        message = f"a resolver returns a pointer, not {show(given)}"
        yield INVALID_ALIAS.at(node.target, message, releases=features.RESOLVER_CHECK)
    wanted = types.FunctionType(types.PointerType(0, node.value_type), (), False)
    # LLVM 13 had no such rule, and nothing tells its files from those of 14.
    if module.pinned and written.pointee not in (None, wanted):
        message = f"the resolver of this ifunc must be {show(wanted)}"
        releases = features.RESOLVER_CHECK & features.TYPED_POINTERS
        yield INVALID_ALIAS.at(node.target, message, releases=releases)
