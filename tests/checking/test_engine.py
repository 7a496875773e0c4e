"""Which checks run, and where the rules are."""

import re
from pathlib import Path

import pytest

from ll_lsp import rules
from ll_lsp.checking import checks, registry
from ll_lsp.checking.finding import Severity
from ll_lsp.checking.registry import Checks, all_rules, checks_for
from ll_lsp.model.document import Document
from ll_lsp.workspace import checker
from ll_lsp.workspace.settings import Settings
from tests.fixture import source

RULES = Path(rules.__file__).parent
CODES = list(all_rules())
TEXT = "define i32 @f() {\n  %a = alloca i8\n  ret i32 %gone\n}"


def home_of(code):
    rule = all_rules()[code]
    if code.startswith("filecheck-"):
        return RULES / code.replace("-", "/", 1).replace("-", "_")
    return (
        RULES / ("verify" if rule.severity is Severity.ERROR else "lint") / code.replace("-", "_")
    )


@pytest.mark.parametrize("code", CODES)
def test_a_rule_is_in_the_file_of_its_code(code):
    home = home_of(code)
    files = list(home.glob("*.py")) if home.is_dir() else [home.with_suffix(".py")]
    assert any(re.search(rf'= Rule\(\s*"{code}"', file.read_text()) for file in files)


def test_there_is_nothing_but_rules():
    found = {path.with_suffix("") for path in RULES.glob("*/[!_]*") if "__" not in str(path)}
    assert found == set(map(home_of, CODES))
    assert [path.name for path in RULES.glob("*.py")] == ["__init__.py"]


@pytest.mark.parametrize("code", [code for code in CODES if all_rules()[code].bad])
def test_a_rule_finds_its_example_when_it_is_selected_alone(code):
    rule = all_rules()[code]
    selection = Settings(select=frozenset([code])).selection
    found = checker.reported(Document(source(rule.bad), rule.release), selection)
    assert {each.code for each in found} == {code}


def test_an_unselected_rule_does_not_run_and_a_new_selection_gives_its_own_findings():
    document = Document(TEXT)
    for selected in ({"undefined-value"}, {"unused-value"}, {"undefined-value", "unused-value"}):
        found = checker.check(document, checks_for(frozenset(selected)))
        assert {each.code for each in found} == selected


@pytest.mark.parametrize("scope", [checks.Scope.FUNCTION, checks.Scope.INSTRUCTION])
def test_a_check_that_fails_silences_no_other(scope):
    failing = checks.Check(scope, lambda _: [1 / 0], (), object, None)
    found = checker.check(Document(TEXT), Checks([failing, *registry.CHECKS]))
    assert {each.code for each in found} == {"internal-error", "undefined-value", "unused-value"}
