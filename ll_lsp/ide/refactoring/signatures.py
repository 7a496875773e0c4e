"""Changes a function's parameters or convention, together with every call."""

import re
from collections.abc import Iterator
from typing import NamedTuple, cast

from ll_lsp.edit import edits
from ll_lsp.edit.changes import Change, Edit, Removal
from ll_lsp.edit.naming import fresh_name
from ll_lsp.edit.printing import disjoint
from ll_lsp.edit.refusal import Refusal
from ll_lsp.edit.respelling import in_declaration
from ll_lsp.llvm import conventions
from ll_lsp.llvm.types import FunctionType, PointerType, Type
from ll_lsp.model import attributes
from ll_lsp.model.bodies import function_of
from ll_lsp.model.function import Instruction
from ll_lsp.model.mentions import Symbol, occurrences
from ll_lsp.model.module import Module
from ll_lsp.model.operands import Header
from ll_lsp.rules.calls.convention import set_convention
from ll_lsp.syntax import ast, names
from ll_lsp.syntax.chunks import Chunk, per_chunk
from ll_lsp.syntax.statement import Statement

Call = Instruction[ast.Call]

_KEEPERS = ("@llvm.used", "@llvm.compiler.used", "@llvm.global.annotations")
_USE_LIST_ORDER = re.compile(r"\n[ \t]*uselistorder")
_INTERRUPT = conventions.CONVENTIONS["x86_intrcc"].number


class Uses(NamedTuple):
    calls: list[Call]
    listings: list[tuple[Statement[ast.Node], ast.GlobalRef]]
    """Where it is named by something that never calls it, such as metadata."""


def name_of(header: Header) -> str:
    return header[header.node.name]


def all_uses(module: Module, header: Header) -> Uses:
    """Refuses unless every call can be found and changed. Broken statements are passed over."""
    name, function = name_of(header), function_of(module, header)
    if names.bare(name).startswith("llvm."):
        raise Refusal(f"`{name}` is an intrinsic")
    uses = Uses([], [])
    for _, user, node, defines, _ in occurrences(module, Symbol(name)):
        if defines or not isinstance(node, ast.GlobalRef):
            continue
        root = user.node
        if isinstance(root, ast.Call) and root.callee is node:
            uses.calls.append(cast(Call, user))
        elif isinstance(root, ast.MetadataDefinition) or (
            isinstance(root, ast.Variable) and user[root.name] in _KEEPERS
        ):
            uses.listings.append((user, node))
        elif all(address.function is not node for address in user.form.all(ast.BlockAddress)):
            raise Refusal(f"the address of `{name}` is taken, so some calls may be out of sight")
    for call in (*uses.calls, *(function.all(ast.Call) if function else ())):
        if call.node.tail and call.node.tail.text == "musttail":
            raise Refusal(f"a `musttail` call ties `{name}` to another function")
    return uses


def uses_to_retype(module: Module, header: Header) -> Uses:
    """Like `all_uses`, for a change to the parameters."""
    node, name = header.node, name_of(header)
    uses = all_uses(module, header)
    if any(call.node.signature is not node.signature for call in uses.calls):
        raise Refusal(f"a call disagrees with the type of `{name}`: mend that first")
    if (node.convention and node.convention.number == _INTERRUPT) or any(
        attributes.find(parameter.attributes, word)
        for parameter in node.parameters
        for word in ("inalloca", "preallocated")
    ):
        raise Refusal(f"the way in which `{name}` is called fixes its parameters")
    if "naked" in attributes.function_attributes(module, header):
        raise Refusal(f"`{name}` is `naked`, so only its assembly knows its parameters")
    if any(map(_orders_uses, module.chunks)):
        raise Refusal("the module's `uselistorder` directives would no longer fit")
    return uses


@per_chunk
def _orders_uses(chunk: Chunk) -> bool:
    return _USE_LIST_ORDER.search(chunk.text) is not None


def with_convention(module: Module, header: Header, number: int) -> list[Edit]:
    changed: list[Header | Call] = [header, *all_uses(module, header).calls]
    return disjoint(
        set_convention(statement, number)
        for statement in changed
        if (statement.node.convention.number if statement.node.convention else 0) != number
    )


def with_parameter(
    module: Module, header: Header, type_: Type, name: str | None, threaded: bool
) -> list[Edit]:
    """Adds a last parameter. A caller passes its own new one if it has one, and else `poison`."""
    changed = {name_of(header): (header, uses_to_retype(module, header))}
    if threaded:
        _add_callers(module, changed)
    own_names = {}
    for key, (each, _) in changed.items():
        if function := function_of(module, each):
            is_given = name is not None and each is header
            own_names[key] = name if is_given else fresh_name(function, name or "%extra", "")
    found: list[Edit] = []
    for key, (each, uses) in changed.items():
        node, count = each.node, len(each.node.parameters)
        parameter = f"{type_} {own_names.get(key, '')}".rstrip()
        found.append(_inserted(each, node.parameter_list, count, parameter))
        for call in uses.calls:
            value = own_names.get(call.block.function.name) or edits.filler(module, type_)
            found.append(_inserted(call, call.node.argument_list, count, f"{type_} {value}"))
        found += _retyped(node, uses, (*node.signature.parameters, type_))
    return disjoint(found)


def _add_callers(module: Module, changed: dict[str, tuple[Header, Uses]]) -> None:
    """All the way up, short of `@main` and of functions whose parameters cannot change."""
    pending, seen = list(changed), {*changed, "@main"}
    while pending:
        for call in changed[pending.pop()][1].calls:
            name = call.block.function.name
            if name not in seen and (caller := module.find(name, ast.FunctionHeader)):
                seen.add(name)
                try:
                    changed[name] = caller, uses_to_retype(module, caller)
                except Refusal:
                    continue
                pending.append(name)


def _inserted(
    statement: Statement[ast.Node], items: ast.ParameterList | ast.ArgumentList, at: int, text: str
) -> Edit:
    if at:
        return Edit(statement.span(items.items[at - 1]).after, f", {text}")
    opening = statement.span(ast.between(items.start, items.start + 1))
    return Edit(opening.after, f"{text}, " if items.items or items.ellipsis else text)


def _retyped(node: ast.FunctionHeader, uses: Uses, parameters: tuple[Type, ...]) -> Iterator[Edit]:
    """Wherever the function's type is spelled out."""
    signature = FunctionType(node.signature.result, parameters, node.signature.variadic)
    for call in uses.calls:
        if isinstance(call.node.type_ref.type, FunctionType):
            yield Edit(call.span(call.node.type_ref), str(signature))
    for user, ref in uses.listings:
        if ref.type_ref and isinstance(ref.type, PointerType) and ref.type.pointee:
            yield Edit(user.span(ref.type_ref), str(PointerType(ref.type.space, signature)))


def without_parameter(module: Module, header: Header, index: int) -> list[Change]:
    """Its uses in the body become `poison`."""
    node, uses = header.node, uses_to_remove(module, header, index)
    parameter = node.parameters[index]
    found: list[Edit] = [*_removed(header, node.parameter_list, index)]
    for call in uses.calls:
        found += _removed(call, call.node.argument_list, index)
    kept = node.signature.parameters[:index] + node.signature.parameters[index + 1 :]
    found += _retyped(node, uses, kept)
    filler = edits.filler(module, parameter.type_ref.type) or "undef"
    if function := function_of(module, header):
        return [*found, Removal(function, function.arguments[index], filler)]
    return [*found, *in_declaration(header, parameter_name(header, index), None)]


def uses_to_remove(module: Module, header: Header, index: int) -> Uses:
    """Like `uses_to_retype`, for the removal of one parameter."""
    uses, parameter = uses_to_retype(module, header), header.node.parameters[index]
    owners: list[Header | Call] = [header, *uses.calls]
    if any("allocsize" in attributes.function_attributes(module, owner) for owner in owners) or any(
        attachment.kind.text == "!callback" for attachment in header.node.attachments
    ):
        raise Refusal("`allocsize` or `!callback` refers to the parameters by position")
    function = function_of(module, header)
    if (function and parameter_name(header, index) in function.uses) and (
        attributes.find(parameter.attributes, "swifterror")
        or edits.filler(module, parameter.type_ref.type) is None
    ):
        raise Refusal("no constant can stand in for this parameter")
    return uses


def parameter_name(header: Header, index: int) -> str:
    """As written, or else the number that it takes."""
    name, following = "", 0
    for parameter in header.node.parameters[: index + 1]:
        name = header[parameter.name] if parameter.name else f"%{following}"
        following = int(name[1:]) + 1 if names.is_numbered(name) else following
    return name


def _removed(
    statement: Statement[ast.Node], items: ast.ParameterList | ast.ArgumentList, index: int
) -> list[Edit]:
    written: list[ast.Node] = [*items.items, *filter(None, [items.ellipsis])]
    return edits.remove_items(statement, written, [written[index]])
