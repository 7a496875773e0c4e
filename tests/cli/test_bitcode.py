import subprocess

import pytest

from ll_lsp.toolchain.bitcode import producer_release
from tests.cli.command import ll_lsp
from tests.fake_tools import CRASHES, fake_tool
from tests.llvm_tools import tool

MISMATCH = """\
declare fastcc i8 @g(i8*)
define i8 @f(i8* %p) {
  %v = call i8 @g(i8* %p)
  ret i8 %v
}
"""
CALL = 7
"""The call's line in the disassembly."""


def assembled(text=MISMATCH, release=22):
    command = [tool("llvm-as", release)]
    return subprocess.run(command, input=text.encode(), capture_output=True, check=True).stdout


@pytest.fixture
def path(tmp_path):
    (tmp_path / "my file.bc").write_bytes(assembled())
    return tmp_path / "my file.bc"


@pytest.mark.parametrize(("release", "pointer"), [(14, "i8* %p"), (22, "ptr %p")])
def test_places_are_in_the_disassembly_of_the_release_that_wrote_it(release, pointer):
    run = ll_lsp("check", "-", stdin=assembled(release=release).decode("utf-8", "surrogateescape"))
    assert run.status == 1 and f":{CALL}:" in run.out and "convention-mismatch" in run.out
    assert f"call i8 @g({pointer})" in run.out and "--fix" not in run.err


def test_several_files_and_a_folder(path):
    other = path.with_name("other.bc")
    other.write_bytes(path.read_bytes())
    assert [f["line"] for f in ll_lsp("check", "--format=json", path, other).json] == [CALL] * 2
    assert "Checked 0 files" in ll_lsp("check", path.parent).err


def test_several_modules_in_one_file(path):
    both = path.with_name("both.bc")
    subprocess.run([tool("llvm-cat"), "-b", path, path, "-o", both], check=True)
    found = ll_lsp("check", "--format=json", both).json
    assert [each["code"] for each in found] == ["convention-mismatch"] * 2


def test_diff(path):
    other = path.with_name("other.bc")
    other.write_bytes(assembled(MISMATCH.replace("call i8", "call fastcc i8")))
    (change,) = ll_lsp("diff", "--format=json", path, other).json["changes"]
    assert (change["entity"], change["added"]) == ("@f", [CALL])


def test_commands_that_take_a_place(path):
    assert ll_lsp("trace", "--format=json", f"{path}:{CALL - 1}:19").json["reaches"] == ["@g"]
    assert "sinks" in ll_lsp("effects", "--format=json", f"{path}:{CALL}").json
    assert "digraph" in ll_lsp("graph", f"{path}:{CALL}").out


@pytest.mark.parametrize("command", ["check --fix --unsafe-fixes", "format"])
def test_it_is_never_written(path, command):
    before = path.read_bytes()
    run = ll_lsp(*command.split(), path)
    assert (run.status, path.read_bytes()) == (2, before) and "bitcode" in run.err
    piped = before.decode("utf-8", "surrogateescape")
    assert ll_lsp(*command.split(), "-", stdin=piped)[:2] == (2, piped)


def test_a_missing_crashing_or_refusing_disassembler(path, tmp_path):
    def message(*flags):
        (found,) = ll_lsp("check", "--format=json", path, *flags, cwd=tmp_path).json
        assert found["code"] == "unreadable-file"
        return found["message"]

    assert "has no `llvm-dis`; set `--llvm-path`" in message("--llvm-path", tmp_path)
    fake_tool(tmp_path / "my llvm", "llvm-dis", CRASHES)
    assert "llvm-dis crashed" in message("--llvm-path", "my llvm")
    path.write_bytes(path.read_bytes()[:100])
    assert "failed: " in message()
    path.write_bytes(path.read_bytes()[:4])
    assert "found no module" in message()


def test_the_release_that_wrote_it(tmp_path):
    assert producer_release(assembled('target triple = "arm64-apple-macosx"')) == 22
    assert producer_release(b"BC\xc0\xde") is None
    # The start of a file from `LLVM19.1.7-rust-1.86.0-stable`, which needs more than six bits.
    name = b"LLVM19.1.7-rust-1.86.0-stable"
    fields = [1, len(name), *(half for byte in name for half in (byte & 31 | 32, byte >> 5))]
    record = 3 | sum(field << 5 + 6 * index for index, field in enumerate(fields))
    opening = int.from_bytes(assembled()[:16], "little") % 2**123
    assert producer_release((opening | record << 123).to_bytes(64, "little")) == 19
