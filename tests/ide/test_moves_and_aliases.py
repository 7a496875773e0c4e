"""Summaries and aliasing, as the command line, a hover and the actions give them."""

import re
from pathlib import Path

import pytest

from ll_lsp.analysis.effects.aliases import relations
from ll_lsp.analysis.effects.inference import Inference
from ll_lsp.analysis.sinking import can_sink
from ll_lsp.edit import printing
from ll_lsp.ide.actions import effects
from ll_lsp.ide.aliases import instruction_on
from ll_lsp.model import Document
from ll_lsp.model.bodies import function_named
from ll_lsp.model.program import LinkedFile, Program
from ll_lsp.syntax import Position, Range
from tests.cli.command import ll_lsp
from tests.fixture import with_cursor
from tests.ide.support import plain_hover
from tests.ide.test_effects import sinking
from tests.llvm_tools import llvm_as


def value_in(document, name="%v"):
    return function_named(document.modules[0], "@f").locals[name]


def sinks(text, inference=None):
    value = value_in(Document(text.replace("<|>", "")))
    return not can_sink(value, inference or Inference()).blockers


def test_every_marked_move():
    text = (Path(__file__).parent / "moves.ll").read_text()
    document, answers = Document(text), []
    for number, line in enumerate(text.split("\n")):
        if marked := re.search(r"; sinks: (\w+)", line):
            blockers = can_sink(instruction_on(document, number), Inference()).blockers
            answers.append((number + 1, marked[1] == "yes", not blockers))
    assert len(answers) == 17
    assert [answer for answer in answers if answer[1] != answer[2]] == []


# Summaries

PAST_A_CALL = sinking("load i32, ptr @g", "call void @callee(ptr %x)")
SLOT = "%s = alloca ptr\nstore ptr %p, ptr %s\n%q = load ptr, ptr %s\n"


@pytest.mark.parametrize(
    ("linkage", "attributes", "expected"),
    [
        ("", "", True),
        ("internal", "", True),
        ("weak", "", False),
        ("linkonce_odr", "", False),
        ("linkonce_odr", "noinline optnone", True),
        ("available_externally", "", False),
        ("", "naked", False),
    ],
)
def test_only_a_body_that_is_sure_to_run_counts(linkage, attributes, expected):
    callee = f"define {linkage} void @callee(ptr %p) {attributes} {{\nret void\n}}"
    assert sinks(PAST_A_CALL + callee) == expected


def test_semantic_interposition():
    flag = '\n!llvm.module.flags = !{!0}\n!0 = !{i32 1, !"SemanticInterposition", i32 1}'
    assert not sinks(PAST_A_CALL + "define void @callee(ptr %p) { ret void }" + flag)
    assert sinks(PAST_A_CALL + "define dso_local void @callee(ptr %p) { ret void }" + flag)


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (SLOT + "store i32 0, ptr %q", True),
        ("store i32 0, ptr @h", True),
        ("call void @callee(ptr @h)\nstore i32 0, ptr %p", True),
        ("call void @callee(ptr @g)\nstore i32 0, ptr %p", False),
        ("%q = load ptr, ptr %p\nstore i32 0, ptr %q", False),
        (SLOT + "store ptr @g, ptr %s\n%r = load ptr, ptr %s\nstore i32 0, ptr %r", False),
        ("fence seq_cst", False),
        ("store i32 0, ptr", False),
        ("call void %p()", False),
    ],
)
def test_what_a_callee_writes(body, expected):
    callee = f"@h = global i32 0\ndefine void @callee(ptr %p) {{\n{body}\nret void\n}}"
    assert sinks(PAST_A_CALL + callee) == expected


@pytest.mark.parametrize(("last", "expected"), [("%p", True), ("@g", False)])
def test_there_is_no_limit_of_depth_but_a_budget(last, expected):
    names = ["@callee", *(f"@c{n}" for n in range(1100))]
    bodies = [f"call void {name}(ptr %p)" for name in names[1:]] + [f"store i32 0, ptr {last}"]
    text = PAST_A_CALL + "".join(
        f"\ndefine void {name}(ptr %p) {{\n{body}\nret void\n}}"
        for name, body in zip(names, bodies, strict=True)
    )
    value, limited = value_in(Document(text.replace("<|>", ""))), Inference(1000)
    assert can_sink(value, limited).blockers and limited.is_cut_short
    assert (not can_sink(value, Inference()).blockers) == expected


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("ret i32 1", True),
        ("br label %l\nl: br label %l", False),
        ("%r = call i32 @callee()\nret i32 %r", False),
        ("%r = call i32 @peek(ptr @g)\nret i32 %r", False),
    ],
)
def test_a_call_moves_only_if_it_returns(body, expected):
    assert sinks(sinking("call i32 @callee()") + f"define i32 @callee() {{\n{body}\n}}") == expected


@pytest.mark.parametrize(
    ("other", "written", "expected"),
    [
        ("@h = global i32 0", "@h", True),
        ("@g = internal global i32 0", "@g", True),
        ("@g = external global i32", "@g", False),
    ],
)
def test_a_callee_in_a_linked_file(other, written, expected):
    texts = {
        "a.ll": PAST_A_CALL.replace("<|>", "") + "declare void @callee(ptr)",
        "b.ll": f"{other}\ndefine void @callee(ptr %p) {{\nstore i32 0, ptr {written}\nret void\n}}",
    }
    program = Program([LinkedFile.of_text(*each) for each in texts.items()])
    with program.linked():
        verdict = can_sink(value_in(program.files[0].document), Inference())
    assert (not verdict.blockers) == expected


def test_an_older_release_sinks_no_call_that_may_hang_on_its_body_alone():
    text = """
        define i32 @callee() { br label %l  l: br label %l }
        define i32 @f() { %v = call i32 @callee()  br label %use  use: ret i32 %v }
    """
    blockers = can_sink(value_in(Document(text, 14)), Inference()).blockers
    assert [blocker.obstacle for blocker in blockers] == ["willreturn"]


def test_a_summary_follows_an_edit_of_a_callee_of_the_callee():
    text = PAST_A_CALL.replace("<|>", "") + (
        "\ndefine void @callee(ptr %p) {\ncall void @deep(ptr %p)\nret void\n}"
        "\ndefine void @deep(ptr %p) {\nstore i32 0, ptr %p\nret void\n}"
    )
    document, line = Document(text), text.count("\n") - 2
    assert not can_sink(value_in(document), Inference()).blockers
    document.edit(Range(Position(line, 17), Position(line, 19)), "@g")
    assert can_sink(value_in(document), Inference()).blockers


def test_a_hover_says_what_it_rests_on():
    text = PAST_A_CALL.replace("<|>", "").replace("call void", "<|>call void")
    callee = f"define void @callee(ptr %p) {{\n{SLOT}store i32 0, ptr %q\nstore i32 0, ptr @g\nret void\n}}"
    assert "Inferred: May write %x, @g." in plain_hover(text + callee)
    assert "Declared: May read and write %x, " in plain_hover(text + "declare void @callee(ptr)")


def with_attributes(text, release=22):
    text, position = with_cursor(text)
    document = Document(text, release)
    found = [a.edits() for a in effects.actions(document, Range(position, position))]
    result = printing.applied(document, found[0]) if found else text
    assert llvm_as(result, release) == (True, "")
    return result


@pytest.mark.parametrize(
    ("header", "body", "expected"),
    [
        ("(ptr %p)", SLOT + "%v = load i8, ptr %q", "(ptr captures(none) %p) memory(argmem: read) nounwind"),
        ("(ptr %p) unnamed_addr nounwind", "%c = icmp eq ptr %p, null", "(ptr captures(address_is_null) %p) unnamed_addr memory(none) nounwind"),
        ("(ptr %p) nounwind", "store ptr %p, ptr @g", "(ptr %p) memory(write, argmem: none, inaccessiblemem: none) nounwind"),
        ("(ptr writable %p) nounwind", "", "(ptr captures(none) writable %p) memory(argmem: write) nounwind"),
        ("() nounwind memory(read)", "", "() nounwind memory(none)"),
        ("(ptr %p)", "call void @unknown(ptr %p)", "(ptr %p)"),
    ],
)  # fmt: skip
def test_inferred_attributes(header, body, expected):
    text = f"@g = global ptr null\ndeclare void @unknown(ptr)\n<|>define void @f{header} {{\n{body}\nret void\n}}"
    assert f"@f{expected} {{" in with_attributes(text)


def test_inferred_attributes_for_an_older_release():
    text = "<|>define i8 @f(i8* %p) {\n%v = load i8, i8* %p\nret i8 %v\n}"
    assert "(i8* nocapture %p) readonly argmemonly nounwind {" in with_attributes(text, 14)


def test_a_targets_own_memory_stays_allowed():
    text = """
        declare void @g() nounwind memory(target_mem0: write)
        <|>define void @f() nounwind { call void @g()  ret void }
    """
    assert "@f() memory(write, argmem: none) nounwind" in with_attributes(text)


def test_a_shared_group_is_left_to_its_other_users():
    text = "<|>define void @f() #0 { ret void }\ndeclare void @g() #0\nattributes #0 = { nounwind memory(read) }\n"
    result = with_attributes(text)
    assert "@f() #1" in result and "#1 = { nounwind memory(none) }" in result
    assert "#0 = { nounwind memory(read) }" in result


# Aliasing

METADATA = """
!0 = !{!"root"}
!1 = !{!"char", !0, i64 0}
!2 = !{!"int", !1, i64 0}
!3 = !{!"S", !2, i64 0, !2, i64 4}
!4 = !{!3, !2, i64 0}
!5 = !{!3, !2, i64 4}
!6 = !{!2, !2, i64 0}
!7 = !{!1, !1, i64 0}
!8 = distinct !{!8}
!9 = distinct !{!9, !8}
!10 = distinct !{!10, !8}
!11 = !{!9}
!12 = !{!9, !10}
"""


def accessing(before, one, other, after=""):
    return f"""@own = internal global i32 0
@taken = internal global i32 0
@byte = global i8 0
@holder = global ptr @taken
declare void @keep(ptr)
define void @f(ptr %p, ptr %q, ptr noalias %r, i32 %i, i64 %j, i64 %k) {{
%x = alloca i32  %u = load ptr, ptr %p  {before}
%v = load i32, ptr {one}
%w = load i32, ptr {other}
{after}
ret void
}}{METADATA}"""


def elements(first, second, flags="inbounds"):
    return f"%a = getelementptr {flags} {first}  %b = getelementptr {flags} {second}"


@pytest.mark.parametrize(
    ("parts", "expected"),
    [
        (("", "%p", "%p"), "same-address"),
        (("", "%p", "%q"), "unknown-pointer"),
        (("", "%p", "%r"), "noalias"),
        (("", "%p", "%x"), "objects"),
        (("", "%p", "@own"), "address-not-taken"),
        (("", "%p", "@taken"), "unknown-pointer"),
        (("%a = getelementptr i8, ptr @own, i64 %j  call void @keep(ptr %a)", "%p", "@own"), "unknown-pointer"),
        (("", "%p", "@byte"), "too-small"),
        (("", "%u", "%x"), "not-captured"),
        (("", "%u", "%x", "call void @keep(ptr %x)"), "captured-later"),
        (("br label %l\tl:", "%u", "%x", "call void @keep(ptr %x) br label %l\nend:"), "unknown-pointer"),
        (("%s = alloca ptr  store ptr %x, ptr %s  call void @keep(ptr captures(none) %s)", "%u", "%x"), "unknown-pointer"),
        (("", "%p, !tbaa !4", "%q, !tbaa !5"), "tbaa"),
        (("", "%p, !tbaa !4", "%p, !tbaa !5"), "same-address"),
        (("", "%p, !tbaa !5", "%q, !tbaa !6"), "unknown-pointer"),
        (("", "%p, !tbaa !5", "%q, !tbaa !7"), "unknown-pointer"),
        (("", "%p, !tbaa !5", "%q, !tbaa !99"), "unknown-pointer"),
        (("", "%p, !alias.scope !11", "%q, !noalias !12"), "scopes"),
        (("", "%p, !alias.scope !12", "%q, !noalias !11"), "unknown-pointer"),
        ((elements("i8, ptr %p, i64 2", "i8, ptr %p, i64 4"), "%a", "%b"), "overlap"),
        (("%n = add nsw i32 %i, 1 " + elements("i32, ptr %p, i32 %i", "i32, ptr %p, i32 %n"), "%a", "%b"), "indexed-offsets"),
        (("%n = add i32 %i, 1 " + elements("i32, ptr %p, i32 %i", "i32, ptr %p, i32 %n"), "%a", "%b"), "same-object"),
        ((elements("[3 x i32], ptr %p, i64 %j, i64 0", "[3 x i32], ptr %p, i64 %k, i64 1"), "%a", "%b"), "indexed-offsets"),
        ((elements("[3 x i32], ptr %p, i64 %j, i64 0", "[3 x i32], ptr %p, i64 %k, i64 1", ""), "%a", "%b"), "same-object"),
    ],
)  # fmt: skip
def test_why_two_accesses_may_alias(parts, expected):
    document = Document(accessing(*parts))
    found = relations(Inference(), value_in(document), value_in(document, "%w"))
    assert [each.reason for each in found] == [expected]


def test_an_ordering_is_not_aliasing():
    text = accessing("", "@taken", "@holder").replace(
        "%v = load i32, ptr @taken", "%v = load atomic i32, ptr @taken acquire, align 4"
    )
    document = Document(text)
    (found,) = relations(Inference(), value_in(document), value_in(document, "%w"))
    assert found.reason == "objects"


def test_a_selection_and_the_command_give_the_answer(tmp_path):
    text, answer = accessing("", "%p", "%r"), "They do not alias: %r is noalias."
    (action,) = effects.actions(Document(text), Range(Position(7, 0), Position(9, 0)))
    assert (action.title, action.is_answer) == (answer, True)
    (tmp_path / "a.ll").write_text(text)
    assert ll_lsp("effects", "a.ll:8", "--alias", "9", "--format", "json", cwd=tmp_path).json == {
        "alias": "no",
        "reasons": [{"kind": "noalias", "message": "%r is noalias"}],
    }


@pytest.mark.parametrize("other", ["call void @free(ptr %p)", "fence acquire"])
def test_an_invariant_load_stays_before_what_may_free_it(other):
    assert not sinks(
        sinking("load i32, ptr %p, !invariant.load !{}", other) + "declare void @free(ptr)"
    )


def blockers_when_linked(candidate, other, own, *others):
    text = f"define i32 @f() {{ %v = {candidate}  {other}  br label %use  use: ret i32 %v }}\n"
    texts = [text + own, *others]
    program = Program([LinkedFile.of_text(f"{n}.ll", each) for n, each in enumerate(texts)])
    with program.linked():
        verdict = can_sink(value_in(program.files[0].document), Inference())
    return [blocker.obstacle for blocker in verdict.blockers]


TWO_NAMES = "@g = global i32 0\n@h = alias i32, ptr @g"
USES_SET = "@g = global i32 0\ndeclare void @set()"
ALIASED = "@set = alias void (), ptr @body\ndefine internal void @body() { ret void }\n"
INTERPOSED = '!llvm.module.flags = !{!0}\n!0 = !{i32 1, !"SemanticInterposition", i32 1}'


@pytest.mark.parametrize(
    ("other", "files", "is_clobbered"),
    [
        ("store i32 1, ptr @h", ["@g = external global i32\n@h = external global i32", TWO_NAMES], True),
        ("call void @set()", ["@g = external global i32\ndeclare void @set()", TWO_NAMES, "@h = external global i32\ndefine void @set() { store i32 1, ptr @h  ret void }"], True),
        ("call void @set()", ["@g = global i32 0\n@set = alias void (), ptr @w\ndefine weak void @w() { store i32 1, ptr @g  ret void }", "define void @w() { ret void }"], True),
        ("call void @set()", ["@g = global i32 0\n" + ALIASED], False),
        ("call void @set()", ["@g = global i32 0\n" + ALIASED + INTERPOSED], True),
        ("call void @set()", ["@g = global i32 0\n" + ALIASED.replace("alias", "weak_odr alias")], True),
        ("call void @set()", ["@g = global i32 0\ndefine void @set() prologue i8 144 { ret void }"], True),
        ("call void @set()", [USES_SET, ALIASED], False),
        ("call void @set()", [USES_SET, ALIASED + INTERPOSED], True),
    ],
)  # fmt: skip
def test_an_alias_hides_no_write(other, files, is_clobbered):
    assert blockers_when_linked("load i32, ptr @g", other, *files) == ["clobbered"] * is_clobbered


def test_a_linked_files_own_variable_is_inaccessible_memory():
    own = "declare i32 @get()\ndeclare void @set() memory(inaccessiblemem: write)"
    other = """@state = internal global i32 0
        define i32 @get() { %v = load i32, ptr @state  ret i32 %v }
        define void @set() { store i32 1, ptr @state  ret void }"""
    assert blockers_when_linked("call i32 @get()", "call void @set()", own, other) == ["clobbered"]
