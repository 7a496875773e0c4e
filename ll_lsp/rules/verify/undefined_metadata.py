"""Uses of metadata nodes that the module does not define.

Mirrors `LLParser::validateEndOfModule`.
"""

from collections.abc import Iterator
from functools import partial

from ll_lsp.analysis.reachability import flood
from ll_lsp.analysis.undefined import all_undefined_symbols, undefined_symbols
from ll_lsp.checking import Finding, Findings, Fix, Rule, Severity, chunk_check
from ll_lsp.checking.fragments import further_uses, missing_from_fragment
from ll_lsp.edit import Edit, edits
from ll_lsp.llvm.types import VOID
from ll_lsp.model import Module
from ll_lsp.model.bodies import statements_in
from ll_lsp.syntax import Chunk, Span, Statement, ast

UNDEFINED_METADATA = Rule(
    "undefined-metadata",
    Severity.ERROR,
    "Reports a `!N` that the module does not define.",
    why="LLVM refuses to read the module. Where three or more nodes are missing, as in a fragment "
    "that was pasted without its metadata, one finding stands for all.",
    bad="@g = global i32 0, !note !12",
    good='@g = global i32 0, !note !12\n!12 = !{!"kept"}',
    fix="Drops the attachment, or strips all that refers to missing nodes. Unsafe: the nodes may "
    "have been meant to be there.",
    summarise=lambda module, places: _missing_metadata(module, places),
)


@chunk_check(UNDEFINED_METADATA, when=all_undefined_symbols)
def undefined_nodes(module: Module, chunk: Chunk) -> Findings:
    for user, use in undefined_symbols(module, chunk, ast.MetadataRef):
        message = f"`{user[use]}` is not defined in this module"
        yield UNDEFINED_METADATA.at(user.span(use), message, fixes=partial(_fixes, user, user[use]))


def _fixes(user: Statement, name: str) -> Iterator[Fix]:
    if dropped := _drop_uses(user, {name}):
        yield Fix(f"Drop this use of `{name}`", dropped)


def _missing_metadata(module: Module, places: list[Span]) -> Finding | None:
    if not (missing := missing_from_fragment(places)):
        return None
    return UNDEFINED_METADATA.at(
        places[0],
        f"{len(missing)} metadata nodes, used in {len(places)} places, are not defined; this looks "
        "like a fragment that was copied without its metadata",
        related=further_uses(places),
        fixes=lambda: [Fix("Strip the missing metadata", _without(module, missing))],
    )


def _without(module: Module, missing: set[str]) -> list[Edit]:
    """Strips the missing nodes' uses, and the nodes that lead to them."""
    users: dict[str, list[str]] = {}
    for definition in module.entities(ast.MetadataDefinition):
        for use in definition.form.symbol_uses:
            users.setdefault(definition[use], []).append(definition[definition.node.name])
    doomed = flood(missing, lambda name: users.get(name, ()))
    found = []
    for chunk in module.chunks:
        for statement in statements_in(module, chunk):
            node = statement.node
            if isinstance(node, ast.MetadataDefinition) and statement[node.name] in doomed:
                found.append(edits.remove_statement(statement))
            else:
                found += _drop_uses(statement, doomed)
    return found


def _drop_uses(statement: Statement, doomed: set[str]) -> list[Edit]:
    """Removes a statement's uses of these nodes, unless it cannot do without them."""
    node = statement.node
    uses: list[ast.Node] = [use for use in statement.form.symbol_uses if statement[use] in doomed]
    if not uses:
        return []
    if isinstance(node, ast.NamedMetadata):
        return edits.remove_items(statement, node.operands, [o for o in node.operands if o in uses])
    attachments = [
        attachment
        for attachment in statement.form.all(ast.Attachment)
        if any(attachment.start <= use.start < attachment.end for use in uses)
    ]
    if all(any(a.start <= use.start < a.end for a in attachments) for use in uses):
        return [edits.remove_word(statement.span(attachment)) for attachment in attachments]
    is_note = isinstance(node, ast.DebugRecord) or (
        isinstance(node, ast.Call) and node.signature.result is VOID and not node.is_terminator
    )
    return [edits.remove_statement(statement)] if is_note else []
