"""An argument whose type is not its parameter's."""

from collections.abc import Iterator
from functools import partial

from ll_lsp.analysis.call_mismatches import Kind
from ll_lsp.analysis.mismatched_calls import mismatched_calls
from ll_lsp.checking import Findings, Fix, Rule, Severity, function_check
from ll_lsp.checking.call_sites import WHEN_AN_ERROR, CallSite, example, mismatches_in
from ll_lsp.edit import Edit, casts
from ll_lsp.llvm.types import FloatType, IntType, PointerType, Type
from ll_lsp.model import Function, attributes
from ll_lsp.syntax import ast

ARGUMENT_TYPE = Rule(
    "argument-type",
    Severity.WARNING,
    "Reports an argument whose type is not its parameter's.",
    why="LLVM converts nothing at a call. The callee reads bits that were never set, or looks in "
    "another register." + WHEN_AN_ERROR,
    bad=example("declare ptr @malloc(i64)", "%m = call ptr @malloc(i32 %n)"),
    good=example(
        "declare ptr @malloc(i64)", "%size = zext i32 %n to i64\n  %m = call ptr @malloc(i64 %size)"
    ),
    fix="Inserts a cast. Unsafe: it guesses whether the value is signed.",
)


@function_check(ARGUMENT_TYPE, when=mismatched_calls)
def argument_types(function: Function) -> Findings:
    for site, mismatch in mismatches_in(function, Kind.ARGUMENT_TYPE):
        index = mismatch.position
        argument, parameter = site.call.node.arguments[index], site.header.parameters[index]
        expects = f"{site.parameter(index)} of {site.name} is `{parameter.type_ref.type}`"
        yield site.signature_finding(
            ARGUMENT_TYPE,
            argument.type_ref,
            f"{expects}, but this call passes `{argument.type_ref.type}`",
            "LLVM does not convert an argument, so this is undefined behaviour",
            site.note(parameter, expects),
            partial(_fixes, site, index),
        )


def _fixes(site: CallSite, index: int) -> Iterator[Fix]:
    if not site.can_retype:
        return
    call = site.call
    argument, parameter = call.node.arguments[index], site.header.parameters[index]
    source, target = argument.type_ref.type, parameter.type_ref.type
    definition = call.function.definition(call, argument.value)
    if _suits(argument.value, source, target) or (definition and definition.type is target):
        edit = Edit(call.span(argument), site.argument_text(index, call.text(argument.value)))
        yield Fix(f"Pass it as `{target}`", [edit, *site.retype()])
        return
    if attributes.find(parameter.attributes, "immarg"):
        return
    signed = any(attributes.find(a.attributes, "signext") for a in (argument, parameter))
    conversions = casts.converted_operands(call, argument.value, source, target, signed)
    for opcode, name, cast in conversions:
        edit = Edit(call.span(argument), site.argument_text(index, name))
        yield Fix(f"Convert it to `{target}` with `{opcode}`", [cast, edit, *site.retype()])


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
