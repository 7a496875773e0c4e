"""Follows each definition and use through an edit by its place in the text, never by its name."""

from bisect import bisect_right
from itertools import accumulate

from ll_lsp.edit.changes import Edit, Move, Rebinding, Removal, Renumbering
from ll_lsp.edit.printing import applied, printed
from ll_lsp.model.bodies import all_functions
from ll_lsp.model.document import Document
from ll_lsp.model.function import Argument, Block, Instruction
from ll_lsp.syntax import ast


class Version:
    """A text's definitions and uses, by offset."""

    def __init__(self, document):
        chunks = document.buffer.chunks
        self._starts = dict(
            zip(chunks, accumulate([0, *(len(c.text) for c in chunks)]), strict=False)
        )
        self.functions = list(all_functions(document.modules[0]))
        self.statements = {self.at(s): s for f in self.functions for s in f.statements}
        self.locals = {self.at(local): local for f in self.functions for local in locals_of(f)}
        self.uses = {
            self.offsets(user.span(ref))[0]: (user, ref)
            for user in self.statements.values()
            for ref in user.form.local_uses
        }

    def offsets(self, span):
        return self._starts[span.chunk] + span.start, self._starts[span.chunk] + span.end

    def at(self, local):
        """An offset that an edit to its name does not touch."""
        if isinstance(local, Argument):
            return self.offsets(local.header.span(local.node))[0]
        if isinstance(local, Instruction):
            node = local.node
            return self.offsets(local.span(getattr(node, "keyword", None)))[0]
        if local.label:
            return self.offsets(local.label.span())[1] - 1
        return self.at(local.first_statement) + 0.5


def locals_of(function):
    return [*function.arguments, *function.blocks, *(s for s in function.statements if s.name)]


def candidates(user, ref):
    """What LLVM could take a use for: several things only where a name is defined twice."""
    function, name = user.block.function, user[ref]
    found = [local for local in locals_of(function) if local.name == name]
    if any(local.name_node for local in found):  # A written number hides an implicit one.
        found = [local for local in found if local.name_node or local is function.blocks[0]]
    return [local for local in found if isinstance(local, Block) == (ref.type is Block.type)]


class Outcome:
    """A rename comes `printed`: then its edits name no use but those of the name `renamed`."""

    def __init__(self, document, changes, is_printed=False, renamed=None):
        self.changes, self._is_printed, self._renamed = list(changes), is_printed, renamed
        self.old = Version(document)
        self.text = applied(document, self.changes)
        self.new = Version(Document(self.text, document.pinned))
        self._edits = [(*self.old.offsets(e.span), e.text) for e in printed(document, self.changes)]
        self._ends = [end for _, end, _ in self._edits]
        self._shifts = [0, *accumulate(len(t) - (e - s) for s, e, t in self._edits)]
        self._moved = {c.instruction for c in self.changes if isinstance(c, Move)}

    def _offset(self, old):
        """None if its text is gone."""
        index = bisect_right(self._ends, old)
        if index < len(self._edits):
            start, _, text = self._edits[index]
            if start < old or (start == old and not text):
                return None
        return old + self._shifts[index]

    def _statement(self, old):
        if old in self._moved:
            kept = {self._offset(at) for at in self.old.statements}
            (new,) = (
                s
                for at, s in self.new.statements.items()
                if at not in kept
                and str(s.type) == str(old.type)
                and type(s.node) is type(old.node)
            )
            return new
        at = self._offset(self.old.at(old))
        if isinstance(old.node, ast.Broken) and at is not None:  # It may have an opcode now.
            spans = ((s, self.new.offsets(s.span())) for s in self.new.statements.values())
            return next((s for s, (start, end) in spans if start <= at < end), None)
        return self.new.statements.get(at)

    def _local(self, old):
        if isinstance(old, Instruction):
            return self._statement(old)
        if isinstance(old, Block) and not old.label:
            own = (s for s in old.function.statements if s.block is old and s not in self._moved)
            return next((new.block for new in map(self._statement, own) if new), None)
        return self.new.locals.get(self._offset(self.old.at(old)))

    def changed_uses(self):
        """The uses that the edit does not name, and that refer to something else afterwards."""
        edits = (change for change in self.changes if isinstance(change, Edit))
        written = [self.old.offsets(edit.span) for edit in edits if not self._is_printed]
        for at, (user, ref) in self.old.uses.items():
            after = self._statement(user)
            if after is None or isinstance(after.node, ast.Broken) or self._names(user, ref):
                continue
            if user in self._moved:
                use = after, after.form.local_uses[user.form.local_uses.index(ref)]
            else:
                use = self.new.uses.get(self._offset(at))
            if any(start <= at < end for start, end in written):
                continue
            meant = [new for new in map(self._local, candidates(user, ref)) if new]
            now = candidates(*use) if use else ["no use"]
            if _is_displaced_entry(user, ref) and now == [after.block.function.blocks[0]]:
                continue
            if not (set(now) <= set(meant) and bool(now) == bool(meant)):
                yield f"`{user[ref]}` in `{user.text()}`, now `{after.text()}`"

    def _names(self, user, ref):
        for change in self.changes:
            if isinstance(change, Removal) and change.stand_in and change.local.name == user[ref]:
                return True
            if isinstance(change, Rebinding) and change.old == user[ref]:
                return True
        return user[ref] == self._renamed

    def renumbers_unasked(self):
        if any(isinstance(change, Renumbering) for change in self.changes):
            return False
        removed = {change.local for change in self.changes if isinstance(change, Removal)}
        pairs = ((old, self._local(old)) for old in self.old.locals.values() if old not in removed)
        return any(
            new
            and old.name[1:].isdigit()
            and (new.name or "%")[1:].isdigit()
            and new.name != old.name
            for old, new in pairs
        )


def _is_displaced_entry(user, ref):
    """A phi's block that has a parameter's number."""
    found = user.block.function.locals.get(user[ref])
    return ref.type is Block.type and isinstance(user.node, ast.Phi) and isinstance(found, Argument)
