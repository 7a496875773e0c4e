"""Findings that share a phi, a marker or a chain of metadata share the work of finding out."""

import pytest

from ll_lsp.checking import fixing
from ll_lsp.edit.printing import applied
from ll_lsp.model import Document
from ll_lsp.workspace import checker
from ll_lsp.workspace.report import entry_of
from tests.fixture import codes, findings
from tests.llvm_tools import llvm_as
from tests.rules.test_many_faults import work_of

MARKERS = "declare void @llvm.lifetime.start.p0(ptr)\ndeclare void @llvm.lifetime.end.p0(ptr)\n"
LIFE = "call void @llvm.lifetime.start.p0(ptr %xN)\ncall void @llvm.lifetime.end.p0(ptr %xN)\n"
ONE_LIFE = LIFE.replace("%xN", "%x")
NEXT = "br label %bN\nbN:\n"


def each(count, template, separator="\n"):
    """`N` counts from 1, and `P` is the number before."""
    items = (template.replace("N", str(n + 1)).replace("P", str(n)) for n in range(count))
    return separator.join(items)


def function(*parts):
    body = "\n".join(parts)
    return f"define void @f(ptr %p, i32 %i, i1 %c) {{\nentry:\n{body}\nret void\n}}\n"


def switch(count):
    return f"switch i32 %i, label %join [\n{each(count, 'i32 N, label %bN')}\n]"


def join(count):
    return "join:\n%r = phi i32 [ 0, %entry ], " + each(count, "[ N, %bN ]", ", ")


def tagged(count, types, root='!{!"root"}'):
    stores = each(count, "store i32 0, ptr %p, !tbaa !9000N")
    return f"{function(stores)}!0 = {root}\n{types}\n"


def chain(count, root='!{!"root"}'):
    return tagged(count, each(count, '!N = !{!"tN", !P, i64 0}\n!9000N = !{!N, !N, i64 0}'), root)


def wide_struct(count):
    types = f'!1 = !{{!"int", !0}}\n!2 = !{{!"s", {each(count, "!1, i64 N", ", ")}}}\n'
    return tagged(count, types + each(count, "!9000N = !{!2, !1, i64 N}"))


LIFETIMES = {
    "objects": lambda n: function(
        each(n, "%xN = alloca i32"), each(n, LIFE + NEXT + "store i32 N, ptr %xN")
    ),
    "early uses": lambda n: function(
        each(n, "%xN = alloca i32"), each(n, "store i32 N, ptr %xN\n" + NEXT + LIFE)
    ),
    "markers": lambda n: function("%x = alloca i32", each(n, ONE_LIFE + "store i32 N, ptr %x")),
    "markers in blocks": lambda n: function(
        "%x = alloca i32", each(n, ONE_LIFE + NEXT + "store i32 N, ptr %x")
    ),
    "uses": lambda n: function("%x = alloca i32", ONE_LIFE, each(n, "store i32 N, ptr %x")),
}
SHAPES = {
    **{name: (lambda n, f=f: MARKERS + f(n), "outside-lifetime") for name, f in LIFETIMES.items()},
    "stale entries": (
        lambda n: function("br label %join", each(n, "bN:\nret void"), join(n)),
        "phi-entries",
    ),
    "split blocks": (
        lambda n: function(switch(n), each(n, "bN:\nbr label %sN\nsN:\nbr label %join"), join(n)),
        "phi-entries",
    ),
    "missing entries": (
        lambda n: function(
            each(n, "br i1 %c, label %tN, label %bN\ntN:\n" + NEXT + "%rN = phi i32 [ 0, %tN ]"),
            each(n, "store i32 %rN, ptr %p"),
        ),
        "phi-entries",
    ),
    "branches to nowhere": (
        lambda n: function(each(n, "br i1 %c, label %bN, label %gone\nbN:")),
        "undefined-label",
    ),
    "phis from nowhere": (
        lambda n: function("br label %b\nb:", each(n, "%N = phi i32 [ 0, %entry ], [ 1, %gone ]")),
        "undefined-label",
    ),
    "undominated uses": (
        lambda n: function(
            "br i1 %c, label %t, label %j\nt:\n%v = load i32, ptr %p\nbr label %j\nj:",
            each(n, NEXT + "store i32 %v, ptr %p"),
        ),
        "use-not-dominated",
    ),
    "undominated values in a loop": (
        lambda n: function(
            "br label %loop\nloop:",
            each(
                n,
                "br i1 %c, label %tN, label %bN\ntN:\n%vN = load i32, ptr %p\n"
                f"{NEXT}store i32 %vN, ptr %p",
            ),
            "br i1 %c, label %loop, label %end\nend:",
        ),
        "use-not-dominated",
    ),
    "narrow indices": (
        lambda n: function(
            "%n = load i8, ptr %p", each(n, "%N = getelementptr [256 x i8], ptr %p, i64 0, i8 %n")
        ),
        "narrow-index",
    ),
    "orders": (
        lambda n: function(each(n, "store i32 %i, ptr %p")).replace(
            "}", each(n, "uselistorder i32 %i, { 1, 0 }") + "\n}"
        ),
        "invalid-use-list-order",
    ),
    "intrinsics": (
        lambda n: (
            each(n, "declare i32 @llvm.ctpop.iN(i64)")
            + "\n"
            + function(each(n, "call i32 @llvm.ctpop.iN(i64 0)"))
        ),
        "intrinsic-signature",
    ),
    "tbaa chain": (chain, None),
    "tbaa members": (wide_struct, None),
}


def listed(text):
    document = Document(text, None)
    return [entry_of("", document.buffer, found) for found in checker.check(document)]


def assert_grows_in_step(task, make):
    task(make(3))  # The first run loads the rules.
    few, many = (work_of(lambda text=text: task(text)) for text in (make(40), make(160)))
    assert many < 4.8 * few


@pytest.mark.parametrize("shape", SHAPES)
def test_checking_and_listing_grow_in_step(shape):
    make, code = SHAPES[shape]
    assert {entry.code for entry in listed(make(5)) if entry.fails} == {code} - {None}
    assert_grows_in_step(listed, make)


@pytest.mark.parametrize("shape", LIFETIMES)
def test_fixing_lifetimes_grows_in_step(shape):
    def fix(text):
        fixed = fixing.fix_all(text, None, True, checker.check)
        assert fixed.applied and not fixed.remaining

    assert_grows_in_step(fix, SHAPES[shape][0])


def test_every_misplaced_marker_is_reported_but_not_every_use_after_one():
    assert len(findings(SHAPES["markers"][0](30))) == 30
    assert len(findings(SHAPES["uses"][0](30))) == 20


def test_each_stale_entry_is_offered_the_end_of_its_own_block():
    titles = [found.fixes()[0].title for found in findings(SHAPES["split blocks"][0](30))]
    assert titles == [f"Change to `%s{n + 1}`" for n in range(30)]


@pytest.mark.parametrize("root", ['!{!"root", !30}', '!{!"root", !0}', '!{!"root", i32 1}'])
def test_a_fault_at_the_far_end_of_a_chain_is_found(root):
    text = chain(40, root)
    assert set(codes(text)) == {"invalid-attachment"} and not llvm_as(text).accepted


def test_an_edit_to_the_far_end_of_a_chain_is_noticed():
    document = Document(chain(40), None)
    assert not checker.check(document)
    document.edit(None, chain(40).replace('"t1", !0, i64 0', '"t1", !0, i32 0'))
    assert len(checker.check(document)) == 40


def test_listing_the_upgrade_of_typed_pointers_reads_no_function():
    def work(count):
        text = each(count, "define i8 @fN(i8* %p) {\n%v = load i8, i8* %p\nret i8 %v\n}")
        document = Document(text, None)
        (found,) = checker.check(document)
        work = work_of(found.fixes)
        assert applied(document, found.fixes()[0].edits) == text.replace("i8*", "ptr")
        return work

    assert work(100) <= work(2) + 10
