"""The scanners on compilers' output. `test_debug_info.py` runs them on each of its cases."""

import pytest

from ll_lsp.store import node_heads
from tests.compilers import clang
from tests.store.scanners import assert_scanners_agree


@pytest.mark.parametrize("release", [14, 22])
def test_scanners_agree_with_the_parser(release):
    node_heads.heads_in.cache_clear()
    assert_scanners_agree(clang("tokens.c", "-O1", "-g", release=release))
    assert node_heads.heads_in.cache_info().misses
