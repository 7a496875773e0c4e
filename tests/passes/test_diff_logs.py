"""Logs of `-print-changed=diff` and `=cdiff`."""

import re
from difflib import ndiff

import pytest

from ll_lsp.model import Document
from ll_lsp.model.logs.patches import body_key
from tests.fixture import source
from tests.passes.support import blame, clang_log, faults, opt_log

STYLES = ["diff", "diff-quiet", "cdiff", "cdiff-quiet"]
START = source("""
    *** IR Dump At Start ***
    ; ModuleID = 'a'
    declare fastcc void @g()

    define i32 @f(i32 %0) {
      br label %2

    2:                                                ; preds = %1
      %3 = add i32 %0, 1
      %4 = mul i32 %3, 2
      call fastcc void @g()
      ret i32 %4
    }
""")
BODY = START[START.index("{\n") + 1 : START.index("\n}")]


def entry(subject, before, after, section=""):
    lines = ndiff(before.split("\n"), after.split("\n"))
    diff = "".join(f"{line[0]}{line[2:]}\n" for line in lines if line[0] != "?")
    return f"*** IR Dump After {subject} ***\n{section}{diff}\n"


@pytest.mark.parametrize("style", STYLES)
def test_the_bodies_are_those_that_plain_print_changed_shows(style):
    plain = Document(opt_log(22, "kernel.c", "-print-changed", "-print-module-scope")).log
    wanted = [
        (change.name, change.passes, body_key(change.after.version))
        for step in plain.steps
        for change in step.changes
        if change.before and change.after and change.after.version.is_definition
        if body_key(change.before.version) != body_key(change.after.version)
    ]
    steps = Document(opt_log(22, "kernel.c", f"-print-changed={style}")).log.steps
    found = [c for step in steps for _, c in step.patches or () if c.after]
    assert [(c.name, c.passes, c.after.version.key) for c in found] == wanted != []


@pytest.mark.parametrize("release", [14, 22])
@pytest.mark.parametrize("style", STYLES[:2])
def test_a_sound_pipeline_is_not_blamed(release, style):
    """LLVM 14 leaves out most numbered blocks, and crashes on some functions."""
    text = opt_log(release, "kernel.c", f"-print-changed={style}")
    assert [found for found in blame(text) if found[2] != "pass-crash"] == []


def test_signatures_change_out_of_sight():
    flags = ("-std=c++20", "-O3", "-emit-llvm")
    assert blame(clang_log(22, "signatures.cpp", *flags, options=("-print-changed=diff",))) == []


@pytest.mark.parametrize("start", [START, ""], ids=["verbose", "quiet"])
@pytest.mark.parametrize("coloured", [False, True])
def test_a_fault_is_blamed_once(start, coloured):
    faulty = BODY.replace("add i32 %0", "add i32 %4")
    text = entry("BadPass on f", BODY, faulty) + entry("APass on f", faulty, faulty + " ; other")
    if coloured:
        text = re.sub(r"(?m)^\+.*", "\x1b[32m\\g<0>\x1b[0m", text)
    [fault] = faults(start + text)
    assert (fault.culprit, fault.function, fault.code) == ("BadPass", "@f", "use-not-dominated")
    line, first, last, _ = fault.place
    assert (start + text).split("\n")[line][first:last] == "%4"


def test_a_call_is_compared_only_with_a_header_that_it_agreed_with():
    plain = BODY.replace("fastcc ", "")
    assert blame(START + entry("BadPass on f", BODY, plain)) == [
        ("BadPass", "@f", "convention-mismatch")
    ]
    section = "\n*** IR for function [module] ***\n"
    text = START + entry("GlobalOptPass on [module]", BODY, plain, section)
    assert blame(text + entry("APass on f", plain, plain.replace(", 2", ", 3"))) == []
    assert blame(text + entry("BadPass on f", plain, plain.replace("@g()", "@g(i8 1)"))) == [
        ("BadPass", "@f", "argument-count")
    ]


def test_a_log_cut_anywhere():
    text = opt_log(22, "kernel.c", "-print-changed=cdiff-quiet")[:6000]
    for end in range(50, len(text), 211):
        assert blame(text[:end]) == [], end
