"""Makes a module of one function and what it needs."""

import re
from collections.abc import Iterator
from enum import Enum, auto

from ll_lsp.edit import Edit, edits
from ll_lsp.edit.printing import edited
from ll_lsp.model import Function, function_of
from ll_lsp.model.mentions import Mention, mentions_in
from ll_lsp.store.outline import key_of
from ll_lsp.syntax import Span, Statement, ast, names
from ll_lsp.syntax.banners import BANNER_START
from ll_lsp.syntax.chunks import MODULE_MARKER

_UNITS = "!llvm.dbg.cu"
_COMMENTS = re.compile(r"(?:[ \t]*(?:;.*|(?>/\*.*?\*/)))++[ \t]*")
_ABOUT_THE_FILE = re.compile(
    r"\b(?:RUN|REQUIRES|UNSUPPORTED|XFAIL|(?:RE)?DEFINE):|; ModuleID\b|; NOTE: Assertions have"
    rf"|{MODULE_MARKER}|{BANNER_START}"
)


class Declared(Enum):
    """Which of the other functions lose their bodies."""

    NONE = auto()
    EXTERNAL = auto()
    ALL = auto()


def extracted(function: Function, declared: Declared = Declared.EXTERNAL) -> str:
    """Some other functions are only declared. All else is copied as it is."""
    return _Extraction(function, declared).text()


class _Extraction:
    def __init__(self, function: Function, declared: Declared) -> None:
        module = self._module = function.module
        self._declared = declared
        self._with_body = {function.name}
        self._kept: dict[Statement, None] = dict.fromkeys(module.entities(ast.Directive))
        self._dropped: dict[Statement, list[ast.Node]] = {}
        """The parts that are left out of a declaration or of named metadata."""
        self._take([function.header])
        lists = sorted(module.entities(ast.NamedMetadata), key=lambda e: key_of(e) == _UNITS)
        for entity in lists:
            dropped = [o for o in entity.node.operands if not self._belongs(entity, o)]
            if len(dropped) < len(entity.node.operands):
                self._dropped[entity] = [*dropped]
                self._take([entity])

    def _take(self, pending: list[Statement]) -> None:
        self._kept.update(dict.fromkeys(pending))
        while pending:
            for mention in self._mentions(pending.pop()):
                name = mention.symbol.name
                is_new_body = name not in self._with_body and _needs_body(mention)
                if is_new_body:
                    self._with_body.add(name)
                for entity in self._module.find_all(name, ast.Node):
                    if entity not in self._kept or is_new_body:
                        self._kept[entity] = None
                        pending.append(entity)

    def _belongs(self, entity: Statement, operand: ast.Metadata) -> bool:
        """False for a compile unit that nothing reaches, or a note on a global left behind."""
        node = isinstance(operand, ast.MetadataRef) and self._module.lookup(entity[operand])
        if not node:
            return True
        if key_of(entity) == _UNITS:
            return node in self._kept
        return all(self._module.lookup(s) in self._kept for s in node.slots if s[0] == "@")

    def _body(self, entity: Statement) -> Function | None:
        """An entity's body; None if it has none, or is to lose it."""
        node = entity.node
        if isinstance(node, ast.FunctionHeader) and not node.is_declaration:
            self._dropped.pop(entity, None)
            least = Declared.EXTERNAL if node.linkage == "external" else Declared.ALL
            if self._declared in (least, Declared.ALL) and key_of(entity) not in self._with_body:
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

    def text(self) -> str:
        order = {chunk: index for index, chunk in enumerate(self._module.chunks)}
        entities = sorted(self._kept, key=lambda e: (order[e.chunk], e.at + e.node.start))
        numbered = [n for n in map(key_of, entities) if n[0] == "@" and names.is_numbered(n)]
        numbers = {name: f"@{index}" for index, name in enumerate(numbered)}
        pieces, previous = [], None
        for entity in entities:
            kind = type(entity.node)
            if previous and (kind is not previous or kind is ast.FunctionHeader):
                pieces.append("")
            body = self._body(entity)
            span = body.span if body else entity.span()
            pieces += self._comments_above(span, order[span.chunk])
            pieces.append(self._written(entity, numbers) + _comment_after(span))
            previous = kind
        return "\n".join(pieces) + "\n"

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
            changes += map(edits.remove_statement, body.all(ast.UseListOrder))
            return edited(body.span, changes)
        if isinstance(node, ast.NamedMetadata):
            changes += edits.remove_items(entity, node.operands, self._dropped.get(entity, ()))
        elif isinstance(node, ast.FunctionHeader) and not node.is_declaration:
            changes.append(Edit(entity.span(node.keyword), "declare"))
            gone = [*self._dropped[entity], entity.form.tokens[-1]]
            changes += [edits.remove_word(entity.span(part)) for part in gone]
        return edited(entity.span(), changes)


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
