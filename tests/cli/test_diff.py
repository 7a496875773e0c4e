"""`ll-lsp diff`."""

import subprocess

import pytest

from ll_lsp.cli.diff import painted
from ll_lsp.diff import DiffLine
from tests.cli.command import ll_lsp
from tests.compilers import clang
from tests.diff import samples
from tests.diff.samples import commit, git
from tests.llvm_tools import tool

OLD = f"@gone = global i8 0\n{samples.OLD}declare void @g()\n"
NEW = f"declare void @g()\n{samples.NEW}declare void @h()\n"


@pytest.fixture
def diff(tmp_path):
    def run(old, new, *flags):
        for name, text in ("old.ll", old), ("new.ll", new):
            (tmp_path / name).write_bytes(text.encode("utf-8", "surrogateescape"))
        return ll_lsp("diff", "old.ll", "new.ll", *flags, cwd=tmp_path)

    return run


def test_a_diff_and_its_summary(diff):
    status, out, _ = diff(OLD, NEW)
    assert status == 1
    assert out.splitlines() == [
        "--- old.ll",
        "+++ new.ll",
        "@@ -1,1 +0,0 @@ @gone",
        "-@gone = global i8 0",
        "@@ -2,6 +2,5 @@ @f",
        " define i32 @f(i32 %0) {",
        "-  %2 = mul i32 %0, 1",
        "   %2 = add i32 %0, 7",
        "-  %4 = sub i32 %3, %0",
        "+  %3 = sub i32 %0, %2",
        "   ret i32 %3",
        " }",
        "@@ -0,0 +7,1 @@ @h",
        "+declare void @h()",
        "",
        "removed      -1      +0  @gone",
        "changed      -2      +1  @f",
        "added        -0      +1  @h",
    ]
    assert diff(OLD, NEW, "--summary").out.splitlines() == out.splitlines()[-3:]


def test_json(diff):
    assert diff(OLD, NEW, "--format", "json").json == {
        "changes": [
            {"entity": "@gone", "status": "removed", "removed": [1], "added": []},
            {"entity": "@f", "status": "changed", "removed": [3, 5], "added": [4]},
            {"entity": "@h", "status": "added", "removed": [], "added": [7]},
        ]
    }


def test_one_function(diff):
    assert diff(OLD, NEW, "--function", "f", "--summary")[:2] == (
        1,
        "changed      -2      +1  @f\n",
    )
    assert diff(OLD, NEW, "--function", "@g")[0] == 0
    status, _, error = diff(OLD, NEW, "--function", "nowhere")
    assert status == 2 and "neither file has a function @nowhere" in error


def test_one_function_with_its_types(diff):
    old = "%In = type { i8 }\n%Out = type { %In }\n%Other = type { i8 }\ndeclare void @f(%Out)\n"
    found = diff(old, old.replace("i8", "i64"), "--function", "f", "--format", "json").json
    assert [change["entity"] for change in found["changes"]] == ["%In"]


def test_json_says_what_was_not_compared(diff):
    found = diff("declare void @f() #1", "declare void @f() #2", "--format", "json").json
    assert found == {"changes": [], "not_compared": 1}


def test_numbering_alone(diff):
    status, out, _ = diff(OLD, OLD.replace("%4", "%9"))
    assert (status, out) == (0, "No change, apart from numbering and comments.\n")


@pytest.mark.parametrize(
    ("flag", "option"),
    [("-g", "--ignore-debug-info"), ("-fno-discard-value-names", "--ignore-names")],
)
@pytest.mark.parametrize(("program", "level"), [("tokens.c", "-O0"), ("kernel.c", "-O2")])
def test_what_a_flag_leaves_out(diff, program, level, flag, option):
    plain, richer = clang(program, level), clang(program, level, flag)
    assert diff(plain, richer)[0] == 1
    status, out, _ = diff(plain, richer, option)
    assert status == 0, out
    assert diff(plain, richer.replace(" nsw ", " ", 1), option)[0] == 1


def test_what_cannot_be_compared(diff):
    status, _, error = diff(OLD, "\x7fELF")
    assert status == 2 and "new.ll: this is an object file" in error
    assert ll_lsp("diff", "-", "nowhere.ll", stdin=OLD)[0] == 2
    assert ll_lsp("diff", "-", "-", stdin=OLD)[0] == 2


def test_bitcode(diff):
    text = 'source_filename = "a"\n' + NEW
    command = [tool("llvm-as"), "-o", "-"]
    bitcode = subprocess.run(command, input=text.encode(), capture_output=True, check=True).stdout
    changes = diff(text, bitcode.decode("utf-8", "surrogateescape"), "--format", "json").json
    assert changes == {"changes": []}


def test_a_line_cannot_steer_the_terminal(diff):
    assert "\x1b" not in diff('@a = global i8 0 ; \x1b[2J\n@"\x1b" = global i8 0', "").out


def test_changed_tokens_are_reversed():
    line = DiffLine("+", "icmp sle i8", ((5, 8),))
    assert painted(line, "<{}|{}>".format) == "<32|+icmp ><32;7|sle><32| i8>"


def test_as_a_git_difftool(tmp_path):
    commit(tmp_path / "a.ll", OLD)
    (tmp_path / "a.ll").write_text(NEW)
    git(tmp_path, "config", "difftool.ll-lsp.cmd", 'll-lsp diff "$LOCAL" "$REMOTE"')
    assert "+  %3 = sub i32 %0, %2\n" in git(tmp_path, "difftool", "-y", "-t", "ll-lsp")
