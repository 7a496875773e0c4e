"""A call whose calling convention is not its callee's."""

from collections.abc import Iterator

from ll_lsp.analysis.call_mismatches import Mismatch, convention_of
from ll_lsp.checking.finding import Finding, Fix, Rule, Severity
from ll_lsp.edit.headers import set_convention
from ll_lsp.llvm import conventions
from ll_lsp.rules.calls.site import Site

CONVENTION_MISMATCH = Rule(
    "convention-mismatch",
    Severity.WARNING,
    "Reports a call whose calling convention is not its callee's.",
    why="A call does not inherit its callee's convention, and LLVM accepts the difference without "
    "a word. Running such a call is undefined behaviour, so the optimiser replaces it, and all "
    "that only it leads to, with `unreachable`. A pass that rebuilds a call must copy the "
    "convention with `setCallingConv`.",
    bad="""
        define fastcc void @step() {
          ret void
        }
        define void @kernel() {
          call void @step()
          ret void
        }
    """,
    good="""
        define fastcc void @step() {
          ret void
        }
        define void @kernel() {
          call fastcc void @step()
          ret void
        }
    """,
    fix="Changes this call, all such calls, or the callee. Changing calls is safe when the callee "
    "is defined in the module; a declaration may be the side that is wrong.",
)

ENTRY_POINTS = {
    conventions.CONVENTIONS[name].number
    for name in (
        *("amdgpu_kernel", "spir_kernel", "ptx_kernel", "amdgpu_gfx_whole_wave", "x86_intrcc"),
        *("amdgpu_vs", "amdgpu_ls", "amdgpu_hs", "amdgpu_es", "amdgpu_gs", "amdgpu_ps"),
        *("amdgpu_cs", "amdgpu_cs_chain", "amdgpu_cs_chain_preserve"),
    )
}
"""Conventions that the hardware or a runtime calls by, so that no fix should write a call so."""


def report(site: Site, mismatch: Mismatch) -> Finding:
    call, header = site.call.node, site.header
    ours, theirs = _describe(convention_of(call)), _describe(convention_of(header))
    if mismatch.harmless:
        consequence = "it works only because the target treats the two alike here"
    elif header.is_declaration:
        consequence = (
            "this is undefined behaviour: the two sides look for values in different places"
        )
    else:
        consequence = "this is undefined behaviour, and the optimiser will make it `unreachable`"
    return CONVENTION_MISMATCH.at(
        call.convention or call.callee,
        f"this call uses {ours} but {site.name} uses {theirs}; {consequence}",
        severity=Severity.HINT if mismatch.harmless else None,
        related=[site.note(header.convention, f"{site.name} uses {theirs}")],
        fixes=lambda: _fixes(site, mismatch),
    )


def _describe(number: int) -> str:
    return "the C convention" if number == conventions.C else f"`{conventions.spelling(number)}`"


def _fixes(site: Site, mismatch: Mismatch) -> Iterator[Fix]:
    ours, theirs = convention_of(site.call.node), convention_of(site.header)
    safe = not site.header.is_declaration
    if theirs not in ENTRY_POINTS and not site.is_musttail:
        yield Fix(f"Call with {_describe(theirs)}", [set_convention(site.call, theirs)], safe)
        if (count := site.count_alike(mismatch)) > 1:
            changes = (set_convention(other.call, theirs) for other, _ in site.alike(mismatch))
            title = f"Make all {count} such calls to {site.name} use {_describe(theirs)}"
            yield Fix(title, changes, safe)
    if ours not in ENTRY_POINTS and (ours == conventions.C or not site.header.signature.variadic):
        title = f"Change {site.name} to use {_describe(ours)}"
        yield Fix(title, [set_convention(site.callee.header, ours)])
