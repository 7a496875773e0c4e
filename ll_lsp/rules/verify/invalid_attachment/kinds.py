"""Where each attachment may be, and which check its node gets."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from typing import NamedTuple

from ll_lsp.analysis import contracts
from ll_lsp.checking import Findings, Fix, chunk_check, form_check, instruction_check
from ll_lsp.checking.metadata import Fault, Faults, attachment_removal, first, named_fault
from ll_lsp.edit import Edit
from ll_lsp.llvm import ALL, Releases, features, types
from ll_lsp.model import Instruction, Module, derived
from ll_lsp.model.calls import bundles_tagged
from ll_lsp.model.intrinsic_calls import identify, intrinsic_call
from ll_lsp.model.metadata.nodes import Metadata
from ll_lsp.model.metadata.parsing import is_sound
from ll_lsp.model.plans import planned_groups
from ll_lsp.model.value_types import result_type
from ll_lsp.rules.verify.invalid_attachment import contents, profiles, ranges
from ll_lsp.rules.verify.invalid_attachment.rule import INVALID_ATTACHMENT
from ll_lsp.syntax import Chunk, Form, Statement, ast, per_pattern

NodeCheck = Callable[[Metadata], Faults]
FitCheck = Callable[[Metadata, Statement], Faults]
_Plan = list[tuple[ast.Attachment, NodeCheck, FitCheck | None]]


class _Kind(NamedTuple):
    releases: Releases
    """The releases that check it."""
    opcodes: tuple[str, ...] = ()
    """What it may be on; anything if empty."""
    node: NodeCheck | None = None
    """Checks the node alone."""
    fit: FitCheck | None = None
    """Checks a sound node against what it is attached to."""
    result: type[types.Type] | None = None
    """What the instruction must give."""


_CALLS = ("call", "invoke", "callbr")
_ACCESSES = ("load", "store", "atomicrmw", "cmpxchg")
_POINTER = types.PointerType
_DEREFERENCEABLE = _Kind(ALL, ("load", "inttoptr"), contents.one_integer, result=_POINTER)
_ON_INSTRUCTIONS = {
    "!tbaa": _Kind(ALL, (*_ACCESSES, "call", "va_arg"), contents.access_tag),
    "!range": _Kind(ALL, ("load", "call", "invoke"), ranges.value_ranges, ranges.of_result),
    "!fpmath": _Kind(ALL, (), contents.accuracy, result=types.FloatType),
    "!nonnull": _Kind(ALL, ("load",), contents.nonnull, result=_POINTER),
    "!align": _Kind(ALL, ("load",), contents.alignment, result=_POINTER),
    "!dereferenceable": _DEREFERENCEABLE,
    "!dereferenceable_or_null": _DEREFERENCEABLE,
    "!prof": _Kind(features.PROF_CHECK, (), profiles.instruction_profile, profiles.of_instruction),
    "!annotation": _Kind(features.ANNOTATION, (), contents.annotation),
    "!invariant.group": _Kind(features.INVARIANT_GROUP_CHECK, ("load", "store")),
    "!alias.scope": _Kind(features.ALIAS_SCOPE_CHECK, (), contents.scope_list),
    "!noalias": _Kind(features.ALIAS_SCOPE_CHECK, (), contents.scope_list),
    "!llvm.access.group": _Kind(features.ACCESS_GROUP_CHECK, (), contents.access_groups),
    "!memprof": _Kind(features.MEMPROF, _CALLS, profiles.memory_profile),
    "!callsite": _Kind(features.MEMPROF, _CALLS, profiles.call_stack),
    "!mmra": _Kind(features.MMRA, (*_ACCESSES, "fence", *_CALLS), contents.relaxation_tags),
    "!noalias.addrspace": _Kind(
        features.NOALIAS_ADDRSPACE, (*_ACCESSES, "call"), ranges.address_spaces
    ),
    "!callee_type": _Kind(features.CALLEE_TYPE, _CALLS, contents.callee_types),
    "!alloc_token": _Kind(features.ALLOC_TOKEN, _CALLS, contents.allocation_token),
    "!nofree": _Kind(features.NOFREE_METADATA, ("inttoptr",), contents.empty, result=_POINTER),
    "!captures": _Kind(features.CAPTURES_METADATA, ("store",), contents.captures),
    "!amdgpu.expected.active.lanes": _Kind(
        features.AMDGPU_METADATA_CHECK, (), partial(contents.one_integer, bits=32)
    ),
    "!llvm.loop": _Kind(features.LOOP_CHECK, (), contents.loop),
}
_ANY_OTHER = _Kind(features.ATTACHMENT_CHECK, (), contents.no_location)
_SCOPE_DECLARATION = "@llvm.experimental.noalias.scope.decl"
_DEBUG_INFO = ("!dbg", "!heapallocsite", "!DIAssignID")
_ANY_RANGE = partial(ranges.value_ranges, may_be_full=True)
_ON_GLOBALS = {
    "!associated": _Kind(
        features.ASSOCIATED_CHECK, (), contents.one_pointer, contents.other_global
    ),
    "!absolute_symbol": _Kind(features.ABSOLUTE_SYMBOL_CHECK, (), _ANY_RANGE, ranges.of_address),
    "!implicit.ref": _Kind(features.IMPLICIT_REF, (), contents.one_pointer, contents.other_global),
}
_ON_FUNCTIONS = _ON_GLOBALS | {
    "!prof": _Kind(ALL, (), profiles.function_profile),
    "!reqd_work_group_size": _Kind(
        features.AMDGPU_METADATA_CHECK, (), contents.no_location, contents.work_group_size
    ),
    "!kcfi_type": _Kind(features.KCFI, (), partial(contents.one_integer, bits=32)),
}


def kinds_for(opcode: str, release: int) -> list[str]:
    """The attachments that an instruction may have, of those that a release checks."""
    kinds = (item for item in _ON_INSTRUCTIONS.items() if release in item[1].releases)
    return ["!dbg", *(name for name, kind in kinds if not kind.opcodes or opcode in kind.opcodes)]


def _kind(owner: ast.Instruction | ast.Global, attachment: ast.Attachment) -> _Kind | None:
    name = attachment.kind.text
    if isinstance(owner, ast.Instruction):
        return None if name in _DEBUG_INFO else _ON_INSTRUCTIONS.get(name, _ANY_OTHER)
    if not isinstance(owner, ast.FunctionHeader):
        return _ON_GLOBALS.get(name)
    return _ON_FUNCTIONS.get(name, None if owner.is_declaration or name == "!dbg" else _ANY_OTHER)


def _effective(owner: ast.Instruction | ast.Global) -> list[ast.Attachment]:
    """An instruction keeps the last of each kind. A global keeps all, but LLVM reads the first."""
    if isinstance(owner, ast.Instruction):
        return list({each.kind.text: each for each in owner.attachments}.values())
    firsts = {each.kind.text: each for each in reversed(owner.attachments)}.values()
    return [a for a in owner.attachments if a in firsts or a.kind.text == "!implicit.ref"]


@form_check(INVALID_ATTACHMENT, on=(ast.Instruction, ast.Global))
def placement(module: Module, owner: ast.Instruction | ast.Global) -> Findings:
    for attachment, message, releases in _misplaced(module, owner) if owner.attachments else ():
        start = attachment.start - isinstance(owner, ast.FunctionHeader)  # Others have a comma.
        edit = Edit(ast.between(start, attachment.end), "")
        fixes = [Fix(f"Remove `{attachment.kind.text}`", [edit])].copy
        yield INVALID_ATTACHMENT.at(attachment.kind, message, releases=releases, fixes=fixes)


_Misplaced = Iterator[tuple[ast.Attachment, str, Releases]]


def _misplaced(module: Module, owner: ast.Instruction | ast.Global) -> _Misplaced:
    if isinstance(owner, ast.Global):
        yield from _misplaced_on_global(owner)
        return
    for attachment in _effective(owner):
        name = attachment.kind.text
        kind = _ON_INSTRUCTIONS.get(name)
        if kind and (needed := _unmet(module, owner, name, kind)):
            yield attachment, f"`{name}` can only be on {needed}", kind.releases


def _unmet(module: Module, owner: ast.Instruction, name: str, kind: _Kind) -> str | None:
    if kind is _DEREFERENCEABLE and module.release not in features.DEREFERENCEABLE_INTTOPTR:
        kind = kind._replace(opcodes=("load",))
    if kind.opcodes and owner.opcode not in kind.opcodes:
        *others, last = (f"`{opcode}`" for opcode in kind.opcodes)
        return f"{', '.join(others)} or {last}" if others else last
    if name == "!captures" and isinstance(owner, ast.Store):
        return None if isinstance(owner.value.type, _POINTER) else "a `store` of a pointer"
    result = result_type(module, owner) if kind.result else None
    if result is None:
        return None
    if kind.result is _POINTER:
        return None if isinstance(result, _POINTER) else "an instruction that gives a pointer"
    is_float = isinstance(result.scalar, types.FloatType)
    return None if is_float else "an instruction that gives a floating-point value"


def _misplaced_on_global(owner: ast.Global) -> _Misplaced:
    is_function = isinstance(owner, ast.FunctionHeader)
    seen = set()
    for attachment in owner.attachments:
        name = attachment.kind.text
        needs_definition = name == "!implicit.ref" or (is_function and name == "!prof")
        if owner.keyword.text == "ifunc" and name in ("!dbg", "!prof"):
            yield attachment, f"an `ifunc` cannot have `{name}`", features.IFUNC_METADATA
        elif owner.is_declaration and needs_definition:
            yield attachment, f"a declaration cannot have `{name}`", _ON_FUNCTIONS[name].releases
        elif name in seen and owner.keyword.text == "define" and name in ("!prof", "!kcfi_type"):
            yield attachment, f"a function can have only one `{name}`", _ON_FUNCTIONS[name].releases
        seen.add(name)


@chunk_check(INVALID_ATTACHMENT)
def attached_nodes(module: Module, chunk: Chunk) -> Findings:
    def plan_of(form: Form) -> _Plan | None:
        return _plan(module, form) if _has_checked_attachment(form) else None

    done = set()
    for group, plan in planned_groups(module, chunk, plan_of):
        for statement, (attachment, check, fit) in product(group, plan):
            written = attachment.metadata
            if type(written) is ast.MetadataRef and fit is None:
                if (key := (check, statement.slots[written.slot])) in done:
                    continue
                done.add(key)
            if fault := _node_fault(module, statement, written, check):
                # One list of scopes serves several attachments, and is to be reported once.
                role = "" if check is contents.scope_list else f"as `{attachment.kind.text}`, "
                yield fault._replace(message=role + fault.message).reported(INVALID_ATTACHMENT)
            elif fit and (fault := first(module, _fits(module, statement, written, fit))):
                fixes = attachment_removal(statement, attachment)
                yield fault._replace(fixes=fixes).reported(INVALID_ATTACHMENT)


def _passes_one_node(call: ast.Call) -> bool:
    is_direct = isinstance(call.callee, ast.GlobalRef)
    return is_direct and call.signature.parameters == (types.METADATA,)


@instruction_check(INVALID_ATTACHMENT, on=ast.Call, when=_passes_one_node)
def declared_scope(call: Instruction[ast.Call]) -> Findings:
    if call.callee_name != _SCOPE_DECLARATION or not is_sound(call.form):
        return
    for argument in call.form.all(ast.MetadataValue):
        fault = _node_fault(call.module, call, argument.metadata, contents.scope_list)
        if fault and call.module.release in features.ALIAS_SCOPE_CHECK:
            yield fault.reported(INVALID_ATTACHMENT)


def _passes_nodes(call: ast.Call) -> bool:
    values = (argument.value for argument in call.arguments)
    nodes = ast.MetadataRef | ast.MetadataTuple
    return any(isinstance(v, ast.MetadataValue) and isinstance(v.metadata, nodes) for v in values)


@instruction_check(INVALID_ATTACHMENT, on=ast.Call, when=_passes_nodes)
def passed_nodes(call: Instruction[ast.Call]) -> Findings:
    if call.callee_name.startswith(("@llvm.dbg.", _SCOPE_DECLARATION)):
        return
    for argument in call.form.all(ast.MetadataValue) if intrinsic_call(call) else ():
        fault = _node_fault(call.module, call, argument.metadata, contents.no_location)
        if fault and call.module.release in features.ATTACHMENT_CHECK:
            yield fault.reported(INVALID_ATTACHMENT)


def _has_relaxations(call: ast.Call) -> bool:
    return any(attachment.kind.text == "!mmra" for attachment in call.attachments)


@instruction_check(INVALID_ATTACHMENT, on=ast.Call, when=_has_relaxations)
def relaxed_call(call: Instruction[ast.Call]) -> Findings:
    module, name = call.module, call.callee_name
    if name.startswith("@llvm.dbg.") or identify(module, name, call.node.signature).upgrade:
        return  # LLVM replaces the call.
    # The verifier looks through no alias or cast, and takes a funclet to touch memory.
    is_in_funclet = bundles_tagged(call.node, "funclet")
    is_direct = name and not module.find(name, ast.Alias) and not is_in_funclet
    contract = contracts.of_call(call) if is_direct else contracts.as_written(module, call)
    if not contract.memory.anywhere:
        attachment = next(each for each in call.node.attachments if each.kind.text == "!mmra")
        message = "`!mmra` can only be on a call that may touch memory"
        fixes = attachment_removal(call, attachment)
        yield INVALID_ATTACHMENT.at(attachment.kind, message, releases=features.MMRA, fixes=fixes)


@per_pattern
def _has_checked_attachment(form: Form) -> bool:
    owner = form.node
    if not isinstance(owner, ast.Instruction | ast.Global):
        return False
    return any(_kind(owner, attachment) for attachment in owner.attachments)


@derived
def _plan(module: Module, form: Form) -> _Plan:
    owner = form.node
    assert isinstance(owner, ast.Instruction | ast.Global)
    misplaced = [attachment for attachment, _, _ in _misplaced(module, owner)]
    return [
        (attachment, kind.node, kind.fit)
        for attachment in _effective(owner)
        if (kind := _kind(owner, attachment)) and kind.node
        if module.release in kind.releases and attachment not in misplaced and is_sound(form)
    ]


def _node_fault(module: Module, user: Statement, node: ast.Node, check: NodeCheck) -> Fault | None:
    check = contents.as_tuple(check)
    if isinstance(node, ast.MetadataRef):
        return named_fault(module, check, user[node])
    is_node = isinstance(node, ast.MetadataTuple | ast.SpecialisedNode)
    return first(module, check(Metadata(module, user, node))) if is_node else None


def _fits(module: Module, statement: Statement, written: ast.Node, fit: FitCheck) -> Faults:
    node = Metadata(module, statement, written)
    if isinstance(node.node, ast.MetadataTuple):
        yield from fit(node, statement)
