"""Intrinsics that LLVM renames or rewrites as it reads them."""

from collections.abc import Iterator

from ll_lsp.ir.bodies import all_functions
from ll_lsp.ir.intrinsic_calls import INTRINSIC_PREFIX, Identity, callee_name, identify
from ll_lsp.ir.module import Module
from ll_lsp.llvm.intrinsics import mangled_name
from ll_lsp.rules import edits
from ll_lsp.rules.checks import Findings, statement_check
from ll_lsp.rules.finding import Edit, Fix, Rule, Severity
from ll_lsp.syntax import ast, names
from ll_lsp.syntax.statement import Statement

OUTDATED_INTRINSIC = Rule(
    "outdated-intrinsic",
    Severity.HINT,
    "Reports an intrinsic that LLVM renames or rewrites as it reads the module.",
    why="The name is an old one, its suffix does not spell its types, or its parameters have "
    "changed. The module works, but LLVM prints something else, which a test may not expect.",
    bad="declare i32 @llvm.experimental.vector.reduce.add.v4i32(<4 x i32>)",
    good="declare i32 @llvm.vector.reduce.add.v4i32(<4 x i32>)",
    fix="Where only the name changes, renames the declaration and its calls. Safe: LLVM does the "
    "same.",
)


@statement_check(ast.FunctionHeader, when=lambda header: header.is_declaration)
def declarations(
    module: Module, header: Statement[ast.FunctionHeader], node: ast.FunctionHeader
) -> Findings:
    name = header[node.name]
    if not name.startswith(INTRINSIC_PREFIX) or name.startswith("@llvm.dbg."):
        return
    identity = identify(module, name, node.signature)
    if identity.mismatch:
        return
    if new_name := _new_name(module, name, node, identity):
        message = f"LLVM renames this to `{new_name}`"
        yield OUTDATED_INTRINSIC.at(
            node.name, message, fixes=lambda: _rename(module, header, new_name)
        )
    elif identity.upgrade:
        successor = identity.upgrade.successor
        outcome = f"today's `{successor}`" if successor else "other instructions"
        message = f"this is an old form, whose calls LLVM turns into {outcome}"
        yield OUTDATED_INTRINSIC.at(node.name, message)


def _new_name(
    module: Module, name: str, node: ast.FunctionHeader, identity: Identity
) -> str | None:
    if "%" in str(node.signature):
        return None  # The suffix for a named type depends on the rest of LLVM's context.
    if identity.upgrade:
        modern = identity.upgrade.new_name
    else:
        modern = mangled_name(names.bare(name), node.signature, module.release)
    spelt = names.spell("@", modern) if modern else name
    return spelt if spelt != name else None


def _rename(module: Module, header: Statement[ast.FunctionHeader], new_name: str) -> Iterator[Fix]:
    name = header[header.node.name]
    existing = module.find(new_name, ast.FunctionHeader)
    if existing and existing.node.signature is header.node.signature:
        change = edits.remove_statement(header)
    elif module.lookup(new_name) is None:
        change = Edit(header.node.name, new_name)
    else:
        return
    calls = (c for function in all_functions(module, name) for c in function.all(ast.Call))
    renames = [Edit(c.span(c.node.callee), new_name) for c in calls if callee_name(c) == name]
    yield Fix(f"Rename to `{new_name}`", [change, *renames], safe=True)
