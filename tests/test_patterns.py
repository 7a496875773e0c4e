"""Before 3.11.5, and so on Debian 12, Python misplaces the end of `(?:…)*+`. Write `(?>(?:…)*)`."""

import importlib
import pkgutil
import re

import ll_lsp

POSSESSIVE_GROUP = re.compile(r"(?<!\\)\)(?:[*+?]|\{[0-9,]+\})\+")


def test_no_pattern_repeats_a_group_possessively():
    names = [found.name for found in pkgutil.walk_packages(ll_lsp.__path__, "ll_lsp.")]
    modules = [importlib.import_module(name) for name in names if not name.endswith("__main__")]
    patterns = {
        f"{module.__name__}.{name}": value.pattern
        for module in modules
        for name, value in vars(module).items()
        if isinstance(getattr(value, "pattern", None), str)
    }
    assert len(patterns) > 100
    assert [name for name, pattern in patterns.items() if POSSESSIVE_GROUP.search(pattern)] == []
