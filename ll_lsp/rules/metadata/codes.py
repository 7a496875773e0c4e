"""The pages of the rules about metadata."""

from ll_lsp.checking.finding import Rule, Severity

INVALID_METADATA = Rule(
    "invalid-metadata",
    Severity.ERROR,
    "Reports a metadata node or debug record that LLVM cannot read.",
    why="Each kind of node has its own fields, and each field takes one kind of value within "
    "limits. LLVM stops reading at an unknown, repeated or missing field, even in a node that "
    "nothing uses.",
    bad='!0 = !DIFile(filename: "main.c", directry: "/src")',
    good='!0 = !DIFile(filename: "main.c", directory: "/src")',
    fix="Corrects a misspelt name, adds a missing field or removes a repeated one; these guess, "
    "and are unsafe. Writing `0` for `DIFlagZero` is safe. So is adding a required `distinct`, "
    "except to a subprogram that does not say whether it is a definition.",
)

_LOAD = """\
define i8 @get(ptr %p) {{
  %v = load i8, ptr %p, !range !0
  ret i8 %v
}}
!0 = !{{{0} 0, {0} 2}}"""

INVALID_ATTACHMENT = Rule(
    "invalid-attachment",
    Severity.ERROR,
    "Reports an attachment, such as `!range`, `!tbaa` or `!prof`, that is misplaced or malformed.",
    why="The optimiser relies on the layout of the attachments that it knows, so LLVM rejects a "
    "module with a bad one. A fault in a shared node is reported once, in that node.",
    bad=_LOAD.format("i32"),
    good=_LOAD.format("i8"),
    fix="Removes the attachment. Unsafe: what it told the optimiser is lost.",
)

INVALID_MODULE_METADATA = Rule(
    "invalid-module-metadata",
    Severity.ERROR,
    "Reports a malformed module flag, or a bad entry in a list such as `!llvm.ident`.",
    why="A module flag is a merge behaviour from 1 to 8, a name that no other flag has, and a "
    "value that suits both. LLVM rejects any other, since the linker could not merge it.",
    bad='!llvm.module.flags = !{!0}\n!0 = !{!"wchar_size", i32 4}',
    good='!llvm.module.flags = !{!0}\n!0 = !{i32 1, !"wchar_size", i32 4}',
    fix="Takes a repeated flag off the list. Unsafe: the two may differ.",
)

_FUNCTION = """\
define void @work() !dbg !2 {{
  {body}
}}
!llvm.dbg.cu = !{{!0}}
!0 = distinct !DICompileUnit(language: DW_LANG_C99, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "main.c", directory: "/src")
!2 = distinct !DISubprogram(name: "work", spFlags: DISPFlagDefinition, unit: !0)
!3 = !DILocation(line: 1, scope: {scope})"""
_VERSION = '\n!llvm.module.flags = !{!4}\n!4 = !{i32 2, !"Debug Info Version", i32 3}'
_RETURN = "ret void, !dbg !3"

INVALID_DEBUG_INFO = Rule(
    "invalid-debug-info",
    Severity.WARNING,
    "Reports a fault that makes LLVM discard all of a module's debug info.",
    why="LLVM prints one warning and goes on without any debug info. If the faulty node is still "
    "in use after that, through other named metadata or another attachment, LLVM rejects the "
    "module and this is an error. Nodes that nothing leads to are not checked.",
    bad=_FUNCTION.format(body=_RETURN, scope="!1") + _VERSION,
    good=_FUNCTION.format(body=_RETURN, scope="!2") + _VERSION,
    fix="Borrows a neighbour's location, lists a compile unit or removes what is out of place. "
    "Unsafe: they guess, and debug info that was ignored comes into effect.",
)

MISSING_DEBUG_LOCATION = Rule(
    "missing-debug-location",
    Severity.WARNING,
    "Reports a call that needs a `!dbg` location and has none.",
    why="When both caller and callee have debug info, the inliner needs the call's location. "
    "Without it LLVM discards all of the module's debug info. So it does for a call to an "
    "`llvm.dbg` intrinsic, but for `llvm.dbg.label`, where it rejects the file.",
    bad=_FUNCTION.format(body=f"call void @work()\n  {_RETURN}", scope="!2") + _VERSION,
    good=_FUNCTION.format(body=f"call void @work(), !dbg !3\n  {_RETURN}", scope="!2") + _VERSION,
    fix="Borrows the location of the nearest instruction. Unsafe: it guesses the source line.",
)

MISSING_DEBUG_VERSION = Rule(
    "missing-debug-version",
    Severity.WARNING,
    "Reports debug info in a module whose `Debug Info Version` flag is missing or is not 3.",
    why="LLVM discards the debug info unchecked as it loads the module.",
    bad=_FUNCTION.format(body=_RETURN, scope="!2"),
    good=_FUNCTION.format(body=_RETURN, scope="!2") + _VERSION,
    fix="Adds or corrects the flag. Unsafe: debug info that was ignored comes into effect.",
)
