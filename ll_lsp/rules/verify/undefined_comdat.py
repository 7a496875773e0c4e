"""Uses of comdats that are not defined. Mirrors `LLParser::validateEndOfModule`."""

from collections.abc import Iterator
from functools import partial

from ll_lsp.analysis.undefined import all_undefined_symbols, undefined_symbols
from ll_lsp.checking import Findings, Fix, Rule, Severity, chunk_check, statement_check
from ll_lsp.checking.fixes.spelling import changes_to, similar_symbols
from ll_lsp.edit import edits
from ll_lsp.model import Module
from ll_lsp.syntax import Chunk, Statement, ast, names

UNDEFINED_COMDAT = Rule(
    "undefined-comdat",
    Severity.ERROR,
    "Reports a comdat that the module does not define.",
    why="LLVM refuses to read the module. A bare `comdat` means the one with the global's own "
    "name.",
    bad="@once = global i32 0, comdat",
    good="$once = comdat any\n@once = global i32 0, comdat",
    fix="Uses the nearest name, or defines it as `comdat any`. Unsafe: it guesses.",
)


@chunk_check(UNDEFINED_COMDAT, when=all_undefined_symbols)
def named_comdats(module: Module, chunk: Chunk) -> Findings:
    for user, use in undefined_symbols(module, chunk, ast.ComdatRef):
        message = f"`{user[use]}` is not defined in this module"
        yield UNDEFINED_COMDAT.at(user.span(use), message, fixes=partial(_fixes, module, user, use))


def _fixes(module: Module, user: Statement, use: ast.ComdatRef) -> Iterator[Fix]:
    yield from changes_to(user.span(use), *similar_symbols(module, user[use]))()
    yield _define(user, user[use])


@statement_check(
    UNDEFINED_COMDAT,
    on=ast.Global,
    when=lambda node: (found := node.find("comdat")) and not found.value,
)
def own_comdat(module: Module, statement: Statement[ast.Global], node: ast.Global) -> Findings:
    name, comdat = "$" + statement[node.name][1:], node.find("comdat")
    if comdat and not names.is_numbered(name) and module.undefined({name}):
        message = f"a bare `comdat` means `{name}`, which is not defined in this module"
        yield UNDEFINED_COMDAT.at(comdat, message, fixes=lambda: [_define(statement, name)])


def _define(user: Statement, name: str) -> Fix:
    return Fix(f"Define `{name}`", [edits.insert_before(user, f"{name} = comdat any")])
