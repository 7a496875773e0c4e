"""The nodes, fields and words of metadata, each with the releases that read it."""

from collections.abc import Iterator

from ll_lsp.llvm import Releases
from ll_lsp.llvm.metadata import expression_words, node_kinds, words
from ll_lsp.syntax import ast


def metadata_constructs(node: ast.SpecialisedNode) -> Iterator[tuple[ast.Node, str, Releases]]:
    """A part is left out if what holds it is read by no more releases than it is."""
    kind = node_kinds().get(node.kind.text)
    if kind is None:
        return
    yield node.kind, f"`{kind.name}`", kind.releases
    for written in node.fields:
        field = kind.fields.get(written.name.text) if written.name else None
        vocabulary = expression_words() if kind.name == "!DIExpression" else {}
        around = kind.releases
        if written.name and field:
            vocabulary, around = words().get(field.kind, {}), field.releases
            if around != kind.releases:
                yield written.name, f"`{field.name}:` in `{kind.name}`", around
            is_node = isinstance(written.values[0], ast.Metadata)
            if is_node and field.takes_metadata and field.takes_metadata != around:
                yield written.values[0], f"a node as `{field.name}:`", field.takes_metadata
        for value in written.values:
            word = vocabulary.get(value.text) if isinstance(value, ast.Word) else None
            if word and isinstance(value, ast.Word) and not around <= word.releases:
                yield value, f"`{value.text}`", word.releases
