"""Sections of a large module that are read only as far as finding their names takes.

Skimming trusts that a chunk is what it looks like. Reading it in full, later, tells whether it was.
"""

import sys

from ll_lsp import lazy
from ll_lsp.store.outline import Body, Section, key_of
from ll_lsp.store.release import Evidence, evidence_of
from ll_lsp.syntax import Chunk, Statement, ast
from ll_lsp.syntax.dialect import Dialect
from ll_lsp.syntax.reader import read, read_line

_FIRST_NODE = lazy.regex(r"!([1-9][0-9]{0,6}|0) = ")
_READ_SINGLY = 24
"""How many of a run's nodes are read one by one before all of it is."""
# Thousands of sections share these, and replace rather than change them.
_NO_STRAYS: list[Statement] = []
_ONLY_A_HEADER: set[type[ast.Node]] = {ast.FunctionHeader}


class FunctionSection(Section):
    """A chunk that starts with a function's header on one line, of which only that is read."""

    def __init__(self, chunk: Chunk, header: Statement) -> None:
        self.chunk = chunk
        self.entities = [header]
        self.strays = _NO_STRAYS
        self.evidence = evidence_of(header.form)
        self.has_bodies, self.bodies = True, None
        self.kinds = _ONLY_A_HEADER
        self.is_read = False

    def read_bodies(self, dialect: Dialect) -> list[Body]:
        whole = Section(self.chunk, dialect)
        self.is_read, self.misled = True, len(whole.entities) > 1
        self.entities += whole.entities[len(self.entities) :]
        self.strays, self.evidence, self.kinds = whole.strays, whole.evidence, whole.kinds
        return whole.bodies or []


class NodeRun(Section):
    """A chunk of consecutively numbered metadata nodes, one to a line, read when asked for."""

    def __init__(self, chunk: Chunk, dialect: Dialect, numbers: range) -> None:
        self.chunk = chunk
        self.numbers = numbers
        self.strays = []
        self.evidence = Evidence()
        self.has_bodies, self.bodies = False, []
        self.kinds = {ast.MetadataDefinition}
        self.is_read = False
        self._dialect = dialect
        self.held: list[Statement] | None = None
        self._singles: dict[int, Statement | None] = {}

    @property
    def entities(self) -> list[Statement]:  # type: ignore[override]
        return self.read()

    def read(self) -> list[Statement]:
        if self.held is None:
            held = read(self.chunk, self._dialect)
            forms = {statement.form for statement in held}
            self.evidence = Evidence.combined(map(evidence_of, forms))
            if not all(isinstance(form.node, ast.MetadataDefinition) for form in forms):
                whole = Section(self.chunk, self._dialect)
                held, self.strays = whole.entities, whole.strays
                names = list(map(key_of, held))
            else:
                names = [statement.slots[0] for statement in held]
            if self.held is None:  # Other work may have read it during a pause.
                self.held, self.is_read, self.misled = held, True, names != self.names
        return self.held

    @property
    def names(self) -> list[str]:
        return [f"!{number}" for number in self.numbers]

    @property
    def wants_reading(self) -> bool:
        return self.held is None and len(self._singles) >= _READ_SINGLY

    def node(self, number: int) -> Statement | None:
        index = number - self.numbers.start
        if self.held is not None and not self.misled:
            return self.held[index]
        if index not in self._singles:
            start = self.chunk.text.find(f"\n!{number} = ") + 1
            self._singles[index] = read_line(self.chunk, start, self._dialect)
        return self._singles[index]

    def let_go(self) -> None:
        self.held = None
        self._singles.clear()


def skim(chunk: Chunk, dialect: Dialect) -> Section:
    """A chunk that is neither a plain function nor a plain run of nodes is read in full."""
    text = chunk.text
    if text.startswith("define "):
        line = text[: chunk.line_end(0)]
        first, *others = read(Chunk(line), dialect)
        if isinstance(first.node, ast.FunctionHeader) and not others and "/*" not in line:
            first.chunk, first.slots[:] = chunk, map(sys.intern, first.slots)
            return FunctionSection(chunk, first)
    elif (start := _FIRST_NODE.match(text)) and text.endswith("\n"):
        numbers = range(int(start[1]), int(start[1]) + chunk.newlines)
        ends_well = text.startswith(f"!{numbers[-1]} = ", chunk.line_start(len(text) - 1))
        if ends_well and text.count("\n!") == len(numbers) - 1:
            return NodeRun(chunk, dialect, numbers)
    return Section(chunk, dialect)


def chunks_with_new_evidence(read: list[Section]) -> set[Chunk]:
    """Of sections once skimmed, those that misled, and the first with each kind of evidence."""
    firsts = {section.evidence: section.chunk for section in reversed(read)}
    return {*firsts.values(), *(section.chunk for section in read if section.misled)}
