"""Gathers fixes that can be applied together, so that many faults need few rounds of checking."""

import re
from collections.abc import Iterable, Iterator, Sequence

from ll_lsp import lazy
from ll_lsp.edit.changes import Change, Edit, Removal, Renaming
from ll_lsp.edit.naming import is_in_use
from ll_lsp.edit.numbering import compacts
from ll_lsp.edit.printing import own_edits
from ll_lsp.model import Block, Document, Function, functions_in
from ll_lsp.model.bindings import definitions_of
from ll_lsp.syntax import Chunk, Statement, ast, names, slots
from ll_lsp.syntax.patterns import NAME

_LABEL = lazy.regex(rf"^({NAME}):", re.MULTILINE)

_Claim = tuple[object, ...]


class Batch:
    """Each fix makes *claims*, on lines and names, and is turned away if one is taken."""

    def __init__(self, document: Document) -> None:
        self.changes: list[Change] = []
        self.count = 0
        self._document = document
        self._closed: set[Chunk] = set()
        self._replaced: dict[Chunk, bytearray] = {}
        """For each chunk that is edited: 1 for a character that goes, 2 before an insertion."""
        self._claims: set[_Claim] = set()
        self._fresh: dict[tuple[Chunk, str], int] = {}

    def is_closed(self, chunk: Chunk) -> bool:
        """Whether no further fix may touch it."""
        return chunk in self._closed

    def add(self, changes: Sequence[Change]) -> None:
        """Takes a fix whole, or leaves it for the next round."""
        edits = [edit for change in changes for edit in own_edits(change)]
        functions = [change for change in changes if not isinstance(change, Edit)]
        alone = {c.function.header.chunk for c in functions if compacts(c)}
        chunks = {e.span.chunk for e in edits} | {c.function.header.chunk for c in functions}
        made, barring = self._claims_of(changes, edits)
        if (
            chunks & self._closed
            or any(chunk in self._replaced for chunk in alone)
            or not self._claims.isdisjoint(barring)
            or any(map(self._overlaps, edits))
        ):
            return
        self._closed |= alone
        self._claims |= made
        for chunk in chunks - self._replaced.keys():
            self._replaced[chunk] = bytearray(len(chunk.text) + 1)
        for chunk, start, end in (edit.span.locate() for edit in edits):
            replaced = self._replaced[chunk]
            replaced[start:end] = b"\1" * (end - start)
            replaced[start] = replaced[start] or 2
        self.changes += self._with_distinct_names(changes)
        self.count += 1

    def _overlaps(self, edit: Edit) -> bool:
        chunk, start, end = edit.span.locate()
        replaced = self._replaced.get(chunk)
        if replaced is None:
            return False
        if start == end:
            return replaced[start] == 1 and (start == 0 or replaced[start - 1] == 1)
        return replaced[start] == 1 or any(replaced[start + 1 : end])

    def _claims_of(
        self, changes: Sequence[Change], edits: list[Edit]
    ) -> tuple[set[_Claim], set[_Claim]]:
        """The claims that a fix makes, and those that turn it away."""
        sole: set[_Claim] = {claim for edit in edits for claim in self._sole_claims(edit)}
        written = {(edit.span.chunk, name) for edit in edits for name in _names_in(edit.text)}
        removed: set[tuple[Chunk, str | None]] = set()
        for change in changes:
            if isinstance(change, Removal | Renaming):
                function, local = change.function, change.local
                sole.add(("changes", function.header, type(local), local.index))
                # Of a name that is defined twice, new text does not say which one it means.
                if isinstance(change, Removal) or definitions_of(function, local.name or "")[1:]:
                    removed.add((function.header.chunk, local.name))
        made = {("writes", *each) for each in written} | {("removes", *each) for each in removed}
        barring = {("removes", *each) for each in written} | {("writes", *each) for each in removed}
        return sole | made, sole | barring

    def _sole_claims(self, edit: Edit) -> Iterator[_Claim]:
        """What two fixes must not both do."""
        span, text = edit.span, edit.text
        chunk, start, end = span.locate()
        line, module = chunk.line_start(start), self._document.module_of(chunk)
        if isinstance(span.anchor, Statement) and isinstance(span.anchor.node, ast.Phi | ast.Label):
            # The items of a list are independent, but each block is listed once.
            function = self._function_at(edit)
            for name in _names_in(text):
                if function and isinstance(function.locals.get(name), Block):
                    yield "lists", chunk, line, name
        elif start < end or "\n" not in (text[:1], text.rstrip(" \t")[-1:]):
            yield "line", chunk, line
        if start == end and " = " not in text:  # Fresh names will tell definitions apart.
            yield "inserts", chunk, start, text
        for label in _LABEL.findall(text):
            yield "labels", chunk, label
        for name in _names_in(text):
            if name[0] != "%" and module and module.lookup(name) is None:
                yield "defines", module, name

    def _function_at(self, edit: Edit) -> Function | None:
        chunk, start, _ = edit.span.locate()
        module = self._document.module_of(chunk)
        functions = functions_in(module, chunk) if module else []
        return next((f for f in reversed(functions) if f.header.span().start <= start), None)

    def _with_distinct_names(self, changes: Sequence[Change]) -> Iterable[Change]:
        """Each fix chose its fresh names alone, so an earlier one may have chosen the same."""
        distinct: dict[str, str] = {}
        for change in changes:
            if isinstance(change, Renaming) and change.new:
                distinct[change.new] = self._distinct(change.function, change.new)
            elif isinstance(change, Edit) and " = " in change.text:
                function = self._function_at(change)
                for name in _names_in(change.text.partition(" = ")[0]):
                    if function and name[0] == "%" and not is_in_use(function, name):
                        distinct[name] = self._distinct(function, name)
        for change in changes:
            if distinct and isinstance(change, Edit):
                text = slots.SLOT.sub(lambda slot: distinct.get(slot[0], slot[0]), change.text)
                change = change._replace(text=text)
            elif isinstance(change, Renaming) and change.new in distinct:
                change = change._replace(new=distinct[change.new])
            yield change

    def _distinct(self, function: Function, wanted: str) -> str:
        chunk, name = function.header.chunk, wanted
        while (chunk, name) in self._fresh or is_in_use(function, name):
            self._fresh[chunk, wanted] = count = self._fresh.get((chunk, wanted), 0) + 1
            name = names.spell("%", f"{names.bare(wanted)}.{count}")
        self._fresh.setdefault((chunk, name), 0)
        return name


def _names_in(text: str) -> list[str]:
    return [names.canonical(slot) for slot in slots.SLOT.findall(text) if slot[0] in "%@$!"]
