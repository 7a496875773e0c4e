"""Types that cannot be built, and types that cannot be a parameter, a result or a value."""

from collections.abc import Iterator

from ll_lsp.checking import Finding, Findings, Fix, counted, form_check, show
from ll_lsp.checking.fixes.spelling import changes_to
from ll_lsp.edit import Edit
from ll_lsp.llvm import ALL, features, target_types, type_limits, types
from ll_lsp.model import Module
from ll_lsp.model.type_facts import is_opaque
from ll_lsp.rules.verify.invalid_type.rule import INVALID_TYPE
from ll_lsp.syntax import Form, ast

_TYPED = (ast.TypeRef, ast.Value, ast.Parameter, ast.Argument, ast.Instruction, ast.FunctionHeader)


@form_check(INVALID_TYPE, on=Form)
def written_types(module: Module, form: Form) -> Findings:
    """At most one finding for each written type: the first of those that hold."""
    findings: dict[object, Finding] = {}
    for finding in _faults(module, form):
        if module.release in finding.releases:
            findings.setdefault(finding.place, finding)
    return findings.values()


def _faults(module: Module, form: Form) -> Iterator[Finding]:
    voids, judged = [], set[ast.TypeRef]()
    for node in [node for node in form.nodes if isinstance(node, _TYPED)]:
        if isinstance(node, ast.TypeRef):
            if node.type is types.VOID:
                voids.append(node)
            elif node.parts or isinstance(node.type, types.IntType | types.TargetType):
                yield from _composition(module, node)
                judged.update(node.parts)
        elif isinstance(node, ast.Value):
            if node.type_ref and isinstance(node.type, types.FunctionType):
                yield _function_as_value(module, node.type_ref)
        elif isinstance(node, ast.Parameter | ast.Argument):
            yield from _parameter(module, node.type_ref, _is_whole_list(form, node))
        elif isinstance(node, ast.FunctionHeader):
            yield from _result(node.result)
            judged.add(node.result)
        elif isinstance(node, ast.Call):
            if node.type_ref.type is not node.signature:
                yield from _result(node.type_ref)
            judged.add(node.type_ref)
        elif isinstance(node, ast.Ret):
            judged.add(node.type_ref)
        elif isinstance(node, ast.Phi | ast.Load | ast.VaArg | ast.LandingPad):
            if isinstance(node.type_ref.type, types.FunctionType):
                yield _function_as_value(module, node.type_ref)
        elif isinstance(node, ast.Cast) and isinstance(node.to.type, types.FunctionType):
            yield _function_as_value(module, node.to)
    for void in voids:
        if void not in judged:
            yield INVALID_TYPE.at(void, "`void` has no values: only a function's result can be it")


def _composition(module: Module, ref: ast.TypeRef) -> Iterator[Finding]:
    type_ = ref.type
    if ref.starred:
        yield from _pointer(module, ref)
    elif isinstance(type_, types.IntType):
        if releases := type_limits.as_width(type_.bits):
            message = "an integer type has from 1 to 8,388,608 bits"
            yield INVALID_TYPE.at(ref, message, releases=releases)
    elif isinstance(type_, types.FunctionType):
        yield from _result(ref.parts[0])
        for part in ref.parts[1:]:
            yield from _parameter(module, part)
    elif isinstance(type_, types.TargetType):
        yield from _target(ref, type_)
    elif isinstance(type_, types.VectorType) and type_.count == 0:
        yield INVALID_TYPE.at(ref, "a vector needs at least one element")
    else:
        for part in ref.parts:
            if releases := type_limits.as_part(type_, part.type):
                yield INVALID_TYPE.at(part, _cannot_hold(type_, part.type), releases=releases)


def _cannot_hold(whole: types.Type, part: types.Type) -> str:
    if isinstance(whole, types.VectorType):
        return f"a vector holds integers, floats or pointers, not {show(part)}"
    kind = "an array" if isinstance(whole, types.ArrayType) else "a struct"
    return f"{kind} cannot hold {show(part)}"


def _pointer(module: Module, ref: ast.TypeRef) -> Iterator[Finding]:
    (pointee,) = ref.parts
    plain = ref.type.erased
    if isinstance(pointee.type, types.PointerType) and _is_written_ptr(pointee):
        message = "`ptr` takes no `*`: it points to anything, pointers included"
        releases = ALL
    else:
        message = f"nothing can point to {show(pointee.type)}"
        releases = type_limits.as_pointee(pointee.type)
        if module.typed_pointers and isinstance(plain, types.PointerType):
            plain = types.PointerType(plain.space, types.I8)
    if releases:
        yield INVALID_TYPE.at(ref, message, releases=releases, fixes=changes_to(ref, str(plain)))


def _is_written_ptr(ref: ast.TypeRef) -> bool:
    # A name that stands for a pointer takes one character of the form.
    return not ref.starred and ref.end - ref.start > 1


def _target(ref: ast.TypeRef, type_: types.TargetType) -> Iterator[Finding]:
    wanted = target_types.PARAMETER_COUNTS.get(type_.name)
    if wanted and wanted != (len(type_.types), len(type_.integers)):
        takes = f"{counted(wanted[0], 'type')} and {counted(wanted[1], 'integer')}"
        message = f"`{type_.name}` takes {takes}"
        yield INVALID_TYPE.at(ref, message, releases=features.TARGET_ARITY_CHECK)


def _result(ref: ast.TypeRef) -> Iterator[Finding]:
    if type_limits.as_result(ref.type):
        yield INVALID_TYPE.at(ref, f"a function cannot return {show(ref.type)}")


def _parameter(module: Module, ref: ast.TypeRef, is_alone: bool = False) -> Iterator[Finding]:
    if isinstance(ref.type, types.FunctionType):
        yield _function_as_value(module, ref)
    elif is_opaque(module, ref.type):
        message = f"{show(ref.type)} is opaque, so it cannot be passed by value"
        yield INVALID_TYPE.at(ref, message, releases=features.OPAQUE_VALUE_CHECK)
    elif ref.type is types.VOID:
        message = "a function cannot take `void`; `()` means no parameters"
        fixes = [Fix("Remove `void`", [Edit(ref, "")])] if is_alone else []
        yield INVALID_TYPE.at(ref, message, fixes=lambda: fixes)
    elif releases := type_limits.as_parameter(ref.type):
        yield INVALID_TYPE.at(ref, f"a function cannot take {show(ref.type)}", releases=releases)


def _is_whole_list(form: Form, node: ast.Parameter | ast.Argument) -> bool:
    """Whether a parameter is a bare type, and the only one."""
    header = form.node
    if not isinstance(header, ast.FunctionHeader) or header.parameter_list.ellipsis:
        return False
    return header.parameters == (node,) and node.end == node.type_ref.end


def _function_as_value(module: Module, ref: ast.TypeRef) -> Finding:
    pointer = "ptr" if module.release in features.OPAQUE_POINTERS else f"{ref.type}*"
    message = "a function is not a value: only a pointer to it is"
    return INVALID_TYPE.at(ref, message, fixes=changes_to(ref, pointer))
