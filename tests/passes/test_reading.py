"""A log as a document: its outline, hover, navigation, diffs and extracts."""

from itertools import pairwise

import pytest

from ll_lsp.ide import markup, navigation
from ll_lsp.ide.completion import completions
from ll_lsp.ide.cursor import cursor_at
from ll_lsp.ide.hover import hover
from ll_lsp.ide.passes import changes, diffs
from ll_lsp.ide.passes.extraction import extract
from ll_lsp.ide.passes.outline import folds
from ll_lsp.ide.symbols import outline
from ll_lsp.model.document import Document
from ll_lsp.syntax.buffer import Position
from tests.llvm_tools import llvm_as
from tests.passes.support import clang_log, line_of, log, opt_log

TEXT = log("convention-dropped")
LATE = "EarlyCSEPass on kernel ***\n; Function Attrs: nounwind uwtable\ndefine dso_local void @kernel(ptr noundef %0, i32 noundef %1) local"


def at(needle, after, text=TEXT):
    document, line = Document(text), line_of(text, needle, after)
    return cursor_at(document, Position(line, document.buffer.line(line).index(needle) + 1))


def definition_lines(cursor):
    return [cursor.document.buffer.range(span).start.line for span in navigation.definition(cursor)]


def test_the_outline_marks_unchanged_passes():
    items = list(outline(Document(TEXT)))
    assert [item.name for item in items[:4]] == [
        *("SROAPass on kernel", "EarlyCSEPass on kernel"),
        *("SROAPass on step", "EarlyCSEPass on step (unchanged)"),
    ]
    [culprit] = [item for item in items if item.name == "RebuildCallsPass on [module]"]
    assert culprit.children[0].name == "@kernel"


def test_each_dump_folds():
    banners = [number for number, line in enumerate(TEXT.split("\n")) if "***" in line]
    found = {(region.first, region.last + 1) for region in folds(Document(TEXT).log, 5000)}
    assert found >= set(pairwise(banners))


def test_a_callee_is_the_latest_earlier_one():
    cursor = at("@step", LATE)
    assert definition_lines(cursor) == [line_of(TEXT, "define internal", "RebuildCallsPass")]
    assert "fastcc void @step" in markup.plain_text(hover(cursor).blocks, cursor.document.buffer)


def test_the_numbers_of_another_dump_mean_nothing():
    assert definition_lines(at("!8", LATE)) == []
    assert definition_lines(at("!8", "RebuildCallsPass")) == [
        line_of(TEXT, "!8 = ", "RebuildCallsPass")
    ]


@pytest.mark.parametrize("name", ["convention-dropped", "address-unlinked"])
def test_navigation_within_a_loops_dump(name):
    text = log(name)
    assert definition_lines(at("%.06 to", "; Loop:", text)) == [
        line_of(text, "%.06 = phi", "; Loop:")
    ]


def test_changes_pass_over_repeats_and_other_functions():
    own = Document(TEXT).log
    start = line_of(TEXT, "@step", "RebuildCallsPass")
    following = changes.neighbouring_change(own, start, forwards=True)
    assert following.passes == ("InstCombinePass",)
    assert (
        changes.neighbouring_change(own, following.after.line, forwards=False).after.line
        == start - 1
    )
    assert changes.neighbouring_change(own, 3, forwards=False) is None


def test_a_diff_leaves_out_lines_that_were_only_renumbered():
    diff = diffs.diff_of(changes.change_at(Document(TEXT).log, line_of(TEXT, "define", "EarlyCSE")))
    assert [line for line in diff.split("\n")[2:] if line[:1] in ("+", "-")] == [
        "-  %7 = getelementptr inbounds i64, ptr %0, i64 0",
        "-  %8 = load i64, ptr %7, align 8, !tbaa !8",
        "+  %7 = load i64, ptr %0, align 8, !tbaa !8",
    ]


@pytest.mark.parametrize(
    ("release", "make"),
    [
        (22, lambda: clang_log(22, "shapes.cpp")),
        (14, lambda: clang_log(14, "shapes.cpp")),
        (22, lambda: clang_log(22, "tokens.c", "-g")),
        (14, lambda: clang_log(14, "tokens.c", "-g")),
        (14, lambda: opt_log(14, "kernel.c", "-print-after-all", "-enable-new-pm=0")),
        (22, lambda: log("crash") + log("crash-dump-only").replace("step", "other")),
    ],
)
def test_llvm_reads_extracted_dumps(release, make):
    own = Document(make()).log
    steps = [step for step in own.steps if step.dump.pieces and step.changes]
    for step in [*steps[:: len(steps) // 12 + 1], own.steps[-1]]:
        text, problem = extract(own, step.line)
        if step.dump.pieces:
            assert (problem, llvm_as(text, release)) == (None, (True, "")), text


def test_an_extract_says_which_types_the_log_lacks():
    own = Document(opt_log(22, "kernel.c", "-print-after=sroa", "-filter-print-funcs=total")).log
    assert extract(own, 3).problem == (
        "the log does not define `%struct.pair`: write the log again with `-print-module-scope`"
    )


def test_a_loop_cannot_be_extracted():
    text, problem = extract(Document(TEXT).log, line_of(TEXT, "; Loop:"))
    assert text == ""
    assert "-print-module-scope" in problem


def test_completion_where_there_is_no_callee():
    offered = completions(at(" label", "define"))
    assert "label" in [item.label for item in offered.items]
