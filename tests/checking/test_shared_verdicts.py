"""Forms that differ only in the names of types share work, and must not share a wrong verdict."""

import pytest

from ll_lsp import check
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


@pytest.mark.parametrize("sound_first", [True, False])
def test_a_sound_form_does_not_vouch_for_names_that_repeat_differently(sound_first):
    sound = "      %1 = select i1 true, %a undef, %a undef\n"
    faulty = "      %x = select i1 true, %a undef, %b undef\n"
    body = sound + faulty if sound_first else faulty + sound
    found = check(f"{TYPES}\ndefine void @f() {{\n{body}      ret void\n}}\n")
    assert [d.line for d in found if d.severity == "error"] == [7 + sound_first]
