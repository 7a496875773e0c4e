"""Arguments that do not fit a constant `printf` format."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from ll_lsp.analysis.strings import string_at
from ll_lsp.analysis.values import origin_of
from ll_lsp.checking import Findings, Fix, Rule, Severity, instruction_check
from ll_lsp.checking.when_run import defined_here, when_run
from ll_lsp.edit import Edit, edits, fresh_name
from ll_lsp.edit.casts import casts_between
from ll_lsp.llvm import c_library, types
from ll_lsp.model import Instruction, Module
from ll_lsp.model.calls import pointer_arguments
from ll_lsp.syntax import ast

FORMAT_MISMATCH = Rule(
    "format-mismatch",
    Severity.WARNING,
    "Reports arguments that do not fit the constant format of `printf` or one of its family.",
    why="A C compiler widens `float` to `double`, and narrow integers to `int`, before a variadic "
    "call. IR does not, so `printf` reads the wrong bits or the wrong register and prints garbage.",
    bad=r"""
        @format = private constant [4 x i8] c"%f\0A\00"
        declare i32 @printf(ptr, ...)

        define void @show(float %x) {
          call i32 (ptr, ...) @printf(ptr @format, float %x)
          ret void
        }
    """,
    good=r"""
        @format = private constant [4 x i8] c"%f\0A\00"
        declare i32 @printf(ptr, ...)

        define void @show(float %x) {
          %x.ext = fpext float %x to double
          call i32 (ptr, ...) @printf(ptr @format, double %x.ext)
          ret void
        }
    """,
    fix="Converts the argument to the type that the format reads. Unsafe: the format may be what "
    "is wrong.",
)

_OWN_CONVENTIONS = ("spir", "amdgcn", "r600", "nvptx", "avr", "msp430")
"""Targets whose `printf` takes `float` and vectors, or whose `int` is not 32 bits."""
_LONG_DOUBLES = (types.X86_FP80, types.FP128, types.PPC_FP128, types.DOUBLE, types.PTR)
"""Several targets pass one by its address."""
_OFFERED_CASTS = ("trunc", "zext", "sext", "fptrunc", "fpext", "sitofp")


class _Wanted(NamedTuple):
    text: str
    types: tuple[types.Type, ...]
    """The likeliest first."""


@instruction_check(FORMAT_MISMATCH, on=ast.Call, when=pointer_arguments)
def formats(call: Instruction[ast.Call]) -> Findings:
    position = c_library.FORMAT_POSITIONS.get(call.callee_name)
    if position is None or position >= len(call.node.arguments):
        return
    module, node = call.module, call.node
    callee = module.find(call.callee_name, ast.FunctionHeader)
    if not callee or not callee.node.is_declaration or module.triple.startswith(_OWN_CONVENTIONS):
        return
    if not callee.node.signature.variadic or len(callee.node.parameters) != position + 1:
        return
    address = origin_of(call, node.arguments[position].value)
    text = string_at(address)
    wanted = None if text is None else _conversions(module, text)
    if wanted is None:
        return
    report = partial(when_run, FORMAT_MISMATCH, call, left_by_compilers=False)
    related = defined_here(address.base)
    given = node.arguments[position + 1 :]
    for argument, conversion in zip(given, wanted, strict=False):
        actual, expected = argument.type_ref.type, conversion.types[0]
        if (types.PTR if isinstance(actual, types.PointerType) else actual) in conversion.types:
            continue
        what = "a pointer" if expected is types.PTR else f"`{expected}`"
        yield report(
            argument,
            f"`{conversion.text}` reads {what}, but this is `{actual}`",
            hint=_bits(module, actual) == _bits(module, expected) != 0,
            related=related,
            fixes=partial(_conversions_of, call, argument, conversion),
        )
    if len(given) < len(wanted):
        message = f"no argument is left for `{wanted[len(given)].text}`, so it prints garbage"
        yield report(node.argument_list, message, related=related)
    elif len(given) > len(wanted):
        message = "the format does not use this argument"
        yield report(given[len(wanted)], message, hint=True, related=related)


def _conversions(module: Module, text: str) -> list[_Wanted] | None:
    """What a format reads; None if it has something that we do not know, such as `%1$d`."""
    size = c_library.size_type(module.layout)
    long = (c_library.long_type(module.triple, module.layout),)
    integers = {"l": long, "ll": (types.I64,), "j": (types.I64,), "L": (types.I64,)}
    integers |= {"z": (size,), "t": (size,)}
    wanted = []
    for match in c_library.CONVERSION.finditer(text):
        width, precision, length, letter = match.groups()
        if letter is None:
            return None
        wanted += [_Wanted(match[0], (types.I32,)) for part in (width, precision) if part == "*"]
        if letter in "diouxX":
            wanted.append(_Wanted(match[0], integers.get(length, (types.I32,))))
        elif letter in "fFeEgGaA":
            wanted.append(_Wanted(match[0], _LONG_DOUBLES if length == "L" else (types.DOUBLE,)))
        elif letter in "cspn":
            wanted.append(_Wanted(match[0], (types.I32 if letter == "c" else types.PTR,)))
    return wanted


def _bits(module: Module, type_: types.Type) -> int:
    """The width of what travels in an integer register, or 0."""
    if isinstance(type_, types.PointerType):
        return module.layout.pointer(type_.space).bits
    return type_.bits if isinstance(type_, types.IntType) else 0


def _conversions_of(
    call: Instruction[ast.Call], argument: ast.Argument, wanted: _Wanted
) -> Iterator[Fix]:
    actual, expected = argument.type_ref.type, wanted.types[0]
    signed = wanted.text[-1] in "di" and _bits(call.module, actual) > 1
    opcode = next(iter(casts_between(actual, expected, signed)), "")
    if opcode not in _OFFERED_CASTS or len(wanted.types) > 1:
        return
    value = argument.value
    stem = call[value] if isinstance(value, ast.LocalRef) else "%argument"
    name = fresh_name(call.function, stem, "ext" if opcode.endswith("ext") else "conv")
    line = f"{name} = {opcode} {actual} {call.text(value)} to {expected}"
    change = [edits.insert_before(call, line), Edit(call.span(argument), f"{expected} {name}")]
    yield Fix(f"Convert it to `{expected}` with `{opcode}`", change)
