"""In a sound function, the uses of a global are found in the text. The model must agree."""

import pytest

from ll_lsp.ide.navigation import references
from ll_lsp.model import Document
from ll_lsp.model.mentions import Symbol, occurrences
from ll_lsp.store import read_ahead
from ll_lsp.syntax import reader
from ll_lsp.workspace import checker
from tests.compilers import clang

TRICKY = r"""
@0 = global i8 0
@"a b" = global i8 0
declare void @g(...)
define void @f() personality ptr @g {
  call void (...) @"g"(ptr @00, ptr @"a\20b", ptr @f) ; @g "
  call void asm "@g ;", ""() /* @g
  @g */
  %"@g" = call ptr @"\67"(ptr blockaddress(@f, %next), ptr @g2, metadata !"@g")
  br label %next
next:
  ret void
}
define void @g2() {
  call void @g(
  ret void "@g
}
"""


@pytest.mark.parametrize("release", [None, 14, 22])
def test_references_are_the_occurrences(release):
    [module] = Document(clang("tokens.c", "-g", release=release) if release else TRICKY).modules
    for symbol in map(Symbol, module.names("@")):
        found = [span.locate() for span in references(module, symbol, True)]
        assert found and found == [each.span.locate() for each in occurrences(module, symbol)]


def test_the_callers_in_a_large_module_are_not_read_again(monkeypatch):
    monkeypatch.setattr(read_ahead, "MAX_HELD_TEXT", 400)
    caller = "() {\n  call void @g()\n  ret void\n}\n"
    callers = "".join(f"define void @f{n}{caller}" for n in range(50))
    document = Document(f"declare void @g()\n{callers}")
    assert checker.check(document) == []
    monkeypatch.setattr(reader, "_read", lambda *arguments: pytest.fail("it read a function"))
    assert len(list(references(document.modules[0], Symbol("@g"), False))) == 50
