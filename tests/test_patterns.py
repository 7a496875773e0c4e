"""The regular expressions that are constants of a module."""

import importlib
import pkgutil
import re

import pytest

import ll_lsp
from ll_lsp import lazy

POSSESSIVE_GROUP = re.compile(r"(?<!\\)\)(?:[*+?]|\{[0-9,]+\})\+")


@pytest.fixture(scope="module")
def patterns():
    names = [found.name for found in pkgutil.walk_packages(ll_lsp.__path__, "ll_lsp.")]
    modules = [importlib.import_module(name) for name in names if not name.endswith("__main__")]
    found = {
        f"{module.__name__}.{name}": value
        for module in modules
        for name, value in vars(module).items()
        if isinstance(getattr(value, "pattern", None), str)
    }
    assert len(found) > 100
    return found


def test_no_pattern_repeats_a_group_possessively(patterns):
    """Before 3.11.5, as on Debian 12, Python misplaces the end of `(?:…)*+`. Write `(?>(?:…)*)`."""
    assert [name for name, each in patterns.items() if POSSESSIVE_GROUP.search(each.pattern)] == []


def test_each_lazy_pattern_compiles(patterns):
    waiting = [each for each in patterns.values() if type(each) is type(lazy.regex(""))]
    assert len(waiting) > 100
    assert all(isinstance(each.search.__self__, re.Pattern) for each in waiting)
