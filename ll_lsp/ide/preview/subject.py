"""The text that a program is given: a module, or one function with all that it reaches."""

import re
from functools import cached_property

from ll_lsp.edit import Edit, Refusal, edits
from ll_lsp.edit.printing import applied
from ll_lsp.ide.printed_ir import lines_like
from ll_lsp.ide.refactoring.extraction import Declared, extracted
from ll_lsp.model import Document, Function, Module, functions_in
from ll_lsp.model.bodies import function_named
from ll_lsp.syntax import Position, Span, names

_LASTING_LINKAGES = {
    "private": "external",
    "internal": "external",
    "linkonce": "weak",
    "linkonce_odr": "weak_odr",
    "available_externally": "weak_odr",
}
"""LLVM drops a function with one of the first kind if nothing uses it."""
_CODE = re.compile(r"[ \t]*(.*)")


class Subject:
    """Good until the source's next edit."""

    def __init__(self, source: Document, module: Module, name: str | None, alone: bool) -> None:
        """`name` is the function's, if there is one. If it is `alone`, its callees are declared."""
        self.source, self.module = source, module
        self.function = function_named(module, name) if name else None
        if name and not self.function:
            raise Refusal(f"there is no function {name} now")
        self.notes: list[str] = []
        """What a reader of the result needs to know."""
        if self.function:
            self.text = self._of_function(self.function, Declared.ALL if alone else Declared.NONE)
        else:
            self.text = "".join(chunk.text for chunk in module.chunks)

    def _of_function(self, function: Function, declared: Declared) -> str:
        text = extracted(function, declared)
        lasting = _LASTING_LINKAGES.get(function.node.linkage) if function.node else None
        if not lasting:
            return text
        document = Document(text)
        copy = _function_in(document, self.name)
        if not (copy and copy.node):
            return text
        word = next(copy.header.span(w) for w in copy.node.modifiers if w.text == copy.node.linkage)
        self.notes.append(f"The function is `{lasting}` here, so that LLVM keeps it.")
        edit = edits.remove_word(word) if lasting == "external" else Edit(word, lasting)
        return applied(document, [edit])

    @property
    def name(self) -> str | None:
        """The function's name in `text`. A numbered one has none that lasts."""
        function = self.function
        return function.name if function and not names.is_numbered(function.name) else None

    @cached_property
    def document(self) -> Document:
        """That of `text`."""
        return Document(self.text, self.module.release)

    def part_of(self, output: str) -> str:
        """Of a module that `opt` printed, the function and the declarations that it needs."""
        function = _function_in(Document(output), self.name) if self.name else None
        return extracted(function, Declared.ALL) if function else output

    def source_line(self, line: int) -> int:
        """Where a line of `text` came from."""
        source, own = self.source.buffer, self.document.buffer
        if not self.function:
            return source.first_line(self.module.chunks[0]) + line
        chunk, _ = own.locate(Position(line, 0))
        module = self.document.module_of(chunk)
        for copy in functions_in(module, chunk) if module else ():
            start, end = own.range(copy.span)
            original = function_named(self.module, copy.name)
            if original and start.line <= line <= end.line and not names.is_numbered(copy.name):
                return source.range(original.span).start.line + line - start.line
        alike = lines_like(self.module.chunks, own.line(line))
        return source.range(alike[0] if alike else self.heading()).start.line

    def code_on(self, source_line: int) -> Span:
        chunk, start = self.source.buffer.locate(Position(source_line, 0))
        code = _CODE.match(chunk.text, start)
        assert code
        return Span(chunk, *code.span(1))

    def heading(self, name: str | None = None) -> Span:
        """A function's name in the source; else that of the subject, or the module's start."""
        function = (function_named(self.module, name) if name else None) or self.function
        if function:
            return function.header.span(function.node.name if function.node else None)
        return self.code_on(self.source.buffer.first_line(self.module.chunks[0]))


def _function_in(document: Document, name: str | None) -> Function | None:
    return function_named(document.modules[0], name) if name and document.modules else None
