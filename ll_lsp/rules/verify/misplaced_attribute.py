"""Attributes in places where they have no meaning.

Mirrors `LLParser::parseFnAttributeValuePairs`, and `Verifier::verifyFunctionAttrs`, `visitFunction`
and `visitCallBase`.
"""

from collections.abc import Iterator

from ll_lsp.checking import (
    Findings,
    Rule,
    Severity,
    form_check,
    instruction_check,
    statement_check,
)
from ll_lsp.checking.attributes import (
    Fault,
    function_attribute_check,
    removal,
    remove,
)
from ll_lsp.llvm import ALL, features
from ll_lsp.llvm.attributes import ATTRIBUTES, AttrPosition
from ll_lsp.model import Instruction, Module
from ll_lsp.model import attributes as written
from ll_lsp.model.attribute_sites import Site, is_verified_call, sites
from ll_lsp.model.attributes import AttributeSet, function_attributes
from ll_lsp.model.intrinsic_calls import INTRINSIC_PREFIX, has_fixed_attributes, intrinsic_call
from ll_lsp.syntax import Form, Statement, ast

MISPLACED_ATTRIBUTE = Rule(
    "misplaced-attribute",
    Severity.ERROR,
    "Reports an attribute in a place where it cannot stand.",
    why="Each attribute is for functions, parameters or results, and a few are only for calls or "
    "only for intrinsics. LLVM rejects the module.",
    bad="declare void @f(ptr nounwind)",
    good="declare void @f(ptr) nounwind",
    fix="Removes the attribute. Unsafe: it may have been meant for another place.",
)

_CALLS_ONLY = {"builtin": ALL, '"aarch64_zt0_undef"': features.ZT0_UNDEF}


@form_check(MISPLACED_ATTRIBUTE, on=Form)
def wrong_places(module: Module, form: Form) -> Findings:
    for site in sites(form):
        for attribute in site.attributes:
            if problem := _problem(form, site, attribute):
                yield MISPLACED_ATTRIBUTE.at(attribute, problem, fixes=removal(form, attribute))
            elif isinstance(attribute, ast.Attribute) and attribute.name in ATTRIBUTES:
                info = ATTRIBUTES[attribute.name]
                allowed = info.places[site.position]
                if module.release in info.releases - allowed:
                    message = f"`{info.name}` on a {site.position.value} needs LLVM {min(allowed)}"
                    releases = info.releases - allowed
                    yield MISPLACED_ATTRIBUTE.at(attribute, message, releases=releases)
    if isinstance(form.node, ast.AttributeGroup) and not form.node.attributes:
        yield MISPLACED_ATTRIBUTE.at(form.node.name, "an attribute group cannot be empty")


def _problem(form: Form, site: Site, attribute: ast.Node) -> str | None:
    if isinstance(attribute, ast.GroupRef):
        if isinstance(form.node, ast.AttributeGroup):
            return "an attribute group cannot include another"
        if site.position is not AttrPosition.FUNCTION:
            return f"an attribute group is for functions and calls, not for a {site.position.value}"
    elif isinstance(attribute, ast.Attribute) and attribute.name in ATTRIBUTES:
        if attribute.name == "builtin" and isinstance(form.node, ast.FunctionHeader):
            return "`builtin` is for calls, not for the function itself"
        if attribute.name in site.keywords:
            return None
        places = [at for at, releases in ATTRIBUTES[attribute.name].places.items() if releases]
        if site.position not in places:
            right = " or ".join(f"a {place.value}" for place in places)
            return f"`{attribute.name}` is for {right}, not for a {site.position.value}"
    return None


@function_attribute_check(MISPLACED_ATTRIBUTE)
def _calls_or_functions_only(module: Module, attributes: AttributeSet) -> Iterator[Fault]:
    if isinstance(attributes.owner, ast.FunctionHeader):
        for name, releases in _CALLS_ONLY.items():
            found = attributes.by_name.get(name)
            # A `builtin` outside a group does not even parse, and is reported above.
            if found and not (name == "builtin" and found in attributes.owner.attributes):
                message = f"`{name}` is for calls, not for the function itself"
                yield Fault(found, message, releases, remove)
    elif attributes.owner and (found := attributes.keyword("align")):
        yield Fault(found, "`align` is for the function itself, not for a call", fixes=remove)


@instruction_check(
    MISPLACED_ATTRIBUTE, on=ast.Call, when=lambda call: call.attributes and is_verified_call(call)
)
def promises_about_the_callee(call: Instruction[ast.Call]) -> Findings:
    attributes = call.function_attributes.by_name
    if "speculatable" in attributes and not _may_be_speculatable(call):
        message = "a call can be `speculatable` only if the function that it names is"
        yield from _at_attribute(call, attributes["speculatable"], message)
    if "preallocated" in attributes and call.callee_name != "@llvm.call.preallocated.arg":
        message = "only a call of `@llvm.call.preallocated.arg` can itself be `preallocated`"
        yield from _at_attribute(call, attributes["preallocated"], message)


def _at_attribute(call: Instruction[ast.Call], attribute: ast.Node, message: str) -> Findings:
    if attribute in call.node.attributes:
        yield MISPLACED_ATTRIBUTE.at(attribute, message, fixes=removal(call.form, attribute))
    else:
        yield MISPLACED_ATTRIBUTE.at(call.node.callee, message)


def _may_be_speculatable(call: Instruction[ast.Call]) -> bool:
    if known := intrinsic_call(call):
        return "speculatable" in known.intrinsic.properties
    module, name = call.module, call.callee_name
    if not name:
        origin = call.function.defining(call, call.node.callee, ast.Cast)
        return origin is not None or isinstance(call.node.callee, ast.ConstantExpression)
    header = module.find(name, ast.FunctionHeader)
    if header is None:
        return module.find(name, ast.Global) is None
    attributes = function_attributes(module, header)
    return "speculatable" in attributes or not attributes.complete


def _has_intrinsic_attributes(node: ast.Call | ast.FunctionHeader) -> bool:
    lists = (item.attributes for item in written.carriers(node))
    return any(written.find(each, "immarg") or written.find(each, "elementtype") for each in lists)


@statement_check(MISPLACED_ATTRIBUTE, on=ast.FunctionHeader, when=_has_intrinsic_attributes)
def on_parameters(module: Module, header: Statement[ast.FunctionHeader], _: ast.Node) -> Findings:
    if has_fixed_attributes(module, header):
        return
    is_intrinsic = header[header.node.name].startswith(INTRINSIC_PREFIX)
    for parameter in header.node.parameters:
        if found := written.find(parameter.attributes, "elementtype"):
            message = "`elementtype` is for the arguments of a call, not for parameters"
        elif (found := written.find(parameter.attributes, "immarg")) and not is_intrinsic:
            message = "only an intrinsic's parameters can be `immarg`"
        else:
            continue
        yield MISPLACED_ATTRIBUTE.at(found, message, fixes=removal(header.form, found))


@instruction_check(
    MISPLACED_ATTRIBUTE,
    on=ast.Call,
    when=lambda c: is_verified_call(c) and _has_intrinsic_attributes(c),
)
def on_arguments(call: Instruction[ast.Call]) -> Findings:
    node, is_intrinsic = call.node, call.callee_name.startswith(INTRINSIC_PREFIX)
    takes_types = is_intrinsic or isinstance(node.callee, ast.InlineAsm)
    for position, argument in enumerate(node.arguments[: len(node.signature.parameters)]):
        if (found := written.find(argument.attributes, "elementtype")) and not takes_types:
            message = "`elementtype` is only for the arguments of intrinsics and inline assembly"
        elif (found := written.find(argument.attributes, "immarg")) and not (
            is_intrinsic and _is_immediate(call, position)
        ):
            message = "an argument can be `immarg` only if the intrinsic's parameter is"
        else:
            continue
        yield MISPLACED_ATTRIBUTE.at(found, message, fixes=removal(call.form, found))


def _is_immediate(call: Instruction[ast.Call], position: int) -> bool:
    """Whether the intrinsic's parameter is `immarg`, or that cannot be told."""
    if known := intrinsic_call(call):
        return known.is_upgraded or position in known.intrinsic.immediates
    header = call.module.find(call.callee_name, ast.FunctionHeader)
    if header is None or has_fixed_attributes(call.module, header):
        return True
    parameters = header.node.parameters[position : position + 1]
    return all(written.find(parameter.attributes, "immarg") for parameter in parameters)
