import pytest

from ll_lsp.model.document import Document
from ll_lsp.workspace import checker
from ll_lsp.workspace.settings import Settings
from tests.fixture import check_diagnostics, check_fix, source


def reported_lines(text):
    document = Document(source(text))
    found = checker.reported(document, Settings().selection)
    return [document.buffer.range(diagnostic.span).start.line + 1 for diagnostic in found]


def test_a_comment_is_for_its_own_line_or_the_next_with_ir():
    text = """
        @a = global ptr @gone1 ; why ; ll-lsp: ignore[syntax, undefined-global] and why
        @b = global ptr @gone2
        ; ll-lsp: ignore[undefined-global]

        ; another comment
        define void @f() prefix ptr @gone3 {
          call void @gone4() ; ll-lsp: ignore[syntax]
          ret void
        }
        ; ll-lsp: ignore[undefined-global]
    """
    assert reported_lines(text) == [2, 7]


def test_the_file_wide_form_holds_wherever_it_is():
    text = "@a = global ptr @gone\n@b = globl i8 0\n;ll-lsp:ignore-file[undefined-global]"
    assert reported_lines(text) == [2]


@pytest.mark.parametrize("form", ["ignore", "ignore-file"])
def test_a_string_is_no_comment(form):
    assert reported_lines(f'@a = global ptr @b, section "; ll-lsp: {form}[undefined-global]"') == [
        1
    ]


def test_a_code_that_no_rule_has_gets_a_hint():
    text = """
        @s = constant [21 x i8] c"; ll-lsp: ignore[nil]"
        @g = global i8 0 ; ll-lsp: ignore[syntax, undefined-valeu]
        ;                                         ^^^^^^^^^^^^^^^ hint[unknown-code] (fix)
        ; ll-lsp: ignore-file[no-such-code]
        ;                     ^^^^^^^^^^^^ hint[unknown-code]
    """
    check_diagnostics(text, hints=True)
    check_fix(text.replace("valeu", "<|>valeu"), text.replace("valeu", "value"))
