"""Changes a function's parameters or convention, with every call, in all linked files."""

from collections.abc import Iterator
from functools import partial

from ll_lsp.analysis.call_mismatches import convention_of
from ll_lsp.analysis.interfaces import structs_in
from ll_lsp.edit import Change, Edit, Refusal, Removal, edits, fresh_name
from ll_lsp.edit.foreign_types import ForeignTypes
from ll_lsp.edit.headers import set_convention
from ll_lsp.edit.linked_files import HERE, LinkedChanges, LinkedFiles, counted
from ll_lsp.edit.respelling import in_declaration
from ll_lsp.ide.refactoring.function_uses import (
    Call,
    Namesake,
    Uses,
    namesakes,
    parameter_name,
    uses_to_change_convention,
    uses_to_remove,
    uses_to_retype,
)
from ll_lsp.llvm.types import FunctionType, PointerType, Type
from ll_lsp.model import Header, Module, function_of
from ll_lsp.store.outline import key_of
from ll_lsp.syntax import Statement, ast

_MAX_NOTICES = 3


def with_convention(
    files: LinkedFiles, module: Module, header: Header, number: int
) -> LinkedChanges:
    found, check = LinkedChanges(), partial(uses_to_change_convention, number=number)
    for each in namesakes(files, HERE, module, header, check, retypes=False):
        statements: list[Header | Call] = [each.header, *each.uses.calls]
        found.of(each.file).extend(
            set_convention(statement, number)
            for statement in statements
            if convention_of(statement.node) != number
        )
    return found


def with_parameter(
    files: LinkedFiles, module: Module, header: Header, type_: Type, name: str | None, thread: bool
) -> LinkedChanges:
    """Adds a last parameter. A caller passes its own new one if it has one, and else `poison`."""
    changed = namesakes(files, HERE, module, header, uses_to_retype, retypes=True)
    found = LinkedChanges(notices=_add_callers(files, changed) if thread else [])
    by_module: dict[Module, list[Namesake]] = {}
    for each in changed:
        by_module.setdefault(each.module, []).append(each)
    is_typed = any(part.typed_pointers for part in by_module)
    for part, functions in by_module.items():
        foreign = ForeignTypes(part, structs_in(module, type_), is_typed)
        own_type = foreign.local(type_)
        own_names = {}
        for each in functions:
            if function := function_of(part, each.header):
                given = name if each.header is header else None
                own_names[function.name] = given or fresh_name(function, name or "%extra", "")
        changes = found.of(functions[0].file)
        changes += foreign.definitions()
        for each in functions:
            changes += _appended(each, own_type, own_names)
    return found


def _appended(function: Namesake, type_: Type, own_names: dict[str, str]) -> Iterator[Edit]:
    """`own_names` has the new parameter's name for each definition that gains it."""
    _, module, header, uses = function
    node, count = header.node, len(header.node.parameters)
    parameter = f"{type_} {own_names.get(key_of(header), '')}".rstrip()
    yield _inserted(header, node.parameter_list, count, parameter)
    for call in uses.calls:
        value = own_names.get(call.function.name) or edits.filler(module, type_)
        yield _inserted(call, call.node.argument_list, count, f"{type_} {value}")
    yield from _retyped(node, uses, (*node.signature.parameters, type_))


def _add_callers(files: LinkedFiles, changed: list[Namesake]) -> list[str]:
    """Adds all callers' callers, short of `@main` and of functions with fixed parameters.

    Returns a notice for each place where it stops, `@main` aside.
    """
    seen = {(each.module, key_of(each.header)) for each in changed}
    notices = []
    for file, module, _, uses in changed:  # The list grows meanwhile.
        for call in uses.calls:
            name = call.function.name
            caller = module.find(name, ast.FunctionHeader)
            if (module, name) in seen or name == "@main" or caller is None:
                continue
            seen.add((module, name))
            try:
                twins = namesakes(files, file, module, caller, uses_to_retype, retypes=True)
            except Refusal as refusal:
                notices.append(f"Threading stops at `{name}`: {refusal}.")
                continue
            changed += [twins[0], *(twin for twin in twins if (twin.module, name) not in seen)]
            seen.update((twin.module, name) for twin in twins)
            if unlinked := files.reach(file, module, name).unlinked:
                where = counted(unlinked, "unlinked")
                notices.append(f"`{name}` gains the parameter too, but not in {where}.")
    notices = list(dict.fromkeys(notices))
    more = len(notices) - _MAX_NOTICES
    return notices[:_MAX_NOTICES] + [f"It stops in {more} more places."] * (more > 0)


def _inserted(
    statement: Statement, items: ast.ParameterList | ast.ArgumentList, at: int, text: str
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


def without_parameter(
    files: LinkedFiles, module: Module, header: Header, index: int
) -> LinkedChanges:
    """Removes a parameter. Its uses in the body become `poison`."""
    found, check = LinkedChanges(), partial(uses_to_remove, index=index)
    for each in namesakes(files, HERE, module, header, check, retypes=True):
        found.of(each.file).extend(_without(each, index))
    return found


def _without(namesake: Namesake, index: int) -> Iterator[Change]:
    _, module, header, uses = namesake
    node = header.node
    yield from _removed(header, node.parameter_list, index)
    for call in uses.calls:
        yield from _removed(call, call.node.argument_list, index)
    kept = node.signature.parameters[:index] + node.signature.parameters[index + 1 :]
    yield from _retyped(node, uses, kept)
    if function := function_of(module, header):
        filler = edits.filler(module, node.parameters[index].type_ref.type) or "undef"
        yield Removal(function, function.arguments[index], filler)
    else:
        yield from in_declaration(header, parameter_name(header, index), None)


def _removed(
    statement: Statement, items: ast.ParameterList | ast.ArgumentList, index: int
) -> list[Edit]:
    written: list[ast.Node] = [*items.items, *filter(None, [items.ellipsis])]
    return edits.remove_items(statement, written, [written[index]])
