"""Blocks that do not end in a terminator. Mirrors `LLParser::parseBasicBlock`."""

from bisect import bisect_right
from collections.abc import Container, Iterator

from ll_lsp.checking import Findings, Fix, Rule, Severity, function_check
from ll_lsp.edit import edges, edits
from ll_lsp.llvm.types import VOID
from ll_lsp.model import Block, Function, Instruction
from ll_lsp.model.funclets import pad_of
from ll_lsp.syntax import Statement, ast

MISSING_TERMINATOR = Rule(
    "missing-terminator",
    Severity.ERROR,
    "Reports a block that does not end in `br`, `ret` or another terminator.",
    why="Control never falls through to the next block. LLVM refuses to read the module, and says "
    "only that it expected an instruction at the next label.",
    bad="define void @f() {\nentry:\n  %x = alloca i32\nexit:\n  ret void\n}",
    good="define void @f() {\nentry:\n  %x = alloca i32\n  br label %exit\nexit:\n  ret void\n}",
    fix="Branches to the next block, returns, or adds `unreachable`. Unsafe: it guesses.",
)


@function_check(MISSING_TERMINATOR)
def block_ends(function: Function) -> Findings:
    unterminated = [block for block in function.blocks if not block.terminated]
    repeats = set(function.redefinitions)
    return [each for block in unterminated for each in _unterminated(block, repeats)]


def _unterminated(block: Block, repeats: Container[object]) -> Findings:
    function = block.function
    last = block.instructions[-1] if block.instructions else None
    is_last = block is function.blocks[-1]
    if last and isinstance(last.node, ast.Broken):
        return
    if (is_last and function.end is None) or (not function.names_known and not last):
        return
    if not is_last and function.blocks[block.index + 1] in repeats:
        return
    if block in repeats:
        return
    final = _last_statement(block)
    place = final.span() if final else block.name_span
    state = "ends without a terminator" if final else "is empty"
    message = f"block `{block.name}` {state}; every block must end in `br`, `ret` or the like"
    yield MISSING_TERMINATOR.at(place, message, fixes=lambda: _terminators(block))


def _last_statement(block: Block) -> Instruction | None:
    """A block's last instruction or debug record."""
    statements = block.function.statements
    end = bisect_right(statements, block.index, key=lambda statement: statement.block.index)
    return statements[end - 1] if end and statements[end - 1].block is block else None


def _terminators(block: Block) -> Iterator[Fix]:
    function = block.function
    own = _last_statement(block)
    last: Statement = own or block.label or function.header
    indent = "  " if not own and edits.indentation(last) is not None else ""

    def ending(text: str) -> Fix:
        return Fix(f"End it with `{text}`", [edits.insert_after(last, indent + text)])

    expecting = [other for other in edges.claiming(function, block.name) if other.index]
    following = function.blocks[block.index + 1 : block.index + 2]
    for target in [other for other in expecting or following if not pad_of(other)][:1]:
        fix = ending(f"br label {target.name}")
        yield fix._replace(edits=[*fix.edits, *edges.added(block, target)])
    if function.node and function.node.signature.result is VOID:
        yield ending("ret void")
    yield ending("unreachable")
