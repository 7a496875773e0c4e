"""Makes a call's arguments, result and function type its callee's."""

from collections.abc import Iterator

from ll_lsp.analysis.call_mismatches import ABI_ATTRIBUTES, surplus_positions
from ll_lsp.checking.finding import Fix
from ll_lsp.edit import casts, edits, values
from ll_lsp.edit.changes import Edit, Renaming
from ll_lsp.edit.naming import fresh_name
from ll_lsp.llvm.types import VOID, FloatType, FunctionType, IntType, PointerType, Type
from ll_lsp.model import attributes
from ll_lsp.model.availability import normal_destination
from ll_lsp.model.bodies import function_of
from ll_lsp.model.function import Argument
from ll_lsp.model.module import Module, derived
from ll_lsp.rules.calls.site import Site
from ll_lsp.syntax import ast, names


def for_missing(site: Site) -> Iterator[Fix]:
    call, parameters = site.call.node, site.header.parameters
    missing = surplus_positions(len(parameters), len(call.arguments), lambda p, a: _fit(site, p, a))
    ranked = [_candidates(site, index) for index in missing]
    if not all(ranked) or not _can_retype(site):
        return
    choices = [[candidates[0] for candidates in ranked]]
    if len(missing) == 1:
        choices += [[name] for name in ranked[0][1:3]]
    choices.append([candidates[-1] for candidates in ranked])
    for choice in dict.fromkeys(map(tuple, choices)):
        changes = []
        for done, (index, value) in enumerate(zip(missing, choice, strict=True)):
            changes.append(
                _insert_argument(site, index - done, done, _argument(site, index, value))
            )
        passed = ", ".join(f"`{value}`" for value in choice)
        yield Fix(f"Pass {passed}", [*changes, *_retype(site)])


def _fit(site: Site, parameter_index: int, argument_index: int) -> float:
    parameter = site.header.parameters[parameter_index]
    argument = site.call.node.arguments[argument_index]
    named_alike = (
        parameter.name is not None
        and isinstance(argument.value, ast.LocalRef)
        and not names.is_numbered(site.call[argument.value])
        and site.callee.header[parameter.name] == site.call[argument.value]
    )
    return (parameter.type_ref.type.erased is argument.type_ref.type.erased) + named_alike / 4


def _candidates(site: Site, index: int) -> list[str]:
    """The like-named value, then those that the call does not pass yet, and a constant last."""
    call, parameter = site.call, site.header.parameters[index]
    type_ = parameter.type_ref.type
    if attributes.find(parameter.attributes, "immarg"):
        return ["false" if type_ is IntType(1) else "0"] if isinstance(type_, IntType) else []
    wanted = site.callee.header[parameter.name] if parameter.name else None
    wanted = None if wanted is None or names.is_numbered(wanted) else wanted
    passed = {call[ref] for ref in call.form.local_uses}
    ranked = sorted(
        values.in_scope(call, None, type_, [wanted] if wanted else []),
        key=lambda value: (
            value.name != wanted,
            value.name in passed,
            # A pass that gives the callee one more parameter has often given the caller one too.
            -value.index if isinstance(value, Argument) else 1,
        ),
    )
    filler = edits.filler(site.module, type_)
    return [value.name or "" for value in ranked] + ([filler] if filler else [])


def _argument(site: Site, index: int, value: str) -> str:
    parameter = site.header.parameters[index]
    return " ".join([str(parameter.type_ref.type), *_abi(site, parameter.attributes), value])


def _abi(site: Site, written: ast.Attributes) -> list[str]:
    kept = (a for a in written if isinstance(a, ast.Attribute) and a.name in ABI_ATTRIBUTES)
    return [site.callee.header.text(attribute) for attribute in kept]


def _insert_argument(site: Site, position: int, inserted: int, text: str) -> Edit:
    call, arguments = site.call, site.call.node.arguments
    if position < len(arguments):
        return Edit(call.span(arguments[position]).before, f"{text}, ")
    if arguments:
        return Edit(call.span(arguments[-1]).after, f", {text}")
    opening = call.node.argument_list.start + 1
    return Edit(call.span(ast.between(opening, opening)), f", {text}" if inserted else text)


def for_surplus(site: Site) -> Iterator[Fix]:
    call, parameters = site.call, site.header.parameters
    arguments = call.node.arguments
    surplus = surplus_positions(len(arguments), len(parameters), lambda a, p: _fit(site, p, a))
    plural = "s" if surplus[1:] else ""
    if _can_retype(site):
        removal = edits.remove_items(call, arguments, [arguments[index] for index in surplus])
        yield Fix(f"Drop the surplus argument{plural}", [*removal, *_retype(site)])
    if _can_change_callee(site):
        yield Fix(f"Add the parameter{plural} to {site.name}", _new_parameters(site, surplus))


def _can_change_callee(site: Site) -> bool:
    if site.callee.name.startswith("@llvm.") or site.call.node.signature.variadic:
        return False
    if isinstance(site.call.node.type_ref.type, FunctionType):
        return False
    # With typed pointers, every other use spells out the old type.
    if site.module.typed_pointers:
        return site.callee.direct and _mentions(site.module, site.callee.name) == 2
    return not site.callee_has_musttail_calls


@derived
def _mentions(module: Module, name: str) -> int:
    return sum(chunk.text.count(name) for chunk in module.all_chunks())


def _new_parameters(site: Site, positions: list[int]) -> Iterator[Edit]:
    call, header, parameters = site.call, site.callee.header, site.header.parameters
    body = function_of(site.module, header)
    taken: set[str] = set()
    for done, index in enumerate(positions):
        argument = call.node.arguments[index]
        abi = (
            a
            for a in argument.attributes
            if isinstance(a, ast.Attribute) and a.name in ABI_ATTRIBUTES
        )
        words = [str(argument.type_ref.type), *map(call.text, abi)]
        if body:
            base = call[argument.value] if isinstance(argument.value, ast.LocalRef) else "%0"
            words.append(fresh_name(body, "%extra" if names.is_numbered(base) else base, "", taken))
        text = " ".join(words)
        if index - done < len(parameters):
            yield Edit(header.span(parameters[index - done]).before, f"{text}, ")
        else:
            end = parameters[-1].end if parameters else site.header.parameter_list.start + 1
            yield Edit(
                header.span(ast.between(end, end)), f", {text}" if parameters or done else text
            )


def for_argument(site: Site, index: int) -> Iterator[Fix]:
    if not _can_retype(site):
        return
    call = site.call
    argument, parameter = call.node.arguments[index], site.header.parameters[index]
    source, target = argument.type_ref.type, parameter.type_ref.type
    definition = call.block.function.definition(call, argument.value)
    if _suits(argument.value, source, target) or (definition and definition.type is target):
        edit = Edit(call.span(argument), _argument(site, index, call.text(argument.value)))
        yield Fix(f"Pass it as `{target}`", [edit, *_retype(site)])
        return
    if attributes.find(parameter.attributes, "immarg"):
        return
    signed = any(attributes.find(a.attributes, "signext") for a in (argument, parameter))
    for opcode, name, cast in casts.converted_operands(
        call, argument.value, source, target, signed
    ):
        edit = Edit(call.span(argument), _argument(site, index, name))
        yield Fix(f"Convert it to `{target}` with `{opcode}`", [cast, edit, *_retype(site)])


def _suits(value: ast.Value, source: Type, target: Type) -> bool:
    """Whether a constant means the same when it is written with another type."""
    if isinstance(value, ast.Integer):
        return isinstance(target, IntType) and value.value.bit_length() < target.bits
    if isinstance(value, ast.Float):
        return isinstance(source, FloatType) and (source.name, str(target)) == ("float", "double")
    if isinstance(value, ast.Keyword) and value.text == "null":
        return isinstance(target, PointerType)
    if isinstance(value, ast.Keyword) and value.text in ("undef", "poison", "zeroinitializer"):
        return isinstance(target.scalar, IntType | FloatType | PointerType)
    return False


def for_result(site: Site) -> Iterator[Fix]:
    if not _can_retype(site):
        return
    call, function = site.call, site.call.block.function
    node = call.node
    source, target = site.header.signature.result, node.signature.result
    changes = [*_retype(site, result=True)]
    changes += [edits.remove_word(call.span(attribute)) for attribute in node.result_attributes]
    typed = [a for a in node.attachments if a.kind.text in ("!range", "!fpmath", "!nonnull")]
    changes += [Edit(call.span(attachment), "") for attachment in typed]
    changes += [edits.remove_word(call.span(flag)) for flag in node.flags]
    if abi := _abi(site, site.header.result_attributes):
        changes.insert(0, Edit(call.span(node.space or node.type_ref).before, " ".join(abi) + " "))
    uses = function.uses.get(call.name or "", [])
    title = f"Call it as returning `{source}`"
    if target is VOID and not node.result:
        name = fresh_name(function, "%unused", "")
        yield Fix(title, [Edit(call.span().before, f"{name} = "), *changes])
    elif source is VOID and not uses:
        yield Fix(title, [*changes, Renaming(function, call, None)])
    elif all(use.value.type is source for use in uses):
        yield Fix(title, changes)
    elif source is not VOID:
        for opcode in casts.casts_between(source, target):
            if cast := _cast_result(site, opcode):
                yield Fix(f"{title} and convert that with `{opcode}`", [*cast, *changes])


def _cast_result(site: Site, opcode: str) -> list[Edit]:
    call, function = site.call, site.call.block.function
    raw = fresh_name(function, call.name or "%", "raw")
    source, target = site.header.signature.result, call.node.signature.result
    line = f"{call.name} = {opcode} {source} {raw} to {target}"
    rename = (
        Edit(call.name_span, raw) if call.node.result else Edit(call.span().before, f"{raw} = ")
    )
    if not call.node.is_terminator:
        return [rename, edits.insert_after(call, line)]
    after = normal_destination(call)
    if after is None or after.phis or after.predecessors[1:] or names.is_numbered(call.name or ""):
        return []
    return [rename, edits.insert_at_start(after, line)] if after.instructions else []


def for_function_type(site: Site) -> Iterator[Fix]:
    if _can_retype(site):
        title = f"Call it as `{site.header.signature}`"
        yield Fix(title, _retype(site), safe=site.header.signature.variadic)


def _can_retype(site: Site) -> bool:
    """With typed pointers, a local or an alias that is called has a type of its own to keep."""
    callee = site.call.node.callee
    if site.is_musttail:
        return False
    if not site.module.typed_pointers or site.callee.direct:
        return True
    if isinstance(callee, ast.GlobalRef):
        alias = site.module.find(site.call[callee], ast.Alias)
        return alias is not None and alias.node.value_type is site.header.signature
    return isinstance(callee, ast.ConstantExpression)


def _retype(site: Site, result: bool = False) -> list[Edit]:
    """Gives the call the callee's function type; its result type only if `result` is set."""
    call, wanted = site.call, site.header.signature
    node = call.node
    returned = wanted.result if result else node.signature.result
    written: Type = returned
    if wanted.variadic or isinstance(node.type_ref.type, FunctionType):
        fits = len(node.arguments) >= len(wanted.parameters)
        own = node.signature if result and not fits else wanted
        written = FunctionType(returned, own.parameters, own.variadic)
        if not own.variadic and not result:
            written = returned
    changes = (
        [] if written is node.type_ref.type else [Edit(call.span(node.type_ref), str(written))]
    )
    if site.module.typed_pointers and isinstance(node.callee, ast.ConstantExpression):
        changes.append(Edit(call.span(node.callee), site.callee.name))
    return changes
