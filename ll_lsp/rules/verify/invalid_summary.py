"""The words and references of ThinLTO summary entries. The order of their fields is not checked.

Mirrors `LLParser::parseSummaryEntry` and `validateEndOfIndex`.
"""

from collections.abc import Collection
from itertools import pairwise

from ll_lsp.checking import Findings, Rule, Severity, form_check, statement_check
from ll_lsp.checking.fixes.spelling import respellings
from ll_lsp.model import Module
from ll_lsp.syntax import Form, Statement, ast

INVALID_SUMMARY = Rule(
    "invalid-summary",
    Severity.ERROR,
    "Reports a ThinLTO summary entry with an unknown kind or field, or a dangling `^N`.",
    why="`llvm-as` reads these entries into the module's index, and refuses what it cannot place.",
    bad="^0 = gv: (gid: 1)",
    good="^0 = gv: (guid: 1)",
    fix="Corrects the spelling. Unsafe: it guesses.",
)

_KINDS = ("module", "gv", "typeid", "typeidCompatibleVTable", "flags", "blockcount")
_FIELD_NAMES = """
    alias aliasee alignLog2 allocs alwaysInline args bit bitMask byArg byte callee calls callsites
    canAutoHide clones constant dsoLocal flags funcFlags function guid hash hasUnknownCall hotness
    importType info inlineBits insts kind linkage live mayThrow memProf module mustBeUnreachable
    name noInline noRecurse noRenameOnPromotion notEligibleToImport noUnwind offset param params
    path readNone readOnly readonly refs relbf resByArg returnDoesNotAlias singleImplName sizeM1
    sizeM1BitWidth stackIds summaries summary tail type typeCheckedLoadConstVCalls
    typeCheckedLoadVCalls typeIdInfo typeTestAssumeConstVCalls typeTestAssumeVCalls typeTestRes
    typeTests varFlags variable vcall_visibility versions vFuncId virtFunc visibility vTableFuncs
    wpdRes wpdResolutions writeonly
"""
_FIELDS = frozenset(_FIELD_NAMES.split())


@form_check(INVALID_SUMMARY, on=Form)
def words(module: Module, form: Form) -> Findings:
    node = form.node
    if isinstance(node, ast.SummaryEntry):
        yield from _unknown(node.kind, _KINDS, "kind of summary entry")
        for word in form.tokens[-1].inner:
            if word.type == "LABEL":
                yield from _unknown(word, _FIELDS, "field of a summary")


def _unknown(word: ast.Word, known: Collection[str], what: str) -> Findings:
    if word.text not in known:
        fixes = respellings(word, word.text, known, "{}:")
        yield INVALID_SUMMARY.at(word, f"this is not a {what}", fixes=fixes)


@statement_check(INVALID_SUMMARY, on=ast.SummaryEntry)
def references(module: Module, entry: Statement, node: ast.SummaryEntry) -> Findings:
    for before, word in pairwise(entry.form.tokens[-1].inner):
        if word.type == "SUMMARY" and before.text != "module":
            name = entry.slots[word.slot]
            if module.undefined({name}):
                yield INVALID_SUMMARY.at(word, f"no summary entry is called `{name}`")
