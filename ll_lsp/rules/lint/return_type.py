"""A call whose result type is not its callee's."""

from collections.abc import Iterator
from functools import partial

from ll_lsp.analysis.call_mismatches import Kind
from ll_lsp.analysis.mismatched_calls import mismatched_calls
from ll_lsp.checking import Findings, Fix, Rule, Severity, function_check
from ll_lsp.checking.call_sites import WHEN_AN_ERROR, CallSite, example, mismatches_in
from ll_lsp.edit import Edit, Renaming, casts, edits, fresh_name
from ll_lsp.edit.declaring import abi_words
from ll_lsp.llvm.types import VOID
from ll_lsp.model import Function
from ll_lsp.model.availability import normal_destination
from ll_lsp.syntax import names

RETURN_TYPE = Rule(
    "return-type",
    Severity.WARNING,
    "Reports a call whose result type is not its callee's.",
    why="The caller reads bits that the callee never set, or looks in another register."
    + WHEN_AN_ERROR,
    bad=example("declare i64 @strlen(ptr)", "%length = call i32 @strlen(ptr %p)"),
    good=example("declare i64 @strlen(ptr)", "%length = call i64 @strlen(ptr %p)"),
    fix="Gives the call the callee's type and casts the result for its uses. Unsafe: it guesses.",
)


@function_check(RETURN_TYPE, when=mismatched_calls)
def result_types(function: Function) -> Findings:
    for site, _ in mismatches_in(function, Kind.RESULT_TYPE):
        returns = f"{site.name} returns `{site.header.signature.result}`"
        yield site.signature_finding(
            RETURN_TYPE,
            site.call.node.type_ref,
            f"{returns}, but this call expects `{site.call.node.signature.result}`",
            "LLVM does not convert a result, so this is undefined behaviour",
            site.note(site.header.result, returns),
            partial(_fixes, site),
        )


def _fixes(site: CallSite) -> Iterator[Fix]:
    if not site.can_retype:
        return
    call, function = site.call, site.call.function
    node = call.node
    source, target = site.header.signature.result, node.signature.result
    changes = [*site.retype(result=True)]
    changes += [edits.remove_word(call.span(attribute)) for attribute in node.result_attributes]
    typed = [a for a in node.attachments if a.kind.text in ("!range", "!fpmath", "!nonnull")]
    changes += [Edit(call.span(attachment), "") for attachment in typed]
    changes += [edits.remove_word(call.span(flag)) for flag in node.flags]
    if abi := abi_words(site.callee.header, site.header.result_attributes):
        changes.insert(0, Edit(call.span(node.space or node.type_ref).before, " ".join(abi) + " "))
    title = f"Call it as returning `{source}`"
    if target is VOID and not node.result:
        name = fresh_name(function, "%unused", "")
        yield Fix(title, [Edit(call.span().before, f"{name} = "), *changes])
    elif source is VOID and not call.uses:
        yield Fix(title, [*changes, Renaming(function, call, None)])
    elif all(use.value.type is source for use in call.uses):
        yield Fix(title, changes)
    elif source is not VOID:
        for opcode in casts.casts_between(source, target):
            if cast := _cast_result(site, opcode):
                yield Fix(f"{title} and convert that with `{opcode}`", [*cast, *changes])


def _cast_result(site: CallSite, opcode: str) -> list[Edit]:
    call, node = site.call, site.call.node
    raw = fresh_name(call.function, call.name or "%", "raw")
    source, target = site.header.signature.result, node.signature.result
    line = f"{call.name} = {opcode} {source} {raw} to {target}"
    rename = Edit(call.name_span, raw) if node.result else Edit(call.span().before, f"{raw} = ")
    if not node.is_terminator:
        return [rename, edits.insert_after(call, line)]
    after = normal_destination(call)
    if after is None or after.phis or after.predecessors[1:] or names.is_numbered(call.name or ""):
        return []
    return [rename, edits.insert_at_start(after, line)] if after.instructions else []
