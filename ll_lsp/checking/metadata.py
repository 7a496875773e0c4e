"""Faults in metadata, and what one in debug info costs.

A check is a generator of `Fault`s. If it comes to an undefined or broken node, `Metadata` raises
`Unresolved` and the check ends in silence: that node has its own finding.
"""

from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import NamedTuple

from ll_lsp.analysis.debug_info.reach import lasting_unit
from ll_lsp.checking.finding import Finding, Fix, Fixes, Related, Rule, Severity
from ll_lsp.edit import edits
from ll_lsp.llvm import ALL, Releases
from ll_lsp.model import Module, derived
from ll_lsp.model.bodies import statements_by_form
from ll_lsp.model.metadata.nodes import Metadata, Unresolved, named
from ll_lsp.syntax import Chunk, Form, Span, Statement, ast, per_pattern


class Fault(NamedTuple):
    span: Span
    message: str
    releases: Releases = ALL
    related: tuple[Related, ...] = ()
    fixes: Fixes | None = None

    def reported(self, rule: Rule, severity: Severity | None = None) -> Finding:
        at, text, releases, related, fixes = self
        return rule.at(at, text, severity=severity, releases=releases, related=related, fixes=fixes)


Faults = Iterable[Fault]


def holding(module: Module, faults: Faults) -> list[Fault]:
    """The faults that hold in the module's release, up to where the check can see no further."""
    found = []
    with suppress(Unresolved):
        for fault in faults:
            if module.release in fault.releases:
                found.append(fault)
    return found


def first(module: Module, faults: Faults) -> Fault | None:
    """The first fault that holds in the module's release. The check is not resumed after it."""
    try:
        for fault in faults:
            if module.release in fault.releases:
                return fault
    except Unresolved:
        pass
    return None


@derived
def named_fault(module: Module, check: Callable[[Metadata], Faults], name: str) -> Fault | None:
    """The first fault of the node `!N`."""
    try:
        node = named(module, name)
    except Unresolved:
        return None
    return first(module, check(node))


def has_specialised_nodes(module: Module, chunk: Chunk) -> bool:
    """The `when` of a chunk check that is about nodes such as `!DIFile`."""
    return any(map(_has_specialised_node, statements_by_form(module, chunk)))


@per_pattern
def _has_specialised_node(form: Form) -> bool:
    return ast.SpecialisedNode in map(type, form.nodes)


def attachment_removal(statement: Statement, attachment: ast.Attachment) -> Fixes:
    title = f"Remove `{attachment.kind.text}`"
    return lambda: [Fix(title, [edits.remove_word(statement.span(attachment))])]


def discarding(rule: Rule, module: Module, fault: Fault) -> Finding:
    """Reports a fault for which LLVM strips the debug info of a module that `is_verified`."""
    unit = lasting_unit(module)
    if unit is None:
        message = f"{fault.message}, so LLVM discards all debug info"
        return fault._replace(message=message).reported(rule)
    why = Related(unit.span(unit.node.name), "other metadata keeps this unit from being discarded")
    message = f"{fault.message}, and LLVM cannot discard this debug info"
    fault = fault._replace(message=message, related=(*fault.related, why))
    return fault.reported(rule, Severity.ERROR)


def debug_example(first: str = "", scope: str = "!2", has_version: bool = True) -> str:
    """A function with debug info, for a rule's page. `first` is a line before its `ret`."""
    version = '\n!llvm.module.flags = !{!4}\n!4 = !{i32 2, !"Debug Info Version", i32 3}'
    body = f"{first}\n  " if first else ""
    return f"""\
define void @work() !dbg !2 {{
  {body}ret void, !dbg !3
}}
!llvm.dbg.cu = !{{!0}}
!0 = distinct !DICompileUnit(language: DW_LANG_C99, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "main.c", directory: "/src")
!2 = distinct !DISubprogram(name: "work", spFlags: DISPFlagDefinition, unit: !0)
!3 = !DILocation(line: 1, scope: {scope}){version if has_version else ""}"""
