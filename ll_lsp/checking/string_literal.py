"""Rewrites a string constant that was written as in C, with its type."""

from collections.abc import Iterator
from typing import TypeGuard

from ll_lsp import lazy
from ll_lsp.checking.finding import Fix
from ll_lsp.checking.wording import show
from ll_lsp.edit import Edit, edits
from ll_lsp.llvm import types
from ll_lsp.model import Module
from ll_lsp.model.bodies import chunks_mentioning, statements_in
from ll_lsp.syntax import Span, Statement, ast, c_escapes, names

_TYPED_STRING = lazy.regex(
    rf"(\[\s*([0-9]{{1,9}})\s*x\s*i8\s*\])\s*c({c_escapes.C_STRING.pattern})"
)
_SHOWN_ESCAPES = 3


def with_escaped_quote(module: Module, statement: Statement[ast.Broken]) -> "StringLiteral | None":
    r"""The string in a statement that does not parse because a `\"` ended it."""
    span = statement.span()
    line_end = span.chunk.line_end(span.start)
    if span.chunk.text.find('\\"', span.start, line_end) < 0:
        return None
    for match in _TYPED_STRING.finditer(span.chunk.text, span.start, line_end):
        type_, quoted = (Span(statement, *match.span(group)) for group in (1, 3))
        array = types.ArrayType(int(match[2]), types.I8)
        found = StringLiteral(module, statement, type_, array, quoted)
        if '\\"' in found.escapes:
            return found
    return None


class StringLiteral:
    """A string and the array type in front of it, to be read as C would and rewritten together."""

    def __init__(
        self,
        module: Module,
        statement: Statement,
        type_span: Span,
        type_: types.ArrayType,
        quoted: Span,
        may_be_octal: bool = True,
    ) -> None:
        self._module, self._statement = module, statement
        self._type_span, self._type, self.quoted = type_span, type_, quoted
        written = quoted.text
        plain, octal = (_length(c_escapes.as_ir(written, flag)) for flag in (False, True))
        is_octal = may_be_octal and (
            "\\033[" in written or (type_.count != plain and type_.count - octal in (0, 1))
        )
        self.escapes = c_escapes.replacements(written, is_octal)
        self._meant = c_escapes.as_ir(written, is_octal)

    @staticmethod
    def of(
        module: Module, statement: Statement, value: ast.CString, is_valid: bool = False
    ) -> "StringLiteral | None":
        """Unless `is_valid`, the string may have been meant to go on past its closing quote."""
        if value.type_ref is None or not isinstance(value.type, types.ArrayType):
            return None
        span = statement.span(value)
        start = span.start + span.text.index('"')
        in_c = None if is_valid else c_escapes.C_STRING.match(span.chunk.text, start)
        quoted = Span(statement, start, in_c.end() if in_c else span.end)
        type_span = statement.span(value.type_ref)
        return StringLiteral(module, statement, type_span, value.type, quoted, not is_valid)

    @property
    def lacks_zero(self) -> bool:
        """Whether its type leaves room for just the zero that C would add."""
        meant = names.string_bytes(self._meant)
        return self._type.count == len(meant) + 1 and not meant.endswith(b"\0")

    @property
    def advice(self) -> str:
        shown = list(self.escapes.items())[:_SHOWN_ESCAPES]
        wrong, right = (", ".join(f"`{pair[side]}`" for pair in shown) for side in (0, 1))
        return f"IR has no {wrong}: write {right}"

    def escapes_fix(self) -> Fix:
        return self._rewriting(self._meant, self.lacks_zero)

    def zero_fix(self) -> Fix:
        return self._rewriting(self._meant, not names.string_bytes(self._meant).endswith(b"\0"))

    def length_fixes(self) -> Iterator[Fix]:
        if self.lacks_zero:
            yield self.zero_fix()
        yield self._rewriting(self.quoted.text, adds_zero=False)

    def _rewriting(self, text: str, adds_zero: bool) -> Fix:
        steps = []
        if text != self.quoted.text:
            (old, new), *others = self.escapes.items()
            steps.append("write the escapes as IR does" if others else f"write `{old}` as `{new}`")
        if adds_zero:
            steps.append("add `\\00`")
            text = text[:-1] + '\\00"'
        type_ = types.ArrayType(_length(text), self._type.element)
        if type_ is not self._type:
            steps.append(f"change the type to {show(type_)}")
        title = " and ".join([", ".join(steps[:-1]), steps[-1]] if steps[1:] else steps)
        return Fix(title[0].upper() + title[1:], edits.later(lambda: self._edits(text, type_)))

    def _edits(self, text: str, type_: types.ArrayType) -> Iterator[Edit]:
        if text != self.quoted.text:
            yield Edit(self.quoted, text)
        if type_ is not self._type:
            yield Edit(self._type_span, str(type_))
            yield from (Edit(span, str(type_)) for span in self._repeats_of_type())

    def _repeats_of_type(self) -> Iterator[Span]:
        """Where a variable's uses repeat its type: in a typed pointer, or in `getelementptr`."""
        module, node = self._module, self._statement.node
        if not isinstance(node, ast.Variable | ast.Broken) or node.name is None:
            return
        name = self._statement[node.name]
        for chunk in chunks_mentioning(module, name) if name.startswith("@") else ():
            for user in statements_in(module, chunk):
                uses = [use for use in user.form.all(ast.GlobalRef) if user[use] == name]
                written = [part for use in uses if use.type_ref for part in use.type_ref.parts]
                written += [g.source for g in user.form.all(ast.GetElementPtr) if g.pointer in uses]
                yield from (user.span(ref) for ref in written if ref.type is self._type)


def is_byte_array(type_: types.Type | None) -> TypeGuard[types.ArrayType]:
    return isinstance(type_, types.ArrayType) and type_.element in (types.I8, types.ByteType(8))


def length_bounds(quoted: str) -> tuple[int, int]:
    """The buffer does not keep whether a line break was one byte or two."""
    least = _length(quoted)
    return least, least + quoted.count("\n")


def _length(quoted: str) -> int:
    return len(names.string_bytes(quoted))
