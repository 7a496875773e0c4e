"""Attributes that LLVM still reads, but prints in another way."""

from ll_lsp.checking.attributes import removal
from ll_lsp.checking.checks import Findings, form_check
from ll_lsp.checking.finding import Finding, Fix, Rule, Severity
from ll_lsp.edit.changes import Edit
from ll_lsp.llvm import features
from ll_lsp.llvm.attributes import AttrPosition
from ll_lsp.model import Module
from ll_lsp.model.attribute_sites import Site, sites
from ll_lsp.syntax import ast
from ll_lsp.syntax.statement import Form

OUTDATED_ATTRIBUTE = Rule(
    "outdated-attribute",
    Severity.HINT,
    "Reports an attribute that has a newer spelling.",
    why="LLVM 16 replaced `readonly`, `argmemonly` and their kin on functions with `memory(…)`, "
    "and LLVM 21 replaced `nocapture` with `captures(none)`. It converts them as it reads, so a "
    "test that expects the old spelling in the output fails.",
    bad="declare void @f(ptr nocapture) argmemonly readonly",
    good="declare void @f(ptr captures(none)) memory(argmem: read)",
    fix="Writes what LLVM would print. Safe only if the release is pinned, or other syntax "
    "shows that it reads the new spelling.",
)

_ACCESSES = {"readnone": (), "readonly": ("read",), "writeonly": ("write",)}
_LOCATIONS = {
    "argmemonly": ("argmem",),
    "inaccessiblememonly": ("inaccessiblemem",),
    "inaccessiblemem_or_argmemonly": ("argmem", "inaccessiblemem"),
}


@form_check(OUTDATED_ATTRIBUTE, on=Form)
def outdated_attributes(module: Module, form: Form) -> Findings:
    for site in sites(form):
        if site.position is AttrPosition.FUNCTION:
            yield from _memory_effects(module, form, site)
        elif "nocapture" in site.keywords and "captures" not in site.keywords:
            yield _nocapture(module, site.keywords["nocapture"])


def _nocapture(module: Module, attribute: ast.Attribute) -> Finding:
    def fixes() -> list[Fix]:
        safe = module.is_surely_for(features.CAPTURES_ATTRIBUTE)
        return [Fix("Change to `captures(none)`", [Edit(attribute, "captures(none)")], safe)]

    message = (
        f"since LLVM {min(features.CAPTURES_ATTRIBUTE)}, `nocapture` is written `captures(none)`"
    )
    return OUTDATED_ATTRIBUTE.at(
        attribute, message, releases=features.CAPTURES_ATTRIBUTE, fixes=fixes
    )


def _memory_effects(module: Module, form: Form, site: Site) -> Findings:
    keywords = [attribute for attribute in site.attributes if isinstance(attribute, ast.Attribute)]
    old = [a for a in keywords if a.name in _ACCESSES or a.name in _LOCATIONS]
    if not old or any(attribute.name == "memory" for attribute in keywords):
        return
    modern = _as_memory([attribute.name for attribute in old])

    def fixes() -> list[Fix]:
        removals = [edit for a in old[1:] for fix in removal(form, a)() for edit in fix.edits]
        safe = module.is_surely_for(features.MEMORY_ATTRIBUTE)
        return [Fix(f"Change to `{modern}`", [Edit(old[0], modern), *removals], safe)]

    first = min(features.MEMORY_ATTRIBUTE)
    message = f"since LLVM {first}, `{' '.join(a.name for a in old)}` is written `{modern}`"
    yield OUTDATED_ATTRIBUTE.at(old[0], message, releases=features.MEMORY_ATTRIBUTE, fixes=fixes)


def _as_memory(names: list[str]) -> str:
    """Each old attribute narrows the accesses or the locations."""
    access = "".join(
        kind for kind in ("read", "write") if all(kind in _ACCESSES.get(n, (kind,)) for n in names)
    )
    limits = [_LOCATIONS[name] for name in names if name in _LOCATIONS]
    if not limits:
        return f"memory({access or 'none'})"
    locations = [place for place in limits[0] if all(place in limit for limit in limits)]
    listed = ", ".join(f"{place}: {access}" for place in locations if access)
    return f"memory({listed or 'none'})"
