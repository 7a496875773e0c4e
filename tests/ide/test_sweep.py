import random
from textwrap import dedent

import pytest

from ll_lsp.checking.registry import all_rules
from tests.ide.sweep import sweep

RULES = [rule for rule in all_rules().values() if rule.bad]


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.code)
def test_every_feature_anywhere_in_the_rules_examples(rule):
    for example in (rule.good, rule.bad):
        sweep(dedent(example), random.Random(rule.code), edits=2, positions=8)
