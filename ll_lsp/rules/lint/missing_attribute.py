"""Function attributes that LLVM relies on, but neither infers nor checks."""

from collections.abc import Iterator
from functools import lru_cache, partial

from ll_lsp import lazy
from ll_lsp.analysis import contracts
from ll_lsp.analysis.named_calls import Call, calls_by_name, calls_of, coroutine_calls
from ll_lsp.checking import Finding, Findings, Fix, Related, Rule, Severity, function_check
from ll_lsp.edit import Edit
from ll_lsp.llvm import c_library, conventions, features
from ll_lsp.model import Function, Header, Module, as_kind, attributes, derived
from ll_lsp.model.bodies import function_named
from ll_lsp.model.operands import is_null
from ll_lsp.syntax import Statement, ast, names

_EXAMPLE = """
    declare i32 @setjmp(ptr) returns_twice

    define i32 @save(ptr %state) {
      %again = call i32 @setjmp(ptr %state)
      ret i32 %again
    }
"""

MISSING_ATTRIBUTE = Rule(
    "missing-attribute",
    Severity.WARNING,
    "Reports a coroutine, `setjmp`, barrier or strict floating-point function that is not marked "
    "as one.",
    why="LLVM goes by the attribute alone. It splits only a `presplitcoroutine` function. It keeps "
    "a frame fit for `longjmp` only around a `returns_twice` call. It may copy a GPU's barrier, or "
    "a function that holds one, into both arms of a branch unless it is `convergent`. It inlines "
    "ordinary arithmetic among constrained intrinsics unless their function is `strictfp`.",
    bad=_EXAMPLE.replace(" returns_twice", ""),
    good=_EXAMPLE,
    fix="Adds the attribute. Safe for `returns_twice`, which only holds the optimiser back. The "
    "others depend on the release, or on how the rest of the function is written.",
)

_OLDER_PRESPLIT = '"coroutine.presplit"'
_REMOVED_BY_SPLITTING = ("suspend", "save", "size", "align", "end")
_GPUS = ("spir", "amdgcn", "r600", "nvptx", "dxil", "air")
_SPIR_CONVENTIONS = {conventions.CONVENTIONS[name].number for name in ("spir_func", "spir_kernel")}
_BARRIER = lazy.regex(
    r"_Z[0-9]+(?:(?:work_group_|sub_group_)?barrier[ji].*|__spirv_ControlBarrier.*"
    r"|__sync(?:threads|warp).*)"
    r"|(?:work_group_|sub_group_)barrier|__spirv_ControlBarrier|__syncthreads(?:_and|_or|_count)?"
    r"|__syncwarp|__kmpc_(?:aligned_barrier|barrier_simple_(?:spmd|generic))"
    r"|air\.(?:wg|simdgroup)\.barrier|dx\.op\.barrier"
)
"""Those of OpenCL, SPIR-V, CUDA, OpenMP, Metal and DirectX."""
_BARRIER_INTRINSIC = lazy.regex(r"@llvm\.(?:nvvm\.bar(?:rier|\.)|amdgcn\.s\.barrier)")
_BARRIER_ASSEMBLY = lazy.regex(r"\b(?:bar(?:rier)?(?:\.cta|\.warp)?\.sync|s_barrier)\b")
_NOT_COPIED = frozenset({"convergent", "noduplicate"})


@function_check(MISSING_ATTRIBUTE, when=coroutine_calls)
def coroutines(function: Function) -> Findings:
    """LLVM marks a coroutine itself if it starts with `llvm.coro.id.retcon` or `.async`."""
    calls, header = coroutine_calls(function), as_kind(function.header, ast.FunctionHeader)
    if header is None or not any(name.startswith(_REMOVED_BY_SPLITTING) for name in calls):
        return
    if not _lacks(function.module, header, "presplitcoroutine", _OLDER_PRESPLIT):
        return
    is_keyword = function.module.release in features.PRESPLIT_ATTRIBUTE
    word = "presplitcoroutine" if is_keyword else f'{_OLDER_PRESPLIT}="0"'
    for call in calls.get("id", ()):
        # Splitting lists the parts in the last argument, and the call may then be inlined.
        if call.node.arguments and is_null(call.node.arguments[-1].value):
            message = f"`{function.name}` is a coroutine but is not `{word}`, "
            message += "so LLVM never splits it, and fails when it generates code"
            finding = _finding(call, header, word, message)
            yield finding._replace(releases=features.PRESPLIT_BY_FRONT_END)


@function_check(MISSING_ATTRIBUTE, when=calls_by_name)
def second_returns(function: Function) -> Findings:
    module = function.module
    for call in calls_of(function, c_library.RETURNS_TWICE):
        callee = module.find(call.callee_name, ast.FunctionHeader)
        if callee and callee.node.is_declaration and _both_lack(call, callee, "returns_twice"):
            message = f"`{call.callee_name}` is not `returns_twice`, so LLVM may inline its caller "
            message += "or reuse stack slots that the second return needs"
            fixes = partial(_adding, callee, "returns_twice", safe=True)
            yield _finding(call, callee, "returns_twice", message)._replace(fixes=fixes)


@function_check(MISSING_ATTRIBUTE, when=calls_by_name)
def constrained_arithmetic(function: Function) -> Findings:
    header = as_kind(function.header, ast.FunctionHeader)
    for name, calls in calls_by_name(function).items():
        if name.startswith("@llvm.experimental.constrained."):
            if header and _lacks(function.module, header, "strictfp"):
                message = f"`{function.name}` uses constrained intrinsics but is not `strictfp`, "
                message += "so what LLVM inlines into it ignores the rounding mode and exceptions"
                yield _finding(calls[0], header, "strictfp", message)
            return


@function_check(MISSING_ATTRIBUTE, when=calls_by_name)
def barriers(function: Function) -> Findings:
    module = function.module
    harm = "but is not `convergent`, so LLVM may copy the call into both arms of a branch, "
    harm += "where threads wait for each other for ever"
    target = _target(module)
    if target == "cpu" and not _has_gpu_convention(function.header):
        return
    for name, calls in calls_by_name(function).items():
        if not name:
            for call in filter(_is_barrier_assembly, calls):
                if _lacks(module, call, *_NOT_COPIED):
                    yield _finding(call, call, "convergent", f"this is a barrier {harm}")
            continue
        is_barrier = _is_barrier(name) or (name == "@barrier" and target is not None)
        callee = module.find(name, ast.FunctionHeader) if is_barrier or target == "gpu" else None
        if callee is None or not _lacks(module, callee, *_NOT_COPIED, "alwaysinline"):
            continue
        if is_barrier if callee.node.is_declaration else _holds_barrier(module, name):
            what = "is" if is_barrier else "holds"
            for call in calls:
                if _lacks(module, call, *_NOT_COPIED):
                    yield _finding(call, callee, "convergent", f"`{name}` {what} a barrier {harm}")
                elif _lacks(module, call, "noduplicate"):
                    message = f"this call is `convergent` but `{name}` is not, "
                    message += "so InstCombine removes the attribute from the call"
                    finding = _finding(call, callee, "convergent", message)
                    yield finding._replace(severity=Severity.HINT)


@derived
def _target(module: Module) -> str | None:
    return ("gpu" if module.triple.startswith(_GPUS) else "cpu") if module.triple else None


def _has_gpu_convention(header: Statement) -> bool:
    convention = getattr(header.node, "convention", None)
    return convention is not None and convention.number in _SPIR_CONVENTIONS


@lru_cache(maxsize=4096)
def _is_barrier(name: str) -> bool:
    return _BARRIER.fullmatch(names.bare(name)) is not None


def _is_barrier_assembly(call: Call) -> bool:
    callee = call.node.callee
    return isinstance(callee, ast.InlineAsm) and bool(_BARRIER_ASSEMBLY.search(call[callee.code]))


@derived
def _holds_barrier(module: Module, name: str) -> bool:
    """Whether a function's own body calls one that is marked, or that LLVM marks itself."""
    function = function_named(module, name)
    return function is not None and any(
        _BARRIER_INTRINSIC.match(called)
        or (
            (_is_barrier(called) if called else _is_barrier_assembly(call))
            and "convergent" in contracts.of_call(call).properties
        )
        for called, calls in calls_by_name(function).items()
        for call in calls
    )


def _both_lack(call: Call, callee: Header, name: str) -> bool:
    return _lacks(call.module, call, name) and _lacks(call.module, callee, name)


def _lacks(module: Module, owner: Statement[attributes.Owner], *wanted: str) -> bool:
    """Whether it surely has none of them: a misspelt attribute or a missing group may be one."""
    own = attributes.function_attributes(module, owner)
    is_known = own.complete and all(map(module.lookup, attributes.group_names(owner)))
    return is_known and own.names.isdisjoint(wanted)


def _finding(call: Call, owner: Header | Call, word: str, message: str) -> Finding:
    node = owner.node
    related = []
    if isinstance(node, ast.FunctionHeader):
        related.append(Related(owner.span(node.name), f"`{word}` belongs here"))
    place = call.span(call.node.callee)
    return MISSING_ATTRIBUTE.at(
        place, message, related=related, fixes=partial(_adding, owner, word)
    )


def _adding(owner: Header | Call, word: str, safe: bool = False) -> Iterator[Fix]:
    node = owner.node
    if isinstance(node, ast.Call):
        title, end = f"Add `{word}`", node.argument_list.end
    else:
        title = f"Add `{word}` to `{owner[node.name]}`"
        before = [node.parameter_list, *node.modifiers, *filter(None, [node.space])]
        end = max(part.end for part in before)
    yield Fix(title, [Edit(owner.span(ast.between(end, end)), f" {word}")], safe)
