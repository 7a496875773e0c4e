"""Machine IR in logs, and `.mir` files."""

import subprocess
from functools import cache

import pytest

from ll_lsp.edit import Refusal
from ll_lsp.ide.cursor import cursor_at
from ll_lsp.ide.formatting import formatted
from ll_lsp.ide.passes import changes
from ll_lsp.ide.passes.outline import folds
from ll_lsp.ide.rename import renamable
from ll_lsp.ide.symbols import outline
from ll_lsp.model import Document
from ll_lsp.syntax import Position, Range
from ll_lsp.workspace import checker
from tests.cli.command import ll_lsp
from tests.compilers import clang
from tests.llvm_tools import tool
from tests.passes.support import blame, faults, line_of, log

TEXT = log("llc-changed")
ALLOCATOR = "Fast Register Allocator"


@cache
def llc(release, *flags, given=None):
    given = given or clang("kernel.c", "-O1", "--target=x86_64-linux-gnu", release=release)
    command = [tool("llc", release), "-o", "-", *flags]
    environment = {"LLVM_DISABLE_SYMBOLIZATION": "1", "PATH": "/usr/bin:/bin"}
    return subprocess.run(command, input=given, env=environment, capture_output=True, text=True)


def mir(release=22):
    return llc(release, "-stop-after=finalize-isel").stdout


def codes(document):
    return [found.code for found in checker.check(document) if found.code != "typed-pointers"]


def test_the_outline_and_folds_have_each_dump():
    document = Document(TEXT)
    names = [item.name for item in outline(document)]
    assert names[0] == "X86 DAG->DAG Instruction Selection (x86-isel) on f (machine IR)"
    assert sum("(unchanged)" not in name for name in names) == 11
    assert (0, 14) in {(region.first, region.last) for region in folds(document.log, 100)}
    assert codes(document) == ["machine-ir"]


def test_stepping_from_change_to_change():
    own, line, passes = Document(TEXT).log, 5, []
    while change := changes.neighbouring_change(own, line, forwards=True):
        line = changes.first_line(change.after)
        passes += change.passes
    assert len(passes) == 10
    earlier = changes.neighbouring_change(own, line, forwards=False)
    assert earlier.passes == ("Virtual Register Rewriter (virtregrewriter)",)


def test_slot_indexes_are_no_change():
    text = llc(22, "-print-after-all").stderr
    steps = [s for s in Document(text).log.steps[1:] if "(slotindexes)" in s.banner.pass_name]
    assert "\n0B\tbb.0" in text
    assert steps[0].changed is False


@pytest.mark.parametrize("style", ["quiet", "diff", "diff-quiet", "cdiff", "cdiff-quiet"])
def test_every_form_of_print_changed_has_the_same_changes(style):
    def changed(option):
        steps = Document(llc(22, option).stderr).log.steps
        return [(c.name, c.passes, c.after.text) for step in steps for c in step.changes]

    assert changed(f"-print-changed={style}") == changed("-print-changed") != []


@pytest.mark.parametrize(
    ("release", "flags", "culprit"),
    [
        (14, ["-print-after-all"], f"{ALLOCATOR} (regallocfast)"),
        (22, ["-print-after-all"], f"{ALLOCATOR} (regallocfast)"),
        (22, ["-print-changed=diff"], f"{ALLOCATOR} (regallocfast)"),
        (22, [], ALLOCATOR),
    ],
)
def test_bad_machine_code_is_blamed_on_its_pass(release, flags, culprit):
    """The allocator cannot cope with the phis that an earlier pass should have removed."""
    flags = ["-x", "mir", "-run-pass=regallocfast", "-verify-machineinstrs", *flags]
    text = llc(release, *flags, given=mir(release)).stderr
    [fault] = faults(text)
    assert (fault.culprit, fault.code) == (culprit, "pass-crash")
    assert fault.place.text.startswith("*** Bad machine code: ")
    assert f"- function:    {fault.function[1:]}\n" in text


def test_bad_machine_code_under_the_new_pass_manager():
    flags = ("-x", "mir", "-passes=regallocfast", "-verify-each", "-print-after-all")
    [(culprit, _, _)] = blame(llc(22, *flags, given=mir()).stderr)
    assert culprit == "RegAllocFastPass"


def test_bad_machine_code_in_the_input():
    given = mir().replace("= COPY $rdi", "= COPY $rbx", 1)
    [(origin, _, _)] = blame(llc(22, "-x", "mir", "-run-pass=machine-cse", given=given).stderr)
    assert origin == "input"


@pytest.mark.parametrize("release", [14, 22])
def test_a_mir_file_has_only_its_ir_checked(release):
    text = "# RUN: llc %s\n\n" + mir(release)
    assert codes(Document(text)) == codes(Document(text.replace("\n", "\r\n"))) == ["machine-ir"]
    assert codes(Document(text[text.index("\n---\n") + 1 :])) == ["machine-ir"]
    faulty = Document(text.replace("ret void", "ret i8 0", 1))
    error, _ = (found for found in checker.check(faulty) if found.code != "typed-pointers")
    assert faulty.buffer.range(error.span).start.line == line_of(text, "ret void")


def test_a_mir_file_is_the_same_after_edits():
    document = Document(mir())
    first = Range(Position(0, 0), Position(0, 5))
    document.edit(first, "; no")
    assert "syntax" in codes(document)
    document.edit(Range(Position(0, 0), Position(0, 4)), "--- |")
    assert codes(document) == ["machine-ir"]


def test_nothing_rewrites_a_mir_file():
    text = mir().replace("ret void", "%unused = add i8 1, 1\n    ret void", 1)
    document = Document(text)
    assert next((d.code, d.fixes()) for d in checker.check(document)) == ("unused-value", [])
    assert list(formatted(document)) == []
    assert ll_lsp("format", "-", stdin=text)[:2] == (2, text)
    with pytest.raises(Refusal, match="machine IR"):
        renamable(cursor_at(document, Position(line_of(text, "%unused"), 6)))


def test_three_dots_on_a_line_may_be_ir():
    assert codes(Document("declare void @f(i8,\n...\n)\n")) == []
