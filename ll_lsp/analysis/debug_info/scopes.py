"""What kind of thing a debug node is, and which subprogram it belongs to."""

from ll_lsp.model import Module, derived
from ll_lsp.model.metadata.nodes import Metadata, Unresolved, named, word_value
from ll_lsp.syntax import Statement, ast

DECLARATION = "a subprogram's declaration"
"""The kind of a `!DISubprogram` that is not a definition."""

BLOCKS = ("!DILexicalBlock", "!DILexicalBlockFile")


def verified_kind(item: Metadata) -> str:
    """A node's kind as the verifier sees it, to which a declaration is a kind of its own."""
    kind = item.kind
    if kind != "!DISubprogram" or is_definition(item):
        return kind
    if item.has("unit"):
        raise Unresolved  # It may be meant as a definition, and has a finding of its own.
    return DECLARATION


def is_definition(subprogram: Metadata) -> bool:
    if subprogram.given("spFlags"):
        return bool(subprogram.number("spFlags") & word_value("DISPFlagDefinition"))
    return bool(subprogram.number("isDefinition", default=True))


def has_flag(node: Metadata, flag: str) -> bool:
    return bool(node.number("flags") & word_value(flag))


def has_tag(node: Metadata, *tags: str) -> bool:
    return node.number("tag") in [word_value(f"DW_TAG_{tag}") for tag in tags]


def subprogram_of(scope: Metadata) -> Metadata:
    """The definition that ends a chain of scopes. Any other end has a finding of its own."""
    seen = set()
    while scope.kind in BLOCKS and scope.key not in seen:
        seen.add(scope.key)
        scope = scope["scope"]
    if verified_kind(scope) != "!DISubprogram":
        raise Unresolved
    return scope


@derived
def subprogram_named_by(module: Module, scope: str) -> str | None:
    """The name of the definition that the scope `!N` lies in; None if that cannot be told."""
    try:
        return subprogram_of(named(module, scope)).name
    except Unresolved:
        return None


def owner_of(node: Metadata) -> str | None:
    """The name of the subprogram that a location, a variable or a label lies in."""
    field = node.given("scope")
    if field and isinstance(reference := field.values[0], ast.MetadataRef):
        return subprogram_named_by(node.module, node.statement[reference])
    return subprogram_of(node["scope"]).name


def debug_attachment(node: ast.Instruction | ast.Global) -> ast.Attachment | None:
    """The `!dbg` that counts: an instruction's last, or a global's first."""
    attachments = node.attachments[::-1] if isinstance(node, ast.Instruction) else node.attachments
    return next((each for each in attachments if each.kind.text == "!dbg"), None)


def attached_subprogram(module: Module, header: Statement) -> Metadata | None:
    node = header.node
    attachment = debug_attachment(node) if isinstance(node, ast.FunctionHeader) else None
    try:
        found = Metadata(module, header, attachment.metadata) if attachment else None
    except Unresolved:
        return None
    return found if found and found.kind == "!DISubprogram" else None
