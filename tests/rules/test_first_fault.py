"""An instruction gets one finding, even where several rules would find something."""

import pytest

from ll_lsp.checking.registry import checks_for
from ll_lsp.model.document import Document
from ll_lsp.workspace import checker


def codes(line, selected=None):
    text = f"define void @f(ptr %p, i32 %n, float %x) {{\n  {line}\n  ret void\n}}"
    found = checker.check(Document(text, None), checks_for(selected))
    return [each.code for each in found if each.code.startswith("invalid-")]


@pytest.mark.parametrize(
    ("line", "code"),
    [
        ("%v = fadd nsw i32 %n, 1", "invalid-operand"),
        ("%v = icmp oeq float %x, %x", "invalid-operand"),
        ("%v = zext nuw i32 %n to i8", "invalid-cast"),
        ("%v = getelementptr nsw i32, ptr %p, i32 0, i32 1", "invalid-index"),
        ("%v = load atomic i32, ptr %p release", "invalid-atomic"),
        ("%v = cmpxchg ptr %p, i32 0, i64 1 unordered monotonic", "invalid-operand"),
    ],
)
def test_the_earliest_stage_hides_the_others(line, code):
    assert codes(line) == [code]


def test_a_hidden_fault_stays_hidden_when_only_its_rule_is_selected():
    assert codes("%v = fadd nsw i32 %n, 1", frozenset({"invalid-flag"})) == []
    assert codes("%v = fadd nsw float %x, %x", frozenset({"invalid-flag"})) == ["invalid-flag"]
