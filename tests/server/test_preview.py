"""Running passes, the pipeline's log, assembly and scalar evolution, with LLVM itself."""

import pytest
import pytest_asyncio
from pygls.exceptions import JsonRpcException

from tests.llvm_tools import llvm_as
from tests.server.previewing import MODULE, OPTIONS, command, execute, shown
from tests.server.session import Session

pytestmark = pytest.mark.asyncio(loop_scope="module")

LOOP = """
    define void @f(ptr %p) noinline optnone {
      br label %10
    10:
      %20 = phi i32 [ 0, %0 ], [ %21, %10 ]
      store i32 %20, ptr %p
      %21 = add nsw i32 %20, 3
      %more = icmp slt i32 %21, 30
      br i1 %more, label %10, label %30
    30:
      ret void
    }
"""


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def session(tmp_path_factory):
    """Starting a server takes longer than most of these tests."""
    session = Session(tmp_path_factory.mktemp("workspace"))
    await session.start(options=OPTIONS)
    yield session
    await session.stop()


async def test_a_preview_follows_edits_until_it_is_closed(session):
    file = session.open(MODULE, "a folder/my test.ll")
    preview = await command(file, "runPasses", "%r =", passes="instcombine")
    text = await preview.next()
    assert (preview.name, preview.language) == ("my test.passes.ll", "llvm")
    assert "shl i32 %x, 3" in text and "@other" not in text
    assert llvm_as(text).accepted

    file.replace("%x, 8", "%x, 32")
    assert "shl i32 %x, 5" in await preview.next()
    file.replace("@f", "@renamed")
    text = await preview.next()
    assert "no function @f" in text and "an earlier one" in text and "%x, 5" in text

    await preview.close()
    count = len(session.results)
    file.replace("@renamed", "@f")
    await shown(file, "showAssembly", "%r =")
    assert preview.id not in [result.id for result in session.results[count:]]


async def test_a_function_gets_its_callees_and_is_not_dropped(session):
    text = await shown(session.open(MODULE), "runPasses", "%c =", passes="default<O2>")
    assert "@caller(" in text and "shl i32 %x, 2" in text and "`external` here" in text


async def test_the_whole_module_and_one_part_of_a_file(session):
    text = await shown(session.open(MODULE), "runPasses", "%r =", passes="instcombine", module=True)
    assert text.count("shl") == 2
    parts = "; RUN: split-file %s %t\n;--- a.ll\n@a = global i8 0\n;--- b.ll\n@b = global i8 0\n"
    text = await shown(session.open(parts, "parts.ll"), "runPasses", "@b", passes="verify")
    assert "@b" in text and "@a" not in text


async def test_an_old_file_gets_an_old_opt_and_its_list_of_passes(session):
    file = session.open("define i8 @f(i8* %p) {\n  %v = load i8, i8* %p\n  ret i8 0\n}\n")
    text = await shown(file, "runPasses", "%v", passes="-sroa -dce")
    assert "i8* %p" in text and "load" not in text
    assert (await execute(session, "findOpt", file.uri))["release"] == 14


async def test_the_diff_has_only_what_the_passes_changed(session):
    file = session.open(MODULE.replace("  %r =", "  %v = load volatile i8, ptr null\n      %r ="))
    text = await shown(file, "runPasses", "%r =", passes="instcombine", diff=True)
    changed = [line for line in text.splitlines() if line.startswith(("- ", "+ "))]
    assert changed == ["-  %r = mul i32 %x, 8", "+  %r = shl i32 %x, 3"]
    assert "No change" in await shown(file, "runPasses", "%r =", passes="dce", diff=True)


async def test_what_a_pass_prints_and_optnone_are_shown(session):
    text = await shown(session.open(LOOP), "runPasses", "%20", passes="print<loops>, licm")
    assert "; | Loop at depth 1" in text and "`optnone`" in text


async def test_the_pipeline_is_a_log_of_the_previewed_run(session):
    file = session.open(MODULE)
    assert await command(file, "showPipeline", "%r =") is None
    await shown(file, "runPasses", "%c =", passes="inline,function(instcombine)")
    text = await shown(file, "showPipeline", "%c =")
    assert "on other" not in text
    log = session.open(text, "ll-lsp-result:/1/test.pipeline.ll")
    titles = [action.title for action in await log.actions(log.range("shl i32", -1))]
    assert "Diff with the previous version" in titles


async def test_assembly_is_for_the_files_target(session):
    file = session.open('\n    target triple = "aarch64-linux-gnu"' + MODULE)
    text = await shown(file, "showAssembly", "%r =")
    assert "lsl\tw0, w0, #3" in text and "other" not in text


async def test_ask_llvm_uses_the_files_numbers(session):
    text = await shown(session.open(LOOP), "askLlvm", "%20, ptr")
    assert "{0,+,3}<nuw><nsw><%10>" in text
    assert "unsigned range  [0,28)" in text
    assert "Loop %10\n  backedge-taken count is i32 9" in text


async def test_a_wrong_pipeline_is_no_fault_of_the_source(session):
    file = session.open(MODULE)
    assert "unknown pass name 'nope'" in await shown(file, "runPasses", passes="nope")
    with pytest.raises(JsonRpcException, match="no closing quotation"):
        await command(file, "runPasses", passes="'dce")
    assert await file.diagnostics() == []


@pytest.mark.parametrize(
    ("typed", "first"),
    [
        ("", "dce,sroa"),
        ("gv", "gvn<pre>"),
        ("function(sroa,instcomb", "function(sroa,instcombine"),
        ("licm<no", "licm<no-allowspeculation>"),
        ("loop-unroll<O2;full", "loop-unroll<O2;full-unroll-max="),
    ],
)
async def test_completion(session, typed, first):
    file = session.open("\n    ; RUN: opt -passes='gvn<pre>' -S %s" + MODULE)
    await command(file, "runPasses", passes="dce,sroa")
    found = await execute(session, "completePasses", {"uri": file.uri, "passes": typed})
    assert found[0]["text"] == first


async def test_far_callees_are_left_out_and_that_is_said(session):
    padding = "  ; " + "x" * 90_000
    chain = [
        f"define internal void @f{n}() {{\n{padding}\n  call void @f{n + 1}()\n  ret void\n}}\n"
        for n in range(5)
    ]
    file = session.open("".join(chain) + "declare void @f5()\n")
    text = await shown(file, "runPasses", "@f0", passes="inline")
    assert "Only the 2 nearest" in text and "call void @f3()" in text
