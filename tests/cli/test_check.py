import os
import pty
import subprocess
import sys

import pytest

from ll_lsp import __version__
from tests.cli.command import ll_lsp, write
from tests.server.samples import MISMATCH, TYPED_POINTERS, UNDEFINED

SOUND = "@g = global i8 0\n"
TWICE = '@"é😀" = global i8 0\n\t@"é😀" = global i8 1 ; \x1b[2J\u202e\udcff\n'


def found(run):
    return [(entry["path"], entry["code"]) for entry in run.json]


def test_text_shows_the_line_its_carets_and_the_notes():
    run = ll_lsp("check", "-", stdin=TWICE)
    head, line, carets, note, first, *_ = run.out.splitlines()
    assert head.startswith("-:2:2: error[redefinition]: ")
    assert line == '  2 |     @"é😀" = global i8 1 ; ␛[2J��'
    assert carets == "    |     ^^^^^^"
    assert note.startswith("-:1:1: note: ")
    assert first == '  1 | @"é😀" = global i8 0'
    assert (run.status, run.err.split(".")[0]) == (1, "Checked 1 file: 1 error found")


def test_a_long_line_is_shown_around_the_fault():
    elements = ", ".join(["ptr null"] * 500)
    run = ll_lsp("check", "-", stdin=f"@g = global [1001 x ptr] [{elements}, ptr @h, {elements}]")
    _, line, carets, *_ = run.out.splitlines()
    assert len(line) < 220
    assert line[carets.index("^") : len(carets)] == "@h"


@pytest.mark.parametrize(("no_color", "is_coloured"), [("", True), ("1", False)])
def test_colour_on_a_terminal(no_color, is_coloured):
    ours, theirs = pty.openpty()
    subprocess.run(
        [sys.executable, "-m", "ll_lsp", "check", "-"],
        input=UNDEFINED.encode(),
        stdout=theirs,
        env=os.environ | {"NO_COLOR": no_color, "TERM": "xterm"},
    )
    shown = os.read(ours, 4096)
    os.close(ours)
    os.close(theirs)
    assert b"undefined-value" in shown
    assert (b"\x1b[" in shown) == is_coloured


def test_json_has_the_documented_fields(tmp_path):
    write(tmp_path, {"ü.ll": TWICE, "typo.ll": UNDEFINED})
    twice, typo = ll_lsp("check", "--format", "json", "./ü.ll", "typo.ll", cwd=tmp_path).json
    place = {"path": "./ü.ll", "line": 2, "column": 2, "end_line": 2, "end_column": 7}
    assert twice.items() >= (place | {"severity": "error", "code": "redefinition"}).items()
    assert twice.keys() - place.keys() == {"severity", "code", "message", "related", "fixes"}
    assert twice["related"][0].keys() == {*place, "message"}
    assert typo["fixes"][0].keys() == {"title", "safe"}


def test_github_commands_escape_the_path_and_the_message(tmp_path):
    write(tmp_path, {"a,b.ll": UNDEFINED})
    (line,) = ll_lsp("check", "--format", "github", "a,b.ll", cwd=tmp_path).out.splitlines()
    properties = "file=a%2Cb.ll,line=2,endLine=2,col=11,endColumn=17,title=ll-lsp (undefined-value)"
    assert line.startswith(f"::error {properties}::")
    assert "%25cuont" in line


def test_sarif(tmp_path):
    write(tmp_path, {"a b.ll": MISMATCH})
    (run,) = ll_lsp("check", "--format", "sarif", "a b.ll", cwd=tmp_path).json["runs"]
    (result,) = run["results"]
    assert [rule["id"] for rule in run["tool"]["driver"]["rules"]] == [result["ruleId"]]
    assert result["level"] == "warning"
    location = result["locations"][0]["physicalLocation"]
    assert (location["artifactLocation"]["uri"], location["region"]["startLine"]) == ("a%20b.ll", 6)
    assert result["relatedLocations"][0]["physicalLocation"]["region"]["startLine"] == 1


def test_a_folder_gives_each_ll_file_once_by_its_own_settings(tmp_path):
    names = ["b.ll", "a.ll", "a.txt", ".git/a.ll", "build/a.ll", "quiet/a.ll", "sub/a.ll"]
    write(tmp_path, dict.fromkeys(names, UNDEFINED))
    write(tmp_path, {"ll-lsp.toml": 'exclude = ["build"]'})
    write(tmp_path, {"quiet/ll-lsp.toml": 'ignore = ["undefined-value"]'})
    run = ll_lsp("check", "--format", "json", ".", "a.ll", cwd=tmp_path)
    assert [path for path, _ in found(run)] == ["./a.ll", "./b.ll", "./sub/a.ll"]
    assert ll_lsp("check", "build/a.ll", cwd=tmp_path).status == 1


def test_flags_override_the_project_file(tmp_path):
    settings = 'select = ["undefined-value"]\ncolour = 1\n[severity]\nundefined-value = "info"'
    write(tmp_path, {"a.ll": MISMATCH + UNDEFINED, "ll-lsp.toml": settings})
    run = ll_lsp("check", "--format", "json", "a.ll", cwd=tmp_path)
    assert (run.status, found(run)) == (0, [("a.ll", "undefined-value")])
    assert "unknown setting `colour`" in run.err
    flags = ["--select", "syntax,convention-mismatch", "--select", "undefined-value"]
    run = ll_lsp("check", "--format=json", *flags, "--ignore=undefined-value", "a.ll", cwd=tmp_path)
    assert (run.status, found(run)) == (1, [("a.ll", "convention-mismatch")])


def test_the_release_comes_from_the_flag_or_the_project_file(tmp_path):
    pointee_mismatch = TYPED_POINTERS.replace("@f(i8*", "@f(i16*")
    write(tmp_path, {"a.ll": pointee_mismatch, "ll-lsp.toml": "llvm-version = 14"})
    severities = [
        {entry["severity"] for entry in ll_lsp("check", "--format=json", *flags, tmp_path).json}
        - {"hint"}
        for flags in ([], ["--llvm-version=auto"], ["--llvm-version=22"])
    ]
    assert severities == [{"error"}, {"warning"}, set()]


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["check", "absent.ll"], "cannot read absent.ll"),
        (["check", "--llvm-version", "6", "-"], "from 7 to 23"),
        (["check", "--select", "sintax", "-"], "did you mean `syntax`"),
        (["check", "--select", "", "-"], "--select names no rule"),
        (["check", "--diff", "--format", "json", "-"], "standard output"),
        (["check"], "PATH"),
        (["explain", "nonsense"], "no rule has the code"),
    ],
)
def test_status_2_when_it_cannot_run(tmp_path, arguments, complaint):
    run = ll_lsp(*arguments, cwd=tmp_path)
    assert (run.status, run.out) == (2, "")
    assert complaint in run.err


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a full device")
@pytest.mark.parametrize("command", ["check --fix -", "check --format=json -", "graph -- -:1"])
def test_status_2_when_the_output_cannot_be_written(command):
    with open("/dev/full", "w") as full:
        done = subprocess.run(
            [sys.executable, "-m", "ll_lsp", *command.split()],
            input=b"define void @f() {\n  ret void\n}\n",
            stdout=full,
            stderr=subprocess.PIPE,
            env=os.environ | {"PYTHONUNBUFFERED": ""},
        )
    assert (done.returncode, done.stderr) == (2, b"ll-lsp: No space left on device\n")


def test_a_missing_file_does_not_stop_the_others(tmp_path):
    run = ll_lsp("check", "--format=json", "absent.ll", "-", cwd=tmp_path, stdin=UNDEFINED)
    assert (run.status, found(run)) == (2, [("-", "undefined-value")])


@pytest.mark.parametrize("crash", ["raise MemoryError", "os._exit(9)"])
def test_a_crash_in_one_file_is_one_finding(tmp_path, crash):
    prelude = f"""
import multiprocessing, os
multiprocessing.set_start_method("fork")  # So that workers inherit the fault.
from ll_lsp.model.document import Document
load = Document.__init__
def fragile(self, text, pinned):
    if "poisoned" in text:
        {crash}
    load(self, text, pinned)
Document.__init__ = fragile
"""
    write(tmp_path, {"a.ll": UNDEFINED, "b.ll": "; poisoned", "c.ll": UNDEFINED})
    run = ll_lsp("check", "--format=json", ".", cwd=tmp_path, prelude=prelude)
    assert [code for _, code in found(run)] == [
        "undefined-value",
        "internal-error",
        "undefined-value",
    ]


def test_check_never_imports_the_servers_libraries():
    prelude = "import sys; sys.modules['lsprotocol'] = sys.modules['pygls'] = None"
    run = ll_lsp("check", "--format=json", "-", stdin=SOUND, prelude=prelude)
    assert run == (0, "[]\n", "")


def test_version_and_explain():
    assert ll_lsp("--version").out == f"ll-lsp {__version__}\n"
    assert "@limit = global i32 10, align 4" in ll_lsp("explain", "syntax").out
    assert any(line.startswith("syntax ") for line in ll_lsp("explain").out.splitlines())
