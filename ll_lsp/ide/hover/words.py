"""Hover on keywords and intrinsics: what they mean."""

from collections.abc import Iterator

from ll_lsp.ide.cursor import Cursor
from ll_lsp.ide.hover.calls import called_at
from ll_lsp.ide.markup import Block, Code, WebLink, paragraph, prose
from ll_lsp.llvm import conventions, glossary, intrinsics, keywords
from ll_lsp.llvm.glossary import Kind, Meaning
from ll_lsp.syntax import ast, names


def keyword(cursor: Cursor) -> Iterator[Block]:
    token = cursor.token
    if token is None or token.slot >= 0 or token.type == "LABEL":
        return
    word = token.text
    if convention := cursor.enclosing(ast.Convention):
        word = conventions.spelling(convention.number).partition("(")[0].partition(" ")[0]
    elif attribute := cursor.enclosing(ast.Attribute):
        word = "" if cursor.enclosing(ast.TypeRef) else attribute.name
    if found := glossary.meaning(word, *_kinds(cursor, token)):
        yield _explained(_linked_to_its_instruction(cursor, token, found))


def _linked_to_its_instruction(cursor: Cursor, token: ast.Word, found: Meaning) -> Meaning:
    """The glossary files a word such as `nuw` under only one of the instructions that take it."""
    if found.kind not in (Kind.FLAG, Kind.KEYWORD) or not found.url.endswith("-instruction"):
        return found
    operation = cursor.enclosing(ast.Instruction)
    before = (word for word in _words_before(cursor, token) if word not in keywords.FLAGS)
    opcode = operation.opcode if operation else next(before, "")
    own = glossary.meaning(opcode, Kind.INSTRUCTION)
    return found._replace(url=own.url) if own else found


def _words_before(cursor: Cursor, token: ast.Word) -> Iterator[str]:
    """The nearest first."""
    assert cursor.statement
    tokens = cursor.statement.form.tokens
    return (other.text for other in reversed(tokens[: tokens.index(token)]))


def _kinds(cursor: Cursor, token: ast.Word) -> list[Kind]:
    """What the word can be in this place, likeliest first."""
    if cursor.enclosing(ast.Attribute):
        return [Kind.ATTRIBUTE]
    if token.text.startswith("!"):  # Named metadata is spelled alike, but starts its statement.
        return [Kind.ATTACHMENT] if any(_words_before(cursor, token)) else []
    operation = cursor.enclosing(ast.Instruction)
    if isinstance(operation, ast.AtomicRmw) and token is operation.operation:
        return [Kind.ATOMIC_OPERATION]
    if operation and token in operation.flags:
        return [Kind.FLAG, Kind.ATTRIBUTE]
    before = _words_before(cursor, token)
    is_float = next((text for text in before if text in ("icmp", "fcmp")), "") == "fcmp"
    predicate = Kind.FLOAT_PREDICATE if is_float else Kind.INTEGER_PREDICATE
    if isinstance(operation, ast.Compare) and token is operation.predicate:
        return [predicate]
    if cursor.enclosing(ast.Field):
        return [Kind.CONSTANT] if cursor.enclosing(ast.Value) else []
    usual = [Kind.INSTRUCTION, Kind.LINKAGE, Kind.KEYWORD, Kind.CONSTANT, Kind.FLAG, predicate]
    return [*usual, Kind.ORDERING, Kind.CONVENTION, Kind.ATTRIBUTE, Kind.DEBUG_RECORD]


def intrinsic(cursor: Cursor) -> Iterator[Block]:
    called = [header[header.node.name] for header in called_at(cursor)]
    name = cursor.symbol.name if cursor.symbol else next(iter(called), "")
    known = name[:1] == "@" and intrinsics.lookup(names.bare(name), cursor.module.release)
    if not known:
        return
    if found := glossary.intrinsic_meaning(known.name):
        yield _explained(found._replace(word=known.name))
    elif (target := known.name.split(".")[1]) in intrinsics.targets():
        yield paragraph(Code(known.name), " (intrinsic): belongs to the target ", Code(target), ".")


def _explained(found: Meaning) -> Block:
    link = WebLink("LangRef", found.url)
    return paragraph(Code(found.word), f" ({found.kind}): ", *prose(found.text), " ", link)
