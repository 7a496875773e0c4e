"""Traces on clang's output. Of two sinks, what `src_a` returns reaches only `sink_a`, and so on."""

import pytest

from ll_lsp.analysis.flow import trace
from ll_lsp.model import Document, all_functions
from ll_lsp.syntax import ast
from tests.compilers import clang


def inexact(module):
    """The functions with a trace that lists both sinks. None may miss its own, or be lost."""
    found = set()
    calls = [call for function in all_functions(module) for call in function.all(ast.Call)]
    sources = [call for call in calls if call.callee_name.startswith("@src_")]
    assert len(sources) >= 15
    for call in sources:
        result = trace(module, call, False)
        sinks = [name for name in result.declarations if name.startswith("@sink_")]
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
