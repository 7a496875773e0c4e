"""Whole calls, to the module's functions and to intrinsics."""

from collections.abc import Iterator

from ll_lsp.analysis.call_mismatches import ABI_ATTRIBUTES
from ll_lsp.analysis.callees import behind_aliases
from ll_lsp.edit import Edit, edits, fresh_name
from ll_lsp.edit.printing import disjoint
from ll_lsp.ide.completion import values
from ll_lsp.ide.completion.context import Context
from ll_lsp.ide.completion.items import MAX_ITEMS, Blank, Item, Kind, Template, best, joined
from ll_lsp.ide.completion.overloads import undeclared
from ll_lsp.llvm import intrinsics, keywords, types
from ll_lsp.llvm.types import FunctionType, Type
from ll_lsp.model import Header, Module, as_kind, attributes, derived
from ll_lsp.model.availability import Value
from ll_lsp.syntax import Span, Statement, ast

_STRINGS = {
    ".fcmp": "oeq",
    ".icmp": "eq",
    ".constrained.": "round.dynamic",
    ".fptrunc.round": "round.tonearest",
}
"""By a part of an intrinsic's name: a string that its metadata argument can be."""


def is_wanted(context: Context) -> bool:
    """Whether the cursor is after `@` where a callee goes, or where an instruction starts."""
    function = context.cursor.function
    if context.typed[:1] != "@" or function is None or context.is_in_header:
        return False
    return context.is_before_callee or (context.is_at_start and "=" not in context.rest_of_line)


def items(context: Context) -> Iterator[Item]:
    if context.typed[:1] in ("%", "#", "$"):
        return
    module, in_scope, result = context.module, values.in_scope(context), _written_result(context)
    declared = best(context.typed, _function_names(module))
    callees = [(name, found) for name in declared if (found := callable_as(module, name))]
    for name, callee in sorted(callees, key=lambda pair: pair[1][0].result is not result):
        yield _call(context, in_scope, name, *callee)
    is_full = len(declared) == MAX_ITEMS and declared[-1].startswith(context.typed)
    if context.typed[:1] == "@" and not is_full:
        yield from _intrinsics(context, in_scope, result)


@derived
def _function_names(module: Module) -> list[str]:
    entities: list[Statement[ast.Global]] = [
        *module.entities(ast.FunctionHeader),
        *(a for a in module.entities(ast.Alias) if isinstance(a.node.value_type, FunctionType)),
    ]
    return list({entity[entity.node.name]: None for entity in entities})


def callable_as(module: Module, name: str) -> tuple[FunctionType, Header | None] | None:
    """The type of a function, an alias or an ifunc; and the function that it plainly stands for."""
    named = module.find(name, ast.Global)
    if header := as_kind(named and behind_aliases(module, named), ast.FunctionHeader):
        return header.node.signature, header
    written = named.node.value_type if named and isinstance(named.node, ast.Alias) else None
    return (written, None) if isinstance(written, FunctionType) else None


def _written_result(context: Context) -> Type | None:
    written = context.type_from(context.brackets[0].items[0]) if context.opcode else None
    return written.result if isinstance(written, FunctionType) else written


def _call(
    context: Context, usable: list[Value], name: str, signature: FunctionType, header: Header | None
) -> Item:
    item = Item(name, Kind.FUNCTION, str(signature))
    head, also = _head(context, signature, header)
    if context.rest_of_line.lstrip().startswith("("):
        return item._replace(template=(*head, name), also=also)
    unused, arguments = list(usable), []
    intrinsic = intrinsics.lookup(name[1:], context.module.release)
    for index, type_ in enumerate(signature.parameters):
        written = header.node.parameters[index].attributes if header else ()
        own = header.node.parameters[index].name if header else None
        wanted = header[own] if header and own else None
        value = values.stand_in(context, sorted(unused, key=lambda v: v.name != wanted), type_)
        if attributes.find(written, "immarg") or (intrinsic and index in intrinsic.immediates):
            value = _immediate(type_, intrinsic.ranges.get(index) if intrinsic else None)
        elif type_ is types.METADATA:
            value = _metadata(name, is_last=index == len(signature.parameters) - 1)
        unused = [each for each in unused if each.name != value]
        arguments.append((f"{type_} {values.abi(header, written) if header else ''}", Blank(value)))
    return item._replace(template=(*head, f"{name}(", *joined(arguments), ")"), also=also)


def _metadata(name: str, is_last: bool) -> str:
    if name.startswith("@llvm.experimental.constrained.") and is_last:
        return '!"fpexcept.strict"'
    return next((f'!"{word}"' for part, word in _STRINGS.items() if part in name), "!{}")


def _immediate(type_: Type, allowed: range | None) -> str:
    if type_ is types.I1:
        return "false"
    if not isinstance(type_, types.IntType):
        return "zeroinitializer"
    return str(allowed.start if allowed and 0 not in allowed else 0)


def _head(
    context: Context, signature: FunctionType, header: Header | None
) -> tuple[Template, tuple[Edit, ...]]:
    """What goes before the callee's name: in the choice itself, or in place of what is there."""
    text = str(signature if signature.variadic else signature.result)
    written = _written_head(context)
    kept = _promises(context, written.text, signature.result) if written else ""
    if header:
        node = header.node
        space = f"{header.text(node.space)} " if node.space else ""
        convention = f"{header.text(node.convention)} " if node.convention else ""
        text = convention + kept + values.abi(header, node.result_attributes) + space + text
    else:
        text = kept + text
    gives_value = signature.result is not types.VOID
    also: list[Edit] = []
    if context.has_result and not gives_value:
        after_equals = context.span(2, 2) if context.tokens[2:] else context.word
        also.append(Edit(context.span(0, 0).to(after_equals.before), ""))
    if context.opcode_index is None:
        assert context.cursor.function
        result: Template = ()
        if gives_value and not context.has_result:
            result = Blank(fresh_name(context.cursor.function, "%call", "")), " = "
        return (*result, f"call {text} "), tuple(also)
    if written is None:
        return (f"{text} ",), tuple(also)
    return (), (*also, *([Edit(written, text)] if written.text != text else []))


def _written_head(context: Context) -> Span | None:
    """What stands between a call's flags and its callee."""
    count = len(context.words)
    first = count if context.opcode_index is None else context.opcode_index + 1
    while first < count and context.words[first] in keywords.FLAGS:
        first += 1
    return context.span(first, count - 1) if first < count else None


def _promises(context: Context, head: str, result: Type) -> str:
    """The written attributes that are the caller's own. They may not suit another type."""
    written = _written_result(context)
    if result is types.VOID or (written or result) is not result:
        return ""
    call = context.parsed(f"call {head} {'' if written else result} @f()")
    if not isinstance(call.node, ast.Call):
        return ""
    return "".join(
        f"{call.text(attribute)} "
        for attribute in call.node.result_attributes
        if not (isinstance(attribute, ast.Attribute) and attribute.name in ABI_ATTRIBUTES)
    )


def _intrinsics(context: Context, in_scope: list[Value], result: Type | None) -> Iterator[Item]:
    """The intrinsics that are not declared yet. Choosing one declares it."""
    function = context.cursor.function
    assert function
    for name, signature, meaning in undeclared(context, result):
        line = f"declare {signature.result} {name}{_parameter_list(signature)}"
        if function.end:
            declaration = edits.insert_after(function.end, "", line)
        else:
            declaration = edits.insert_before(function.header, line, "")
        item = _call(context, in_scope, name, signature, None)
        yield item._replace(also=(*item.also, *disjoint([declaration])), documentation=meaning)


def is_declaring(context: Context) -> bool:
    """Whether the cursor is at the name of a declaration that has no parameters yet."""
    is_at_name = context.words[:1] == ["declare"] and context.is_before_callee
    return is_at_name and context.typed[:1] == "@" and "(" not in context.rest_of_line


def declarations(context: Context) -> Iterator[Item]:
    """The rest of an intrinsic's declaration."""
    written = context.span(1, len(context.words) - 1) if context.words[1:] else None
    for name, signature, meaning in undeclared(context, context.type_from(1)):
        text, result = name + _parameter_list(signature), str(signature.result)
        is_other = signature.result is not context.type_from(1)
        also = (Edit(written, result),) if written and is_other else ()
        template = (text if written else f"{result} {text}",)
        yield Item(name, Kind.FUNCTION, str(signature), meaning, template, also)


def _parameter_list(signature: FunctionType) -> str:
    return f"({', '.join([*map(str, signature.parameters), *['...'] * signature.variadic])})"
