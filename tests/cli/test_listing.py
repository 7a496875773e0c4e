"""A report does not pay for what it does not show, nor check a function twice to list its fixes."""

from collections import Counter

import pytest

from ll_lsp.checking import engine
from ll_lsp.cli import jobs
from ll_lsp.edit.printing import applied
from ll_lsp.model import Document
from ll_lsp.store import read_ahead
from ll_lsp.syntax.statement import Statement
from ll_lsp.workspace import checker
from ll_lsp.workspace.settings import Settings

UNUSED = "".join(
    f"define i32 @f{n}(i32 %x) {{\n  %1 = add i32 %x, 1\n  %2 = add i32 %x, 2\n  ret i32 %x\n}}\n"
    for n in range(50)
)


@pytest.fixture(params=["small", "large"])
def either_size(request, monkeypatch):
    if request.param == "large":
        monkeypatch.setattr(read_ahead, "MAX_HELD_TEXT", 1000)


def entries(format_):
    return jobs.run(jobs.Job("a.ll", Settings(), "check", False, format_, UNUSED)).entries


def test_hints_that_are_only_counted_are_not_located(either_size, monkeypatch):
    monkeypatch.setattr(Statement, "offset", lambda *_: pytest.fail("something was located"))
    counted = entries("text")
    assert len(set(counted)) == 100 and {entry.code for entry in counted} == {"unused-value"}


def test_each_function_is_checked_once_and_its_fixes_are_listed(either_size, monkeypatch):
    checked, check = Counter(), engine._check_chunk

    def counting(module, chunk, checks):
        checked[chunk] += 1
        return check(module, chunk, checks)

    monkeypatch.setattr(engine, "_check_chunk", counting)
    listed = [(entry.place[:4], entry.fixes[0].title) for entry in entries("json")]
    assert set(checked.values()) == {1} and len(listed) == 100
    assert listed[-2:] == [
        ((247, 3, 247, 21), "Delete instruction and renumber"),
        ((248, 3, 248, 21), "Delete instruction"),
    ]


def test_a_listed_fix_has_its_edits(either_size):
    document = Document(UNUSED, None)
    first, *_ = checker.reported(document, Settings().selection, lists=lambda _: True)
    mended = UNUSED.replace("%1 = add i32 %x, 1\n  %2", "%1", 1)
    assert applied(document, first.fixes()[0].edits) == mended
