"""Uses of metadata nodes that the module does not define.

Mirrors `LLParser::validateEndOfModule`.
"""

from collections.abc import Iterator
from functools import partial

from ll_lsp.analysis.undefined import all_undefined_symbols, undefined_symbols
from ll_lsp.checking import Finding, Findings, Fix, Rule, Severity, chunk_check
from ll_lsp.checking.fragments import further_uses, missing_from_fragment
from ll_lsp.edit.missing_metadata import without_nodes, without_uses
from ll_lsp.model import Module
from ll_lsp.syntax import Chunk, Span, Statement, ast

UNDEFINED_METADATA = Rule(
    "undefined-metadata",
    Severity.ERROR,
    "Reports a `!N` that the module does not define.",
    why="LLVM refuses to read the module. Where three or more nodes are missing, one finding "
    "stands for all. Functions that were pasted without their module get `fragment` instead.",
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
    if dropped := without_uses(user, {name}):
        yield Fix(f"Drop this use of `{name}`", dropped)


def _missing_metadata(module: Module, places: list[Span]) -> Finding | None:
    if not (missing := missing_from_fragment(places)):
        return None
    return UNDEFINED_METADATA.at(
        places[0],
        f"{len(missing)} metadata nodes, used in {len(places)} places, are not defined; this looks "
        "like a fragment that was copied without its metadata",
        related=further_uses(places),
        fixes=lambda: [Fix("Strip the missing metadata", without_nodes(module, missing))],
    )
