"""Attributes that LLVM still reads, but prints in another way."""

from ll_lsp.edit.changes import Edit
from ll_lsp.ir.module import Module
from ll_lsp.llvm.attributes import Place
from ll_lsp.llvm.releases import since
from ll_lsp.rules.attributes.sites import Site, removal, sites
from ll_lsp.rules.checks import Findings, form_check
from ll_lsp.rules.finding import Finding, Fix, Rule, Severity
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
    fix="Writes what LLVM would print. Safe, though older releases cannot read the result.",
)

_ACCESSES = {"readnone": (), "readonly": ("read",), "writeonly": ("write",)}
_LOCATIONS = {
    "argmemonly": ("argmem",),
    "inaccessiblememonly": ("inaccessiblemem",),
    "inaccessiblemem_or_argmemonly": ("argmem", "inaccessiblemem"),
}


@form_check
def outdated_attributes(module: Module, form: Form) -> Findings:
    for site in sites(form):
        if site.place is Place.FUNCTION:
            yield from _memory_effects(form, site)
        elif "nocapture" in site.keywords and "captures" not in site.keywords:
            yield _nocapture(site.keywords["nocapture"])


def _nocapture(attribute: ast.Attribute) -> Finding:
    fix = Fix("Change to `captures(none)`", [Edit(attribute, "captures(none)")], safe=True)
    message = "since LLVM 21, `nocapture` is written `captures(none)`"
    return OUTDATED_ATTRIBUTE.at(attribute, message, releases=since(21), fixes=lambda: [fix])


def _memory_effects(form: Form, site: Site) -> Findings:
    keywords = [attribute for attribute in site.attributes if isinstance(attribute, ast.Attribute)]
    old = [a for a in keywords if a.name in _ACCESSES or a.name in _LOCATIONS]
    if not old or any(attribute.name == "memory" for attribute in keywords):
        return
    modern = _as_memory([attribute.name for attribute in old])

    def fixes() -> list[Fix]:
        removals = [edit for a in old[1:] for fix in removal(form, a)() for edit in fix.edits]
        return [Fix(f"Change to `{modern}`", [Edit(old[0], modern), *removals], safe=True)]

    message = f"since LLVM 16, `{' '.join(a.name for a in old)}` is written `{modern}`"
    yield OUTDATED_ATTRIBUTE.at(old[0], message, releases=since(16), fixes=fixes)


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
