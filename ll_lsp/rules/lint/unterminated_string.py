"""Constant strings without a zero byte, given to a C function that looks for one."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from ll_lsp import lazy
from ll_lsp.analysis.accesses import definite_accesses, memory_intrinsic
from ll_lsp.analysis.aliasing import is_debug_statement
from ll_lsp.analysis.named_calls import Call, calls_by_name, calls_of
from ll_lsp.analysis.pointers import (
    Address,
    Base,
    address_of,
    derivation,
    is_constant,
    merged_operands,
    name_of,
    object_size,
)
from ll_lsp.analysis.reloads import is_marker
from ll_lsp.analysis.strings import bytes_of, initial_array, string_at
from ll_lsp.analysis.values import known_integer, origin_of
from ll_lsp.checking import Findings, Fix, Rule, Severity, function_check
from ll_lsp.checking.string_literal import StringLiteral
from ll_lsp.checking.when_run import defined_here, when_run
from ll_lsp.edit import Edit
from ll_lsp.llvm import c_library, types
from ll_lsp.llvm.memory_effects import WRITE
from ll_lsp.model import Function, Instruction, Module, Operand, as_call, as_kind, derived
from ll_lsp.model.bodies import chunks_mentioning, statements_in
from ll_lsp.syntax import Statement, ast

UNTERMINATED_STRING = Rule(
    "unterminated-string",
    Severity.WARNING,
    "Reports a constant string with no `\\00` that is passed to `printf`, `puts` or the like.",
    why="C adds a zero byte to every string literal, and IR does not. The function reads on past "
    "the end of the array. The string may also be an argument for `%s`, a stack copy of a "
    "constant, or a variable that nothing in the program writes.",
    bad="""
        @greeting = private constant [2 x i8] c"hi"
        declare i32 @puts(ptr)

        define void @greet() {
          call i32 @puts(ptr @greeting)
          ret void
        }
    """,
    good=r"""
        @greeting = private constant [3 x i8] c"hi\00"
        declare i32 @puts(ptr)

        define void @greet() {
          call i32 @puts(ptr @greeting)
          ret void
        }
    """,
    fix="Adds the zero byte and lengthens the array. Unsafe: other code may rely on its size.",
)

_INTEGER = lazy.regex(r"\s*[-+]?[0-9]*")
_ANY_NUMBER = lazy.regex(r"\s*[-+]?[0-9a-zA-Z.]*")


class _Contents(NamedTuple):
    """A constant array that fills an object."""

    holder: Statement
    value: ast.Value


@function_check(UNTERMINATED_STRING, when=calls_by_name)
def unterminated_strings(function: Function) -> Findings:
    module = function.module
    for call in calls_of(function, c_library.STRING_POSITIONS):
        for argument in _strings_read(call):
            for base, offset in _addresses(call, argument):
                contents = _contents(module, base)
                text = contents and _unterminated(contents, offset)
                if not contents or not text or _stops_early(call, argument, text):
                    continue
                if not is_constant(base) and not _is_left_alone(module, base):
                    continue
                yield when_run(
                    UNTERMINATED_STRING,
                    call,
                    argument,
                    f"`{name_of(base)}` does not end with `\\00`, "
                    f"so `{call.callee_name}` reads past its end",
                    left_by_compilers=False,
                    related=defined_here(base),
                    fixes=partial(_terminating, module, base, contents),
                )


def _strings_read(call: Call) -> list[ast.Value]:
    """The arguments that a function of the C library reads up to a zero byte."""
    name, arguments = call.callee_name, call.node.arguments
    positions = c_library.STRING_POSITIONS.get(name)
    callee = call.module.find(name, ast.FunctionHeader)
    if not positions or not callee or not callee.node.is_declaration:
        return []
    count = len(callee.node.parameters)
    has_no_prototype = count == 0 and callee.node.signature.variadic
    if count != len(c_library.PROTOTYPES[name].parameters) and not has_no_prototype:
        return []
    return [arguments[i].value for i in (*positions, *_printed(call)) if i < len(arguments)]


def _printed(call: Call) -> Iterator[int]:
    """The positions of the arguments for `%s`. With a precision, it needs no zero."""
    position, arguments = c_library.FORMAT_POSITIONS.get(call.callee_name), call.node.arguments
    if position is None or position + 1 >= len(arguments):
        return
    text = string_at(origin_of(call, arguments[position].value))
    for match in c_library.CONVERSION.finditer(text or ""):
        width, precision, length, letter = match.groups()
        if letter is None:
            return
        position += (width == "*") + (precision == "*") + (letter not in "m%")
        if letter == "s" and precision is None and not length:
            yield position


def _addresses(call: Call, argument: ast.Value) -> list[Address]:
    """Where an argument points, or else each choice of its `select` or `phi`."""
    address = origin_of(call, argument)
    choices = [origin_of(*each).plus(address.offset) for each in merged_operands(address.base)]
    return list(dict.fromkeys(choices)) or [address]


def _contents(module: Module, base: Base) -> _Contents | None:
    """A variable's initializer, or the first constant that is stored or copied over an alloca."""
    if variable := as_kind(base, ast.Variable):
        value = initial_array(variable)
        return _Contents(variable, value) if value else None
    if not isinstance(base, Instruction) or not isinstance(base.node, ast.Alloca):
        return None
    for user in (use.user for use in _uses_of_object(base)):
        written = next(iter(definite_accesses(user)), None)
        if not written or written.mode != WRITE or written.size != object_size(module, base):
            continue
        if address_of(user, written.pointer) != Address(base):
            return None
        if isinstance(user.node, ast.Store):
            return _Contents(user, user.node.value)
        source, offset = address_of(user, definite_accesses(user)[-1].pointer)
        if is_constant(source) and offset == 0 and object_size(module, source) == written.size:
            return _contents(module, source)
    return None


def _unterminated(contents: _Contents, offset: int | None) -> str | None:
    """The text from an offset to the end, if no zero is in it."""
    holder, value = contents
    if isinstance(value, ast.CString) and holder[value].endswith('\\00"'):
        return None
    text = bytes_of(holder, value)
    if text is None or getattr(value.type, "count", None) != len(text) or (offset or 0) < 0:
        return None
    rest = text[offset or 0 :]
    return None if 0 in rest else rest.decode("latin-1")


def _stops_early(call: Call, argument: ast.Value, text: str) -> bool:
    """Whether the function is sure to have its answer before the end of the text."""
    name, arguments = call.callee_name[1:], [each.value for each in call.node.arguments]
    if name.startswith(("ato", "strto")) and name != "strtok":
        return not (_INTEGER if name.startswith(("atoi", "atol")) else _ANY_NUMBER).fullmatch(text)
    if len(arguments) != 2:
        return False
    is_first = argument is arguments[0]
    if name == "strchr":
        wanted = known_integer(call, arguments[1])
        return wanted is not None and chr(wanted % 256) in text
    other = string_at(origin_of(call, arguments[is_first]))
    if other is None:
        return False
    if name in ("strcmp", "strcasecmp"):
        return not other.lower().startswith(text.lower())
    if name == "strspn":
        return is_first and not set(text) <= set(other)
    if name in ("strcspn", "strpbrk"):
        return is_first and not set(text).isdisjoint(other)
    return name == "strstr" and is_first and other in text


def _is_left_alone(module: Module, base: Base) -> bool:
    """Whether nothing can put a zero in an object that is not `constant`."""
    if isinstance(base, Instruction):
        others = [use for use in _uses_of_object(base) if not _only_reads(use)]
        return len(others) == 1 and base.name not in base.function.names_in_broken
    return _is_never_written(module, name_of(base) or "")


@derived
def _is_never_written(module: Module, name: str) -> bool:
    variable = module.find(name, ast.Variable)
    if variable is None or variable.node.has("externally_initialized"):
        return False
    if variable.node.linkage not in ("private", "internal") and not module.lookup("@main"):
        return False
    for chunk in chunks_mentioning(module, name):
        for user in statements_in(module, chunk):
            if name not in user.slots or user is variable:
                continue
            if not isinstance(user, Instruction) or isinstance(user.node, ast.Broken):
                return False
            for operand in user.operands:
                if name_of(address_of(*operand).base) != name:
                    continue
                uses = _uses_of_object(user) if derivation(user) else [operand]
                if not all(map(_only_reads, uses)):
                    return False
    return True


def _uses_of_object(pointer: Instruction) -> Iterator[Operand]:
    """The uses of a pointer and of those derived from it, other than the derivations."""
    seen, pending = {pointer}, [pointer]
    while pending:
        for use in pending.pop().uses:
            if not derivation(use.user):
                yield use
            elif use.user not in seen:
                seen.add(use.user)
                pending.append(use.user)


def _only_reads(use: Operand) -> bool:
    user = use.user
    if isinstance(user.node, ast.Load) or is_marker(user) or is_debug_statement(user):
        return True
    call = as_call(user)
    if call and memory_intrinsic(call.callee_name):
        return any(a.pointer is use.value and not a.mode & WRITE for a in definite_accesses(call))
    # A function that returns a pointer may hand back a way to write.
    prototype = c_library.PROTOTYPES.get(user.callee_name)
    if call is None or prototype is None or (prototype.result == "bytes" and call.uses):
        return False
    return use.value in _strings_read(call)


def _terminating(module: Module, base: Base, contents: _Contents) -> Iterator[Fix]:
    variable, value = as_kind(base, ast.Variable), contents.value
    if variable is None or value is not variable.node.initializer:
        return
    if isinstance(value, ast.CString):
        if literal := StringLiteral.of(module, variable, value, is_valid=True):
            yield literal.zero_fix()
    elif isinstance(value, ast.Aggregate) and not module.typed_pointers:
        longer = types.ArrayType(len(value.elements) + 1, types.I8)
        change = [
            Edit(variable.span(variable.node.type_ref), str(longer)),
            Edit(variable.span(value.elements[-1]).after, ", i8 0"),
        ]
        yield Fix(f"Add `i8 0` and change the type to `{longer}`", change)
