"""Every safe fix leaves a program doing what it did, or what it was meant to do."""

import subprocess
import sys
from pathlib import Path

import pytest

from tests.llvm_tools import llvm_as
from tests.rules.safety.cases import RUNNABLE, UNRUNNABLE
from tests.rules.safety.offers import chosen, offered
from tests.rules.safety.running import as_read, behaviour


def fixed(case):
    fix, text = chosen(case.faulty, case.title, case.pinned)
    assert fix.safe
    assert text != case.faulty
    assert fix.title not in offered(text, case.pinned)
    if case.intended != case.faulty:
        assert not llvm_as(case.faulty, case.runner).accepted, "compare with the program itself"
    return text


@pytest.mark.parametrize("case", RUNNABLE.values(), ids=RUNNABLE)
def test_the_output_and_the_link_are_unchanged(case):
    expected = behaviour(case.intended, case.runner)
    assert expected.interpreted.status == 42
    assert expected.linked == expected.interpreted
    assert behaviour(fixed(case), case.runner) == expected


@pytest.mark.parametrize("case", UNRUNNABLE.values(), ids=UNRUNNABLE)
def test_llvm_reads_the_intended_program(case):
    assert as_read(fixed(case), case.runner) == as_read(case.intended, case.runner)


def test_each_place_that_makes_a_safe_fix_has_a_case():
    command = [sys.executable, "-m", "tests.rules.safety.untried"]
    untried = subprocess.check_output(command, cwd=Path(__file__).parents[3], text=True)
    assert not untried, "add a program for each to tests/rules/safety/cases.py"
