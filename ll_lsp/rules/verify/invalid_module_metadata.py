"""Module flags, and the other named metadata that LLVM verifies.

Mirrors `Verifier::visitModuleFlags`, `visitModuleIdents` and `visitModuleCommandLines`.
"""

from collections.abc import Iterator
from itertools import starmap

from ll_lsp.analysis import tbaa
from ll_lsp.checking import Findings, Fix, Related, Rule, Severity, module_check
from ll_lsp.checking.metadata import Fault, Faults, first, holding
from ll_lsp.edit import edits
from ll_lsp.llvm import ALL, features
from ll_lsp.llvm.metadata import INTEGER_FLAGS, STRING_LISTS
from ll_lsp.model import Module
from ll_lsp.model.metadata.nodes import STRING, Metadata, global_behind, listed
from ll_lsp.syntax import ast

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

_BEHAVIOURS = range(1, 9)
_ERROR, _WARNING, _REQUIRE, _OVERRIDE, _APPEND, _APPEND_UNIQUE, _MAX, _MIN = _BEHAVIOURS
_BOUNDS_MODES = ("amdgpu.buffer.oob.mode", "amdgpu.tbuffer.oob.mode")
_PAIRED = ("aarch64-elf-pauthabi-platform", "aarch64-elf-pauthabi-version")


@module_check(INVALID_MODULE_METADATA)
def module_metadata(module: Module) -> Findings:
    checks = [_flags(module), _errno(module), *(_strings(module, name) for name in STRING_LISTS)]
    for faults in checks:
        for fault in holding(module, faults):
            yield fault.reported(INVALID_MODULE_METADATA)


def _strings(module: Module, name: str) -> Faults:
    for entry in listed(module, name):
        if [operand.kind for operand in entry.operands] != [STRING]:
            message = f"an entry of `{name}` must hold one string"
            yield Fault(entry.home, message, STRING_LISTS[name])


def _errno(module: Module) -> Faults:
    name = "!llvm.errno.tbaa"
    tags, statement = listed(module, name), module.find(name, ast.NamedMetadata)
    if statement and not tags:
        yield Fault(statement.span(), f"`{name}` must list at least one tag", features.ERRNO_TBAA)
    for tag in tags:
        if fault := first(module, starmap(Fault, tbaa.access_tag(tag))):
            message = f"as `!tbaa`, {fault.message}"
            yield fault._replace(message=message, releases=features.ERRNO_TBAA)


def _flags(module: Module) -> Faults:
    flags = listed(module, "!llvm.module.flags")
    by_name: dict[str | None, Metadata] = {}
    requirements = []
    sound = True
    for flag in flags:
        if fault := first(module, _flag(flag)):
            sound = False
            yield fault
        elif flag.operands[0].integer == _REQUIRE:
            requirements.append(flag.operands[2])
        elif (other := by_name.setdefault(flag.operands[1].string, flag)) is not flag:
            yield _repeated(flag, other)
    if not sound:
        return
    for name, value in (requirement.operands for requirement in requirements):
        if name.string not in by_name:
            yield Fault(name.span, "this flag is required, but the module does not have it")
        elif not (actual := by_name[name.string].operands[2]).same(value):
            related = Related(actual.span, "it has this value")
            yield Fault(value.span, "the flag does not have this required value", ALL, (related,))
    given = [n for n in _PAIRED if n in by_name and by_name[n].operands[2].integer is not None]
    if len(given) == 1:
        message = f"the flags `{_PAIRED[0]}` and `{_PAIRED[1]}` go together"
        yield Fault(by_name[given[0]].operands[1].span, message, features.PAUTH_ABI_CHECK)


def _repeated(flag: Metadata, other: Metadata) -> Fault:
    def fixes() -> Iterator[Fix]:
        owner = flag.user.node
        assert isinstance(owner, ast.NamedMetadata)
        removal = edits.remove_items(flag.user, owner.operands, [flag.written])
        yield Fix("Take this flag off the list", removal)

    message = f"the module already has a flag named `{flag.operands[1].string}`"
    return Fault(flag.span, message, ALL, (Related(other.span, "this is the first"),), fixes)


def _flag(flag: Metadata) -> Faults:
    if len(flag.operands) != 3:
        yield Fault(flag.home, "a module flag must hold a merge behaviour, a name and a value")
    how, name, value = flag.operands
    if how.integer not in _BEHAVIOURS:
        yield Fault(how.span, "a flag's merge behaviour must be an integer from 1 to 8")
    if how.integer == _MIN:
        message = f"the merge behaviour 8, minimum, needs LLVM {min(features.MIN_BEHAVIOUR)}"
        yield Fault(how.span, message, ALL - features.MIN_BEHAVIOUR)
    if name.string is None:
        yield Fault(name.span, "a flag's name must be a string")
    yield from _merged_value(how.integer, value)
    if name.string in INTEGER_FLAGS and value.integer is None:
        message = f"the value of `{name.string}` must be an integer"
        yield Fault(value.span, message, INTEGER_FLAGS[name.string])
    if name.string in _BOUNDS_MODES and (how.integer != _MAX or value.integer not in range(3)):
        message = f"`{name.string}` must merge by maximum ({_MAX}), and be 0, 1 or 2"
        yield Fault(flag.home, message, features.AMDGPU_METADATA_CHECK)
    if name.string == "Linker Options" and not flag.module.lookup("!llvm.linker.options"):
        yield Fault(name.span, "linker options belong in `!llvm.linker.options`, not in a flag")
    if name.string == "CG Profile" and value.has_fields:
        yield Fault(value.span, f"this must be a tuple of edges, not {value.described}")
    for edge in value.operands if name.string == "CG Profile" else ():
        yield from _call_graph_edge(edge)


def _merged_value(behaviour: int | None, value: Metadata) -> Faults:
    if behaviour in (_MAX, _MIN) and value.integer is None:
        yield Fault(value.span, "a flag that merges by minimum or maximum must be an integer")
    elif behaviour == _MIN and (value.integer or 0) >> value.bits - 1:
        yield Fault(value.span, "a flag that merges by minimum cannot be negative")
    elif behaviour in (_APPEND, _APPEND_UNIQUE) and not value.is_node:
        yield Fault(value.span, "a flag that merges by appending must be a node")
    elif behaviour == _REQUIRE and (len(value.operands) != 2 or value.operands[0].kind != STRING):
        yield Fault(value.span, "a requirement must be a tuple of a flag's name and its value")


def _call_graph_edge(edge: Metadata) -> Faults:
    if len(edge.operands) != 3:
        yield Fault(edge.span, "an edge of `CG Profile` must hold a caller, a callee and a count")
    *ends, count = edge.operands
    for end in ends:
        name = global_behind(end)
        found = edge.module.lookup(name) if name else None
        is_data = found and isinstance(found.node, ast.Variable | ast.Alias)
        if is_data or not (name or end.is_null):
            yield Fault(end.span, "this must be a function or `null`")
    if not count.bits:
        yield Fault(count.span, "the count of calls must be an integer")
