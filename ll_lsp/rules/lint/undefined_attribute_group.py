"""Uses of attribute groups that the module does not define."""

from ll_lsp.analysis.undefined import all_undefined_symbols, undefined_symbols
from ll_lsp.checking import Finding, Findings, Fix, Rule, Severity, chunk_check
from ll_lsp.checking.fragments import further_uses, missing_from_fragment
from ll_lsp.edit import edits
from ll_lsp.model import Module
from ll_lsp.syntax import Chunk, Span, ast

UNDEFINED_ATTRIBUTE_GROUP = Rule(
    "undefined-attribute-group",
    Severity.WARNING,
    "Reports a `#N` that the module does not define.",
    why="LLVM takes the group to be empty and says nothing. The function silently loses "
    "`noinline`, `convergent`, its target features or whatever the group held. Where three or more "
    "groups are missing, one finding stands for all.",
    bad="declare void @f() #3",
    good="declare void @f() #3\nattributes #3 = { nounwind }",
    fix="Removes the reference. Unsafe: the group may only be missing from a paste.",
    summarise=lambda module, places: _missing_groups(module, places),
)


@chunk_check(UNDEFINED_ATTRIBUTE_GROUP, when=all_undefined_symbols)
def undefined_groups(module: Module, chunk: Chunk) -> Findings:
    for user, use in undefined_symbols(module, chunk, ast.GroupRef):
        message = (
            f"`{user[use]}` is not defined in this module; LLVM silently takes it to be empty, so "
            "its attributes are lost"
        )
        fixes = [Fix(f"Remove `{user[use]}`", [edits.remove_word(user.span(use))])]
        yield UNDEFINED_ATTRIBUTE_GROUP.at(user.span(use), message, fixes=fixes.copy)


def _missing_groups(module: Module, places: list[Span]) -> Finding | None:
    if not (missing := missing_from_fragment(places)):
        return None
    return UNDEFINED_ATTRIBUTE_GROUP.at(
        places[0],
        f"{len(missing)} attribute groups, used in {len(places)} places, are not defined; LLVM "
        "silently takes them to be empty, so their attributes are lost",
        related=further_uses(places),
        fixes=lambda: [Fix("Remove all missing groups", map(edits.remove_word, places))],
    )
