"""An entity's lines as shapes and references, and which line defines each local."""

import re

from ll_lsp import lazy
from ll_lsp.diff import code
from ll_lsp.diff.source import Entity, Source
from ll_lsp.lazy import cached_property
from ll_lsp.model import Document, Function, all_functions
from ll_lsp.syntax import Statement, ast, names
from ll_lsp.syntax.chunks import line_of
from ll_lsp.syntax.patterns import LOOSE_NAME

LABEL = lazy.regex(rf"\n[ \t]*+(?={LOOSE_NAME}:)", re.ASCII)
_DEFINITION = lazy.regex(rf"\n[ \t]*+(%{LOOSE_NAME})[ \t]*[=:]", re.ASCII)
_HEADER = lazy.regex(r"(?:;.*\n)?(.*)")
_ENTRY = lazy.regex(rf"(\n(?>(?:;.*\n)?).*+\s*+)(%{LOOSE_NAME}):", re.ASCII)
_LOCAL = lazy.regex(f"%{LOOSE_NAME}", re.ASCII)
_OPCODE = lazy.regex(r"(?:\S+ = )?(?:tail )?(\S+)")
_LABEL_SHAPE = f"{code.HOLE} :"


class Body:
    """Lines are indexed without the blank ones. A label is read as if it had a `%`."""

    def __init__(self, source: Source, entity: Entity) -> None:
        self.source, self.entity = source, entity
        self.code = self._with_types_marked() if source.types else entity.code
        self._labelled = LABEL.sub("\n%", f"\n{self.code}")
        entry = _ENTRY.match(self._labelled) if entity.is_function else None
        self._entry = entry[2] if entry else None
        if entry and source.reference.fullmatch(entry[2]):
            # The entry block is the same block whether or not it has such a label.
            self._labelled = entry[1] + self._labelled[entry.end() :]
        parts = source.reference.split(self._labelled)
        self.shape = code.HOLE.join(parts[::2])
        self.references = parts[1::2]

    @cached_property
    def _rows(self) -> tuple[list[int], list[str], list[list[str]]]:
        numbers, shapes, references, at = [], [], [], 0
        for number, written in enumerate(self.shape.split("\n"), self.entity.line - 1):
            if shape := code.spaced_evenly(written):
                start, at = at, at + shape.count(code.HOLE)
                numbers.append(number)
                shapes.append(shape)
                references.append(self.references[start:at])
        return numbers, shapes, references

    @property
    def line_numbers(self) -> list[int]:
        return self._rows[0]

    @property
    def shapes(self) -> list[str]:
        return self._rows[1]

    @property
    def references_by_line(self) -> list[list[str]]:
        return self._rows[2]

    @cached_property
    def opcodes(self) -> list[str]:
        """About each line's opcode: enough to tell which lines may be versions of each other."""
        return [found[1] if (found := _OPCODE.match(shape)) else "" for shape in self.shapes]

    @cached_property
    def definitions(self) -> dict[int, str]:
        """By the index of a line, the local that it defines."""
        written = {
            index: references[0]
            for index, references in enumerate(self.references_by_line)
            if references and self.shapes[index].startswith((f"{code.HOLE} =", _LABEL_SHAPE))
        }
        written = {index: name for index, name in written.items() if name[0] == "%"}
        return written | self.unwritten

    def is_label(self, index: int) -> bool:
        return self.shapes[index].startswith(_LABEL_SHAPE)

    @cached_property
    def parameters(self) -> list[str]:
        """Those that are references, and then the entry block, if its name is one."""
        if not self.entity.is_function:
            return []
        if self.undefined_as_written and (function := self._function):
            found = [argument.name for argument in function.arguments]
            found += [block.name for block in function.blocks[:1]]
            return [name for name in found if self.source.reference.fullmatch(name)]
        return self._parameters_as_written

    @cached_property
    def _parameters_as_written(self) -> list[str]:
        header = _HEADER.match(self.code)
        if header is None or not self.entity.is_function:
            return []
        found = [name for name in self.source.reference.findall(header[1]) if name[0] == "%"]
        if self._entry:
            return found + self.source.reference.findall(self._entry)
        numbers = [int(name[1:][:20]) for name in found if names.is_numbered(name)]
        return [*found, f"%{max(numbers, default=-1) + 1}"]

    @cached_property
    def undefined_as_written(self) -> set[str]:
        """The locals that are used, and that no parameter, label or `=` defines."""
        used = {name for name in set(self.references) if name[0] == "%"}
        return used.difference(_DEFINITION.findall(self._labelled), self._parameters_as_written)

    @cached_property
    def unwritten(self) -> dict[int, str]:
        """Like `definitions`, for values that take a number without saying so."""
        if not self.undefined_as_written or not (function := self._function):
            return {}
        indices = {number: index for index, number in enumerate(self.line_numbers)}
        lines = {
            self.entity.line + self._place(instruction, instruction.node)[0]: instruction.name
            for instruction in function.statements
            if instruction.name in self.undefined_as_written
        }
        return {indices[line]: name for line, name in lines.items() if name and line in indices}

    @cached_property
    def _function(self) -> Function | None:
        """Parsing is slow, and needed only where the text leaves something unsaid."""
        if not self.entity.is_function:
            return None
        own = self.source.lines[self.entity.line : self.entity.end_line]
        self._document = Document("\n".join(own))
        return next((f for module in self._document.modules for f in all_functions(module)), None)

    def _place(self, statement: Statement, node: ast.Node) -> tuple[int, int]:
        """Its line in the entity, and its column."""
        chunk, offset = statement.chunk, statement.offset(node.start)
        line = self._document.buffer.first_line(chunk) + line_of(chunk, offset)
        return line, offset - chunk.line_start(offset)

    def _with_types_marked(self) -> str:
        text = self.entity.code
        types = self.source.types.intersection(_LOCAL.findall(text))
        if not types:
            return text
        header = _HEADER.match(text)
        defined = _DEFINITION.findall(LABEL.sub("\n%", text))
        defined += _LOCAL.findall(header[1]) if header else []
        may_be_local = any(map(names.is_numbered, types)) or not types.isdisjoint(defined)
        if not (may_be_local and (function := self._function)):
            return _LOCAL.sub(lambda m: code.TYPE + m[0][1:] if m[0] in types else m[0], text)
        lines = text.split("\n")
        for statement in (function.header, *function.statements):
            for node in statement.form.all(ast.TypeName):
                line, column = self._place(statement, node)
                if statement[node] in types and lines[line][column : column + 1] == "%":
                    lines[line] = lines[line][:column] + code.TYPE + lines[line][column + 1 :]
        return "\n".join(lines)
