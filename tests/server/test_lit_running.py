"""Running tests under real lit, and updating their checks."""

import os
import sys

import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcException

from ll_lsp.toolchain import Toolchain, ToolError, finding
from ll_lsp.toolchain.lit_tests import running
from ll_lsp.toolchain.lit_tests.builds import suite_of
from tests.lit_projects import NOTE, TEST, checkout, write
from tests.server.previewing import execute, marks, previewing
from tests.server.session import PULL, PUSH

CODE = "filecheck-failure"
FAILING = TEST.replace("%x, 8", "%x, 16")
CONFIG = """\
import os, lit.formats
config.name = "project"
config.test_format = lit.formats.ShTest({external})
config.suffixes = [".ll"]
config.test_source_root = os.path.dirname(__file__)
config.substitutions.append(("%combine", "opt-22 -S -passes=" + {passes}))
"""


async def verdict(file, **options):
    return await execute(file.session, "runTest", {"uri": file.uri, "wait": True, **options})


def failures(answer):
    return [(each["line"], each["message"]) for each in answer["failures"]]


async def told(file, command, **options):
    messages = file.session.client.messages
    messages.clear()
    await execute(file.session, command, {"uri": file.uri, **options})
    return (await file.session.until(lambda: messages))[0].message


@pytest.mark.parametrize("capabilities", [PUSH, PULL], ids=["push", "pull"])
async def test_an_unsaved_constant_fails_on_its_check_line_until_the_next_edit(
    start, tmp_path, capabilities
):
    session = await previewing(start, capabilities)
    path = write(tmp_path / "my tests/a [1].ll", TEST)
    file = session.open(TEST, "my tests/a [1].ll")
    assert await told(file, "runTest") == "a [1].ll passed"
    file.replace("%x, 8", "%x, 16")
    assert "failed at line 4: CHECK-NEXT: expected" in await told(file, "runTest", output=True)
    assert await marks(file, CODE) == [
        (
            "CHECK-NEXT: %r = shl i32 %x, 3",
            "CHECK-NEXT: expected string not found in input\n"
            "note: the nearest output is `%r = shl i32 %x, 4`",
        )
    ]
    assert f"{path}:4:" in session.results[-1].text
    assert (path.read_text(), os.listdir(path.parent)) == (TEST, [path.name])
    file.replace("16", "32")
    assert not any(await session.until(file.pushed))


async def test_each_kind_of_outcome(session):
    async def outcome(text):
        answer = await verdict(session.open(text, "untitled:1"))
        return answer["status"], *failures(answer)

    assert (await outcome(FAILING + "; XFAIL: *\n"))[0] == "passed"
    assert await outcome(TEST + "; XFAIL: *\n") == (
        "failed",
        (7, "the test passed, but is marked XFAIL"),
    )
    assert await outcome(FAILING + "; REQUIRES: a-gpu\n") == ("skipped",)
    assert await outcome(FAILING + "; UNSUPPORTED: x86-registered-target\n") == ("skipped",)
    assert await outcome(TEST.replace("ret i32 %r", "ret i32 %q")) == (
        "failed",
        (5, "use of undefined value '%q'"),
    )
    _, (line, message) = await outcome("; RUN: true\n" + TEST.replace("instcombine", "absent"))
    assert (line, "unknown pass name 'absent'" in message) == (1, True)
    _, (line, message) = await outcome("; RUN: absent %s\n")
    assert (line, "command not found" in message) == (0, True)
    _, (line, message) = await outcome(TEST + "; CHECK-NOT: ret\n")
    assert (line, message.endswith("the output has `ret i32 %r`")) == (7, True)
    _, (line, message) = await outcome(TEST.replace("%r = shl i32 %x, 3", "Z" * 60))
    assert (line, message.endswith("goes on with `%r = shl i32 %x, 3`")) == (3, True)


async def test_one_line_runs_after_those_that_prepare_its_files(session):
    file = session.open("""
        ; RUN: split-file %s %t
        ; RUN: echo no | not FileCheck %t/b.txt
        ; RUN: opt -S %t/a.ll | FileCheck %t/b.txt --check-prefix=BAD
        ; RUN: opt %t/a.ll -o %t.bc
        ; RUN: llvm-dis < %t.bc \\
        ; RUN:   | FileCheck %t/b.txt
        ;--- a.ll
        @g = global i8 1
        ;--- b.txt
        CHECK: @g = global i8 1
        BAD:   @g = global i8 2
    """)
    assert [line for line, _ in failures(await verdict(file))] == [file.position("BAD:").line]
    assert (await verdict(file, line=file.position("  | FileCheck").line))["status"] == "passed"
    with pytest.raises(JsonRpcException, match="put the cursor on a RUN line"):
        await verdict(file, line=file.position("@g").line)


@pytest.mark.parametrize(
    "lines",
    [
        ["echo ModuleID > out.txt", "FileCheck %s --input-file=out.txt"],
        ["opt -S %s -pass-remarks-output %t.yaml | FileCheck %s", "cat %t.yaml"],
    ],
)
async def test_one_line_gets_a_file_however_it_was_written(session, lines):
    file = session.open("".join(f"; RUN: {line}\n" for line in lines) + "; CHECK: ModuleID\n")
    assert (await verdict(file, line=1))["status"] == "passed"


@pytest.mark.parametrize("name", ["a.ll", "a b.ll"])
async def test_a_copy_finds_a_neighbour_that_is_named_after_the_test(session, tmp_path, name):
    write(tmp_path / name, "")
    neighbour = write(tmp_path / f"{name}.txt", "text")
    file = session.open("; RUN: FileCheck %s < %s.txt\n; CHECK: text\n", name)
    assert (await verdict(file))["status"] == "passed"
    neighbour.unlink()
    ((_, message),) = failures(await verdict(file))
    assert "No such file" in message


@pytest.mark.parametrize("external", ["", "True, force_execute_external=True"])
async def test_a_source_tree_is_run_with_its_builds_configuration(start, tmp_path, external):
    source, build = tmp_path / "my pass", tmp_path / "my build"
    text = CONFIG.format(external=external, passes="config.passes")
    config = write(source / "test/lit.cfg.py", text)
    write(source / "test/Inputs/x.txt", "")
    text = "; RUN: cat %S/../Inputs/x.txt\n" + TEST.replace(
        "opt -S -passes=instcombine", "%combine"
    )
    path = write(source / "test/sub/a.ll", text)
    session = await start(options={"llvmPath": os.path.dirname(sys.executable)})
    write(
        source / "test/sub/lit.local.cfg", "config.environment['PATH'] += ':/usr/lib/llvm-22/bin'"
    )
    closed = {"uri": path.as_uri(), "wait": True}
    with pytest.raises(JsonRpcException, match=r"no attribute 'passes'.*needs a build"):
        await execute(session, "runTest", closed)
    write(build / "CMakeCache.txt", f"CMAKE_HOME_DIRECTORY:INTERNAL={source}\n")
    site = f"config.passes = 'instcombine'\nlit_config.load_config(config, {str(config)!r})"
    write(build / "test/lit.site.cfg.py", site)
    assert (await execute(session, "runTest", closed))["status"] == "passed"
    file = session.open(text.replace("%x, 8", "%x, 16"), "my pass/test/sub/a.ll")
    ((line, message),) = failures(await verdict(file))
    assert (line, message.endswith("`%r = shl i32 %x, 4`")) == (4, True)


async def test_llvm_lit_knows_the_other_projects_of_a_build(tmp_path):
    config = write(tmp_path / "clang/test/lit.cfg.py", "raise ValueError")
    test = write(tmp_path / "clang/test/a.ll", TEST)
    write(tmp_path / "build/CMakeCache.txt", f"CMAKE_HOME_DIRECTORY:INTERNAL={tmp_path}/llvm\n")
    write(tmp_path / "build/test/lit.site.cfg.py", "raise ValueError")
    site = write(
        tmp_path / "build/tools/clang/test/lit.site.cfg.py",
        CONFIG.format(external="", passes="''")
        + f"config.test_source_root = {str(test.parent)!r}\n"
        + "config.test_exec_root = os.path.dirname(__file__)\n"
        + "config.available_features.add('built')",
    )
    mapped = {"config_map": {str(config): str(site)}}
    launcher = f"#!{sys.executable}\nfrom lit.main import main\nmain({mapped})"
    write(tmp_path / "build/bin/llvm-lit", launcher).chmod(0o755)
    assert suite_of(test, Toolchain()).build == tmp_path / "build"
    text = "; REQUIRES: built\n; RUN: touch %t\n"
    assert (await running.run_test(test, text, Toolchain(), 22)).code == "PASS"
    assert (site.parent / "Output/a.ll.tmp").exists()


async def test_without_lit_the_message_says_what_to_install(monkeypatch):
    monkeypatch.setenv("PATH", "")
    monkeypatch.setattr(finding, "PACKAGE_FOLDERS", ())
    monkeypatch.setitem(sys.modules, "lit", None)
    with pytest.raises(ToolError, match="pipx install lit"):
        await running.run_test(None, TEST, Toolchain(), 22)


async def test_lenses_and_actions_run_nothing(session, tmp_path):
    ran = f"open({str(tmp_path / 'ran')!r}, 'w')"
    checkout(tmp_path, ran)
    write(tmp_path / "lit.cfg", ran)
    file = session.open(NOTE + "; RUN: true\n" + TEST)
    lenses = await session.request(types.TEXT_DOCUMENT_CODE_LENS, types.CodeLensParams(file.id))
    assert [(each.range.start.line, each.command.title) for each in lenses if each.command] == [
        (0, "Update checks"),
        (1, "Run test"),
        (1, "Run line"),
        (2, "Run line"),
    ]
    assert "Run this RUN line" in [each.title for each in await file.actions(file.range("true"))]
    titles = [each.title for each in await file.actions(file.range("CHECK-NEXT"))]
    assert {"Run this test", "Update the checks of @f", "Update all checks"} <= set(titles)
    assert not (tmp_path / "ran").exists()


async def updating(start, text):
    edits = []

    def apply(params):
        edits.append(params.edit)
        return types.ApplyWorkspaceEditResult(True)

    session = await start(PUSH | {"workspace": {"applyEdit": True}})
    session.client.protocol.fm.features[types.WORKSPACE_APPLY_EDIT] = apply
    return session.open(text, "llvm/test/my a.ll"), edits


async def test_an_update_is_an_edit_of_one_function_or_all(start, tmp_path):
    checkout(tmp_path)
    text = NOTE + FAILING + FAILING.partition("\n")[2].replace("@f", "@g")
    path = write(tmp_path / "llvm/test/my a.ll", TEST)
    file, edits = await updating(start, text.replace("\n", "\r\n"))
    before = file.text
    assert "updated" in await told(file, "updateChecks", line=file.position("mul", 1).line)
    file.apply(edits.pop())
    assert file.text == "%x, 4".join(before.rsplit("%x, 3", 1))
    await told(file, "updateChecks")
    file.apply(edits.pop())
    assert file.text == before.replace("%x, 3", "%x, 4")
    assert "changed nothing" in await told(file, "updateChecks")
    assert (edits, path.read_text()) == ([], TEST)


async def test_only_a_known_script_runs_and_a_failure_changes_nothing(start, tmp_path):
    checkout(tmp_path, name="update_my_checks.py")
    file, edits = await updating(start, NOTE.replace("_test_", "_my_") + FAILING)
    assert "names none of LLVM's update scripts" in await told(file, "updateChecks")
    file.replace("_my_", "_test_")
    assert "cannot find update_test_checks.py" in await told(file, "updateChecks")
    checkout(tmp_path, "import sys; open(sys.argv[1], 'w'); raise ValueError('no triple')")
    assert (await told(file, "updateChecks")).endswith("exited with 1: ValueError: no triple")
    assert edits == []
