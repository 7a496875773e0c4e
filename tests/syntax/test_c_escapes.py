import tracemalloc

import pytest

from ll_lsp.syntax import c_escapes


@pytest.mark.parametrize("unit", ["abcdefghij", r"\00\FFa\\n"], ids=["text", "data"])
def test_a_long_string_takes_memory_like_its_own(unit):
    body = unit * 30_000
    quoted = f'"{body}\\n"'
    tracemalloc.start()
    try:
        assert c_escapes.C_STRING.match(quoted).end() == len(quoted)
        assert c_escapes.replacements(quoted) == {r"\n": r"\0A"}
        assert c_escapes.as_ir(quoted) == f'"{body}\\0A"'
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < 6 * len(quoted)
