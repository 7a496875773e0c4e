"""Outside `ll_lsp/llvm/`, code names a feature and never the number of a release."""

import ast
import re
from collections.abc import Iterator
from pathlib import Path

import pytest

import ll_lsp
from ll_lsp.llvm import features
from ll_lsp.llvm.releases import ALL

PACKAGE = Path(ll_lsp.__file__).parent
SOURCES = {path.relative_to(PACKAGE): path.read_text("utf-8") for path in PACKAGE.rglob("*.py")}
_RELEASE_NAME = re.compile(r"(?i:releases?|pinned)$|(FIRST|LAST)_(WITH|TO)|SINCE|UNTIL")


def _is_number(node: ast.AST | None) -> bool:
    return isinstance(node, ast.Constant) and node.value in ALL


def _is_release(node: ast.AST) -> bool:
    name = node.attr if isinstance(node, ast.Attribute) else getattr(node, "id", "")
    return _RELEASE_NAME.search(name) is not None


def _has_number(node: ast.AST | None) -> bool:
    return _is_number(node) or any(map(_is_number, getattr(node, "elts", ())))


def _literal_releases(source: str) -> Iterator[int]:
    """The lines that have one. A rule's page may give the `release=` of its examples."""
    for node in ast.walk(ast.parse(source)):
        match node:
            case ast.Call(func=ast.Name("since" | "until" | "between")):
                parts, is_release = [part for each in node.args for part in ast.walk(each)], True
            case ast.Compare():
                parts = [node.left, *node.comparators]
                is_release = any(map(_is_release, parts))
            case ast.Assign():
                parts, is_release = [node.value], any(map(_is_release, node.targets))
            case _:
                continue
        if is_release and any(map(_has_number, parts)):
            yield node.lineno


@pytest.mark.parametrize(
    "code",
    [
        "since(19)",
        "until(12 if rest else 0)",
        "module.release >= 18",
        "module.pinned in (13, 14)",
        "_FIRST_WITH_POISON = 12",
    ],
)
def test_a_literal_release_is_noticed(code: str) -> None:
    assert list(_literal_releases(code)) == [1]


def test_no_literal_release_outside_the_tables() -> None:
    outside = {path: source for path, source in SOURCES.items() if path.parts[0] != "llvm"}
    found = [f"{path}:{line}" for path, text in outside.items() for line in _literal_releases(text)]
    assert not found, "name a feature in ll_lsp/llvm/features.py"


def test_every_feature_is_used() -> None:
    used = set(re.findall(r"\bfeatures\.(\w+)", "".join(SOURCES.values())))
    assert not set(filter(str.isupper, vars(features))) - used
