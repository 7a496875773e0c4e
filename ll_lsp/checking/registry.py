"""Finds the rules: every module of this package may hold some."""

import importlib
import pkgutil
from functools import cache

from ll_lsp import rules
from ll_lsp.checking.finding import RULES, Rule


@cache
def all_rules() -> dict[str, Rule]:
    """By code, in alphabetical order."""
    for found in pkgutil.walk_packages(rules.__path__, f"{rules.__name__}."):
        importlib.import_module(found.name)
    return dict(sorted(RULES.items()))
