"""What debug info says of the source: where an instruction came from, and a value's variable."""

import ntpath
import posixpath
from collections.abc import Iterator
from typing import NamedTuple

from ll_lsp.ide.cursor import Cursor
from ll_lsp.ide.markup import SourceLink
from ll_lsp.model import Function, Instruction, Module
from ll_lsp.model.metadata.parsing import field_values
from ll_lsp.syntax import Statement, ast

_MAX_DEPTH = 200
"""The longest chain of scopes, types or inlined calls. Bad input can make one endless."""
_SUFFIXES = {
    "DW_TAG_pointer_type": " *",
    "DW_TAG_reference_type": " &",
    "DW_TAG_rvalue_reference_type": " &&",
    "DW_TAG_const_type": " const",
    "DW_TAG_volatile_type": " volatile",
    "DW_TAG_restrict_type": " restrict",
    "DW_TAG_array_type": "[]",
}


class DebugNode(NamedTuple):
    """A specialised node. A field that is missing or of the wrong kind reads as empty."""

    module: Module
    statement: Statement
    node: ast.SpecialisedNode

    @property
    def kind(self) -> str:
        return self.node.kind.text

    def _value(self, name: str) -> ast.Node | None:
        return next(iter(field_values(self.node, name)), None)

    def text(self, name: str) -> str:
        value = self._value(name)
        if isinstance(value, ast.Text):
            return self.statement.string(value)
        return value.text if isinstance(value, ast.Word) else ""

    def number(self, name: str) -> int:
        value = self._value(name)
        if isinstance(value, ast.Number | ast.NumberSlot):
            return max(self.statement.number(value), 0)
        return 0

    def child(self, name: str) -> "DebugNode | None":
        return debug_node(self.module, self.statement, self._value(name))

    def chain(self, name: str) -> list["DebugNode"]:
        """This node, the one in its field, the one in that one's, and so on."""
        chain = [self]
        while len(chain) < _MAX_DEPTH and (link := chain[-1].child(name)) and link not in chain:
            chain.append(link)
        return chain


class Frame(NamedTuple):
    place: SourceLink
    function: str


class Variable(NamedTuple):
    name: str
    type_name: str
    place: SourceLink | None
    relation: str
    """How the value stands to the variable, in words that the variable's name follows."""


def debug_node(module: Module, statement: Statement, value: ast.Node | None) -> DebugNode | None:
    """The node that a piece of metadata is or names."""
    if isinstance(value, ast.MetadataValue):
        value = value.metadata
    if isinstance(value, ast.MetadataRef):
        return named_node(module, statement[value])
    return DebugNode(module, statement, value) if isinstance(value, ast.SpecialisedNode) else None


def named_node(module: Module, name: str) -> DebugNode | None:
    found = module.find(name, ast.MetadataDefinition)
    return debug_node(module, found, found.node.metadata) if found else None


def attached_node(module: Module, statement: Statement) -> DebugNode | None:
    """What an instruction's or a global's `!dbg` names."""
    node = statement.node
    attachments = node.attachments if isinstance(node, ast.Instruction | ast.Global) else ()
    found = next((item.metadata for item in attachments if item.kind.text == "!dbg"), None)
    return debug_node(module, statement, found)


def node_at(cursor: Cursor) -> DebugNode | None:
    """The node that the cursor's attachment or `!N` names."""
    if cursor.statement and (attachment := cursor.enclosing(ast.Attachment)):
        return debug_node(cursor.module, cursor.statement, attachment.metadata)
    return named_node(cursor.module, cursor.symbol.name) if cursor.symbol else None


def frames(node: DebugNode) -> list[Frame]:
    """Where a node is in the source, then each call that this was inlined at."""
    found = []
    for link in (node.child("var") or node).chain("inlinedAt"):
        if place := place_of(link):
            functions = (scope for scope in link.chain("scope") if scope.kind == "!DISubprogram")
            found.append(Frame(place, next((scope.text("name") for scope in functions), "")))
    return found


def place_of(node: DebugNode) -> SourceLink | None:
    files = (s if s.kind == "!DIFile" else s.child("file") for s in node.chain("scope"))
    file = next(filter(None, files), None)
    if file is None or not (name := file.text("filename")):
        return None
    path = name if ntpath.isabs(name) else posixpath.join(file.text("directory"), name)
    return SourceLink(path, node.number("line"), node.number("column"), file.text("checksum"))


def variables_of(function: Function, name: str) -> list[Variable]:
    """The source variables that debug records and intrinsics tie a local value to."""
    module, found = function.module, dict[Variable, None]()
    for user, ref in function.uses.get(name, ()):
        kind, operands = _debug_operands(user)
        if len(operands) < 3 or not (node := debug_node(module, user, operands[1])):
            continue
        expression = debug_node(module, user, operands[2])
        if kind == "declare" or ref.start > operands[1].start:
            relation = "Points to"
        else:
            is_plain = expression is None or not expression.node.fields
            relation = "Holds" if is_plain else "Helps to describe"
        found.update(dict.fromkeys(_variable(node, relation)))
    return list(found)


def global_variables_of(module: Module, variable: Statement[ast.Variable]) -> list[Variable]:
    node = attached_node(module, variable)
    return list(_variable(node.child("var") or node, "Points to")) if node else []


def _debug_operands(user: Instruction) -> tuple[str, tuple[ast.Node, ...]]:
    node = user.node
    if isinstance(node, ast.DebugRecord):
        return node.kind.text.removeprefix("#dbg_"), node.operands
    family, _, kind = user.callee_name.rpartition(".")
    if isinstance(node, ast.Call) and family == "@llvm.dbg":
        return kind.replace("addr", "declare"), tuple(item.value for item in node.arguments)
    return "", ()


def _variable(node: DebugNode, relation: str) -> Iterator[Variable]:
    if name := node.text("name"):
        yield Variable(name, _type_name(node.child("type")), place_of(node), relation)


def _type_name(node: DebugNode | None) -> str:
    """A debug type's name in C's style; empty for a type without a name."""
    suffix = ""
    for link in node.chain("baseType") if node else ():
        if name := link.text("name"):
            return name + suffix
        if link.text("tag") not in _SUFFIXES:
            return ""
        suffix = _SUFFIXES[link.text("tag")] + suffix
    return f"void{suffix}" if suffix else ""
