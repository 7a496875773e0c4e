"""What compilers write is correct IR, so it gets no error and no warning."""

import pytest

from tests.compilers import clang, rustc
from tests.fixture import findings

each_clang = pytest.mark.parametrize("release", [14, 19, 22])
each_level = pytest.mark.parametrize("level", ["-O0", "-O2"])

TRIPLES = [
    "x86_64-linux-gnu",
    "x86_64-pc-windows-msvc",
    "i686-pc-windows-msvc",
    "arm64-apple-macosx12",
    "riscv64-linux-gnu",
    "armv7-linux-gnueabihf",
]
INSTRUMENTATION = [
    "-fsanitize=address,undefined",
    "-fsanitize=memory",
    "-fsanitize=thread",
    "-fprofile-instr-generate -fcoverage-mapping",
    "-fprofile-generate",
    "--coverage",
]


def assert_quiet(text, release=None):
    for pinned in dict.fromkeys([None, release]):
        assert [(d.code, d.message, d.span.text) for d in findings(text, pinned)][:5] == []


@each_clang
@each_level
@pytest.mark.parametrize("triple", TRIPLES)
@pytest.mark.parametrize("program", ["tokens.c", "shapes.cpp"])
def test_each_target(program, triple, level, release):
    assert_quiet(clang(program, level, "-g", f"--target={triple}", release=release), release)


@each_clang
@each_level
@pytest.mark.parametrize("flags", INSTRUMENTATION)
@pytest.mark.parametrize("program", ["tokens.c", "shapes.cpp"])
def test_instrumented(program, flags, level, release, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    options = [level, "-g", "-fno-sanitize-ignorelist", *flags.split()]
    assert_quiet(clang(program, *options, release=release), release)


@each_clang
@each_level
def test_opencl_for_amdgcn(level, release):
    options = [level, "-g", "--target=amdgcn-amd-amdhsa", "-nogpulib", "-cl-no-stdinc"]
    assert_quiet(clang("blur.cl", *options, release=release), release)


@each_clang
@each_level
def test_standard_library(level, release):
    text = clang("search.cpp", level, "-g", release=release)
    assert text.count("\n") > 70_000
    assert_quiet(text)


@pytest.mark.parametrize("level", ["0", "2"])
def test_rust(level):
    text = rustc("words.rs", "-g", f"-Copt-level={level}")
    assert text.count("\n") > 50_000
    assert_quiet(text)
