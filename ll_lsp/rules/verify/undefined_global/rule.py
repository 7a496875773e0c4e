"""Uses of globals that are not declared. Mirrors `LLParser::validateEndOfModule`."""

from functools import partial

from ll_lsp.analysis.undefined import all_undefined_symbols, undefined_symbols
from ll_lsp.checking import Findings, Rule, Severity, chunk_check
from ll_lsp.llvm import ALL, NEWEST, features, intrinsics, upgrades
from ll_lsp.model import Module
from ll_lsp.model.intrinsic_calls import identify
from ll_lsp.rules.verify.undefined_global.fixes import global_fixes
from ll_lsp.syntax import Chunk, ast, names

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
        fixes = partial(global_fixes, module, user, use)
        yield UNDEFINED_GLOBAL.at(user.span(use), message, releases=releases, fixes=fixes)


def _is_intrinsic(module: Module, name: str) -> bool:
    bare = names.bare(name)
    if not bare.startswith(intrinsics.PREFIX):
        return False
    releases = [module.release] if module.pinned else [NEWEST, module.release]
    return any(intrinsics.lookup(bare, r) or upgrades.is_old_name(bare, r) for r in releases)
