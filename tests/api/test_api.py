import dataclasses
import doctest
import subprocess
import sys
from pathlib import Path

import pytest

import ll_lsp
from ll_lsp.store import read_ahead
from tests.cli import command
from tests.compilers import clang
from tests.llvm_tools import tool

ROOT = Path(__file__).parents[2]
EXAMPLE = ROOT / "examples/many-slips.ll"
LOST = (ROOT / "examples/lost-fastcc.ll").read_text()


def test_the_examples_in_the_manual():
    page = ROOT / "docs/python-api.md"
    failed, tried = doctest.testfile(str(page), module_relative=False, optionflags=doctest.ELLIPSIS)
    assert tried and not failed


def test_the_manual_names_all_that_is_offered():
    page = (ROOT / "docs/python-api.md").read_text()
    for name in set(ll_lsp.__all__) - {"__version__"}:
        offered = getattr(ll_lsp, name)
        assert name in page
        members = vars(offered) if isinstance(offered, type) else ()
        assert all(f"`{member}`" in page for member in members if member[0] != "_"), name


def test_check_gives_the_command_lines_json():
    found = [dataclasses.asdict(each) for each in ll_lsp.check(EXAMPLE)]
    assert found and found == command.ll_lsp("check", "--format=json", EXAMPLE).json


def test_assert_valid_has_the_command_lines_report_and_passes_hints():
    with pytest.raises(AssertionError) as raised:
        ll_lsp.assert_valid(EXAMPLE)
    assert str(raised.value) == command.ll_lsp("check", EXAMPLE).out
    unused = "define void @f() {\n  %a = alloca i8\n  ret void\n}"
    assert [found.severity for found in ll_lsp.check(unused)] == ["hint"]
    ll_lsp.assert_valid(unused)


def test_fix_keeps_line_ends_and_the_file(tmp_path):
    text = "define i32 @f(i32 %count) {\r\n  ret i32 %cuont\r\n}"
    command.write(tmp_path, {"a.ll": text})
    assert ll_lsp.fix(tmp_path / "a.ll") == text
    assert ll_lsp.fix(tmp_path / "a.ll", unsafe=True) == text.replace("cuont", "count")
    assert (tmp_path / "a.ll").read_bytes() == text.encode()


def test_no_fix_is_safe_in_a_lit_test():
    assert ll_lsp.fix(LOST) != LOST
    test = "; RUN: opt -S %s | FileCheck %s\n" + LOST
    assert ll_lsp.fix(test) == test


def test_a_file_has_its_settings_and_the_linked_files_as_they_are_now(tmp_path):
    files = {"a.ll": "declare void @f(ptr)", "b.ll": "define void @f() {\n  ret void\n}"}
    command.write(tmp_path, files | {"ll-lsp.toml": 'linked = [["*.ll"]]\nllvm-version = 13'})
    codes = lambda **options: [each.code for each in ll_lsp.check(tmp_path / "a.ll", **options)]  # noqa: E731
    assert codes(llvm_version=22) == ["declaration-mismatch"]
    command.write(tmp_path, {"b.ll": "", "ll-lsp.toml": "llvm-version = 12\nlinkd = 1"})
    with pytest.warns(match="unknown setting `linkd`"):
        assert (codes(), codes(llvm_version="auto")) == (["unsupported-syntax"], [])


@pytest.mark.parametrize(
    "call",
    [
        lambda: ll_lsp.check("", llvm_version=3),
        lambda: ll_lsp.check("", llvm_version=True),
        lambda: ll_lsp.fix("", "yes"),
        lambda: ll_lsp.assert_valid(ROOT / "missing.ll"),
        lambda: ll_lsp.check(ROOT),
        lambda: ll_lsp.check(Path("a\0b")),
        lambda: ll_lsp.parse("BC\udcc0\udcde"),
        lambda: ll_lsp.parse(ROOT / "tests/passes/logs/crash.log"),
        lambda: ll_lsp.parse("module.ll"),
        lambda: ll_lsp.check(b"declare void @f()"),
        lambda: ll_lsp.fix(None),
        lambda: ll_lsp.trace("%x"),
        lambda: ll_lsp.trace(ll_lsp.parse(LOST).functions[-1].blocks[0]),
    ],
)
def test_a_bad_argument_raises_one_error(call):
    with pytest.raises(ll_lsp.InputError):
        call()


def test_bitcode_is_named_and_never_taken_for_text(tmp_path):
    path = tmp_path / "a.bc"
    subprocess.run([tool("llvm-as"), "-o", path], input=LOST.encode(), check=True)
    (finding,) = ll_lsp.check(path)
    assert finding.code == "unreadable-file" and "llvm-dis" in finding.message
    for function in ll_lsp.fix, ll_lsp.parse:
        with pytest.raises(ll_lsp.InputError, match=r"bitcode.*llvm-dis"):
            function(path)


@pytest.mark.parametrize("held", [read_ahead.MAX_HELD_TEXT, 1000], ids=["small", "large"])
@pytest.mark.parametrize("flags", [("-O0",), ("-O2", "-g")])
def test_operands_and_users_agree_in_compiler_output(flags, held, monkeypatch):
    monkeypatch.setattr(read_ahead, "MAX_HELD_TEXT", held)
    text = clang("shapes.cpp", *flags)
    module, lines = ll_lsp.parse(text), text.split("\n")
    blocks = [block for function in module.functions for block in function.blocks]
    instructions = [each for block in blocks for each in block.instructions]
    assert len(instructions) > 100
    assert blocks == [block for function in module.functions for block in function.blocks]
    for instruction in instructions:
        assert lines[instruction.line - 1].strip() == instruction.text.split("\n")[0]
        assert (
            instruction in instruction.block.instructions and instruction.opcode in instruction.text
        )
        assert all(instruction in operand.users for operand in instruction.operands)
        assert all(instruction in user.operands for user in instruction.users)


def test_values_of_every_kind_in_broken_ir():
    [callee, function] = ll_lsp.parse("""@g = global i32 0
        declare fastcc i32 @h(ptr, i32, i32, i8) #0
        define i32 @f(i32) {
          %2 = call i32 @h(ptr @g, i32 %0, i32 %gone, i8 7)
          %3 = add i32 %2,
          br label %4
        4:
          ret i32 %2
        }
        attributes #0 = { nounwind "a"="b" }""").functions
    call, broken, branch = function.blocks[0].instructions
    assert [(each.name, each.type, each.line) for each in call.operands] == [
        ("@h", "ptr", 2),
        ("@g", "ptr", 1),
        ("%0", "i32", 3),
        ("%gone", "i32", 4),
        (None, "i8", 4),
    ]
    assert call.callee == callee and callee.users == [call] and callee.is_declaration
    assert (callee.calling_convention, callee.attributes) == ("fastcc", {"nounwind", '"a"'})
    assert (broken.opcode, broken.name, broken.type, broken.operands) == (None, "%3", None, [])
    assert branch.operands == branch.block.successors == function.blocks[1:]
    assert ll_lsp.trace(function.arguments[0]).paths[0] == [3, 4]
    assert ll_lsp.trace(call, backward=True).reaches == ["@h"]


def test_it_leaves_the_callers_process_alone():
    script = f"""if True:
        import gc, logging, sys
        state = lambda: (gc.get_threshold(), gc.isenabled(), gc.get_freeze_count(),
            logging.root.handlers[:], logging.root.level, sys.getrecursionlimit())
        before = state()
        import ll_lsp
        ll_lsp.check({LOST!r}), ll_lsp.fix({LOST!r})
        ll_lsp.trace(ll_lsp.parse({LOST!r}).functions[-1].arguments[0])
        assert state() == before
        assert not [name for name in sys.modules if name.startswith(("pygls", "lsprotocol"))]
        assert callable(ll_lsp.check)
    """
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
