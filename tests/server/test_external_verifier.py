import pytest

from tests.llvm_tools import tool
from tests.server.samples import UNDEFINED
from tests.server.session import PULL, PUSH

# LLVM 14's tool stands in for a fork: it rejects what the newest release accepts.
NEWER = "define void @f() memory(none) {\n  ret void\n}\n"


@pytest.mark.parametrize("capabilities", [PUSH, PULL], ids=["push", "pull"])
async def test_a_save_adds_the_tools_message_until_the_next_edit(start, capabilities):
    session = await start(capabilities, options={"externalVerifier": [tool("llvm-as", 14)]})
    file = session.open(NEWER)
    assert await file.diagnostics() == []
    file.save()
    (found,) = await session.until(lambda: next(filter(None, file.pushed()), None))
    assert (found.code, file.text_at(found.range)) == ("external-verifier", "memory")
    file.replace("void\n", "void \n")
    assert await session.until(file.pushed) == [[]]


async def test_a_project_file_cannot_name_a_program(start, tmp_path):
    keys = ("externalVerifier", "external-verifier", "llvmPath", "llvm-path")
    (tmp_path / "ll-lsp.toml").write_text("".join(f'{key} = "./absent"\n' for key in keys))
    session = await start()
    file = session.open(UNDEFINED)
    file.save()
    await file.diagnostics()
    await session.open(UNDEFINED, "later.ll").diagnostics()
    assert ["unknown setting" in shown.message for shown in session.client.messages] == [True] * 4


async def test_a_program_is_a_path_and_no_shell_command(start, tmp_path):
    session = await start(options={"externalVerifier": "./absent > made"})
    session.open(UNDEFINED).save()
    (shown,) = await session.until(lambda: session.client.messages)
    assert f"cannot run {tmp_path}" in shown.message
    assert not (tmp_path / "made").exists()
