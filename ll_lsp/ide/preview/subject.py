"""The text that a program is given: a module, or one function with what it reaches."""

from collections.abc import Iterator, Sequence

from ll_lsp import lazy
from ll_lsp.edit import Edit, Refusal, edits
from ll_lsp.ide.printed_ir import lines_like
from ll_lsp.ide.refactoring.extraction import extracting
from ll_lsp.lazy import cached_property
from ll_lsp.model import Document, Function, Module, function_of, functions_in
from ll_lsp.model.bodies import function_named
from ll_lsp.syntax import Position, Span, Statement, names

_LASTING_LINKAGES = {
    "private": "external",
    "internal": "external",
    "linkonce": "weak",
    "linkonce_odr": "weak_odr",
    "available_externally": "weak_odr",
}
"""LLVM drops a function with one of the first kind if nothing uses it."""
_MAX_CALLEE_CHARACTERS = 200_000
"""Through a panic handler or a vtable, one function can reach a whole program."""
_CODE = lazy.regex(r"[ \t]*(.*)")


class Subject:
    """Good until the source's next edit."""

    text: str
    """The `pieces`, once the caller has gathered them."""

    def __init__(self, source: Document, module: Module, name: str | None) -> None:
        """`name` is the function's, if there is one."""
        self.source, self.module = source, module
        self.function = function_named(module, name) if name else None
        if name and not self.function:
            raise Refusal(f"there is no function {name} now")
        self.notes: list[str] = []
        """What a reader of the result needs to know."""

    def pieces(self, with_callees: bool) -> Iterator[str]:
        function = self.function
        if function is None:
            yield from (chunk.text for chunk in self.module.chunks)
            return
        bodies, left = set[str](), _MAX_CALLEE_CHARACTERS
        for callee in _reached(function) if with_callees else ():
            left -= callee.span.end - callee.span.start
            if left < 0:
                self.notes.append(
                    f"Only the {len(bodies):,} nearest callees can be inlined here. "
                    "The whole module has them all."
                )
                break
            bodies.add(callee.name)
            yield ""
        yield from extracting(function, bodies, self._lasting_linkage(function))

    def _lasting_linkage(self, function: Function) -> Iterator[Edit]:
        for word in function.node.modifiers if function.node else ():
            if lasting := _LASTING_LINKAGES.get(word.text):
                self.notes.append(f"The function is `{lasting}` here, so that LLVM keeps it.")
                span = function.header.span(word)
                yield edits.remove_word(span) if lasting == "external" else Edit(span, lasting)

    @property
    def name(self) -> str | None:
        """The function's name in `text`. A numbered one has none that lasts."""
        function = self.function
        return function.name if function and not names.is_numbered(function.name) else None

    @cached_property
    def document(self) -> Document:
        """That of `text`."""
        return Document(self.text, self.module.release)

    def part_of(self, output: str) -> Iterator[str]:
        """Of a module that `opt` printed, the function and the declarations that it needs."""
        modules = Document(output).modules if self.name else ()
        function = function_named(modules[0], self.name) if self.name and modules else None
        yield from extracting(function, ()) if function else [output]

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


def _reached(start: Function) -> Iterator[Function]:
    """The functions that it names, nearest first, also through aliases and tables."""
    module, seen = start.module, {start.name}
    found: list[Sequence[Statement]] = [start.statements]
    for statements in found:  # The list grows meanwhile.
        for name in (slot for each in statements for slot in each.slots if slot[0] == "@"):
            if name not in seen and (entity := module.lookup(name)):
                seen.add(name)
                function = function_of(module, entity)
                found.append(function.statements if function else [entity])
                if function:
                    yield function
