"""Edits that rename a function's values and blocks, and keep its numbers in sequence."""

import re
from collections.abc import Collection, Iterator, Mapping

from ll_lsp.edit.changes import Edit
from ll_lsp.ir.bodies import addressed_blocks, statements_in
from ll_lsp.ir.function import Argument, Block, Function, Instruction, Local
from ll_lsp.ir.module import Module
from ll_lsp.syntax import ast, names
from ll_lsp.syntax.statement import Span

_BLOCK_COMMENT = re.compile(r"; (?:preds = [^\n]*|<label>:[0-9]+)")
_IN_COMMENT = re.compile(r'(%|<label>:)([-\w$.]+|"[^"\n]*")')


class Renumbering:
    """The numbers that a function would have after some of it is removed or given names.

    Its edits leave the text of what is removed alone. Where a name is defined twice, a use means
    the definition above it.
    """

    def __init__(
        self,
        module: Module,
        function: Function,
        removed: Collection[Local] = (),
        renamed: Mapping[Local, str] | None = None,
    ) -> None:
        self._module, self._function, self._removed = module, function, set(removed)
        self._names: dict[Local, str] = dict(renamed or {})
        self._definitions: dict[str, list[Local]] = {}
        number = 0
        for local in locals_in_order(function):
            assert local.name is not None
            if local.name_node or function.locals.get(local.name) is local:
                self._definitions.setdefault(local.name, []).append(local)
            gone = local in self._removed and local not in self._names
            if names.is_numbered(self._names.get(local, local.name)) and not gone:
                self._names[local] = f"%{number}"
                number += 1

    def name(self, local: Local) -> str:
        return self._names.get(local) or local.name or ""

    def edits(self) -> list[Edit]:
        if all(name == local.name for local, name in self._names.items()):
            return []
        function = self._function
        found = [
            edit for argument in function.arguments for edit in self.definition_edits(argument)
        ]
        for block in function.blocks:
            if block not in self._removed:
                found += self.definition_edits(block)
        for statement in function.statements:
            if statement not in self._removed:
                found += self._in_statement(statement)
        return [*found, *self._block_addresses(), *self._comments()]

    def text(self, statement: Instruction[ast.Node]) -> str:
        """A statement as it reads with the new names, for one that is to be moved."""
        whole = statement.span()
        text = whole.text
        places = [(edit.place, edit.text) for edit in self._in_statement(statement)]
        spans = [(place, new) for place, new in places if isinstance(place, Span)]
        for span, new in sorted(spans, key=lambda item: -item[0].start):
            text = text[: span.start - whole.start] + new + text[span.end - whole.start :]
        return text

    def definition_edits(self, local: Local) -> Iterator[Edit]:
        name = self.name(local)
        if name == local.name:
            return
        if local.name_node:
            yield Edit(local.name_span, name[1:] if isinstance(local, Block) else name)
        elif names.is_numbered(name):
            return
        elif isinstance(local, Argument):
            yield Edit(local.name_span.after, f" {name}")
        elif isinstance(local, Instruction):
            yield Edit(local.span().before, f"{name} = ")
        else:
            first = next(s for s in self._function.statements if s.block is local).span()
            start = first.chunk.line_start(first.start)
            start = first.start if first.chunk.text[start : first.start].strip() else start
            yield Edit(Span(first.anchor, start, start), f"{name[1:]}:\n")

    def _in_statement(self, statement: Instruction[ast.Node]) -> Iterator[Edit]:
        if statement.name:
            yield from self.definition_edits(statement)
        seen_from = dict.fromkeys(statement.form.local_uses, statement.index)
        for entry in statement.node.entries if isinstance(statement.node, ast.Phi) else ():
            source = self._function.block(statement, entry.block)
            if source and source.instructions and isinstance(entry.value, ast.LocalRef):
                seen_from[entry.value] = source.instructions[-1].index + 1
        for ref, index in seen_from.items():
            meant = self._meant(statement[ref], ref.type is Block.type, index)
            if meant and self.name(meant) != statement[ref]:
                yield Edit(statement.span(ref), self.name(meant))

    def _meant(self, name: str, is_block: bool, index: int) -> Local | None:
        candidates = self._definitions.get(name, [])
        fitting = [c for c in candidates if isinstance(c, Block) == is_block] or candidates
        above = [c for c in fitting if not isinstance(c, Instruction) or c.index < index]
        if above and not is_block:
            return above[-1]
        return fitting[0] if fitting else None

    def _block_addresses(self) -> Iterator[Edit]:
        for chunk in addressed_blocks(self._module).get(self._function.name, ()):
            for statement in statements_in(self._module, chunk):
                if statement in self._removed:
                    continue
                for address in statement.form.all(ast.BlockAddress):
                    if statement[address.function] == self._function.name:
                        block = self._meant(statement[address.block], True, 0)
                        if block and self.name(block) != block.name:
                            yield Edit(statement.span(address.block), self.name(block))

    def _comments(self) -> Iterator[Edit]:
        whole = self._function.span
        for comment in _BLOCK_COMMENT.finditer(whole.chunk.text, whole.start, whole.end):
            for match in _IN_COMMENT.finditer(whole.chunk.text, *comment.span()):
                block = self._meant(names.canonical("%" + match[2]), True, 0)
                if isinstance(block, Block) and self.name(block) != block.name:
                    yield Edit(Span(whole.anchor, *match.span(2)), self.name(block)[1:])


def locals_in_order(function: Function) -> Iterator[Local]:
    """Every definition of a name, written or implicit, repeated ones included."""
    yield from function.arguments
    for block in function.blocks:
        yield block
        yield from (instruction for instruction in block.instructions if instruction.name)


def fresh_name(function: Function, base: str, suffix: str, taken: set[str] | None = None) -> str:
    """An unused name such as `%n.ext`, which is added to `taken`. It shifts no number."""
    stem = names.bare(base)
    stem = f"{suffix}{stem}" if stem.isdigit() else f"{stem}.{suffix}".strip(".")
    taken = set() if taken is None else taken
    name, count = names.spell("%", stem), 0
    while name in function.locals or name in function.uses or name in taken:
        count += 1
        name = names.spell("%", f"{stem}.{count}")
    taken.add(name)
    return name
