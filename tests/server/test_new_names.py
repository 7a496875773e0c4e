"""Where a name may be new, the first completion is the name as it was typed."""

import pytest
from lsprotocol import types

from tests.server.asking import ask_about

MODULE = """\
define void @f(i32 %index) {
entry:
  br label %loop
loop:
  LINE
loop.end:
  br label %loop
}
attributes #10 = { cold }
!10 = !{}
"""


@pytest.mark.parametrize(
    ("line", "first"),
    [
        ("br label %lo", ["%lo", "%loop.end"]),
        ("br label %loop", ["%loop", "%loop.end"]),
        ("br label %", ["%", "%loop.end"]),
        ("%i = phi i32 [ %in", ["%in", "%index"]),
        ("%i = phi i32 [ 0, %en", ["%en", "%entry"]),
        ("call void @f(i32 0) #1", ["#1", "#10"]),
        ("store i32 0, ptr null, !note !1", ["!1", "!10"]),
        ("%i = add i32 1, %in", ["%index"]),
    ],
)
async def test_first_completions(session, line, first):
    file = session.open(MODULE.replace("LINE", line))
    end = file.range(f"loop:\n  {line}").end
    found = await ask_about(file, types.TEXT_DOCUMENT_COMPLETION, position=end)
    assert [item.label for item in found.items[:2]] == first
