"""Uses of named types that are not defined. Mirrors `LLParser::validateEndOfModule`."""

from collections.abc import Iterator
from functools import partial

from ll_lsp.analysis.undefined import all_undefined_symbols, undefined_symbols
from ll_lsp.checking import Findings, Fix, Rule, Severity, chunk_check
from ll_lsp.checking.fixes.spelling import changes_to, similar_symbols
from ll_lsp.edit import Edit
from ll_lsp.model import Module, function_of
from ll_lsp.syntax import Chunk, Statement, ast

UNDEFINED_TYPE = Rule(
    "undefined-type",
    Severity.ERROR,
    "Reports a named type that the module does not define.",
    why="LLVM refuses to read the module.",
    bad="@origin = external global %point",
    good="%point = type { i32, i32 }\n@origin = external global %point",
    fix="Uses the nearest name. Unsafe: it guesses.",
)


@chunk_check(UNDEFINED_TYPE, when=all_undefined_symbols)
def undefined_types(module: Module, chunk: Chunk) -> Findings:
    for user, use in undefined_symbols(module, chunk, ast.TypeName):
        message = f"`{user[use]}` is not defined in this module"
        yield UNDEFINED_TYPE.at(user.span(use), message, fixes=partial(_fixes, module, user, use))


def _fixes(module: Module, user: Statement, use: ast.TypeName) -> Iterator[Fix]:
    yield from _as_parameter(module, user, use)
    yield from changes_to(user.span(use), *similar_symbols(module, user[use]))()


def _as_parameter(module: Module, header: Statement, use: ast.TypeName) -> Iterator[Fix]:
    """In `define i32 @f(%x)`, `%x` is read as a type. The body may show that it is a value."""
    node = header.node
    if not isinstance(node, ast.FunctionHeader):
        return
    is_alone = any((p.start, p.end) == (use.start, use.end) for p in node.parameters)
    function = function_of(module, header) if is_alone else None
    uses = function.uses.get(header[use], ()) if function else ()
    if type_ := next((each.value.type for each in uses if each.value.type), None):
        # Rewriting the uses as they are keeps `--fix` from replacing them in the same round.
        kept = [Edit(each.span, each.span.text) for each in uses]
        typed = Edit(header.span(use).before, f"{type_} ")
        yield Fix(f"Make it a parameter of the type `{type_}`", [typed, *kept])
