"""Constant strings without a zero byte, given to a C function that looks for one."""

from collections.abc import Iterator
from functools import partial

from ll_lsp.analysis.pointers import is_constant, is_definitive, name_of
from ll_lsp.analysis.values import origin_of
from ll_lsp.checking import Findings, Fix, Rule, Severity, instruction_check
from ll_lsp.checking.string_literal import StringLiteral
from ll_lsp.checking.when_run import defined_here, when_run
from ll_lsp.llvm import c_library
from ll_lsp.model import Instruction, Module
from ll_lsp.model.calls import pointer_arguments
from ll_lsp.syntax import Statement, ast, names

UNTERMINATED_STRING = Rule(
    "unterminated-string",
    Severity.WARNING,
    "Reports a constant string with no `\\00` that is passed to `printf`, `puts` or the like.",
    why="C adds a zero byte to every string literal, and IR does not. The function reads on past "
    "the end of the array.",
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

_MAY_STOP_EARLY = frozenset(
    f"@{name}"
    for name in ("strchr", "strcmp", "strspn", "strcspn", "strstr", "atoi", "atol", "atoll", "atof")
)
"""These may find their answer before the end, and so may `strtol` and its kin."""


@instruction_check(UNTERMINATED_STRING, on=ast.Call, when=pointer_arguments)
def unterminated_strings(call: Instruction[ast.Call]) -> Findings:
    module, name, arguments = call.module, call.callee_name, call.node.arguments
    positions = c_library.STRING_POSITIONS.get(name)
    if not positions or name in _MAY_STOP_EARLY or name.startswith("@strto"):
        return
    callee = module.find(name, ast.FunctionHeader)
    if not callee or not callee.node.is_declaration:
        return
    if len(callee.node.parameters) != len(c_library.PROTOTYPES[name].parameters):
        return
    for argument in (arguments[index] for index in positions if index < len(arguments)):
        base, _ = origin_of(call, argument.value)
        if isinstance(base, Statement) and (value := _without_zero(base)):
            yield when_run(
                UNTERMINATED_STRING,
                call,
                argument.value,
                f"`{name_of(base)}` does not end with `\\00`, so `{name}` reads past its end",
                related=defined_here(base),
                fixes=partial(_terminating, module, base, value),
            )


def _without_zero(variable: Statement) -> ast.CString | None:
    node = variable.node
    if not isinstance(node, ast.Variable) or not isinstance(node.initializer, ast.CString):
        return None
    written = variable[node.initializer]
    if written.endswith('\\00"') or not is_constant(variable) or not is_definitive(node):
        return None
    text = names.string_bytes(written)
    has_its_length = getattr(node.value_type, "count", None) == len(text)
    return node.initializer if has_its_length and 0 not in text else None


def _terminating(module: Module, variable: Statement, value: ast.CString) -> Iterator[Fix]:
    if literal := StringLiteral.of(module, variable, value, is_valid=True):
        yield literal.zero_fix()
