"""Intrinsics with types that LLVM does not give them. Mirrors `Verifier::visitIntrinsicCall`."""

from collections.abc import Iterator

from ll_lsp.analysis.debug_info.version import is_verified
from ll_lsp.checking import (
    Finding,
    Findings,
    Fix,
    Related,
    Rule,
    Severity,
    counted,
    instruction_check,
    statement_check,
)
from ll_lsp.edit import Edit
from ll_lsp.llvm import ALL, DEFAULT, Releases, features
from ll_lsp.llvm.attributes import ATTRIBUTES
from ll_lsp.llvm.call_limits import LATER_ATTRIBUTES
from ll_lsp.llvm.intrinsics import Intrinsic, Match, Mismatch, lookup, signature_from_name
from ll_lsp.llvm.releases import is_newer
from ll_lsp.llvm.types import METADATA, FunctionType
from ll_lsp.model import Header, Instruction, Module
from ll_lsp.model.attribute_sites import type_class
from ll_lsp.model.attributes import Owner
from ll_lsp.model.calls import direct_calls
from ll_lsp.model.intrinsic_calls import (
    INTRINSIC_PREFIX,
    Identity,
    identify,
    identify_in,
    names_a_global,
)
from ll_lsp.syntax import ast, names

_EXAMPLE = """\
declare i32 @llvm.ctpop.i32(i64)
define i32 @f() {
  %n = call i32 @llvm.ctpop.i32(i64 7)
  ret i32 %n
}"""

INTRINSIC_SIGNATURE = Rule(
    "intrinsic-signature",
    Severity.ERROR,
    "Reports an intrinsic whose types are not the ones that LLVM defines for it.",
    why="LLVM rejects a module that calls it, so a declaration that nothing calls gets only a "
    "hint, unless a release before 21 would give it attributes that do not fit. The "
    "suffix of the name does not matter here: LLVM corrects that as it reads.",
    bad=_EXAMPLE,
    good=_EXAMPLE.replace("i64", "i32"),
    fix="Gives the declaration the signature that its name implies. Unsafe: the name may be what "
    "is wrong, and calls are left as they are.",
)

_CHECKED_UNCALLED = "llvm.experimental.gc.get.pointer."
_LEFT_BY_UPGRADES = ("@llvm.lifetime.start.i64", "@llvm.lifetime.end.i64")
"""LLVM 22 itself prints these unused declarations after it upgrades lifetime markers."""


@statement_check(
    INTRINSIC_SIGNATURE, on=ast.FunctionHeader, when=lambda header: header.is_declaration
)
def declarations(module: Module, header: Header, node: ast.FunctionHeader) -> Findings:
    name = header[node.name]
    if not _is_judged(module, name, node.signature):
        return
    identity = identify(module, name, node.signature)
    if identity.intrinsic is None or identity.mismatch is None:
        return
    finding = _mismatch(module, name, node, identity)
    finding = finding._replace(fixes=lambda: _redeclare(module, header))
    if call := next(direct_calls(module, name), None):
        yield finding._replace(related=(Related(call.span(call.node.callee), "it is called here"),))
    elif identity.intrinsic.name.startswith(_CHECKED_UNCALLED):
        yield finding
    elif module.release in features.MISFIT_CHECK and (
        attribute := None if identity.upgrade else _misfit(identity.intrinsic, node.signature)
    ):
        message = f"{finding.message}, so the `{attribute}` that LLVM gives it does not fit"
        yield finding._replace(message=message, releases=features.MISFIT_CHECK)
    elif name not in _LEFT_BY_UPGRADES:
        yield finding._replace(severity=Severity.HINT)


def _misfit(intrinsic: Intrinsic, signature: FunctionType) -> str | None:
    """One of the intrinsic's own attributes that a function of this type cannot have."""
    given = (signature.result, *signature.parameters)
    wanted = (intrinsic.result_attributes, *intrinsic.parameter_attributes)
    for position, attributes in enumerate(wanted):
        for name in sorted(attributes & ATTRIBUTES.keys()):
            late, having = LATER_ATTRIBUTES.get(name, ((), ALL))
            if intrinsic.name.startswith(late) and intrinsic.release not in having:
                continue
            if position >= len(given):
                return name
            if intrinsic.release not in ATTRIBUTES[name].types[type_class(given[position])]:
                return name
            if name == "returned" and given[position].erased is not signature.result.erased:
                return name
    return None


def _is_judged(module: Module, name: str, signature: FunctionType) -> bool:
    """Calls of debug intrinsics may be stripped, or become records, before they are verified."""
    if not name.startswith("@llvm.dbg."):
        return name.startswith(INTRINSIC_PREFIX)
    intrinsic = lookup(names.bare(name), module.release)
    read = signature.parameters[: len(intrinsic.parameters)] if intrinsic else ()
    is_record = module.release in features.DEBUG_RECORDS and set(read) <= {METADATA}
    return not is_record and is_verified(module)


@instruction_check(INTRINSIC_SIGNATURE, on=ast.Call, when=names_a_global)
def undeclared(call: Instruction[ast.Call]) -> Findings:
    name = call.callee_name
    if not name.startswith(INTRINSIC_PREFIX) or call.module.lookup(name):
        return ()
    if not _is_judged(call.module, name, call.node.signature):
        return ()
    identity = identify(call.module, name, call.node.signature)
    if identity.mismatch and call.module.release in features.IMPLICIT_DECLARATIONS:
        return [_mismatch(call.module, name, call.node, identity)]
    return ()


def _mismatch(module: Module, name: str, node: Owner, identity: Identity) -> Finding:
    intrinsic, mismatch = identity.intrinsic, identity.mismatch
    assert intrinsic and mismatch
    message = f"`{intrinsic.name}` {_demand(intrinsic, mismatch, node.signature)}"
    accepting = _releases_accepting(names.bare(name), node.signature)
    if accepting and min(accepting) > module.release:
        message += f"; this signature needs LLVM {min(accepting)}"
    elif accepting and max(accepting) < module.release:
        message += f"; LLVM {max(accepting)} was the last with this signature"
    if not module.pinned and is_newer(frozenset(accepting)):
        return INTRINSIC_SIGNATURE.at(_place(node, mismatch), message, severity=Severity.HINT)
    # Under `auto`, what the default release accepts is at most a warning.
    is_certain = module.release >= DEFAULT or identify_in(name, node.signature, DEFAULT).mismatch
    releases = ALL if is_certain else ALL - {DEFAULT}
    return INTRINSIC_SIGNATURE.at(_place(node, mismatch), message, releases=releases)


def _demand(intrinsic: Intrinsic, mismatch: Mismatch, signature: FunctionType) -> str:
    wanted = f"`{mismatch.expected}`" if mismatch.expected else mismatch.wanted
    match mismatch.part:
        case "count":
            takes = counted(len(intrinsic.parameters), "parameter")
            return f"takes {takes}, not {len(signature.parameters)}"
        case "variadic":
            return "takes variable arguments" if intrinsic.variadic else "has no variable arguments"
        case "parameter":
            given = signature.parameters[mismatch.position]
            return f"takes {wanted} as parameter {mismatch.position + 1}, not `{given}`"
    if len(intrinsic.results) > 1 and not mismatch.wanted.startswith("a struct"):
        return f"returns {wanted} in field {mismatch.position} of its result"
    return f"returns {wanted}, not `{signature.result}`"


def _place(node: Owner, mismatch: Mismatch) -> ast.Node:
    if mismatch.part == "result":
        return node.type_ref if isinstance(node, ast.Call) else node.result
    items = node.argument_list if isinstance(node, ast.Call) else node.parameter_list
    if mismatch.part == "parameter" and mismatch.position < len(items.items):
        return items.items[mismatch.position].type_ref
    return items


def _releases_accepting(name: str, signature: FunctionType) -> Releases:
    """The releases that have an intrinsic of this name and type."""
    known = (intrinsic for release in ALL if (intrinsic := lookup(name, release)))
    return frozenset(each.release for each in known if isinstance(each.match(signature), Match))


def _redeclare(module: Module, header: Header) -> Iterator[Fix]:
    node = header.node
    name = names.bare(header[node.name])
    right = signature_from_name(name, module.release, module.typed_pointers)
    if right is None:
        return
    changes = []
    if right.result is not node.signature.result:
        changes.append(Edit(node.result, str(right.result)))
    if len(right.parameters) == len(node.parameters) and right.variadic == node.signature.variadic:
        pairs = zip(node.parameters, right.parameters, strict=True)
        changes += [Edit(p.type_ref, str(t)) for p, t in pairs if p.type_ref.type is not t]
    else:
        listed = [*map(str, right.parameters), *["..."] * right.variadic]
        changes.append(Edit(node.parameter_list, f"({', '.join(listed)})"))
    yield Fix(f"Declare it as `{right}`", changes)
