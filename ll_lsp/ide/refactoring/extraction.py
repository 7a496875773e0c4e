"""Makes a module of one function and what it needs."""

from collections.abc import Collection, Iterable, Iterator

from ll_lsp import lazy
from ll_lsp.edit import Edit, edits
from ll_lsp.edit.printing import edited
from ll_lsp.model import Function, function_of
from ll_lsp.model.mentions import Mention, mentions_in
from ll_lsp.pausing import one_by_one
from ll_lsp.store.outline import key_of
from ll_lsp.syntax import Chunk, Span, Statement, ast, names
from ll_lsp.syntax.banners import BANNER_START
from ll_lsp.syntax.chunks import MODULE_MARKER

_UNITS = "!llvm.dbg.cu"
_COMMENTS = lazy.regex(r"(?>(?:[ \t]*(?:;.*|(?>/\*.*?\*/)))+)[ \t]*")
_ABOUT_THE_FILE = lazy.regex(
    r"\b(?:RUN|REQUIRES|UNSUPPORTED|XFAIL|(?:RE)?DEFINE):|; ModuleID\b|; NOTE: Assertions have"
    rf"|{MODULE_MARKER}|{BANNER_START}"
)


def extracted(function: Function) -> str:
    """Other functions with external linkage are only declared. All else is copied as it is."""
    return "".join(one_by_one(extracting(function)))


def extracting(
    function: Function, bodies: Collection[str] | None = None, changes: Iterable[Edit] = ()
) -> Iterator[str]:
    """The same text in pieces, each of which takes little time. Many are empty.

    `bodies` names the only other functions that are not declared. `changes` are to the function.
    """
    extraction = _Extraction(function, bodies, changes)
    yield from extraction.gather()
    yield from extraction.pieces()


class _Extraction:
    def __init__(
        self, function: Function, bodies: Collection[str] | None, changes: Iterable[Edit]
    ) -> None:
        module = self._module = function.module
        self._header, self._changes = function.header, list(changes)
        self._declares_all = bodies is not None
        self._with_body = {function.name, *(bodies or ())}
        self._kept: dict[tuple[Chunk, int], Statement]
        self._kept = {_place(entity): entity for entity in module.entities(ast.Directive)}
        self._dropped: dict[Statement, list[ast.Node]] = {}
        """The parts that are left out of a declaration or of named metadata."""

    def gather(self) -> Iterator[str]:
        yield from self._take([self._header])
        lists = sorted(self._module.entities(ast.NamedMetadata), key=lambda e: key_of(e) == _UNITS)
        for entity in lists:
            dropped = [o for o in entity.node.operands if not self._belongs(entity, o)]
            if len(dropped) < len(entity.node.operands):
                self._dropped[entity] = [*dropped]
                yield from self._take([entity])

    def _take(self, pending: list[Statement]) -> Iterator[str]:
        self._kept.update({_place(entity): entity for entity in pending})
        while pending:
            yield ""
            for mention in self._mentions(pending.pop()):
                name = mention.symbol.name
                is_new_body = name not in self._with_body and _needs_body(mention)
                if is_new_body:
                    self._with_body.add(name)
                for entity in self._module.find_all(name, ast.Node):
                    if not self._is_kept(entity) or is_new_body:
                        self._kept[_place(entity)] = entity
                        pending.append(entity)

    def _is_kept(self, entity: Statement | None) -> bool:
        return entity is not None and _place(entity) in self._kept

    def _belongs(self, entity: Statement, operand: ast.Metadata) -> bool:
        """False for a compile unit that nothing reaches, or a note on a global left behind."""
        node = isinstance(operand, ast.MetadataRef) and self._module.lookup(entity[operand])
        if not node:
            return True
        if key_of(entity) == _UNITS:
            return self._is_kept(node)
        return all(self._is_kept(self._module.lookup(s)) for s in node.slots if s[0] == "@")

    def _body(self, entity: Statement) -> Function | None:
        """An entity's body; None if it has none, or is to lose it."""
        node = entity.node
        if isinstance(node, ast.FunctionHeader) and not node.is_declaration:
            self._dropped.pop(entity, None)
            is_declarable = self._declares_all or node.linkage == "external"
            if is_declarable and key_of(entity) not in self._with_body:
                linkage = [word for word in node.modifiers if word.text == node.linkage]
                self._dropped[entity] = [*linkage, *node.properties, *node.attachments]
                return None
        is_header = isinstance(node, ast.FunctionHeader | ast.Broken)
        return function_of(self._module, entity) if is_header else None

    def _mentions(self, entity: Statement) -> Iterator[Mention]:
        body = self._body(entity)
        dropped = self._dropped.get(entity, ())
        for statement in (entity, *(body.statements if body else ())):
            for mention in mentions_in(self._module, statement, body):
                is_dropped = any(part.start <= mention.node.start < part.end for part in dropped)
                if not mention.symbol.scope and not is_dropped:
                    yield mention

    def pieces(self) -> Iterator[str]:
        order = {chunk: index for index, chunk in enumerate(self._module.chunks)}
        places = sorted(self._kept, key=lambda place: (order[place[0]], place[1]))
        entities = [self._kept[place] for place in places]
        numbered = [n for n in map(key_of, entities) if n[0] == "@" and names.is_numbered(n)]
        numbers = {name: f"@{index}" for index, name in enumerate(numbered)}
        previous = None
        for entity in entities:
            kind = type(entity.node)
            if previous and (kind is not previous or kind is ast.FunctionHeader):
                yield "\n"
            body = self._body(entity)
            span = body.span if body else entity.span()
            yield from (f"{line}\n" for line in self._comments_above(span, order[span.chunk]))
            yield f"{self._written(entity, numbers)}{_comment_after(span)}\n"
            previous = kind

    def _comments_above(self, span: Span, chunk_index: int) -> list[str]:
        """A chunk starts at its entity, so they may end the one before."""
        text, end = span.chunk.text, span.chunk.line_start(span.start)
        if text[end : span.start].strip():
            return []
        if end == 0 and chunk_index:
            text = self._module.chunks[chunk_index - 1].text
            end = len(text)
        lines = []
        while end and _COMMENTS.fullmatch(text, start := text.rfind("\n", 0, end - 1) + 1, end - 1):
            lines.append(text[start : end - 1])
            end = start
        return [line for line in reversed(lines) if not _ABOUT_THE_FILE.search(line)]

    def _written(self, entity: Statement, numbers: dict[str, str]) -> str:
        node, body = entity.node, self._body(entity)
        mentions = self._mentions(entity) if numbers else ()
        changes = [Edit(m.span, new) for m in mentions if (new := numbers.get(m.symbol.name))]
        if body:
            changes += self._changes if entity is self._header else ()
            changes += map(edits.remove_statement, body.all(ast.UseListOrder))
            return edited(body.span, changes)
        if isinstance(node, ast.NamedMetadata):
            changes += edits.remove_items(entity, node.operands, self._dropped.get(entity, ()))
        elif isinstance(node, ast.FunctionHeader) and not node.is_declaration:
            changes.append(Edit(entity.span(node.keyword), "declare"))
            gone = [*self._dropped[entity], entity.form.tokens[-1]]
            changes += [edits.remove_word(entity.span(part)) for part in gone]
        return edited(entity.span(), changes)


def _place(entity: Statement) -> tuple[Chunk, int]:
    """In a large module, one metadata node may come as several objects."""
    return entity.chunk, entity.span().start


def _comment_after(span: Span) -> str:
    rest = span.chunk.text[span.end : span.chunk.line_end(span.end)]
    return rest if _COMMENTS.fullmatch(rest) and not _ABOUT_THE_FILE.search(rest) else ""


def _needs_body(mention: Mention) -> bool:
    statement = mention.statement
    if not isinstance(mention.node, ast.GlobalRef):
        return False
    if "@llvm.localrecover" in statement.slots:  # It reads the other function's frame.
        return True
    addresses = statement.form.all(ast.BlockAddress)
    is_addressed = any(address.function is mention.node for address in addresses)
    return is_addressed or isinstance(statement.node, ast.Alias)
