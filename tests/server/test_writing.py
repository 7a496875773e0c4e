import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcException

from tests.fixture import source
from tests.llvm_tools import llvm_as
from tests.server.asking import ask, ask_about
from tests.server.session import BARE, PULL

RICH = {
    "textDocument": {
        "completion": {"completionItem": {"snippetSupport": True}},
        "signatureHelp": {
            "signatureInformation": {"parameterInformation": {"labelOffsetSupport": True}}
        },
    }
}
MODULE = source("""
    declare fastcc void @"😀$}"(i32 signext, ptr)
    define i32 @f(i32 %n) {
    ; CHECK: [[SUM:%.*]] = add i32 %n
    ; CHECK: ret i32 [[SUM]]
      %sum = add i32 %n, 1
      ret i32 %sum
    }
""")
OPTIONS = types.FormattingOptions(8, False)


@pytest.mark.parametrize(
    ("capabilities", "expected"),
    [
        (BARE, 'fastcc void @"😀$}"(i32 signext %sum, ptr poison)'),
        (RICH, 'fastcc void @"😀\\$\\}"(i32 signext ${1:%sum}, ptr ${2:poison})'),
    ],
)
async def test_completes_a_call(start, capabilities, expected):
    file = (await start(capabilities)).open(MODULE.replace("ret i32 %", "call @\n  ret i32 %"))
    end = file.range("call @").end
    found = await ask_about(file, types.TEXT_DOCUMENT_COMPLETION, position=end)
    (item,) = [item for item in found.items if "😀" in item.label]
    assert (file.text_at(item.text_edit.range), item.text_edit.new_text) == ("@", expected)


async def test_an_intrinsic_brings_its_declaration(session):
    file = session.open(MODULE.replace("ret i32 %", "@llvm.tra\n  ret i32 %"))
    end = file.range("@llvm.tra").end
    found = await ask_about(file, types.TEXT_DOCUMENT_COMPLETION, position=end)
    item = found.items[0]
    file.change([item.text_edit, *item.additional_text_edits])
    assert "  call void @llvm.trap()\n" in file.text
    assert file.text.endswith("}\n\ndeclare void @llvm.trap()\n")


async def test_signature_help(start):
    line = 'call void @"😀$}"(i32 1, ptr\n  ret i32 %'
    file = (await start(RICH)).open(MODULE.replace("ret i32 %", line))
    found = await ask(file, types.TEXT_DOCUMENT_SIGNATURE_HELP, "ptr\n")
    (signature,) = found.signatures
    first, last = signature.parameters[found.active_parameter].label
    assert signature.label.encode("utf-16-le")[2 * first : 2 * last].decode("utf-16-le") == "ptr"


async def test_rename(session):
    file = session.open(MODULE)
    prepared = await ask(file, types.TEXT_DOCUMENT_PREPARE_RENAME, "%n")
    assert file.text_at(prepared.range) == prepared.placeholder == "n"
    assert await ask(file, types.TEXT_DOCUMENT_PREPARE_RENAME, "define") is None
    with pytest.raises(JsonRpcException, match="defined already"):
        await ask(file, types.TEXT_DOCUMENT_RENAME, "%n", new_name="sum")
    file.apply(await ask(file, types.TEXT_DOCUMENT_RENAME, "%n", new_name="count"))
    assert file.text.count("%count") == 3


async def test_rename_crosses_only_into_linked_files(start, tmp_path):
    (tmp_path / "ll-lsp.toml").write_text('linked = [["test.ll", "user.ll"]]')
    for name in ("user.ll", "stranger.ll"):
        (tmp_path / name).write_text("declare i32 @f(i32)\n")
    (tmp_path / "test.ll").write_text("")
    file = (await start()).open(MODULE)
    edit = await ask(file, types.TEXT_DOCUMENT_RENAME, "@f", new_name="g")
    assert set(edit.changes) == {file.uri, (tmp_path / "user.ll").as_uri()}


async def test_rename_refuses_a_name_that_a_linked_file_defines(start, tmp_path):
    (tmp_path / "ll-lsp.toml").write_text('linked = [["test.ll", "other.ll"]]')
    (tmp_path / "other.ll").write_text("@taken = global i8 0\ndeclare i32 @wanted(i32)\n")
    (tmp_path / "test.ll").write_text("")
    file = (await start()).open(MODULE)
    with pytest.raises(JsonRpcException, match=r"defined already in .*other\.ll"):
        await ask(file, types.TEXT_DOCUMENT_RENAME, "@f", new_name="taken")
    assert await ask(file, types.TEXT_DOCUMENT_RENAME, "@f", new_name="wanted")


async def test_two_edges_from_one_block_share_a_placeholder(start):
    file = (await start(RICH)).open(
        "define void @f(i1 %c) {\na:\n  br i1 %c, label %b, label %b\nb:\n  %x = phi i1 \n}"
    )
    found = await ask_about(file, types.TEXT_DOCUMENT_COMPLETION, position=types.Position(4, 14))
    assert found.items[0].text_edit.new_text == "[ ${1:%c}, %a ], [ ${1:%c}, %a ]"


async def test_filecheck_variables(session):
    file = session.open(MODULE)
    (found,) = await ask(file, types.TEXT_DOCUMENT_DEFINITION, "SUM", 1)
    assert found.range == file.range("SUM")
    context = types.ReferenceContext(False)
    (found,) = await ask(file, types.TEXT_DOCUMENT_REFERENCES, "SUM", context=context)
    assert found.range == file.range("SUM", 1)
    prepared = await ask(file, types.TEXT_DOCUMENT_PREPARE_RENAME, "SUM", 1)
    assert prepared.range == file.range("SUM", 1)
    file.apply(await ask(file, types.TEXT_DOCUMENT_RENAME, "SUM", 1, new_name="TOTAL"))
    assert "[[TOTAL:%.*]] = add i32 %n\n; CHECK: ret i32 [[TOTAL]]" in file.text


async def test_formatting_keeps_the_line_ends(session):
    file = session.open("@a  = global i8 0\r\ndefine void @f(){ret void}\r\n")
    where = file.range("@a")
    file.change(
        await ask_about(file, types.TEXT_DOCUMENT_RANGE_FORMATTING, range=where, options=OPTIONS)
    )
    assert file.text == "@a = global i8 0\r\ndefine void @f(){ret void}\r\n"
    file.change(await ask_about(file, types.TEXT_DOCUMENT_FORMATTING, options=OPTIONS))
    assert file.text == "@a = global i8 0\r\ndefine void @f() {\r\n  ret void\r\n}\r\n"


@pytest.mark.parametrize("capabilities", [BARE, PULL])
async def test_refactorings_carry_their_edits(start, capabilities):
    session = await start(capabilities)
    file = session.open(MODULE)
    for title in ("Add parameter `ptr` to @f", "Change @f and its calls to `fastcc`"):
        (action,) = [a for a in await file.actions(file.range("@f")) if a.title.startswith(title)]
        action = action if action.edit else await session.request(types.CODE_ACTION_RESOLVE, action)
        file.apply(action.edit)
    assert "define fastcc i32 @f(i32 %n, ptr %extra) {\n" in file.text
    assert llvm_as(file.text).accepted


async def test_extraction_overwrites_nothing(session, tmp_path):
    (tmp_path / "test.f.ll").write_text("mine")
    file = session.open(MODULE)
    (action,) = await file.actions(file.range("@f"), ["refactor.extract"])
    assert action.title == "Extract @f into a new file"
    params = types.ExecuteCommandParams(action.command.command, action.command.arguments)
    await session.request(types.WORKSPACE_EXECUTE_COMMAND, params)
    assert (tmp_path / "test.f.ll").read_text() == "mine"
    assert (tmp_path / "test.f.2.ll").read_text() == file.text.partition("\n")[2]
