"""Reads instructions that were pasted without their function, as LLVM's verifier prints them."""

from ll_lsp.llvm import keywords, opcodes
from ll_lsp.store.outline import Body, Section
from ll_lsp.syntax import Chunk, Form, Statement, ast
from ll_lsp.syntax.chunks import line_of
from ll_lsp.syntax.dialect import Dialect
from ll_lsp.syntax.reader import Stretch, read_among_prose


class Excerpt(Section):
    """Its instructions are the body of a function whose header is unknown.

    A chunk that turns out to be no excerpt has no bodies.
    """

    def __init__(self, chunk: Chunk, dialect: Dialect) -> None:
        self.prose: list[Statement] = []
        """The words of the messages, read as statements. They are not part of the module."""
        super().__init__(chunk, dialect)

    def read_bodies(self, dialect: Dialect) -> list[Body]:
        return Excerpt(self.chunk, dialect).bodies or []

    def _stretches(self, dialect: Dialect) -> list[Stretch]:
        statements = read_among_prose(self.chunk, dialect)
        return [Stretch(statements, {statement.form for statement in statements})]

    def _sort(self, stretches: list[Stretch], places: dict[Form, int], bodies: list[Body]) -> None:
        statements = stretches[0].statements
        if isinstance(statements[0].node, ast.Entity) or any(map(_rules_out, statements)):
            return
        prose_lines = {_line(each) for each in statements if _is_prose(each)}
        nodes: list[Statement] = []
        body: list[Statement] = []
        for each in statements:
            is_node = isinstance(each.node, ast.Entity)
            (self.prose if _line(each) in prose_lines else nodes if is_node else body).append(each)
        self.strays = list(filter(_is_instruction, body))[:1]
        if self.strays:
            word = ast.Word("WORD", "", 0, 0)
            header = ast.MissingHeader("there is no header", word, "define", None, opens_body=True)
            self.entities += [Statement(self.chunk, 0, Form(header, [header], [word]), []), *nodes]
            bodies.append(Body(0, [(0, body)], None))


def as_excerpt(section: Section, dialect: Dialect) -> Section:
    """The section's chunk as an excerpt if it is one, or else the section."""
    if type(section) is not Section or section.has_bodies:
        return section
    if not section.strays and not any(type(e.node) is ast.Broken for e in section.entities[:1]):
        return section
    excerpt = Excerpt(section.chunk, dialect)
    return excerpt if excerpt.has_bodies else section


def _rules_out(statement: Statement) -> bool:
    """Of all entities, the verifier prints only metadata nodes beside instructions."""
    node = statement.node
    is_entity = isinstance(node, ast.Entity) and not isinstance(node, ast.MetadataDefinition)
    return is_entity or isinstance(node, ast.EndOfFunction)


def _is_instruction(statement: Statement) -> bool:
    """The verifier may print one that no parser reads, such as an `add` of two types."""
    node = statement.node
    if isinstance(node, ast.Broken):
        first, *rest = statement.form.tokens
        return first.type == "LOCAL_DEF" and any(t.text in opcodes.OPCODES for t in rest[:2])
    return isinstance(node, ast.Instruction)


def _is_prose(statement: Statement) -> bool:
    """A message may start with an opcode, but only an instruction is indented."""
    node, span = statement.node, statement.span()
    if not isinstance(node, ast.Broken) or statement.form.tokens[0].type == "LOCAL_DEF":
        return False
    is_indented = span.chunk.text[span.chunk.line_start(span.start) : span.start].isspace()
    return not is_indented or node.opening not in opcodes.OPCODES | keywords.TAIL_MARKERS


def _line(statement: Statement) -> int:
    return line_of(statement.chunk, statement.span().start)
