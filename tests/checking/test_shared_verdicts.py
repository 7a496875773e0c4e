"""Forms that differ only in the names of types share work, and must not share a wrong verdict."""

import pytest

from ll_lsp import check
from ll_lsp.model import Document
from ll_lsp.workspace import checker
from tests.fixture import check_diagnostics

TYPES = """
    %a = type { i8, i8 }
    %b = type { i8 }
    %hidden = type opaque
"""


def test_a_sound_form_does_not_vouch_for_a_type_with_another_body():
    check_diagnostics(f"""{TYPES}
    define void @f(ptr %p) {{
      %1 = getelementptr %a, ptr %p, i32 0, i32 1
      %2 = getelementptr %b, ptr %p, i32 0, i32 1
    ;                                           ^ error[invalid-index]
      ret void
    }}
    """)


def test_a_sound_form_does_not_vouch_for_an_opaque_or_an_undefined_type():
    check_diagnostics(f"""{TYPES}
    declare void @f(%a* byval(%a), %b)
    declare void @g(%hidden* byval(%hidden), %b)
    ;                              ^^^^^^^ error[attribute-type]
    declare void @h(%a* byval(%a), %lost)
    ;                              ^^^^^ error[undefined-type]
    """)


def test_a_shared_verdict_follows_an_edit_of_a_type():
    body = "define void @f({0}* %p) {{\n  %q = bitcast {0}* %p to i8\n  ret void\n}}\n"
    text = (
        "%a = type {}\n%b = type {}\n" + body.format("%a") + body.format("%b").replace("@f", "@g")
    )
    document = Document(text)
    for changed in (text.replace("%b = ", "%c = "), text, text.replace("%a = ", "%c = ")):
        checker.check(document)
        document.edit(None, changed)
        assert messages(document) == messages(Document(changed))


def messages(document):
    return [found.message for found in checker.check(document)]


@pytest.mark.parametrize("sound_first", [True, False])
def test_a_sound_form_does_not_vouch_for_names_that_repeat_differently(sound_first):
    sound = "      %1 = select i1 true, %a undef, %a undef\n"
    faulty = "      %x = select i1 true, %a undef, %b undef\n"
    body = sound + faulty if sound_first else faulty + sound
    found = check(f"{TYPES}\ndefine void @f() {{\n{body}      ret void\n}}\n")
    assert [d.line for d in found if d.severity == "error"] == [7 + sound_first]
