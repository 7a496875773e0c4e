"""Types that cannot exist, or cannot stand where they are written.

Mirrors `LLParser::parseType`, `parseStructDefinition` and `parseFunctionType`.
"""

from collections.abc import Iterator
from functools import partial

from ll_lsp.checking import (
    Finding,
    Findings,
    Fix,
    Related,
    Rule,
    Severity,
    counted,
    form_check,
    module_check,
    show,
    statement_check,
)
from ll_lsp.checking.fixes.spelling import changes_to
from ll_lsp.checking.instructions import accessed_type
from ll_lsp.edit import Edit, edits
from ll_lsp.llvm import ALL, Releases, features, target_types, type_limits, types
from ll_lsp.model import Module, function_of
from ll_lsp.model.cycles import first_of_each_cycle
from ll_lsp.model.mentions import Symbol, occurrences
from ll_lsp.model.type_facts import contents, is_opaque
from ll_lsp.syntax import Form, Statement, ast, names
from ll_lsp.syntax.lookalikes import nearest

INVALID_TYPE = Rule(
    "invalid-type",
    Severity.ERROR,
    "Reports a type that cannot exist, or cannot stand where it is written.",
    why="An integer has 1 to 8,388,608 bits. A vector holds integers, floats or pointers. `void`, "
    "`label`, `metadata`, `token` and function types are not data, and a struct cannot hold "
    "itself. LLVM reads a file from the top, so a type must be defined above any use that needs "
    "its fields or size.",
    bad="@handler = global void* null",
    good="@handler = global ptr null",
    fix="Writes a pointer where one was evidently meant, or moves a definition up. Only the move "
    "is safe.",
)


_TYPED = ast.exact_kinds(
    (ast.TypeRef, ast.Value, ast.Parameter, ast.Argument, ast.Instruction, ast.FunctionHeader)
)
_USUAL = {types.PTR, types.I1, types.I8, types.I16, types.I32, types.I64}
_LIMITED = (types.IntType, types.TargetType)
_CARRIERS = (ast.Parameter, ast.Argument)
_NAMING_THEIR_TYPE = (ast.Phi, ast.Load, ast.VaArg, ast.LandingPad)


@form_check(INVALID_TYPE, on=ast.AddressSpace)
def symbolic_space(module: Module, space: ast.AddressSpace) -> Findings:
    if space.symbol is None or space.symbol in module.layout.symbolic_spaces:
        return
    message = 'an address space is a number, "A", "G", "P" or a name from the data layout'
    guesses = nearest(space.symbol, module.layout.named_spaces)
    fixes = changes_to(space, *(f"addrspace({names.quote(guess)})" for guess in guesses))
    yield INVALID_TYPE.at(space, message, fixes=fixes)


@form_check(INVALID_TYPE, on=Form)
def written_types(module: Module, form: Form) -> Findings:
    """At most one finding for each written type: the first of those that hold."""
    findings: dict[object, Finding] = {}
    for finding in _faults(module, form):
        if module.release in finding.releases:
            findings.setdefault(finding.place, finding)
    return findings.values()


def _faults(module: Module, form: Form) -> Findings:
    voids, judged = [], set[ast.TypeRef]()
    for node in form.nodes:
        if type(node) not in _TYPED:
            continue
        if isinstance(node, ast.TypeRef):
            if node.type in _USUAL and not node.parts:
                pass
            elif node.type is types.VOID:
                voids.append(node)
            elif node.parts or isinstance(node.type, _LIMITED):
                yield from _composition(module, node)
                judged.update(node.parts)
        elif isinstance(node, ast.Value):
            if node.type_ref and isinstance(node.type, types.FunctionType):
                yield _function_as_value(module, node.type_ref)
        elif isinstance(node, _CARRIERS):
            if node.type_ref.type not in _USUAL:
                yield from _parameter(module, node.type_ref, _is_whole_list(form, node))
        elif isinstance(node, ast.FunctionHeader):
            yield from _result(node.result)
            judged.add(node.result)
        elif isinstance(node, ast.Call):
            if node.type_ref.type is not node.signature:
                yield from _result(node.type_ref)
            judged.add(node.type_ref)
        elif isinstance(node, ast.Ret):
            judged.add(node.type_ref)
        elif isinstance(node, _NAMING_THEIR_TYPE):
            if isinstance(node.type_ref.type, types.FunctionType):
                yield _function_as_value(module, node.type_ref)
        elif isinstance(node, ast.Cast) and isinstance(node.to.type, types.FunctionType):
            yield _function_as_value(module, node.to)
    for void in voids:
        if void not in judged:
            yield INVALID_TYPE.at(void, "`void` has no values: only a function's result can be it")


def _composition(module: Module, ref: ast.TypeRef) -> Findings:
    type_ = ref.type
    if ref.starred:
        yield from _pointer(module, ref)
    elif isinstance(type_, types.IntType):
        if releases := type_limits.as_width(type_.bits):
            message = "an integer type has from 1 to 8,388,608 bits"
            yield INVALID_TYPE.at(ref, message, releases=releases)
    elif isinstance(type_, types.FunctionType):
        yield from _result(ref.parts[0])
        for part in ref.parts[1:]:
            yield from _parameter(module, part)
    elif isinstance(type_, types.TargetType):
        yield from _target(ref, type_)
    elif isinstance(type_, types.VectorType) and type_.count == 0:
        yield INVALID_TYPE.at(ref, "a vector needs at least one element")
    else:
        for part in ref.parts:
            if releases := type_limits.as_part(type_, part.type):
                yield INVALID_TYPE.at(part, _cannot_hold(type_, part.type), releases=releases)


def _cannot_hold(whole: types.Type, part: types.Type) -> str:
    if isinstance(whole, types.VectorType):
        return f"a vector holds integers, floats or pointers, not {show(part)}"
    kind = "an array" if isinstance(whole, types.ArrayType) else "a struct"
    return f"{kind} cannot hold {show(part)}"


def _pointer(module: Module, ref: ast.TypeRef) -> Findings:
    (pointee,) = ref.parts
    if isinstance(pointee.type, types.PointerType) and _is_written_ptr(pointee):
        message = "`ptr` takes no `*`: it points to anything, pointers included"
        yield INVALID_TYPE.at(ref, message, fixes=changes_to(ref, ref.type.erased))
    elif releases := type_limits.as_pointee(pointee.type):
        message, plain = f"nothing can point to {show(pointee.type)}", ref.type.erased
        if module.typed_pointers and isinstance(plain, types.PointerType):
            plain = types.PointerType(plain.space, types.I8)
        yield INVALID_TYPE.at(ref, message, releases=releases, fixes=changes_to(ref, plain))


def _is_written_ptr(ref: ast.TypeRef) -> bool:
    # A name that stands for a pointer takes one character of the form.
    return not ref.starred and ref.end - ref.start > 1


def _target(ref: ast.TypeRef, type_: types.TargetType) -> Findings:
    wanted = target_types.PARAMETER_COUNTS.get(type_.name)
    if wanted and wanted != (len(type_.types), len(type_.integers)):
        takes = f"{counted(wanted[0], 'type')} and {counted(wanted[1], 'integer')}"
        message = f"`{type_.name}` takes {takes}"
        yield INVALID_TYPE.at(ref, message, releases=features.TARGET_ARITY_CHECK)


def _result(ref: ast.TypeRef) -> Findings:
    if type_limits.as_result(ref.type):
        yield INVALID_TYPE.at(ref, f"a function cannot return {show(ref.type)}")


def _parameter(module: Module, ref: ast.TypeRef, is_alone: bool = False) -> Findings:
    if isinstance(ref.type, types.FunctionType):
        yield _function_as_value(module, ref)
    elif is_opaque(module, ref.type):
        message = f"{show(ref.type)} is opaque, so it cannot be passed by value"
        yield INVALID_TYPE.at(ref, message, releases=features.OPAQUE_VALUE_CHECK)
    elif ref.type is types.VOID:
        message = "a function cannot take `void`; `()` means no parameters"
        fixes = [Fix("Remove `void`", [Edit(ref, "")])] if is_alone else []
        yield INVALID_TYPE.at(ref, message, fixes=lambda: fixes)
    elif releases := type_limits.as_parameter(ref.type):
        yield INVALID_TYPE.at(ref, f"a function cannot take {show(ref.type)}", releases=releases)


def _is_whole_list(form: Form, node: ast.Parameter | ast.Argument) -> bool:
    """Whether a parameter is a bare type, and the only one."""
    header = form.node
    if not isinstance(header, ast.FunctionHeader) or header.parameter_list.ellipsis:
        return False
    return header.parameters == (node,) and node.end == node.type_ref.end


def _function_as_value(module: Module, ref: ast.TypeRef) -> Finding:
    pointer = "ptr" if module.release in features.OPAQUE_POINTERS else f"{ref.type}*"
    message = "a function is not a value: only a pointer to it is"
    return INVALID_TYPE.at(ref, message, fixes=changes_to(ref, pointer))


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
        place = structs[name].span(structs[name].node.name)
        message = f"`{name}` holds itself, so it would be endless: hold a pointer instead"
        yield INVALID_TYPE.at(place, message, releases=features.RECURSION_CHECK)


@statement_check(INVALID_TYPE, on=ast.TypeDefinition, when=lambda node: not _is_struct(node))
def recursive_alias(module: Module, statement: _Definition, node: ast.TypeDefinition) -> Findings:
    name = statement[node.name]
    for use in statement.form.all(ast.TypeName):
        if statement[use] == name:
            yield INVALID_TYPE.at(use, f"only a struct can refer to itself, and `{name}` is none")
            return


@module_check(INVALID_TYPE)
def renamed_structs(module: Module) -> Findings:
    for found in module.entities(ast.TypeDefinition):
        name, body = found[found.node.name], found.node.body
        if not body or not isinstance(body.type, types.NamedType) or body.type.name == name:
            continue
        mentions = list(occurrences(module, Symbol(name)))
        # A use above the definition is `defined_too_late`.
        if mentions[0].defines and (use := next((m for m in mentions if not m.defines), None)):
            message = f"a struct can have no second name: write `{body.type}` for `{name}`"
            related = [Related(found.span(), "this defines nothing")]
            yield INVALID_TYPE.at(use.span, message, related=related)


@module_check(INVALID_TYPE)
def defined_too_late(module: Module) -> Findings:
    named = ((each[each.node.name], each) for each in module.entities(ast.TypeDefinition))
    below = {name: definition for name, definition in named if module.lookup(name) is definition}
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


def _statements(module: Module, entity: Statement) -> list[Statement]:
    function = function_of(module, entity) if isinstance(entity.node, ast.FunctionHeader) else None
    return [entity, *(function.statements if function else ())]


def _needs(
    module: Module, statement: Statement, aliases: set[str]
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
            releases = features.OPAQUE_VALUE_CHECK if node.align else features.IMPLIED_ALIGN
            yield accessed_type(node), releases, not node.align


def _move_up(definition: _Definition, above: Statement) -> list[Fix]:
    moves = [edits.insert_before(above, definition.text()), edits.remove_statement(definition)]
    return [Fix(f"Move the definition of `{definition[definition.node.name]}` up", moves, True)]
