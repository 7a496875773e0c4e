"""Faulty passes at seeded places in `default<O2>`. `LL_LSP_SEEDS=0:10` tries more places."""

import os
import shlex
import subprocess

import pytest

import ll_lsp
from ll_lsp.blame import Request, Search
from ll_lsp.blame.reduction import reduce
from ll_lsp.toolchain import Toolchain
from tests.blame.faulty import class_of, hidden_in_o2, plugin, program
from tests.llvm_tools import llvm_as

SEEDS = range(*map(int, os.environ.get("LL_LSP_SEEDS", "0:1").split(":")))
RELEASES = (22, 14)
KINDS = {
    "crash": "crash",
    "drop-convention": "fault",
    "dangling-use": "fault",
    "wrong-predicate": "behaviour",
}
REDUCED = [("crash", 14), ("drop-convention", 22), ("dangling-use", 22)]
if len(SEEDS) > 1:
    REDUCED = [(name, release) for name, _ in REDUCED for release in RELEASES]


async def search_for(passes, release, **more):
    plugins = (str(plugin(release)),)
    return await Search.start(
        Request("a.ll", program(release), passes, Toolchain(), plugins, **more)
    )


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("release", RELEASES)
@pytest.mark.parametrize("name", KINDS)
async def test_the_faulty_pass_is_named(name, release, seed):
    passes = hidden_in_o2(name, release, seed)
    search = await search_for(passes, release, runs=KINDS[name] == "behaviour" or seed % 2 == 1)
    culprit = (await search.verdict()).culprit
    assert search.opt.tool.release == release
    assert (culprit.pass_name, culprit.failure.kind) == (class_of(name), KINDS[name])
    assert (culprit.function == "@pick") == (name == "wrong-predicate")
    if name != "crash":
        assert [change.entity for change in culprit.diff.changes] == [culprit.function]


@pytest.mark.parametrize("release", RELEASES)
async def test_a_healthy_pipeline_has_no_culprit(release):
    verdict = await (await search_for("default<O2>", release, runs=True)).verdict()
    assert (verdict.culprit, verdict.undefined_behaviour, verdict.notes) == (None, [], [])
    assert verdict.executions > 1500


@pytest.mark.parametrize(("name", "release"), REDUCED)
async def test_a_reduction_is_small_and_sound_and_its_run_line_fails(name, release, tmp_path):
    search = await search_for(hidden_in_o2(name, release, 0), release)
    text = await reduce(search, (await search.verdict()).culprit)
    assert program(release).count("\n") >= 1000 and text.count("\n") <= 25
    assert llvm_as(text, release).accepted
    assert [found.code for found in ll_lsp.check(text) if found.severity != "hint"] == []
    (tmp_path / "small.ll").write_text(text)
    command = text.partition("\n")[0].removeprefix("; RUN: ").replace("%s", "small.ll")
    assert f"-passes=function({name})" in shlex.split(command)
    done = subprocess.run(shlex.split(command), cwd=tmp_path, capture_output=True, text=True)
    if name == "drop-convention":
        assert "convention-mismatch" in [found.code for found in ll_lsp.check(done.stdout)]
    else:
        assert done.returncode < 0
