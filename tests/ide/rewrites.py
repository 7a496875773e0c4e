"""Rewrites a valid module in every way that is on offer, with LLVM as the judge."""

import subprocess

from ll_lsp.edit.printing import applied
from ll_lsp.edit.refusal import Refusal
from ll_lsp.ide.actions.refactorings import actions
from ll_lsp.ide.formatting import formatted
from ll_lsp.ide.refactoring.extraction import extracted
from ll_lsp.ide.rename import rename
from ll_lsp.model.bodies import all_functions
from ll_lsp.model.document import Document
from ll_lsp.model.mentions import mentions_in, statements_in
from ll_lsp.syntax import ast
from ll_lsp.syntax.buffer import Range
from tests.llvm_tools import tool


def format_text(text):
    document = Document(text)
    return applied(document, formatted(document))


def printed(text, release=22):
    """The output of `llvm-as | llvm-dis`."""
    data = text.encode("utf-8", "surrogateescape")
    for name in ("llvm-as", "llvm-dis"):
        done = subprocess.run([tool(name, release), "-o", "-"], input=data, capture_output=True)
        assert done.returncode == 0, done.stderr
        data = done.stdout
    return data.decode("utf-8", "surrogateescape")


def rewrites(text, generator, release=None, functions=4):
    """Titles and texts: a rename of each kind of name, and each kind of refactoring.

    The refactorings are among those on offer for that many functions.
    """
    document = Document(text, release)
    module = document.modules[0]
    kinds = {}
    for chunk in module.chunks:
        for statement, function in statements_in(module, chunk):
            for mention in mentions_in(module, statement, function):
                name, scope = mention.symbol
                kinds.setdefault((name[0], name[1:].isdigit(), not scope), []).append(
                    mention.symbol
                )
    for (sigil, is_number, _), symbols in kinds.items():
        symbol = generator.choice(symbols)
        wanted = "987654" if is_number and sigil in "!#^" else generator.choice(["fresh.1", 'a "é'])
        try:
            yield (
                f"Rename {symbol.name}",
                applied(document, rename(document, module, symbol, wanted)),
            )
        except Refusal as refusal:
            assert "is reserved" in str(refusal)
    offered = {}
    headers = list(module.entities(ast.FunctionHeader))
    for header in generator.sample(headers, min(len(headers), functions)):
        for node in (header.node.name, *header.node.parameters):
            start = document.buffer.range(header.span(node)).start
            for action in actions(document, Range(start, start)):
                kind = action.title.split()[0], action.kind, "thread" in action.title
                offered.setdefault(kind, []).append(action)
    for action in map(generator.choice, offered.values()):
        try:
            yield action.title, applied(document, action.edits())
        except Refusal:
            assert len(text) > 200_000
    if defined := list(all_functions(module)):
        function = generator.choice(defined)
        yield f"Extract {function.name}", extracted(function)
