"""Previews with programs that are missing or misbehave, and with plugins and bitcode."""

import subprocess

import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcException

from tests.blame.faulty import SMALL, plugin
from tests.fake_tools import FLOODS, assert_ended, fake_tool, hangs_with_a_child
from tests.llvm_tools import tool
from tests.server.previewing import MODULE, command, execute, marks, previewing, shown
from tests.server.session import BARE, PULL, PUSH

FUNCTION = "define void @g() {\n  ret void\n}\ndefine void @f() {\n  ret void\n}\n"


async def test_a_missing_program_says_what_to_set_and_is_found_later(start, tmp_path):
    session = await previewing(start, llvmPath="my llvm")
    file = session.open(FUNCTION)
    assert "set `llvmPath`" in (await execute(session, "findOpt", file.uri))["problem"]
    preview = await command(file, "runPasses", passes="dce")
    assert "set `llvmPath`" in await preview.next()
    fake_tool(tmp_path / "a fork", "opt", "print('; forked')")
    session.change_settings({"llvmPath": "a fork"})
    assert "; forked" in await preview.next()


@pytest.mark.parametrize("how", ["close", "cancel", "edit", "close the source"])
async def test_a_hanging_program_can_be_ended(start, tmp_path, how):
    record = tmp_path / "processes"
    code = f"if '@f' in sys.stdin.read(): exec({hangs_with_a_child(record)!r})"
    fake_tool(tmp_path / "my llvm", "opt", code)
    session = await previewing(start, PULL, llvmPath="my llvm")
    file = session.open(FUNCTION)
    preview = await command(file, "runPasses", passes="dce")
    await session.until(record.exists)
    if how == "close":
        await preview.close()
    elif how == "cancel":
        reports = session.client.progress_reports
        (token,) = await session.until(lambda: [t for t in reports if reports[t]])
        session.client.window_work_done_progress_cancel(types.WorkDoneProgressCancelParams(token))
        assert "Cancelled" in await preview.next()
    elif how == "edit":
        file.replace("@f", "@h")
        await preview.next()
    else:
        file.close()
        assert "test.ll is closed" in await preview.next()
    assert_ended(record)


async def test_a_flood_is_cut_short(start, tmp_path):
    fake_tool(tmp_path, "opt", FLOODS)
    session = await previewing(start, llvmPath=".")
    text = await shown(session.open(FUNCTION), "runPasses", passes="dce")
    assert "stopped for writing too much" in text and len(text) < 1000


async def test_a_crash_is_marked_on_its_function_and_keeps_the_log(start):
    session = await previewing(start)
    file = session.open(FUNCTION.replace("@g()", "@g() noinline optnone"))
    text = await shown(file, "runPasses", passes="trigger-crash-function")
    assert "crashed" in text and "0x" not in text
    [(place, message)] = await marks(file, "external-verifier")
    assert place == "@f" and "crashed" in message
    assert "*** IR Dump At Start ***" in await shown(file, "showPipeline")


async def test_plugins_are_loaded_and_a_rebuild_runs_them_again(start, tmp_path):
    plugin = tmp_path / "my pass.so"
    plugin.write_text("first build")
    fake_tool(tmp_path, "opt", "print(open(sys.argv[1].removeprefix('-load-pass-plugin=')).read())")
    session = await previewing(start, llvmPath=".", passPlugins=["my pass.so"])
    preview = await command(session.open(FUNCTION), "runPasses", passes="mine")
    assert "first build" in await preview.next()
    plugin.write_text("the second build")
    assert "second build" in await preview.next()


async def test_a_real_plugin_runs_and_what_it_prints_is_shown(start):
    session = await previewing(start, passPlugins=[str(plugin(22))])
    file = session.open(SMALL.replace("i32*", "ptr"))
    text = await shown(file, "runPasses", "%less =", passes="greet,wrong-predicate")
    assert "; | Hello, pick\n" in text and "icmp uge" in text
    text = await shown(file, "runPasses", passes="greet", diff=True)
    assert "# | Hello, main\n" in text and text.endswith("No change.\n")


async def test_a_run_line_cannot_hide_flags_in_its_pipeline(start):
    session = await previewing(start)
    hiding = ["dce -load-pass-plugin=/a.so", "-load=/dce.so", "dce @flags", "dce, adce"]
    file = session.open("".join(f"; RUN: opt -passes='{each}' %s\n" for each in hiding) + FUNCTION)
    choices = await execute(session, "completePasses", {"uri": file.uri, "passes": "dce"})
    assert [each["text"] for each in choices if each["detail"] == "RUN line"] == ["dce, adce"]


async def test_a_pass_writes_no_file_in_the_workspace(start, tmp_path):
    session = await previewing(start)
    assert "Writing" in await shown(session.open(FUNCTION), "runPasses", passes="dot-cfg")
    assert list(tmp_path.iterdir()) == []


async def test_bitcode_is_disassembled_or_says_why_not(start, tmp_path):
    path = tmp_path / "my module.bc"
    subprocess.run([tool("llvm-as"), "-o", path], input=FUNCTION.encode(), check=True)
    session = await previewing(start)
    assert "define void @f()" in await execute(session, "disassemble", path.as_uri())
    path.write_bytes(path.read_bytes()[:40])
    with pytest.raises(JsonRpcException, match=r"llvm-dis.* failed"):
        await execute(session, "disassemble", path.as_uri())
    path.unlink()
    with pytest.raises(JsonRpcException, match="cannot read"):
        await execute(session, "disassemble", path.as_uri())


@pytest.mark.parametrize(("capabilities", "module"), [(PUSH, False), (PULL, True)])
async def test_the_tools_error_is_at_its_place(start, capabilities, module):
    # With our own rules off, as for a fork's rule that we lack.
    session = await previewing(start, capabilities, select=["external-verifier"])
    file = session.open(MODULE.replace("ret i32 %o", "ret i32 %missing"))
    preview = await command(file, "runPasses", "%c =", passes="dce", module=module)
    assert "test.ll:3:11: error" in await preview.next()
    assert await marks(file, "external-verifier") == [
        ("%missing", "use of undefined value '%missing'")
    ]
    file.replace("ret i32 %missing", "%a = add i32 %b, 1\n  %b = add i32 1, 1\n  ret i32 %a")
    assert await marks(file, "external-verifier") == [
        ("%a = add i32 %b, 1", "Instruction does not dominate all uses!")
    ]
    await preview.close()
    await session.until(lambda: "external-verifier" not in [d.code for d in file.pushed()[-1]])


async def test_a_client_without_results_gets_a_file(start, tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    session = await start(BARE)
    await command(session.open(MODULE), "runPasses", "%r =", passes="instcombine")
    await session.until(lambda: session.client.messages)
    (written,) = tmp_path.glob("*/test.passes.ll")
    assert "shl i32 %x, 3" in written.read_text()


async def test_a_crash_offers_blame(start):
    session = await previewing(start)

    @session.client.feature(types.WINDOW_SHOW_MESSAGE_REQUEST)
    def accept(params):
        return params.actions[0]

    await command(session.open(FUNCTION), "runPasses", "@g", passes="dce,trigger-crash-function")
    (report,) = await session.until(lambda: [r for r in session.results if "To repro" in r.text])
    assert report.name == "test.blame.diff"
    assert "TriggerCrashFunctionPass on @g crashes" in report.text


async def test_blame_runs_the_program_only_if_asked(start):
    session = await previewing(start)
    file = session.open("define i32 @main() {\n  ret i32 0\n}\n")
    for run, verdict in (False, "was not compared"), (True, "still passes"):
        await command(file, "blame", passes="dce -verify-each", run=run)
        await session.until(lambda verdict=verdict: verdict in session.results[-1].text)
