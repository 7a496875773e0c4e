"""A call and its callee that disagree on how a value is passed."""

from collections.abc import Iterator
from functools import partial

from ll_lsp.analysis.call_mismatches import EXTENSIONS, RESULT, Kind, Mismatch
from ll_lsp.analysis.mismatched_calls import alike, count_alike, mismatched_calls
from ll_lsp.checking import Findings, Fix, Rule, Severity, function_check
from ll_lsp.checking.call_sites import CallSite, mismatches_in
from ll_lsp.edit import Edit, edits
from ll_lsp.model import Function, Instruction
from ll_lsp.model.attributes import Owner, carriers
from ll_lsp.model.calls import is_musttail
from ll_lsp.syntax import Statement, ast

_EXAMPLE = """\
declare void @make(ptr sret(i128))
define void @use(ptr %p) {
  call void @make(ptr %p)
  ret void
}"""

ABI_MISMATCH = Rule(
    "abi-mismatch",
    Severity.WARNING,
    "Reports `byval`, `sret`, `inreg`, `zeroext` or a like attribute that a call and its callee "
    "disagree on.",
    why="These attributes decide where and how a value is passed, so each side must have the same. "
    "LLVM accepts a difference, and the callee may then read the wrong register, memory or bits. "
    "What compilers themselves write is only a hint: `signext` or `zeroext` left off a direct "
    "call, or an attribute on a call to a declaration that has none.",
    bad=_EXAMPLE,
    good=_EXAMPLE.replace("@make(ptr %p)", "@make(ptr sret(i128) %p)"),
    fix="Changes this call, all such calls, or the callee. Unsafe: either side may be the wrong "
    "one.",
)

_NEED_MORE_THAN_A_WORD = ("swifterror", "inalloca", "preallocated")


@function_check(ABI_MISMATCH, when=mismatched_calls)
def abi_attributes(function: Function) -> Findings:
    for site, mismatch in mismatches_in(function, Kind.ATTRIBUTE):
        call, header, index = site.call, site.callee.header, mismatch.position
        ours = f"`{call.text(mismatch.at_call)}`" if mismatch.at_call else None
        theirs = f"`{header.text(mismatch.at_callee)}`" if mismatch.at_callee else None
        subject = "the result" if index == RESULT else site.parameter(index)
        if ours and theirs:
            difference = f"{subject} of {site.name} is {theirs}, but this call has {ours}"
        elif theirs:
            difference = f"{subject} of {site.name} is {theirs}, but this call leaves that out"
        else:
            difference = f"this call has {ours}, but {subject} of {site.name} does not"
        in_call = call.node.type_ref if index == RESULT else call.node.arguments[index]
        in_callee = site.header.result if index == RESULT else site.header.parameters[index]
        yield ABI_MISMATCH.at(
            call.span(mismatch.at_call or in_call),
            f"{difference}; {_consequence(mismatch)}",
            severity=Severity.HINT if mismatch.harmless else None,
            related=[site.note(mismatch.at_callee or in_callee, f"{subject} of {site.name}")],
            fixes=partial(_fixes, site, mismatch),
        )


def _consequence(mismatch: Mismatch) -> str:
    if mismatch.harmless:
        return "code generation copes, but the two are meant to agree"
    attribute = mismatch.at_callee or mismatch.at_call
    if attribute and attribute.name in EXTENSIONS:
        return "the upper bits of the register will not be what the reader expects"
    if mismatch.at_call and mismatch.at_callee and mismatch.at_call.name == mismatch.at_callee.name:
        return "the two sides disagree on the size of the object, which is undefined behaviour"
    return "the two sides may look for the value in different places, which is undefined behaviour"


def _fixes(site: CallSite, mismatch: Mismatch) -> Iterator[Fix]:
    header = site.callee.header
    involved = [attribute for attribute in (mismatch.at_call, mismatch.at_callee) if attribute]
    if is_musttail(site.call.node) or any(a.name in _NEED_MORE_THAN_A_WORD for a in involved):
        return
    yield Fix(f"Match {site.name} in this call", [_change_call(site.call, mismatch, header)])
    if (count := count_alike(site.callee, mismatch)) > 1:
        changes = (_change_call(*other, header) for other in alike(site.callee, mismatch))
        yield Fix(f"Match {site.name} in all {count} such calls", changes)
    ours = site.call.text(mismatch.at_call) if mismatch.at_call else None
    edit = _change(header, mismatch.position, mismatch.at_callee, ours)
    yield Fix(f"Change {site.name} to match this call", [edit])


def _change_call(call: Instruction[ast.Call], mismatch: Mismatch, header: Statement) -> Edit:
    theirs = header.text(mismatch.at_callee) if mismatch.at_callee else None
    return _change(call, mismatch.position, mismatch.at_call, theirs)


def _change(
    statement: Statement[Owner], index: int, old: ast.Attribute | None, new: str | None
) -> Edit:
    """Puts `new` in place of an attribute of the result, or of a parameter or an argument."""
    if old:
        span = statement.span(old)
        return Edit(span, new) if new else edits.remove_word(span)
    node = statement.node
    if index == RESULT:
        following = (node.space or node.type_ref) if isinstance(node, ast.Call) else node.result
        return Edit(statement.span(following).before, f"{new} ")
    return Edit(statement.span(carriers(node)[index].type_ref).after, f" {new}")
