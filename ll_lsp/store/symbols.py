"""A module's top-level entities by name, kept up to date as chunks come and go."""

from collections.abc import Iterable

from ll_lsp.store.outline import Section, key_of
from ll_lsp.store.skimming import NodeRun
from ll_lsp.syntax import ast
from ll_lsp.syntax.chunks import Chunk
from ll_lsp.syntax.statement import Statement

Entity = Statement[ast.Node]


class SymbolTable:
    def __init__(self) -> None:
        self.first: dict[str, Entity] = {}
        self.repeated: dict[str, list[Entity]] = {}
        """All definitions, in order, of each name that has several."""
        self._runs: list[NodeRun | None] = []
        """By number, the run that holds each skimmed node. Such nodes are not in `first`."""

    def run_of(self, name: str) -> NodeRun | None:
        digits = name[1:]
        if self._runs and digits.isdigit() and name[0] == "!" and int(digits) < len(self._runs):
            return self._runs[int(digits)]
        return None

    def places_of(self, numbered: Iterable[str]) -> list[tuple[str, Chunk, int]]:
        """Each skimmed node among names that are all `!N`, with its chunk and its index there."""
        runs, count = self._runs, len(self._runs)
        return [
            (name, run.chunk, number - run.numbers.start)
            for name in (numbered if runs else ())
            if (number := int(name[1:])) < count and (run := runs[number])
        ]

    def runs_of(self, numbered: list[str]) -> set[NodeRun | None]:
        """`run_of` for many names that are all `!N`."""
        try:
            return {self._runs[int(name[1:])] for name in numbered}
        except IndexError:
            return set(map(self.run_of, numbered)) if self._runs else {None}

    def add_run(self, run: NodeRun) -> bool:
        """False, and nothing done, if another run has any of its numbers."""
        start, stop = run.numbers.start, run.numbers.stop
        if any(self._runs[start:stop]):
            return False
        self._runs += [None] * (stop - len(self._runs))
        self._runs[start:stop] = [run] * (stop - start)
        return True

    def add(self, entities: Iterable[Entity]) -> None:
        first = self.first
        for entity in entities:
            key = key_of(entity)
            if first.setdefault(key, entity) is not entity:
                self.repeated.setdefault(key, [first[key]]).append(entity)

    def remove(self, entities: Iterable[Entity]) -> None:
        for entity in entities:
            key = key_of(entity)
            others = self.repeated.get(key)
            if others is None:
                del self.first[key]
                continue
            others.remove(entity)
            self.first[key] = others[0]
            if len(others) == 1:
                del self.repeated[key]

    def replace(self, old: list[Section], new: list[Section]) -> set[str]:
        """Swaps the entities of some sections for others', and gives the names that changed.

        An entity whose text is unchanged keeps its object, which moves to the new section. So
        whatever was derived from it stays right, spans included.
        """
        gone: dict[str, list[Entity]] = {}
        for section in old:
            if isinstance(section, NodeRun):
                numbers = section.numbers
                self._runs[numbers.start : numbers.stop] = [None] * len(numbers)
                continue
            for entity in section.entities:
                gone.setdefault(entity.text(), []).append(entity)
        added = []
        for section in new:
            for index, entity in enumerate(section.entities):
                same = gone.get(entity.text()) if gone else None
                if same and not isinstance(entity.node, ast.Broken):
                    kept = section.entities[index] = same.pop(0)
                    kept.chunk = entity.chunk
                    kept.at = entity.at + entity.node.start - kept.node.start
                else:
                    added.append(entity)
        removed = [entity for entities in gone.values() for entity in entities]
        self.remove(removed)
        self.add(added)
        return set(map(key_of, removed + added))

    def put_in_order(self, sections: Iterable[Section]) -> set[str]:
        """Sorts repeated definitions after a change, and gives their names."""
        if self.repeated:
            order = {section.chunk: index for index, section in enumerate(sections)}
            for key, entities in self.repeated.items():
                entities.sort(key=lambda e: (order[e.chunk], e.at + e.node.start))
                self.first[key] = entities[0]
        return set(self.repeated)
