"""Every rule's page has a bad and a good example, and LLVM agrees with both."""

from textwrap import dedent

import pytest

from ll_lsp.checking.finding import Severity
from ll_lsp.checking.registry import all_rules
from ll_lsp.model.document import Document
from ll_lsp.workspace import checker
from tests.fixture import assert_llvm_agrees

WITH_EXAMPLES = [rule for rule in all_rules().values() if rule.bad]
each_rule = pytest.mark.parametrize("rule", WITH_EXAMPLES, ids=lambda rule: rule.code)


def codes_confirmed_by_llvm(rule, example):
    document = Document(dedent(example), rule.release)
    diagnostics = checker.check(document)
    assert_llvm_agrees(document, diagnostics)
    return {d.code for d in diagnostics if d.severity is not Severity.HINT or d.code == rule.code}


@each_rule
def test_bad_example_has_only_this_finding(rule):
    assert codes_confirmed_by_llvm(rule, rule.bad) == {rule.code}


@each_rule
def test_good_example_is_clean(rule):
    assert codes_confirmed_by_llvm(rule, rule.good) == set()
