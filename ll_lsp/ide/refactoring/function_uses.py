"""Finds every use of a function whose signature is to change, or says why it cannot change."""

from collections.abc import Callable
from typing import NamedTuple, cast

from ll_lsp import lazy
from ll_lsp.analysis.call_mismatches import convention_of
from ll_lsp.analysis.interfaces import of_header
from ll_lsp.edit import Refusal, edits
from ll_lsp.edit.linked_files import HERE, LinkedFiles
from ll_lsp.llvm import conventions
from ll_lsp.model import Header, Instruction, Module, attributes, function_of
from ll_lsp.model.calls import is_musttail
from ll_lsp.model.mentions import Symbol, occurrences
from ll_lsp.store.outline import key_of
from ll_lsp.syntax import Chunk, Statement, ast, names, per_chunk

Call = Instruction[ast.Call]

_KEEPERS = ("@llvm.used", "@llvm.compiler.used", "@llvm.global.annotations")
_USE_LIST_ORDER = lazy.regex(r"\n[ \t]*uselistorder")
_INTERRUPT = conventions.CONVENTIONS["x86_intrcc"].number


class Uses(NamedTuple):
    calls: list[Call]
    listings: list[tuple[Statement, ast.GlobalRef]]
    """Where it is named by something that never calls it, such as metadata."""
    is_in_broken_statement: bool


class Namesake(NamedTuple):
    """A function as one of the linked files has it."""

    file: str
    module: Module
    header: Header
    uses: Uses


Check = Callable[[Module, Header], Uses]


def namesakes(
    files: LinkedFiles, file: str, module: Module, header: Header, check: Check, retypes: bool
) -> list[Namesake]:
    """The function itself, and then the same in each linked file. Refuses if `check` does for any.

    With `retypes`, all must have the same type.
    """
    name = key_of(header)
    found = [_checked(file, module, header, check)]
    reach = files.reach(file, module, name)
    if not reach.is_known:
        raise Refusal("the linked files are still being indexed: try again in a moment")
    for other in reach.linked:
        for part in files.document(other).modules:
            entity = part.lookup(name)
            if entity is None:
                continue
            twin = part.find(name, ast.FunctionHeader)
            if twin is None:
                fault = "does not parse" if part.find(name, ast.Broken) else "is not a function"
                raise _refusal_in(other, f"`{name}` {fault}")
            if twin.node.linkage in ("internal", "private"):
                continue
            ours, theirs = of_header(module, header.node), of_header(part, twin.node)
            if retypes and not ours.has_type_of(theirs):
                raise _refusal_in(other, f"`{name}` has another type: mend that first")
            found.append(_checked(other, part, twin, check))
    return found


def _checked(file: str, module: Module, header: Header, check: Check) -> Namesake:
    try:
        uses = check(module, header)
    except Refusal as refusal:
        raise _refusal_in(file, str(refusal)) from None
    # In the file at hand, the user sees such a statement and may be typing it.
    if uses.is_in_broken_statement and file != HERE:
        raise _refusal_in(file, f"a statement that uses `{key_of(header)}` does not parse")
    return Namesake(file, module, header, uses)


def _refusal_in(file: str, reason: str) -> Refusal:
    return Refusal(reason if file == HERE else f"in {file}, {reason}")


def all_uses(module: Module, header: Header) -> Uses:
    """Refuses unless every call can be found and changed. Broken statements are passed over."""
    name, function = key_of(header), function_of(module, header)
    if names.bare(name).startswith("llvm."):
        raise Refusal(f"`{name}` is an intrinsic")
    uses = Uses([], [], False)
    for _, user, node, defines, _ in occurrences(module, Symbol(name)):
        if isinstance(user.node, ast.Broken):
            uses = uses._replace(is_in_broken_statement=True)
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
        if is_musttail(call.node):
            raise Refusal(f"a `musttail` call ties `{name}` to another function")
    return uses


def uses_to_change_convention(module: Module, header: Header, number: int) -> Uses:
    """Like `all_uses`, for a change to that convention."""
    if header.node.signature.variadic and number != conventions.C:
        word = conventions.spelling(number)
        raise Refusal(f"`{key_of(header)}` is variadic, which rules out `{word}`")
    return all_uses(module, header)


def uses_to_retype(module: Module, header: Header) -> Uses:
    """Like `all_uses`, for a change to the parameters."""
    node, name = header.node, key_of(header)
    uses = all_uses(module, header)
    if any(call.node.signature is not node.signature for call in uses.calls):
        raise Refusal(f"a call disagrees with the type of `{name}`: mend that first")
    if convention_of(node) == _INTERRUPT or any(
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


def uses_to_remove(module: Module, header: Header, index: int) -> Uses:
    """Like `uses_to_retype`, for the removal of one parameter."""
    uses, parameter = uses_to_retype(module, header), header.node.parameters[index]
    owners: list[Header | Call] = [header, *uses.calls]
    has_allocsize = any("allocsize" in attributes.function_attributes(module, o) for o in owners)
    if has_allocsize or any(each.kind.text == "!callback" for each in header.node.attachments):
        raise Refusal("`allocsize` or `!callback` refers to the parameters by position")
    function = function_of(module, header)
    if (function and parameter_name(header, index) in function.uses) and (
        attributes.find(parameter.attributes, "swifterror")
        or edits.filler(module, parameter.type_ref.type) is None
    ):
        raise Refusal("no constant can stand in for this parameter")
    return uses


def parameter_name(header: Header, index: int) -> str:
    """A parameter's written name, or else the number that it takes."""
    name, following = "", 0
    for parameter in header.node.parameters[: index + 1]:
        name = header[parameter.name] if parameter.name else f"%{following}"
        following = int(name[1:]) + 1 if names.is_numbered(name) else following
    return name
