"""The commands, on files whose lines are marked with `; reaches:` and `; sinks:`."""

import re
from pathlib import Path

import pytest

from tests.cli.command import ll_lsp

FOLDER = Path(__file__).parent / "flow"


def marked(word):
    return [
        (f"{path.name}:{number}", match[1])
        for path in sorted(FOLDER.iterdir())
        for number, line in enumerate(path.read_text().split("\n"), 1)
        if (match := re.search(rf"= .*; {word}: ([@\w]+)", line))
    ]


def run(*arguments, **options):
    return ll_lsp(*arguments, cwd=FOLDER, **options)


@pytest.mark.parametrize(("place", "expected"), marked("reaches"))
def test_trace(place, expected):
    answer = run("trace", place, "--format", "json").json
    assert answer["reaches"] == ([expected] if expected[0] == "@" else [])
    assert answer["complete"] == (expected != "unknown")


@pytest.mark.parametrize(("place", "expected"), marked("sinks"))
def test_effects(place, expected):
    release = "14" if "typed" in place else "auto"
    answer = run("effects", place, "--format", "json", "--llvm-version", release).json
    assert answer["sinks"] == (expected == "yes") == (not answer["blockers"])


def test_a_column_picks_a_parameter():
    assert run("trace", "escapes.ll:11:47").out.startswith(
        "passed to @sink_a\n  escapes.ll:11:47: "
    )
    answer = run("trace", "escapes.ll:11:47", "--backward", "--format", "json").json
    assert answer["reaches"] == ["@source"]
    assert [step["line"] for step in answer["paths"][0]["steps"]] == [11, 45, 44]


def test_a_blocker_has_its_place():
    assert run("effects", "sinking.ll:15").out.split("\n")[1:4] == [
        "Cannot sink into %use:",
        "  the store may write what it reads",
        "    sinking.ll:22:3: store i32 0, ptr @right",
    ]


@pytest.mark.parametrize(
    ("command", "place", "complaint"),
    [
        ("trace", "escapes.ll", "expected FILE:LINE"),
        ("trace", "escapes.ll:0", "counted from 1"),
        ("trace", "escapes.ll:999", "no such line"),
        ("trace", "escapes.ll:11:999", "no such column"),
        ("trace", "escapes.ll:11", "add the column"),
        ("trace", "escapes.ll:1", "defines no value"),
        ("trace", "missing.ll:1", "ll-lsp: cannot read missing.ll: No such file"),
        ("effects", "escapes.ll:3", "no instruction"),
    ],
)
def test_bad_places(command, place, complaint):
    done = run(command, place)
    assert (done.status, done.out) == (2, "")
    assert complaint in done.err


@pytest.mark.parametrize("command", ["trace a:1", "effects a:1", "graph a:1", "passes a"])
@pytest.mark.parametrize("data", [b"\x7fELF\x02\x01", "@g = global i8 0\n".encode("utf-16")])
def test_a_file_that_is_not_text_gets_the_message_of_check(tmp_path, command, data):
    (tmp_path / "a").write_bytes(data)
    (found,) = ll_lsp("check", "--format=json", "a", cwd=tmp_path).json
    assert found["code"] == "unreadable-file"
    assert ll_lsp(*command.split(), cwd=tmp_path) == (2, "", f"ll-lsp: a: {found['message']}\n")
