"""`trace`, `effects` and `graph` in a link group, and with `--with`."""

import re

import pytest

from tests.cli.command import ll_lsp, write
from tests.linked_samples import ROUTE, write_program

NAMES = ["@source", "@main", "last in lib/last.ll", "@sink in lib/last.ll"]


def headings(run):
    return re.findall(r'n\d+ \[label="(.*?)\\l"', run.out)


@pytest.mark.parametrize(
    "further", [None, ["lib"], ["."], ["lib/relay.ll", "lib/last.ll", "main.ll"]]
)
def test_a_call_graph_crosses_files(tmp_path, further):
    write_program(tmp_path, *([None] if further else []))
    flags = ["--with", *further] if further else []
    run = ll_lsp("graph", "main.ll:3", "--kind", "calls", *flags, cwd=tmp_path)
    found = [name.replace(" ./", " ") for name in headings(run)]
    assert sorted(found) == sorted([*NAMES, "@relay in lib/relay.ll"])
    assert run.out.count("->") == 4


def test_callers_are_found_in_other_files(tmp_path):
    write_program(tmp_path)
    run = ll_lsp("graph", "last.ll:4", "--kind", "calls", cwd=tmp_path / "lib")
    assert headings(run) == ["@sink", "last", "@main in ../main.ll", "@relay in relay.ll"]


@pytest.mark.parametrize(
    ("further", "message"), [("missing.ll", "missing.ll"), ("empty", "no .ll file in empty")]
)
def test_a_further_path_that_is_of_no_use(tmp_path, further, message):
    write_program(tmp_path, None)
    (tmp_path / "empty").mkdir()
    run = ll_lsp("trace", "main.ll:4", "--with", further, cwd=tmp_path)
    assert (run.status, run.out) == (2, "")
    assert message in run.err


def test_names_are_demangled_but_for_scripts(tmp_path):
    write_program(tmp_path, None)
    assert ll_lsp("trace", "lib/relay.ll:2:24", cwd=tmp_path).out.split("\n")[:5] == [
        "passed to last",
        "  lib/relay.ll:2:24: define void @relay(ptr %q) {",
        "  lib/relay.ll:3:28: call void @_Z4lastPv(ptr %q)  [calls last]",
        "",
        "Functions without a body that it can reach: last (@_Z4lastPv)",
    ]
    answer = ll_lsp("trace", "lib/relay.ll:2:24", "--format", "json", cwd=tmp_path).json
    assert answer["reaches"] == ["@_Z4lastPv"]
    assert [step["callee"] for step in answer["paths"][0]["steps"]] == [None, "@_Z4lastPv"]


@pytest.mark.parametrize("flags", [[], ["--with", "lib"]])
def test_a_trace_crosses_files(tmp_path, flags):
    write_program(tmp_path, *([None] if flags else []))
    answer = ll_lsp("trace", "main.ll:4", "--format", "json", *flags, cwd=tmp_path).json
    assert (answer["reaches"], answer["complete"]) == (["@sink"], True)
    assert [(step["path"], step["line"]) for step in answer["paths"][0]["steps"]] == ROUTE


def test_a_trace_goes_back_across_files(tmp_path):
    write_program(tmp_path)
    out = ll_lsp("trace", "lib/last.ll:4:28", "--backward", cwd=tmp_path).out
    assert "  main.ll:5:24: call void @relay(ptr %p)\n" in out
    assert "that it can come from: @source\n" in out


def test_effects_are_those_of_the_linked_definition(tmp_path):
    caller = "declare void @g()\ndefine void @f() {\n  call void @g()\n  ret void\n}\n"
    callee = "@n = internal global i8 0\ndefine void @g() {\n  store i8 1, ptr @n\n  ret void\n}\n"
    write(tmp_path, {"a.ll": caller, "b.ll": callee})
    assert ll_lsp("effects", "a.ll:3", "--format", "json", cwd=tmp_path).json["reads"]
    answer = ll_lsp("effects", "a.ll:3", "--format", "json", "--with", "b.ll", cwd=tmp_path).json
    assert answer["reads"] == []
    assert "@n" in answer["writes"][0]
