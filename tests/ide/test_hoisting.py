"""Whether an instruction can leave its loop, and the action that moves it."""

import re

import pytest

from ll_lsp.analysis.effects.inference import Inference
from ll_lsp.analysis.hoisting import can_hoist
from ll_lsp.model import Document
from tests.cli.command import ll_lsp
from tests.fixture import source
from tests.ide.support import plain_hover
from tests.ide.test_effects import apply_action, titles
from tests.ide.test_moves_and_aliases import METADATA, value_in
from tests.llvm_tools import llvm_as


def loop(candidate, before="", guarded=False):
    branch = "br i1 %c, label %body, label %done" if guarded else "br label %body"
    return f"""
        @g = global i32 0
        declare void @leave() memory(none)
        define void @f(ptr %p, ptr noalias %q, ptr align 4 dereferenceable(4) %d, i32 %n, i1 %c) {{
        entry:
          br label %loop
        loop:
          %i = phi i32 [ 0, %entry ], [ %v, %body ]
          {branch}
        body:
          {before}
          <|>%v = {candidate}
          br i1 %c, label %loop, label %done
        done:
          ret void
        }}{METADATA}
    """


SCOPED = "load i32, ptr %p, !alias.scope !11", "store i32 0, ptr %d, !noalias !11"


@pytest.mark.parametrize(
    ("parts", "expected"),
    [
        (("load i32, ptr %p", "store i32 0, ptr %q"), None),
        (("load i32, ptr %p", "store i32 0, ptr @g"), "clobbered"),
        (("load i32, ptr %p", "call void @leave()"), "conditional"),
        (("load i32, ptr %p", "", True), "conditional"),
        (("load i32, ptr %d", "", True), None),
        (("load i32, ptr %d, align 8", "", True), "conditional"),
        (("load volatile i32, ptr %d",), "volatile"),
        (("add i32 %i, 1",), "operand"),
        (("sdiv i32 1, %n",), None),
        (("sdiv i32 1, %n", "", True), "conditional"),
        (("sdiv i32 %n, -1", "", True), "conditional"),
        (("sdiv i32 %n, 3", "", True), None),
        (("call i32 @llvm.smax.i32(i32 %n, i32 1)", "", True), None),
        (SCOPED, None),
        ((SCOPED[0], "call void @llvm.experimental.noalias.scope.decl(metadata !11)\n" + SCOPED[1]), "clobbered"),
    ],
)  # fmt: skip
def test_what_stops_a_hoist(parts, expected):
    value = value_in(Document(loop(*parts).replace("<|>", "")))
    blockers = can_hoist(value, Inference()).blockers
    assert [blocker.obstacle for blocker in blockers] == [expected] * bool(expected)


def test_hoisting_in_a_hover_and_in_json(tmp_path):
    text = loop("add i32 %w, 1", "%w = load i32, ptr %p")
    assert "Invariant, but cannot be hoisted out of the loop at %loop:" in plain_hover(text)
    (tmp_path / "a.ll").write_text(text.replace("<|>", ""))
    answer = ll_lsp("effects", "a.ll:12", "--format", "json", cwd=tmp_path).json
    assert (answer["invariant"], answer["hoists"], answer["loop"]) == (True, False, "%loop")
    assert [(each["kind"], each["line"]) for each in answer["hoist_blockers"]] == [("operand", 11)]


def test_a_speculated_load_loses_its_promises():
    text = apply_action(loop("load i32, ptr %d, !noundef !{}", guarded=True), "Hoist into %entry")
    assert re.search(r"entry:\s+%v = load i32, ptr %d\n", text)


def test_hoisting_makes_a_preheader():
    text = apply_action(
        """
        define void @f(i32 %0, i1 %1) {
          br i1 %1, label %3, label %4

        3:
          br label %4

        4:
          %5 = phi i32 [ 0, %2 ], [ %7, %4 ], [ 1, %3 ]
          <|>%6 = mul i32 %0, 3
          %7 = add i32 %5, %6
          br label %4
        }
        """,
        "Hoist into a new preheader",
    )
    assert llvm_as(text, 22) == (True, "")
    assert text == source("""
        define void @f(i32 %0, i1 %1) {
          br i1 %1, label %3, label %preheader4

        3:
          br label %preheader4

        preheader4:
          %initial5 = phi i32 [ 0, %2 ], [ 1, %3 ]
          %hoisted6 = mul i32 %0, 3
          br label %4

        4:
          %5 = phi i32 [ %initial5, %preheader4 ], [ %6, %4 ]
          %6 = add i32 %5, %hoisted6
          br label %4
        }
        """)


@pytest.mark.parametrize("entry", ["br label %2", "switch i32 %0, label %2 [ i32 1, label %2 ]"])
def test_hoisting_where_no_name_is_written(entry):
    text = f"""
        define void @f(i32 %0) {{
          {entry}
          <|>mul i32 %0, 3
          add i32 %3, 1
          br label %2
        }}
    """
    result = apply_action(text, "Hoist")
    assert llvm_as(result, 22) == (True, "")
    assert re.search(r"%hoisted3 = mul i32 %0, 3\s+br label %2\s+add i32 %hoisted3, 1", result)


@pytest.mark.parametrize(("entries", "is_offered"), [("[ 0, %entry ], ", True), ("", False)])
def test_no_preheader_is_made_while_a_phi_lacks_an_entry(entries, is_offered):
    text = f"""
        define void @f(i32 %n, i1 %c) {{
        entry:
          br i1 %c, label %loop, label %done
        loop:
          %i = phi i32 {entries}[ %v, %loop ]
          <|>%v = mul i32 %n, 3
          br label %loop
        done:
          ret void
        }}
    """
    assert any(title.startswith("Hoist") for title in titles(text)) == is_offered
