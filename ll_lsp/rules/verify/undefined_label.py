"""Uses of blocks that their function does not define.

Mirrors `LLParser::PerFunctionState::finishFunction` and `resolveForwardRefBlockAddresses`.
"""

from collections.abc import Iterator
from functools import partial

from ll_lsp.analysis.undefined import has_doubtful_uses, undefined_locals
from ll_lsp.checking import Findings, Fix, Related, Rule, Severity, function_check, statement_check
from ll_lsp.checking.fixes import labels
from ll_lsp.checking.fixes.operands import operand_fixes
from ll_lsp.checking.fixes.spelling import respellings
from ll_lsp.llvm.types import LABEL
from ll_lsp.model import Block, Function, Module
from ll_lsp.model.bodies import function_named
from ll_lsp.syntax import Statement, ast

UNDEFINED_LABEL = Rule(
    "undefined-label",
    Severity.ERROR,
    "Reports a branch, phi or `blockaddress` that names a block which does not exist.",
    why="LLVM refuses to read the module.",
    bad="define void @f() {\n  br label %finsh\nfinish:\n  ret void\n}",
    good="define void @f() {\n  br label %finish\nfinish:\n  ret void\n}",
    fix="Goes to the nearest name or to where the missing block led, drops the edge, or creates "
    "the block, each with the phi entries concerned. In a phi, retargets or removes the entry. "
    "Unsafe: it guesses.",
)


@function_check(UNDEFINED_LABEL, when=has_doubtful_uses)
def undefined_blocks(function: Function) -> Findings:
    for user, ref in undefined_locals(function):
        if ref.type is LABEL:
            message = f"`{function.name}` has no block `{user[ref]}`"
            fixes = partial(operand_fixes, user, ref)
            yield UNDEFINED_LABEL.at(user.span(ref), message, fixes=fixes)


@statement_check(UNDEFINED_LABEL, on=ast.BlockAddress)
def block_address(module: Module, statement: Statement, node: ast.BlockAddress) -> Findings:
    function, name = function_named(module, statement[node.function]), statement[node.block]
    if not function or not function.names_known or isinstance(function.locals.get(name), Block):
        return

    def fixes() -> Iterator[Fix]:
        yield from respellings(node.block, name, function.block_names.of(name))()
        yield from labels.creation(function, name)

    message = f"`{function.name}` has no block `{name}`"
    related = [Related(function.header.span(), "the function")]
    yield UNDEFINED_LABEL.at(node.block, message, related=related, fixes=fixes)
