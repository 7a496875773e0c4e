"""No text in a test's comments makes a check, a fix or an editor feature fail."""

import os
import random
from contextlib import suppress

from ll_lsp.edit import Refusal
from ll_lsp.edit.printing import applied
from ll_lsp.ide.filecheck.colours import coloured_prefixes, with_test_lines
from ll_lsp.ide.filecheck.completion import check_completions, pass_completions
from ll_lsp.ide.filecheck.names import check_name_at
from ll_lsp.ide.semantic_tokens import tokens_in
from ll_lsp.model import Document
from ll_lsp.syntax import Position, Range
from ll_lsp.workspace import checker
from tests.lit.real_lit import INPUTS

ROUNDS = int(os.environ.get("LL_LSP_LIT_ROUNDS", "10"))
PIECES = [
    *"'\"\\|&;<>(),:=#$-_ \n😀",
    *("''", "[[", "]]", "{{", "}}", "[[#", "%if a %{", "%}", "%{x}", "-D", "-NEXT", "not ", "COM:"),
    *("\n; DEFINE: %{x} = ", "\n; RUN: ", "\\\n; RUN:", " --check-prefix=", "\n;--- a.ll\n"),
]


def summary(document):
    found = checker.check(document)
    return [(each.code, each.message, document.buffer.range(each.span)) for each in found]


def test_seeded_edits():
    chance = random.Random(0)
    for path in sorted(INPUTS.iterdir()):
        for _ in range(ROUNDS // 5):
            document = Document(path.read_text())
            for _ in range(5):
                buffer = document.buffer
                lines = [n for n in range(buffer.line_count) if buffer.line(n).startswith(";")]
                line = chance.choice([0, *lines[:2], chance.choice(lines or [0])])
                start = Position(line, chance.randint(0, len(buffer.line(line))))
                end = Position(line, start.column + chance.randrange(3))
                document.edit(Range(start, end), chance.choice(PIECES))
                assert summary(document) == summary(Document(buffer.text))
                use_everything(document, start)


def use_everything(document, position):
    for found in checker.check(document):
        assert found.code != "internal-error", (found.message, document.buffer.text)
        for fix in (
            found.find_fixes() if found.code.startswith("filecheck-") and found.find_fixes else ()
        ):
            applied(document, fix.edits)
    check_completions(document, position)
    pass_completions(document, position, [])
    if name := check_name_at(document, position):
        with suppress(Refusal):
            applied(document, name.renamed("NEW"))
    for module in document.modules:
        for chunk in module.chunks:
            tokens = with_test_lines(tokens_in(module, chunk), chunk, coloured_prefixes(document))
            edges = [edge for start, end, _ in tokens for edge in (start, end)]
            assert edges == sorted(edges)


def test_a_line_that_lost_its_semicolon_may_have_an_open_bracket_above_a_comment():
    document = Document("[[ RUN: a\n; b\n\ndefine void @f() {\n  ret void\n}\n")
    assert [where.start.line for _, _, where in summary(document)] == [0]
