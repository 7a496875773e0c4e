"""A module's top-level entities by name, kept up to date as chunks come and go."""

from collections.abc import Iterable, Sequence

from ll_lsp.store.outline import Section, key_of
from ll_lsp.store.skimming import NodeRun
from ll_lsp.syntax import Statement, ast

Entity = Statement


def directive_string(definitions: Sequence[Entity]) -> str | None:
    """The string of the last of a directive's definitions that parses."""
    for found in reversed(definitions):
        if isinstance(found.node, ast.Directive):
            return found.string(found.node.value) if found.node.value else None
    return None


class SymbolTable:
    def __init__(self) -> None:
        self.first: dict[str, Entity] = {}
        self.repeated: dict[str, list[Entity]] = {}
        """All definitions, in order, of each name that has several."""
        self.runs: list[NodeRun | None] = []
        """By number, the run that holds each skimmed node. Such nodes are not in `first`."""

    def definitions(self, name: str) -> list[Entity]:
        return self.repeated.get(name) or ([self.first[name]] if name in self.first else [])

    def run_of(self, name: str) -> NodeRun | None:
        digits = name[1:]
        if self.runs and digits.isdigit() and name[0] == "!" and int(digits) < len(self.runs):
            return self.runs[int(digits)]
        return None

    def runs_of(self, numbered: list[str]) -> set[NodeRun | None]:
        """`run_of` for many names that are all `!N`."""
        try:
            return {self.runs[int(name[1:])] for name in numbered}
        except IndexError:
            return set(map(self.run_of, numbered)) if self.runs else {None}

    def add_run(self, run: NodeRun) -> bool:
        """Adds a run and gives True, unless another run has any of its numbers."""
        start, stop = run.numbers.start, run.numbers.stop
        if any(self.runs[start:stop]):
            return False
        self.runs += [None] * (stop - len(self.runs))
        self.runs[start:stop] = [run] * (stop - start)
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
                self.runs[numbers.start : numbers.stop] = [None] * len(numbers)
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
