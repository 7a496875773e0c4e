"""How a trace is put into words."""

import pytest

from ll_lsp.ide import flow, markup
from ll_lsp.ide.cursor import cursor_at
from ll_lsp.ide.demangling import brief
from ll_lsp.model import Document
from ll_lsp.syntax import Position

TEXT = """\
declare void @_Z3logi(i32)
declare void @b(i32)
define i32 @f(i32 %x, ptr %out, i1 %c) {
  %low = and i32 %x, 31
  %next = getelementptr i8, ptr %out, i64 1
  store ptr %next, ptr %out
  %shown = add i32 %x, 1
  %either = select i1 %c, ptr @_Z3logi, ptr @one
  call void %either(i32 %shown)
  ret i32 %low
}
define internal void @one(i32 %n) {
  call void @b(i32 %n)
  ret void
}
"""


def at(name):
    before = TEXT[: TEXT.index(name) + 1].split("\n")
    return cursor_at(Document(TEXT), Position(len(before) - 1, len(before[-1])))


def hover(name):
    cursor = at(name)
    return markup.plain_text(flow.hover(cursor), cursor.document.buffer)


def test_a_hover_with_nothing_to_say_is_silent():
    assert hover("%low") == ""
    assert "is lost" in hover("%next")
    assert hover("%shown").strip() == "Can reach log, @b."


def test_a_hover_that_names_an_end_says_that_there_may_be_more():
    assert hover("%x").startswith("Can reach log, @b. The trace is lost on line 10")
    assert "back" not in hover("%x")


def test_steps_go_route_by_route():
    cursor = at("%shown")
    lines = [cursor.document.buffer.range(span).start.line for span in flow.destinations(cursor)]
    assert lines == [6, 8, 6, 8, 11, 12]


def test_a_step_names_the_callee_of_its_route():
    cursor = at("%shown")
    routes = flow.trace(cursor.module, flow.value_at(cursor), False).routes
    callees = [[flow.callee_at(route, i) for i in range(len(route.steps))] for route in routes]
    assert callees == [[None, "@_Z3logi"], [None, "@one", None, "@b"]]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("@plain", "@plain"),
        ("_Z3logi", "_Z3logi"),
        ("@_ZNSt6vectorIiSaIiEE9push_backERKi", "std::vector<…>::push_back(int const&)"),
        (
            "@_ZStlsISt11char_traitsIcEERSt13basic_ostreamIcT_ES5_PKc",
            "std::basic_ostream<…>& std::operator<<<…>(…)",
        ),
    ],
)
def test_a_long_name_keeps_what_tells_it_apart(name, expected):
    assert brief(name, 50) == expected
