"""Culprits that a plain bisection by `-opt-bisect-limit` would miss, and inputs that cannot serve."""

import sys

import pytest

from ll_lsp.blame import Request, Search
from ll_lsp.blame.reduction import reduce
from ll_lsp.toolchain import Toolchain, ToolError
from tests.blame.faulty import SMALL, class_of, plugin
from tests.fake_tools import CRASHES, FLOODS, HANGS, fake_tool

KEEPS_ALLOCA = ("grep", "-q", "alloca")


async def search_for(passes, release=22, text=SMALL, toolchain=None, **more):
    request = Request("a.ll", text, passes, toolchain or Toolchain(), pinned=release, **more)
    return await Search.start(request)


async def blamed(passes, release=22, **more):
    return (await (await search_for(passes, release, **more)).verdict()).culprit


@pytest.mark.parametrize("release", [22, 14])
@pytest.mark.parametrize(
    ("name", "kind", "function"),
    [
        ("required-wrong-predicate", "behaviour", "@pick"),
        ("required-crash", "crash", "@main"),
        ("retag-callee", "fault", "@main"),
    ],
)
async def test_required_passes_and_changes_out_of_sight(name, kind, function, release):
    passes = f"function(sroa,{name},early-cse),globaldce"
    culprit = await blamed(passes, release, plugins=(str(plugin(release)),), runs=True)
    assert (culprit.pass_name, culprit.function) == (class_of(name), function)
    assert culprit.failure.kind == kind


@pytest.mark.parametrize(
    ("passes", "first"),
    [
        ("function(wrong-predicate),function(crash)", "WrongPredicatePass"),
        ("function(drop-convention),function(wrong-predicate)", "DropConventionPass"),
        ("function(use-after-free),default<O1>", "UseAfterFreePass"),
    ],
)
async def test_the_first_failure_is_the_one_named(passes, first):
    assert (await blamed(passes, plugins=(str(plugin(22)),), runs=True)).pass_name == first


@pytest.mark.parametrize(
    ("passes", "runs", "first"),
    [
        ("function(dangling-use),default<O1>", False, "DanglingUsePass"),
        ("drop-convention,sroa,instcombine", True, "DropConventionPass"),
        ("drop-convention,sroa,instcombine", False, "DropConventionPass"),
        ("wrong-predicate,crash", True, "WrongPredicatePass"),
    ],
)
async def test_a_large_run_is_dumped_only_if_nothing_else_shows(monkeypatch, passes, runs, first):
    monkeypatch.setattr("ll_lsp.blame.search.LARGE_RUN", 0)
    verdict = await (await search_for(passes, plugins=(str(plugin(22)),), runs=runs)).verdict()
    assert verdict.culprit.pass_name == first
    assert bool(verdict.notes) == (runs or first == "DanglingUsePass")


@pytest.mark.parametrize("release", [22, 14])
async def test_what_a_pass_prints_is_no_part_of_the_module(release):
    more = {"plugins": (str(plugin(release)),), "runs": True}
    assert await blamed("greet,sroa,greet", release, **more) is None
    culprit = await blamed("greet,sroa,wrong-predicate,greet", release, **more)
    assert culprit.pass_name == "WrongPredicatePass"


@pytest.mark.parametrize(
    "flags", ["-disable-output", "-S -o out.ll", "-print-changed=diff -filter-print-funcs=pick"]
)
async def test_flags_about_the_output_change_no_verdict(flags, tmp_path):
    more = {"plugins": (str(plugin(22)),), "arguments": tuple(flags.split()), "cwd": tmp_path}
    assert await blamed("sroa,instcombine", runs=True, **more) is None
    culprit = await blamed("sroa,drop-convention,instcombine", **more)
    assert culprit.pass_name == "DropConventionPass"
    assert flags.split()[-1] not in culprit.command and not any(tmp_path.iterdir())


async def test_states_are_the_same_from_one_run_as_from_several():
    search = await search_for("function(sroa,instcombine),globaldce,function(simplifycfg)")
    together = await search.opt.states([0, 3, 4, 6])
    assert together == {number: await search.opt.state(number) for number in (0, 3, 4, 6)}
    assert len(set(together.values())) > 1


async def test_a_pass_that_hangs():
    culprit = await blamed("function(sroa,hang)", plugins=(str(plugin(22)),), seconds=3)
    assert (culprit.pass_name, culprit.function) == ("HangPass", "@main")
    assert culprit.failure.is_hang


@pytest.mark.parametrize(
    ("arguments", "name"), [((), "SROAPass"), (("-enable-new-pm=0",), "SROA (sroa)")]
)
async def test_a_legacy_list_under_either_pass_manager(arguments, name):
    passes = "-early-cse -licm -inline -sroa -instcombine"
    culprit = await blamed(passes, None, arguments=arguments, test=KEEPS_ALLOCA)
    assert (culprit.pass_name, culprit.function) == (name, "@main")
    assert "@main" in [change.entity for change in culprit.diff.changes]


async def test_the_users_test_guides_a_reduction():
    search = await search_for("early-cse,sroa", test=KEEPS_ALLOCA)
    text = await reduce(search, (await search.verdict()).culprit)
    assert "-passes=sroa " in text and "alloca" in text and "icmp" not in text


async def test_optnone_is_mentioned():
    text = "define void @f() noinline optnone {\n  ret void\n}\n"
    verdict = await (await search_for("sroa", text=text)).verdict()
    assert verdict.culprit is None and "1 function with `optnone`" in verdict.notes[0]


PRINTS_ITS_ID = """\
@format = constant [3 x i8] c"%d\\00"
declare i32 @getpid()
declare i32 @printf(ptr, ...)
define i32 @main() {
  %id = call i32 @getpid()
  call i32 (ptr, ...) @printf(ptr @format, i32 %id)
  ret i32 0
}
"""


@pytest.mark.parametrize(
    ("passes", "more", "message"),
    [
        ("sroaa", {}, "unknown pass name 'sroaa'"),
        ("sroa", {"text": "define void @f() {\n  ret i8 1\n}\n"}, "a.ll:2:7: error"),
        ("sroa", {"plugins": ("absent.so",)}, "absent.so"),
        ("sroa", {"plugins": ("absent.so",), "release": 14}, "LLVM 14.*absent.so"),
        ("sroa", {"arguments": ("-opt-bisect-limit=1",)}, "leave out `-opt-bisect-limit`"),
        ("sroa", {"arguments": ("-print-pipeline-passes",)}, "writes no module"),
        ("sroa", {"runs": True, "text": "@g = global i8 0\n"}, "the input does not run.*main"),
        ("sroa", {"runs": True, "text": PRINTS_ITS_ID}, "two runs of the input differ"),
        ("sroa", {"test": ("false",)}, "must pass on the input, but it exited with 1"),
        ("sroa", {"test": ("./absent",)}, "cannot run ./absent"),
        ("-sroa", {"toolchain": Toolchain("/usr/lib/llvm-22")}, "takes no legacy list"),
    ],
)
async def test_what_cannot_be_looked_into_is_no_culprit(passes, more, message):
    with pytest.raises(ToolError, match=message):
        await blamed(passes, **more)


async def test_a_test_that_passes_only_once(tmp_path):
    test = (sys.executable, "-c", f"open({str(tmp_path / 'ran')!r}, 'x')")
    with pytest.raises(ToolError, match="the second time"):
        await blamed("sroa", test=test)


@pytest.mark.parametrize(
    ("code", "seconds", "message"),
    [(HANGS, 0.1, "stopped after 0.1 s"), (CRASHES, 60, "crashed"), (FLOODS, 60, "too much")],
    ids=["hangs", "crashes", "floods"],
)
async def test_an_opt_that_fails_before_any_pass(tmp_path, code, seconds, message):
    fake_tool(tmp_path / "my llvm", "opt", code)
    with pytest.raises(ToolError, match=message):
        await blamed("sroa", toolchain=Toolchain(str(tmp_path / "my llvm")), seconds=seconds)
