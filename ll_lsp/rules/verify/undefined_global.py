"""Uses of globals that are not declared. Mirrors `LLParser::validateEndOfModule`."""

from collections.abc import Iterator
from functools import partial

from ll_lsp.analysis.undefined import all_undefined_symbols, undefined_symbols
from ll_lsp.checking import Findings, Fix, Rule, Severity, chunk_check
from ll_lsp.checking.fixes.spelling import changes_to, similar_symbols
from ll_lsp.checking.newer_words import is_misspelt_intrinsic, newer_message
from ll_lsp.edit import Edit, edits
from ll_lsp.edit.declaring import declaration_as_used, function_declaration
from ll_lsp.llvm import (
    ALL,
    DEFAULT,
    NEWEST,
    c_library,
    features,
    intrinsics,
    types,
    upgrades,
)
from ll_lsp.llvm.types import FunctionType, Type
from ll_lsp.model import Instruction, Module
from ll_lsp.model.calls import direct_calls
from ll_lsp.model.intrinsic_calls import identify
from ll_lsp.model.value_types import global_type
from ll_lsp.syntax import Chunk, Statement, ast, names

UNDEFINED_GLOBAL = Rule(
    "undefined-global",
    Severity.ERROR,
    "Reports an `@name` that the module neither defines nor declares.",
    why="LLVM refuses to read the module. Whatever lives in another module needs a declaration in "
    "this one; from LLVM 18, an intrinsic that is only called does not.",
    bad="define void @f() {\n  call void @exit(i32 0)\n  ret void\n}",
    good="declare void @exit(i32)\ndefine void @f() {\n  call void @exit(i32 0)\n  ret void\n}",
    fix="Uses the nearest name of the right type, or declares it as it is used (an intrinsic with "
    "its true signature). A well-known C function gets its real signature, unless the call has "
    "another number or kind of arguments. Unsafe: it guesses.",
)


@chunk_check(UNDEFINED_GLOBAL, when=all_undefined_symbols)
def undefined_globals(module: Module, chunk: Chunk) -> Findings:
    for user, use in undefined_symbols(module, chunk, ast.GlobalRef):
        name, node, releases = user[use], user.node, ALL
        message = f"`{name}` is neither defined nor declared in this module"
        if isinstance(node, ast.Call) and node.callee is use and _is_intrinsic(module, name):
            is_old = identify(module, name, node.signature).upgrade
            implicit = features.IMPLICIT_UPGRADES if is_old else features.IMPLICIT_DECLARATIONS
            if module.release in implicit or not module.pinned:
                continue
            releases = ALL - implicit
            message = f"`{name}` needs a declaration before LLVM {min(implicit)}"
        elif isinstance(node, ast.Call) and node.callee is use and (why := _newer(module, name)):
            yield UNDEFINED_GLOBAL.at(user.span(use), why, severity=Severity.HINT)
            continue
        fixes = partial(_fixes, module, user, use)
        yield UNDEFINED_GLOBAL.at(user.span(use), message, releases=releases, fixes=fixes)


def _is_intrinsic(module: Module, name: str) -> bool:
    bare = names.bare(name)
    if not bare.startswith(intrinsics.PREFIX):
        return False
    releases = [module.release] if module.pinned else [DEFAULT, module.release]
    return any(intrinsics.lookup(bare, r) or upgrades.is_old_name(bare, r) for r in releases)


def _newer(module: Module, name: str) -> str | None:
    """Why an undeclared function may be an intrinsic of a later release than the module's."""
    bare = names.bare(name)
    if not module.pinned and intrinsics.lookup(bare, NEWEST):
        return f"`{name}` needs LLVM {NEWEST}"
    if not module.may_be_ahead or not bare.startswith(intrinsics.PREFIX):
        return None
    is_misspelt = is_misspelt_intrinsic(module, bare)
    return None if is_misspelt else newer_message(name, "intrinsic")


def _fixes(module: Module, statement: Statement, use: ast.GlobalRef) -> Iterator[Fix]:
    name, span, node = statement[use], statement.span(use), statement.node
    call = node if isinstance(node, ast.Call) and node.callee is use else None
    real = _c_signature(module, name, call) if call else None
    if call and real and _resembles(call, real):
        yield _declare_from_library(module, name, real)
        if real is not call.signature:
            yield from _declare(module, statement, use, f"Declare `{name}` as it is called")
        return
    if _is_local(statement, use):
        yield Fix(f"Change to `%{name[1:]}`", [Edit(span, f"%{name[1:]}")])
    similar = similar_symbols(module, name, limit=20)
    similar = [other for other in similar if _could_be_meant(module, statement, use, other)]
    if call:
        similar += _jumbled(module, name, call)
    yield from changes_to(span, *similar[:3])()
    yield from _declare(module, statement, use, f"Declare `{name}`")
    if real:
        yield _declare_from_library(module, name, real)


def _is_local(user: Statement, use: ast.GlobalRef) -> bool:
    """Whether the function has a value of that name and type, so that only the sigil is wrong."""
    if not isinstance(user, Instruction) or names.is_numbered(user[use]):
        return False
    local = user.block.function.locals.get("%" + user[use][1:])
    return local is not None and local is not user and local.type is use.type


def _declare(module: Module, user: Statement, use: ast.GlobalRef, title: str) -> Iterator[Fix]:
    if declaration := declaration_as_used(module, user, use):
        yield Fix(title, edits.later(lambda: [edits.append_entity(module, declaration)]))


def _declare_from_library(module: Module, name: str, real: FunctionType) -> Fix:
    def changes() -> Iterator[Edit]:
        yield from _spelt_at_calls(module, name, real)
        yield edits.append_entity(module, function_declaration(name, real))

    title = f"Declare `{name}` as in C: `{real}`"
    return Fix(title + ", and write that type at its calls" * real.variadic, changes())


def _could_be_meant(module: Module, user: Statement, use: ast.GlobalRef, name: str) -> bool:
    found, node = module.find(name, ast.Global), user.node
    if found is None or found is user:
        return False
    if isinstance(node, ast.Call) and node.callee is use:
        type_ = found.node.value_type
        if isinstance(type_, FunctionType) and type_.variadic:
            given = node.signature.parts[: len(type_.parts)]
            return given == type_.parts
        return type_ is node.signature
    if name.startswith("@llvm."):
        return False
    accessed = isinstance(node, ast.Load | ast.Store) and node.pointer is use
    if accessed and isinstance(found.node, ast.FunctionHeader):
        return False
    return use.type is None or global_type(module, name) is use.type


def _c_signature(module: Module, name: str, call: ast.Call) -> FunctionType | None:
    """A C library function's type. A typed `FILE *` is whatever pointer the call has there."""
    real = c_library.signature(name, module.triple, module.layout, module.typed_pointers)
    if real is None:
        return None
    prototype = c_library.PROTOTYPES[name]
    parts = list(real.parts)
    for index, kind in enumerate((prototype.result, *prototype.parameters)):
        written = call.signature.parts[index : index + 1]
        if kind == "handle" and written and isinstance(written[0], types.PointerType):
            parts[index] = written[0]
    return FunctionType(parts[0], tuple(parts[1:]), real.variadic)


def _resembles(call: ast.Call, real: FunctionType) -> bool:
    """Whether the call is to that function, with at most the wrong widths or its result ignored.

    If not, it is likelier to be to the writer's own `@log` or `@read`.
    """
    given = [argument.type_ref.type for argument in call.arguments]
    wanted = real.parameters
    if len(given) < len(wanted) or (len(given) > len(wanted) and not real.variadic):
        return False
    pairs: list[tuple[Type, Type]] = list(zip(given, wanted, strict=False))
    if types.VOID not in (call.signature.result, real.result):
        pairs.append((call.signature.result, real.result))
    return call.convention is None and all(type(one) is type(other) for one, other in pairs)


def _jumbled(module: Module, name: str, call: ast.Call) -> Iterator[str]:
    """The undeclared C functions that fit a call, and whose letters are those of `name`."""
    for other in c_library.PROTOTYPES:
        if other != name and sorted(other) == sorted(name) and module.lookup(other) is None:
            real = _c_signature(module, other, call)
            if real and _resembles(call, real):
                yield other


def _spelt_at_calls(module: Module, name: str, real: FunctionType) -> Iterator[Edit]:
    """Writes a variadic function's type at each call that it fits. Other rules see to the rest."""
    for call in direct_calls(module, name) if real.variadic else ():
        node = call.node
        fixed = tuple(a.type_ref.type for a in node.arguments[: len(real.parameters)])
        meant = FunctionType(node.signature.result, real.parameters, True)
        if fixed == real.parameters and node.signature is not meant:
            yield Edit(call.span(node.type_ref), str(meant))
