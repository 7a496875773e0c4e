import re
import shlex
from pathlib import Path

from tests.cli.command import ll_lsp, write
from tests.compilers import clang

UNTIDY = "; caf\udce9\r\ndefine  void @f( ) {\r\n\tret   void\r\n}"
TIDY = "; caf\udce9\r\ndefine void @f() {\r\n  ret void\r\n}\r\n"


def read(path):
    return path.read_bytes().decode("utf-8", "surrogateescape")


def test_it_formats_in_place_and_keeps_what_llvm_prints(tmp_path):
    printed = clang("tally.c", "-O2", "-g")
    write(
        tmp_path,
        {"a.ll": UNTIDY, "b.ll": printed, "old/c.ll": UNTIDY, "ll-lsp.toml": 'exclude = ["old"]'},
    )
    run = ll_lsp("format", tmp_path)
    assert (run.status, run.out, run.err) == (0, "", "Formatted 1 of 2 files.\n")
    assert [read(tmp_path / name) for name in ("a.ll", "b.ll", "old/c.ll")] == [
        TIDY,
        printed,
        UNTIDY,
    ]
    assert ll_lsp("format", "--check", tmp_path).status == 0


def test_check_and_diff_change_nothing(tmp_path):
    write(tmp_path, {"a.ll": UNTIDY, "b.ll": TIDY})
    assert ll_lsp("format", "--check", "a.ll", "b.ll", cwd=tmp_path)[:2] == (1, "a.ll\n")
    run = ll_lsp("format", "--diff", "a.ll", "b.ll", cwd=tmp_path)
    assert run.status == 1 and run.out.startswith("--- a.ll\n") and "+  ret void\r\n" in run.out
    assert read(tmp_path / "a.ll") == UNTIDY


def test_it_filters_standard_input_and_loses_nothing():
    assert ll_lsp("format", "-", stdin=UNTIDY)[:2] == (0, TIDY)
    run = ll_lsp("format", "-", stdin="BC\udcc0\udcde  x")
    assert run[:2] == (2, "BC\udcc0\udcde  x") and "bitcode" in run.err


def test_another_language_is_left_alone(tmp_path):
    source = "int main() {\n  if (1) {\n    done:\n    return 0;\n  }\n}\n"
    (tmp_path / "main.c").write_text(source)
    done = ll_lsp("format", "main.c", cwd=tmp_path)
    assert done.status == 2
    assert "no line of this is LLVM IR" in done.err
    assert (tmp_path / "main.c").read_text() == source


def test_a_missing_file_does_not_stop_the_others(tmp_path):
    write(tmp_path, {"a.ll": UNTIDY})
    run = ll_lsp("format", "missing.ll", "a.ll", cwd=tmp_path)
    assert run.status == 2 and "cannot read missing.ll" in run.err
    assert read(tmp_path / "a.ll") == TIDY


def test_the_commands_of_the_pre_commit_hooks(tmp_path):
    hooks = (Path(__file__).parents[2] / ".pre-commit-hooks.yaml").read_text()
    write(tmp_path, {"a.ll": UNTIDY.replace("ret   void", "ret   i8 0")})
    entries = [shlex.split(entry) for entry in re.findall(r"entry: ll-lsp (.*)", hooks)]
    assert [ll_lsp(*entry, tmp_path / "a.ll").status for entry in entries] == [1, 0]
    assert "  ret i8 0" in read(tmp_path / "a.ll")
