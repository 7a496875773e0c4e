"""Globals whose type, name or properties LLVM refuses.

Mirrors `LLParser::parseGlobal` and `parseArgumentList`, and `Verifier::visitGlobalVariable`.
"""

from ll_lsp.checking import (
    Findings,
    Fix,
    Related,
    Rule,
    Severity,
    chunk_check,
    form_check,
    module_check,
    show,
    statement_check,
)
from ll_lsp.checking.fixes.spelling import respellings
from ll_lsp.edit import edits
from ll_lsp.llvm import ALL, features, target_types, type_limits, types
from ll_lsp.model import Module, functions_in
from ll_lsp.model.operands import Header
from ll_lsp.model.pointer_casts import stripped
from ll_lsp.model.type_facts import (
    is_opaque,
    is_scalable,
    is_sound,
    sizeless_part,
    target_parts,
    telling_apart,
)
from ll_lsp.syntax import Chunk, Statement, ast, names

INVALID_GLOBAL = Rule(
    "invalid-global",
    Severity.ERROR,
    "Reports a global whose type, name or properties LLVM refuses.",
    why="A variable needs a type that can be laid out in an object file. `@llvm.used` and "
    "`@llvm.global_ctors` are read by LLVM itself, so their form is fixed. Unnamed globals are "
    "numbered upwards, and a declaration's parameters have different names.",
    bad="@lanes = global <vscale x 4 x i32> zeroinitializer",
    good="@lanes = global <4 x i32> zeroinitializer",
    fix="Corrects a misspelt code model (unsafe), or removes what only a body could use (safe).",
)


_CODE_MODELS = ("tiny", "small", "kernel", "medium", "large")
_KEEPERS = ("@llvm.used", "@llvm.compiler.used")
_RUNNERS = ("@llvm.global_ctors", "@llvm.global_dtors")


@form_check(INVALID_GLOBAL, on=ast.Variable)
def variable(module: Module, node: ast.Variable) -> Findings:
    if node.value_type is not types.VOID and is_sound(module, node.value_type):
        held = [found for found in _type_faults(module, node) if module.release in found.releases]
        yield from held[:1]
    model = node.find("code_model")
    if model and isinstance(model.value, ast.String) and model.value.value not in _CODE_MODELS:
        message = f"a code model is one of {', '.join(_CODE_MODELS)}"
        fixes = respellings(model.value, model.value.value, _CODE_MODELS, '"{}"')
        yield INVALID_GLOBAL.at(model.value, message, fixes=fixes)


def _type_faults(module: Module, node: ast.Variable) -> Findings:
    ref, type_ = node.type_ref, node.value_type
    if isinstance(type_, types.FunctionType):
        if node.is_declaration:
            yield INVALID_GLOBAL.at(ref, "a variable cannot be a function: use `declare`")
        return
    if releases := type_limits.as_variable(type_):
        yield INVALID_GLOBAL.at(ref, f"a variable cannot be {show(type_)}", releases=releases)
    if is_scalable(module, type_):
        yield INVALID_GLOBAL.at(ref, f"a global needs a fixed size, and {show(type_)} is scalable")
    for part in target_parts(module, type_):
        if not target_types.traits(part).can_be_global:
            message = f"a global cannot hold {show(part)}"
            releases = ALL if part is type_ else features.TARGET_STORAGE_CHECK
            yield INVALID_GLOBAL.at(ref, message, releases=releases)
    if node.initializer and not is_opaque(module, type_) and sizeless_part(module, type_):
        message = f"{show(type_)} has no size, so a variable of it can only be declared"
        yield INVALID_GLOBAL.at(ref, message, releases=features.SIZED_GLOBAL_CHECK)


@module_check(INVALID_GLOBAL)
def special_variables(module: Module) -> Findings:
    for name in _KEEPERS + _RUNNERS:
        found = module.find(name, ast.Variable)
        if found is None or not is_sound(module, found.node.value_type):
            continue
        node = found.node
        if node.initializer and node.linkage != "appending":
            message = f"`{name}` must be `appending`, so that the linker joins those of all files"
            yield INVALID_GLOBAL.at(found.span(node.name), message)
        elif isinstance(node.value_type, types.ArrayType):
            check = _kept_symbols if name in _KEEPERS else _run_functions
            yield from check(module, found, node.value_type.element)


def _kept_symbols(module: Module, found: Statement[ast.Variable], element: types.Type) -> Findings:
    node, name = found.node, found[found.node.name]
    value = node.initializer
    if not isinstance(element, types.PointerType):
        yield INVALID_GLOBAL.at(found.span(node.type_ref), f"`{name}` is an array of pointers")
        return
    members = value.elements if isinstance(value, ast.Aggregate) else ()
    if value and not members:
        yield INVALID_GLOBAL.at(found.span(value), f"`{name}` must list at least one global")
    for member in members:
        target = stripped(member)
        if isinstance(target, ast.GlobalRef):
            entity = module.find(found[target], ast.Alias)
            is_ifunc = entity is not None and entity.node.keyword.text == "ifunc"
            if not is_ifunc and not names.is_numbered(found[target]):
                continue
        elif isinstance(target, ast.ConstantExpression) and _may_fold(target.operation):
            continue
        message = f"`{name}` lists only variables, functions and aliases that have a name"
        yield INVALID_GLOBAL.at(found.span(member), message)


def _may_fold(operation: ast.Instruction) -> bool:
    return isinstance(operation, ast.Cast) and isinstance(operation.operand, ast.ConstantExpression)


def _run_functions(module: Module, found: Statement[ast.Variable], element: types.Type) -> Findings:
    body = module.resolve(element)
    fields = body.fields if isinstance(body, types.StructType) else ()
    procedure = types.FunctionType(types.VOID, (), False)
    function = module.pointer_to(procedure, module.layout.program_space)
    if len(fields) not in (2, 3) or fields[0] is not types.I32:
        releases = ALL
    elif len(fields) == 2:
        releases = features.THREE_FIELD_CTORS | telling_apart(fields[1], function)
    elif isinstance(fields[2], types.PointerType):
        releases = telling_apart(fields[1], function)
    else:
        releases = ALL
    wanted = types.StructType((types.I32, function, module.pointer_to(types.I8, 0)), False)
    message = f"an entry is {show(wanted)}: a priority, a function and its data or `null`"
    if releases:
        yield INVALID_GLOBAL.at(found.span(found.node.type_ref), message, releases=releases)


@chunk_check(INVALID_GLOBAL)
def special_variable_uses(module: Module, chunk: Chunk) -> Findings:
    if "@llvm." not in chunk.text:
        return
    mentioned = [name for name in _KEEPERS + _RUNNERS if name in chunk.text]
    special = [name for name in mentioned if module.find(name, ast.Variable)]
    if not special:
        return
    bodies = [s for function in functions_in(module, chunk) for s in function.statements]
    for user in (*module.section(chunk).entities, *bodies):
        if not isinstance(user.node, ast.Global | ast.Instruction):
            continue
        for use in (use for use in user.form.symbol_uses if user[use] in special):
            message = f"`{user[use]}` is only for LLVM to read: the program cannot use it"
            yield INVALID_GLOBAL.at(user.span(use), message, releases=features.SPECIAL_USE_CHECK)


@statement_check(
    INVALID_GLOBAL, on=ast.FunctionHeader, when=lambda n: n.is_declaration and n.find("personality")
)
def personality(module: Module, header: Header, node: ast.FunctionHeader) -> Findings:
    if found := node.find("personality"):
        fix = Fix("Remove the personality", [edits.remove_word(header.span(found))], safe=True)
        message = "only a function with a body can have a personality"
        yield INVALID_GLOBAL.at(found, message, fixes=lambda: [fix])


def _declares_names(node: ast.FunctionHeader) -> bool:
    return node.is_declaration and any(parameter.name for parameter in node.parameters)


@statement_check(INVALID_GLOBAL, on=ast.FunctionHeader, when=_declares_names)
def parameter_names(module: Module, header: Header, node: ast.FunctionHeader) -> Findings:
    seen: dict[str, ast.Name] = {}
    following = 0
    for parameter in node.parameters:
        place = parameter.name
        name = header[place] if place else f"%{following}"
        if place is None or name == '%""':
            following += 1
            continue
        fixes = [Fix(f"Remove `{name}`", [edits.remove_word(header.span(place))], safe=True)]
        if seen.setdefault(name, place) is not place:
            first = Related(seen[name], "the first one")
            message = f"another parameter is already called `{name}`"
            yield INVALID_GLOBAL.at(place, message, related=[first], fixes=fixes.copy)
        elif names.is_numbered(name):
            if int(name[1:]) < following:
                message = f"this parameter must be numbered `%{following}` or higher"
                releases = ALL if len(seen) > 1 else features.NUMBERING_GAPS
                yield INVALID_GLOBAL.at(place, message, releases=releases, fixes=fixes.copy)
            following = int(name[1:]) + 1


@module_check(INVALID_GLOBAL)
def unnamed_globals(module: Module) -> Findings:
    following, seen = 0, set()
    for entity in module.entities(ast.Global):
        name = entity[entity.node.name]
        if name == '@""':
            following += 1
        if not names.is_numbered(name) or name in seen:
            continue
        number, place = int(name[1:]), entity.span(entity.node.name)
        if number < following:
            message = f"unnamed globals count upwards, and `@{following - 1}` is above this"
            yield INVALID_GLOBAL.at(place, message)
        elif number > following and not module.lookup(f"@{following}"):
            first = min(features.GLOBAL_NUMBERING_GAPS)
            message = f"this must be `@{following}`: skipping a number needs LLVM {first}"
            yield INVALID_GLOBAL.at(place, message, releases=ALL - features.GLOBAL_NUMBERING_GAPS)
        seen.add(name)
        following = number + 1
