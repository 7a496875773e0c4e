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


async def test_a_selection_says_whether_two_accesses_alias(session):
    lines = "store i8 0, ptr %p\n  store i8 1, ptr %q"
    file = session.open(f"define void @f(ptr %p, ptr noalias %q) {{\n  {lines}\n  ret void\n}}\n")
    where = types.Range(types.Position(1, 0), types.Position(2, 20))
    (answer,) = [action for action in await file.actions(where) if "alias" in action.title]
    assert answer.title == "They do not alias: %q is noalias."
    assert answer.edit is None and list(answer.command.arguments) == [answer.title]


async def test_the_light_bulb_reads_less_than_a_request(session):
    padding = "".join(f"  %n{n} = add i32 {n}, 1\n" for n in range(700))
    file = session.open(f"define void @f() {{\n{padding}  ret void\n}}\n")
    where = file.range("@f")
    assert "Add inferred attributes" in [action.title for action in await file.actions(where)]
    context = types.CodeActionContext([], trigger_kind=types.CodeActionTriggerKind.Automatic)
    params = types.CodeActionParams(file.id, where, context)
    offered = await session.request(types.TEXT_DOCUMENT_CODE_ACTION, params)
    assert "Add inferred attributes" not in [action.title for action in offered]
