"""Real pipelines that are sound, logged in every way, blame no pass."""

import random
import shutil

import pytest

from ll_lsp.model.document import Document
from tests.compilers import PROGRAMS
from tests.passes.support import blame, clang_log, dumps, log, opt_log, printed

MODES = [
    "-print-after-all",
    "-print-before-all",
    "-print-before-all -print-after-all",
    "-print-after=simplifycfg",
    "-print-before=instcombine",
    "-print-after=lower-expect,tailcallelim,globalopt",
    "-print-changed",
    "-print-changed=quiet",
]
LEGACY_MODES = [mode for mode in MODES if "changed" not in mode and "," not in mode]
EXTRAS = ["", "-print-module-scope", "-filter-print-funcs=kernel", "-filter-print-funcs=step"]
HIP = ("-x", "hip", "-nogpulib", "-nogpuinc", "--offload-arch=gfx906")


def modules_in(text):
    return len({step.run for step in Document(text).log.steps})


@pytest.mark.parametrize("name", ["healthy-one-pass-only", "healthy-legacy-manager"])
def test_saved_logs(name):
    assert blame(log(name)) == []


@pytest.mark.parametrize("extra", EXTRAS)
@pytest.mark.parametrize(
    ("release", "mode"),
    [
        *((release, mode) for release in (14, 22) for mode in MODES),
        *((22, f"{mode} -print-pass-numbers") for mode in MODES[2::2]),
        *((14, f"{mode} -enable-new-pm=0") for mode in LEGACY_MODES),
    ],
)
def test_opt_in_every_mode(release, mode, extra):
    assert blame(opt_log(release, "kernel.c", *mode.split(), *extra.split())) == []


@pytest.mark.parametrize("release", [14, 19, 22])
@pytest.mark.parametrize("program", [["shapes.cpp"], ["tokens.c", "-g"]], ids=["c++", "debug-info"])
def test_clang_down_to_machine_code(program, release):
    text = clang_log(release, *program)
    assert "# Machine code" in text
    assert (blame(text), modules_in(text)) == ([], 1)


@pytest.mark.parametrize("release", [14, 22])
def test_a_coroutine_before_and_after_it_is_split(release):
    flags = ("-std=c++20", "-emit-llvm")
    text = clang_log(release, "generator.cpp", *flags, options=("-print-changed",))
    assert "CoroSplitPass" in text
    assert blame(text) == []


@pytest.mark.parametrize("flags", [[14], [14, "-flegacy-pass-manager"], [19], [22]], ids=str)
def test_hip_is_a_device_and_a_host(flags):
    text = clang_log(flags[0], "saxpy.hip", *HIP, *flags[1:])
    assert (blame(text), modules_in(text)) == ([], 2)


@pytest.mark.parametrize("option", ["-print-after=instcombine", "-print-changed=quiet"])
def test_hip_with_passes_left_out(option):
    assert blame(clang_log(22, "saxpy.hip", *HIP, options=(option,))) == []


@pytest.mark.parametrize(
    "options",
    [
        "-print-changed=quiet",
        "-print-after=sroa,inline",
        "-print-after=ipsccp,licm,dse",
        "-print-after=lower-expect,argpromotion",
        "-print-changed -filter-print-funcs=_Z3topl",
    ],
)
def test_signatures_that_change_out_of_sight(options):
    flags = ("-std=c++20", "-fopenmp", "-O3", "-emit-llvm")
    assert blame(clang_log(22, "signatures.cpp", *flags, options=tuple(options.split()))) == []


@pytest.mark.parametrize("option", ["-print-after-all", "-print-changed"])
def test_rustc(option, tmp_path):
    flags = ["--crate-type=lib", "--emit=obj", "-Copt-level=2", "-Ccodegen-units=1"]
    command = [shutil.which("rustc"), *flags, f"-Cllvm-args={option}", PROGRAMS / "areas.rs"]
    assert blame(printed(command, cwd=tmp_path)) == []


@pytest.mark.parametrize("mode", MODES)
def test_a_log_cut_anywhere(mode):
    text = opt_log(22, "kernel.c", *mode.split())
    generator, start = random.Random(mode), text.index("*** IR Dump", 10)
    for _ in range(8):
        end = generator.randrange(start + 20, len(text))
        assert blame(text[:end]) == [], end


@pytest.mark.parametrize("mode", MODES)
def test_appended_runs(mode):
    runs = [opt_log(release, "kernel.c", *mode.split()) for release in (22, 22, 14, 22)]
    assert blame("".join(runs)) == []


def test_a_handler_recovers_from_a_function_in_another_dump():
    flags = ("--target=x86_64-pc-windows-msvc", "-emit-llvm")
    text = clang_log(22, "handlers.c", *flags, options=("-print-changed",))
    assert "@llvm.localrecover" in text
    assert blame(text) == []


def test_an_attribute_may_be_in_a_group_that_the_dump_lacks():
    function = """
        define void @f() {
          %setup = call token @llvm.call.preallocated.setup(i32 1)
          %slot = call ptr @llvm.call.preallocated.arg(token %setup, i32 0) #1
          call void @take(ptr preallocated(i32) %slot) [ "preallocated"(token %setup) ]
          ret void
        }

        declare token @llvm.call.preallocated.setup(i32)
        declare ptr @llvm.call.preallocated.arg(token, i32)
        declare void @take(ptr preallocated(i32))
    """
    assert blame(dumps("At Start", function, "After APass on [module]", function)) == []


@pytest.mark.parametrize(
    "callee", ["declare void @g(%0*)", "define void @g(%0* %0) {\n  ret void\n}"]
)
def test_unnamed_types_are_renumbered(callee):
    caller = "define void @f(%N* %p) {\n  call void @g(%N* %p)\n  ret void\n}\n"
    types = "; ModuleID = 'a'\n%0 = type { i8 }\n"
    start = f"{types}{caller.replace('N', '0')}{callee}\n"
    assert blame(dumps("At Start", start, "After APass on f", caller.replace("N", "1"))) == []


def test_an_unused_result_may_become_undef():
    before = "define internal noundef i8 @f() {\n  ret i8 1\n}\n"
    after = before.replace("i8 1", "i8 undef")
    assert blame(dumps("At Start", before, "After IPSCCPPass on [module]", after)) == []
