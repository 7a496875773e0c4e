"""Remarks on what clang writes, from a pipeline and from a file."""

import subprocess

import pytest

from tests.llvm_tools import tool
from tests.server.previewing import command, marks, previewing, shown

SOURCE = """
extern "C" int ext(int);
extern "C" __attribute__((noinline)) int big(int x) { return ext(x) + 1; }
inline float sum(float *a, int n) { float s = 0; for (int i = 0; i < n; i++) s += a[i]; return s; }
extern "C" float total(float *a, int n) { return sum(a, n); }
extern "C" void fill(int *a, int *b, int n) {
  for (int i = 0; i < n; i++)
    a[i] = *b + big(i);
}
"""


def compiled(folder, *flags):
    (folder / "my test.cc").write_text(SOURCE)
    clang = [tool("clang"), "-O2", "-S", "-emit-llvm", *flags, "my test.cc"]
    subprocess.run(clang, cwd=folder, check=True)
    return (folder / "my test.ll").read_text()


def marked(found, words):
    (place,) = {place for place, message in found if words in message}
    return place


@pytest.mark.parametrize("flags", [[], ["-g"]], ids=["plain", "debug"])
async def test_remarks_of_a_pipeline_are_on_their_instructions(start, tmp_path, flags):
    session = await previewing(start)
    file = session.open(compiled(tmp_path, "-Xclang", "-disable-llvm-passes", *flags))
    remarks = await command(file, "showRemarks", passes="default<O2>")
    assert "test.ll:" in await remarks.next()
    found = await marks(file, "remark")
    assert "call i32 @big(" in marked(found, "'big' not inlined").replace("noundef ", "")
    assert "load i32" in marked(found, "failed to move load")
    assert "fadd" in marked(found, "reorder floating-point")  # In an inline function.

    file.replace("fadd", "fadd fast")
    assert "reorder floating-point" not in await remarks.next()
    assert "vectorized loop" in " ".join(message for _, message in await marks(file, "remark"))
    await remarks.close()
    await session.until(lambda: "remark" not in [d.code for d in file.pushed()[-1]])


@pytest.mark.parametrize("at", [None, "@fill("], ids=["module", "function"])
async def test_remarks_on_a_file_with_summary_entries(start, tmp_path, at):
    summarise = [tool("opt"), "-module-summary"]
    bitcode = subprocess.check_output(summarise, input=compiled(tmp_path).encode())
    text = subprocess.check_output([tool("llvm-dis")], input=bitcode).decode()
    assert "\n^1 = gv: " in text
    session = await previewing(start)
    file = session.open(text)
    assert "should never be inlined" in await shown(file, "showRemarks", at, passes="inline")
    assert "@big(" in marked(await marks(file, "remark"), "'big' not inlined")


async def test_a_function_has_only_its_own(start, tmp_path):
    session = await previewing(start)
    file = session.open(compiled(tmp_path, "-Xclang", "-disable-llvm-passes"))
    await shown(file, "runPasses", "@fill(", passes="default<O2>")
    text = await shown(file, "showRemarks", "@fill(")
    assert "should never be inlined" in text and "floating-point" not in text
    assert "load i32" in marked(await marks(file, "remark"), "failed to move load")


async def test_remarks_from_the_file_that_clang_saved(start, tmp_path):
    text = compiled(tmp_path, "-g", "-fsave-optimization-record")
    session = await previewing(start)
    assert await command(session.open(text, "elsewhere.ll"), "showRemarks") is None
    file = session.open(text, "my test.ll")
    remarks = await command(file, "showRemarks")
    assert "my test.opt.yaml" in await remarks.next()
    found = await marks(file, "remark")
    assert "@big(" in marked(found, "'big' not inlined")
    assert "load i32" in marked(found, "failed to move load")

    (tmp_path / "my test.opt.yaml").write_text("--- !Missed\nPass: [\n...\n")
    assert "not one of LLVM's remarks" in await remarks.next()
