"""Attributes that LLVM still reads, but prints in another way."""

from ll_lsp.checking import Finding, Findings, Fix, Rule, Severity, form_check
from ll_lsp.checking.attributes import removal
from ll_lsp.edit import Edit
from ll_lsp.llvm import features
from ll_lsp.llvm.attributes import AttrPosition
from ll_lsp.llvm.memory_effects import MODE_WORDS, OLDER_ATTRIBUTES, MemoryEffects
from ll_lsp.model import Module
from ll_lsp.model.attribute_sites import Site, sites
from ll_lsp.model.attributes import AttributeSet
from ll_lsp.syntax import Form, ast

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


@form_check(OUTDATED_ATTRIBUTE, on=Form)
def outdated_attributes(module: Module, form: Form) -> Findings:
    for site in sites(form) if module.release in features.MEMORY_ATTRIBUTE else ():
        if site.position is AttrPosition.FUNCTION:
            yield from _memory_effects(module, form, site)
        elif "nocapture" in site.keywords and "captures" not in site.keywords:
            yield _nocapture(module, site.keywords["nocapture"])


def _nocapture(module: Module, attribute: ast.Attribute) -> Finding:
    def fixes() -> list[Fix]:
        safe = module.is_surely_for(features.CAPTURES_ATTRIBUTE)
        return [Fix("Change to `captures(none)`", [Edit(attribute, "captures(none)")], safe)]

    releases = features.CAPTURES_ATTRIBUTE
    message = f"since LLVM {min(releases)}, `nocapture` is written `captures(none)`"
    return OUTDATED_ATTRIBUTE.at(attribute, message, releases=releases, fixes=fixes)


def _memory_effects(module: Module, form: Form, site: Site) -> Findings:
    keywords = [attribute for attribute in site.attributes if isinstance(attribute, ast.Attribute)]
    old = [a for a in keywords if a.name in OLDER_ATTRIBUTES]
    if not old or any(attribute.name == "memory" for attribute in keywords):
        return
    modern = _spelt(AttributeSet(old).memory)

    def fixes() -> list[Fix]:
        removals = [edit for a in old[1:] for fix in removal(form, a)() for edit in fix.edits]
        safe = module.is_surely_for(features.MEMORY_ATTRIBUTE)
        return [Fix(f"Change to `{modern}`", [Edit(old[0], modern), *removals], safe)]

    first = min(features.MEMORY_ATTRIBUTE)
    message = f"since LLVM {first}, `{' '.join(a.name for a in old)}` is written `{modern}`"
    yield OUTDATED_ATTRIBUTE.at(old[0], message, releases=features.MEMORY_ATTRIBUTE, fixes=fixes)


def _spelt(effects: MemoryEffects) -> str:
    """The older attributes allow one mode, either everywhere or in these locations."""
    modes = {"argmem": effects.argument, "inaccessiblemem": effects.inaccessible}
    listed = [f"{name}: {MODE_WORDS[mode]}" for name, mode in modes.items() if mode]
    is_uniform = effects.other or not listed
    return f"memory({MODE_WORDS[effects.other] if is_uniform else ', '.join(listed)})"
