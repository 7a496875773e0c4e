"""C's escapes in a string constant, which IR reads as plain bytes."""

from ll_lsp import lazy
from ll_lsp.checking import Findings, Rule, Severity, statement_check
from ll_lsp.checking.string_literal import StringLiteral, is_byte_array, length_bounds
from ll_lsp.model import Module
from ll_lsp.syntax import Statement, ast, c_escapes

C_ESCAPE = Rule(
    "c-escape",
    Severity.HINT,
    "Reports a C escape such as `\\n` in a string whose length LLVM accepts.",
    why="IR's only escapes are `\\\\` and a backslash with two hexadecimal digits. It reads `\\n` "
    "as two bytes, a backslash and an `n`. Where that makes the length wrong, the finding is "
    "`invalid-constant`.",
    bad=r'@line = constant [5 x i8] c"hi\n\00"',
    good=r'@line = constant [4 x i8] c"hi\0A\00"',
    fix="Writes the escapes in hexadecimal, and corrects the length. Unsafe: the backslash may be "
    "meant.",
)

_MAYBE_C_ESCAPE = lazy.regex(r"\\(?![0-9a-fA-F]{2})")


@statement_check(C_ESCAPE, on=ast.CString)
def c_escape(module: Module, statement: Statement, value: ast.CString) -> Findings:
    type_, written = value.type, statement[value]
    if _MAYBE_C_ESCAPE.search(written) and is_byte_array(type_) and c_escapes.replacements(written):
        least, most = length_bounds(written)
        found = StringLiteral.of(module, statement, value, is_valid=True)
        if found and least <= type_.count <= most:
            message = f"{found.advice}; as it stands, the backslash is a byte of the string"
            yield C_ESCAPE.at(value, message, fixes=lambda: [found.escapes_fix()])
