"""Traces on clang's output. Of two sinks, what `src_a` returns reaches only `sink_a`, and so on."""

import subprocess

import pytest

from ll_lsp.analysis.flow import trace
from ll_lsp.model import Document, all_functions
from ll_lsp.model.program import LinkedFile, Program
from ll_lsp.syntax import ast
from tests.compilers import clang
from tests.llvm_tools import tool


def sources_in(module):
    calls = [call for function in all_functions(module) for call in function.all(ast.Call)]
    return [call for call in calls if call.callee_name.startswith("@src_")]


def sinks_of(result):
    return [name for name in result.declarations if name.startswith("@sink_")]


def inexact(module):
    """The functions with a trace that lists both sinks. None may miss its own, or be lost."""
    found = set()
    sources = sources_in(module)
    assert len(sources) >= 15
    for call in sources:
        result = trace(module, call, False)
        sinks = sinks_of(result)
        assert result.complete, call.function.name
        assert call.callee_name.replace("src", "sink") in sinks, call.function.name
        found |= {call.function.name} if sinks[1:] else set()
    return found


@pytest.mark.parametrize("level", ["-O0", "-O2"])
@pytest.mark.parametrize("release", [14, 22])
def test_c(release, level):
    (module,) = Document(clang("flows.c", level, release=release)).modules
    assert not inexact(module)


@pytest.mark.parametrize(("level", "expected"), [("-O0", set()), ("-O2", {"@vector_of_pairs"})])
def test_cpp(level, expected):
    """Optimised, a vector grows by a distance in bytes, which does not show an element's size."""
    (module,) = Document(clang("flows.cpp", level, "-std=c++17")).modules
    assert inexact(module) == expected


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_c_over_three_files(tmp_path, level):
    command = [tool("llvm-split"), "-j3", "-o", tmp_path / "part"]
    subprocess.run(command, input=clang("flows.c", level), text=True, check=True)
    parts = sorted(tmp_path.iterdir())
    texts = [subprocess.check_output([tool("llvm-dis"), p, "-o", "-"], text=True) for p in parts]
    files = [LinkedFile.of_text(str(n), text) for n, text in enumerate(texts)]
    count = 0
    for first in files:
        with Program([first, *(file for file in files if file is not first)]).linked():
            for call in sources_in(first.document.modules[0]):
                count += 1
                sinks = sinks_of(trace(call.module, call, False))
                assert sinks == [call.callee_name.replace("src", "sink")], call.function.name
    assert count == 15
