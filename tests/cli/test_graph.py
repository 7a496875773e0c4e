import re

import pytest

from tests.cli.command import ll_lsp, write
from tests.graph_samples import LOOP, SORTING


def test_control_flow_as_dot_follows_the_configuration(tmp_path):
    write(tmp_path, {"a.ll": LOOP})
    run = ll_lsp("graph", "a.ll:14", cwd=tmp_path)
    assert (run.status, run.err) == (0, "")
    assert 'n1 -> n1 [label="true", color="#0969da", style=dashed]' in run.out
    assert "^ error: " in run.out
    write(tmp_path, {"ll-lsp.toml": 'select = ["convention-mismatch"]'})
    assert "^ error: " not in ll_lsp("graph", "a.ll:14", cwd=tmp_path).out


def test_a_trace_as_mermaid(tmp_path):
    write(tmp_path, {"a.ll": LOOP})
    run = ll_lsp("graph", "a.ll:14", "--kind=forward-trace", "--format=mermaid", cwd=tmp_path)
    assert "\nflowchart TD\n" in run.out
    assert '["passed to #64;sink"]' in run.out


def test_calls_run_left_to_right_with_short_names_and_nothing_folded(tmp_path):
    write(tmp_path, {"a.ll": SORTING})
    out = ll_lsp("graph", "a.ll:1", "--kind=calls", cwd=tmp_path).out
    assert "\n  rankdir=LR\n" in out
    assert re.search(r'\[label="std::swap\\l", tooltip="std::swap\(\).*@_ZSt4swapv"]', out)
    out = ll_lsp("graph", "a.ll:1", "--kind=calls", "--format=mermaid", cwd=tmp_path).out
    assert "\nflowchart LR\n" in out


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["a.ll:1"], "not in a function"),
        (["a.ll:5", "--kind=backward-trace"], "no value here"),
        (["a.ll:99"], "no such line"),
        (["a.ll:14", "--format=png"], "invalid choice"),
    ],
)
def test_nothing_to_draw(tmp_path, arguments, complaint):
    write(tmp_path, {"a.ll": LOOP})
    run = ll_lsp("graph", *arguments, cwd=tmp_path)
    assert (run.status, run.out) == (2, "")
    assert complaint in run.err
