"""Sorts a chunk's statements into top-level entities and function bodies."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple, cast

from ll_lsp.llvm import keywords
from ll_lsp.store.release import Evidence, evidence_of
from ll_lsp.syntax import Chunk, Form, Statement, ast, per_pattern
from ll_lsp.syntax.dialect import Dialect
from ll_lsp.syntax.reader import Stretch, read_in_stretches

NAMELESS = "?"
"""The key of a broken entity that may have been meant to define any name."""

_ENTITY, _HEADER, _BODY, _END, _EITHER = range(5)
_ENTITY_WORDS = keywords.TOP_LEVEL | keywords.MODIFIERS | {"type", "global", "constant"}


class Body(NamedTuple):
    header: int
    """The index of its header among the chunk's entities."""
    parts: list[tuple[int, list[Statement]]]
    """Its statements in order, each list with the `start` of its `Stretch`."""
    end: Statement | None
    """Its `}`, if it has one."""


class Section:
    """What a module keeps of one chunk."""

    is_read = True
    """False while it is only skimmed."""
    misled = False
    """Whether it turned out to define other names than skimming it showed."""

    def __init__(self, chunk: Chunk, dialect: Dialect) -> None:
        self.chunk = chunk
        self.entities: list[Statement] = []
        self.strays: list[Statement] = []
        """The first of each run of statements that belong in a function but are in none."""
        bodies: list[Body] = []
        stretches = self._stretches(dialect)
        forms = set[Form]().union(*[stretch.forms for stretch in stretches])
        self.evidence = Evidence.combined(map(evidence_of, forms))
        self._sort(stretches, {form: _place(form) for form in forms}, bodies)
        self.has_bodies = bool(bodies)
        self.bodies: list[Body] | None = bodies
        """None while they are not held in memory."""
        self.kinds = {type(form.node) for form in forms}

    def _stretches(self, dialect: Dialect) -> list[Stretch]:
        return read_in_stretches(self.chunk, dialect)

    def read_bodies(self, dialect: Dialect) -> list[Body]:
        return Section(self.chunk, dialect).bodies or []

    def let_go(self) -> None:
        self.bodies = None

    def may_hold(self, kind: type[ast.Node]) -> bool:
        return not self.kinds.isdisjoint(ast.exact_kinds(cast(type, kind)))

    def _sort(self, stretches: list[Stretch], places: dict[Form, int], bodies: list[Body]) -> None:
        body: list[Statement] | None = None
        straying = False

        def undecided() -> Iterator[list[Statement]]:
            nonlocal body
            for statements, forms, start in stretches:
                if body is not None and {places[form] for form in forms} <= {_BODY, _EITHER}:
                    body = []
                    bodies[-1].parts.extend([(start, statements), (0, body)])
                elif self.chunk.pieces:
                    yield [statement.placed(self.chunk, start) for statement in statements]
                else:
                    yield statements

        for statement in chain.from_iterable(undecided()):
            place = places[statement.form]
            if body is not None and place in (_BODY, _EITHER):
                body.append(statement)
            elif body is not None and place == _END:
                bodies[-1] = bodies[-1]._replace(end=statement)
                body = None
            elif place in (_BODY, _END) and not isinstance(statement.node, ast.UseListOrder):
                if not straying:
                    self.strays.append(statement)
                straying = place != _END
            else:
                self.entities.append(statement)
                straying = False
                body = [] if place == _HEADER else None
                if body is not None:
                    bodies.append(Body(len(self.entities) - 1, [(0, body)], None))


def holding(sections: Iterable[Section], kind: type[ast.Node]) -> Iterator[Section]:
    """The sections that `may_hold` a kind, found quickly among thousands."""
    lacks = ast.exact_kinds(cast(type, kind)).isdisjoint
    return (section for section in sections if not lacks(section.kinds))


@per_pattern
def _place(form: Form) -> int:
    node = form.node
    if isinstance(node, ast.Entity):
        is_header = isinstance(node, ast.FunctionHeader) and not node.is_declaration
        return _HEADER if is_header else _ENTITY
    if not isinstance(node, ast.Broken):
        return _END if isinstance(node, ast.EndOfFunction) else _BODY
    if node.opens_body:
        return _HEADER
    first = form.tokens[0].type
    is_entity = first.endswith("_DEF") and first != "LOCAL_DEF"
    return _ENTITY if is_entity or node.opening in _ENTITY_WORDS else _EITHER


def key_of(entity: Statement) -> str:
    """The name that an entity defines; for a directive, its keyword."""
    node = entity.node
    if isinstance(node, ast.Definition):
        return entity.slots[node.name.slot]
    if isinstance(node, ast.NamedMetadata):
        return node.name.text
    if isinstance(node, ast.Directive | ast.UseListOrder):
        return node.keyword.text
    assert isinstance(node, ast.Broken)
    if node.name:
        return entity[node.name]
    if isinstance(node, ast.MissingHeader):
        return "(pasted instructions)"
    first = entity.form.tokens[0]
    return first.text if first.type == "NAMED_METADATA_DEF" else NAMELESS
