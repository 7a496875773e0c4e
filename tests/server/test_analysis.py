from lsprotocol import types

from tests.server.test_reading import ask

TEXT = """\
declare void @sink(i32)
define internal void @pass(i32 %q) {
  call void @sink(i32 %q)
  ret void
}
define void @f(i32 %n) {
  %dead = mul i32 %n, 2
  %sum = add i32 %n, 1
  br label %later
later:
  call void @pass(i32 %sum)
  ret void
}
"""


async def test_traces_are_lists_of_locations(session):
    file = session.open(TEXT)
    forward = await ask(file, types.TEXT_DOCUMENT_IMPLEMENTATION, "%sum")
    assert [location.range.start.line for location in forward] == [7, 10, 1, 2]
    backward = await ask(file, types.TEXT_DOCUMENT_DECLARATION, "%q")
    assert [location.range.start.line for location in backward] == [1, 10, 7, 5]


async def test_dead_code_fades(session):
    (found,) = await session.open(TEXT).diagnostics()
    assert list(found.tags) == [types.DiagnosticTag.Unnecessary]


async def test_sinking_is_offered(session):
    file = session.open(TEXT)
    assert "Sink into %later" in [a.title for a in await file.actions(file.range("%sum"))]
