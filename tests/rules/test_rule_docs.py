from scripts.generate_rule_docs import TARGET, rules_page


def test_the_rules_page_is_current():
    is_current = TARGET.read_text(encoding="utf-8") == rules_page()
    assert is_current, "run scripts/generate_rule_docs.py"
