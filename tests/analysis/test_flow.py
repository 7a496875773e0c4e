"""Traces, by the functions without a body that they reach. `?` stands for losing track."""

import pytest

from ll_lsp.analysis.flow import trace
from ll_lsp.ide import flow
from ll_lsp.model.bodies import function_named
from ll_lsp.model.document import Document
from tests.compilers import clang
from tests.ide.support import go, plain_hover
from tests.llvm_tools import llvm_as

PRELUDE = """
@own = internal global ptr null
@shared = global ptr null
@listed = internal global ptr null, section "list"
@pointing = internal constant ptr @own
@table = internal constant [2 x ptr] [ptr @a, ptr @b]
@other_name = internal alias ptr, ptr @own
declare ptr @source()
declare void @a(ptr)
declare void @b(ptr)
declare ptr @same(ptr returned)
declare noalias ptr @malloc(i64)
declare !callback !0 void @broker(ptr, ptr, ptr)
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
define internal ptr @id(ptr %p) { ret ptr %p }
define internal void @put(ptr %to, ptr %what) { store ptr %what, ptr %to ret void }
define internal ptr @get(ptr %from) { %r = load ptr, ptr %from ret ptr %r }
define internal void @worker(ptr %p) { call void @a(ptr %p) ret void }
define weak void @replaceable(ptr %p) { ret void }
define internal void @walk(ptr %p) { %n = getelementptr i8, ptr %p, i64 8 call void @walk(ptr %n) ret void }
define internal void @variadic(...) {
  %list = alloca ptr
  call void @llvm.va_start(ptr %list)
  %p = va_arg ptr %list, ptr
  call void @a(ptr %p)
  ret void
}
!0 = !{!1}
!1 = !{i64 0, i64 2, i1 false}
"""


def module(body):
    start = "%v = call ptr @source() %x = alloca [2 x ptr] %y = alloca [2 x ptr] %s = alloca ptr"
    fields = "%x1 = getelementptr ptr, ptr %x, i64 1 %y1 = getelementptr ptr, ptr %y, i64 1"
    lines = "\n".join([start, fields, *body.split("; "), "ret void"])
    return f"{PRELUDE}define void @f(ptr %in, i1 %c) {{\n{lines}\n}}"


def traced(text, function, name, backward=False, **options):
    (parsed,) = Document(text).modules
    return trace(parsed, function_named(parsed, function).locals[name], backward, **options)


def answer(found):
    return " ".join(found.declarations + ["?"] * (not found.complete))


CASES = [
    ("%p = select i1 %c, ptr %v, ptr null; call void @a(ptr %p)", "@a"),
    ("%i = ptrtoint ptr %v to i64; %j = add i64 %i, 1; %p = inttoptr i64 %j to ptr; call void @a(ptr %p)", "@a"),
    ("%p = load ptr, ptr %v; call void @a(ptr %p)", ""),
    ("%t = insertvalue {ptr, ptr} poison, ptr %v, 1; %p = extractvalue {ptr, ptr} %t, 1; %q = extractvalue {ptr, ptr} %t, 0; call void @a(ptr %p); call void @b(ptr %q)", "@a"),
    ("%t = insertvalue {ptr, ptr} poison, ptr %v, 1; store {ptr, ptr} %t, ptr %x; %p = load ptr, ptr %x1; %q = load ptr, ptr %x; call void @a(ptr %p); call void @b(ptr %q)", "@a"),
    ("store ptr %v, ptr %s; %p = load ptr, ptr %s; store ptr null, ptr %s; %q = load ptr, ptr %s; call void @a(ptr %p); call void @b(ptr %q)", "@a"),
    ("store ptr %v, ptr %x1; call void @llvm.memcpy.p0.p0.i64(ptr %y, ptr %x, i64 16, i1 false); %p = load ptr, ptr %y1; %q = load ptr, ptr %y; call void @a(ptr %p); call void @b(ptr %q)", "@a"),
    ("store ptr %v, ptr %x1; call void @llvm.memcpy.p0.p0.i64(ptr %y, ptr %x, i64 8, i1 false); %p = load ptr, ptr %y1; call void @a(ptr %p)", ""),
    ("call void @put(ptr %x, ptr %v); call void @put(ptr %y, ptr null); %p = call ptr @get(ptr %x); %q = call ptr @get(ptr %y); call void @a(ptr %p); call void @b(ptr %q)", "@a"),
    ("%q = call ptr @id(ptr %x); store ptr %v, ptr %q; %p = load ptr, ptr %x; call void @a(ptr %p)", "@a"),
    ("store ptr %x, ptr %y; %q = load ptr, ptr %y; store ptr %v, ptr %q; %p = load ptr, ptr %x; call void @a(ptr %p)", "@a"),
    ("store ptr %v, ptr @own; %q = load ptr, ptr @pointing; %p = load ptr, ptr %q; call void @a(ptr %p)", "@a"),
    ("store ptr %v, ptr @other_name; %p = load ptr, ptr @own; call void @a(ptr %p)", "@a"),
    ("store ptr %v, ptr @own; %p = load ptr, ptr @other_name; call void @a(ptr %p)", "@a"),
    ("%old = atomicrmw xchg ptr %x, ptr %v monotonic; %p = load ptr, ptr %x; call void @a(ptr %p)", "@a"),
    ("call void (...) @variadic(i32 1, ptr %v)", "@a"),
    ("call void @broker(ptr @worker, ptr null, ptr %v)", "@a @broker"),
    ("%p = call ptr @same(ptr %v); call void @a(ptr %p)", "@a @same"),
    ("%e = getelementptr [2 x ptr], ptr @table, i64 0, i64 1; %f = load ptr, ptr %e; call void %f(ptr %v)", "@b"),
    ("store ptr %v, ptr %x; call void @b(ptr %x)", "@b"),
    ("call void @broker(ptr @worker, ptr %v, ptr null)", "@broker"),
    ("%h = call ptr @malloc(i64 8); store ptr %v, ptr %h", ""),
    ("store ptr %v, ptr %x; call void @walk(ptr %x)", ""),
    ("store ptr %v, ptr @shared", "?"),
    ("store ptr %v, ptr @listed", "?"),
    ("store ptr %v, ptr %x; store ptr %x, ptr %y; %d = load double, ptr %y", "?"),
    ("store ptr %v, ptr %x; store ptr %x, ptr %y; %d = load double, ptr %y1", ""),
    ("store ptr %v, ptr %x; %i = ptrtoint ptr %x to i64; %h = lshr i64 %i, 32; %t = trunc i64 %h to i32", "?"),
    ("store ptr %v, ptr %x; %i = ptrtoint ptr %x to i64; %h = lshr i64 %i, 4; %t = trunc i64 %h to i32", ""),
    ("store ptr %v, ptr %in", "?"),
    ("%h = call ptr @source(); store ptr %v, ptr %h", "?"),
    ("store ptr %v, ptr inttoptr (i64 64 to ptr)", "?"),
    ("%q = inttoptr i64 64 to ptr; store ptr %v, ptr %q", "?"),
    ("%i = select i1 %c, i64 64, i64 128; %q = inttoptr i64 %i to ptr; store ptr %v, ptr %q", "?"),
    ("%i = zext i1 %c to i64; %j = shl i64 %i, 12; %q = inttoptr i64 %j to ptr; store ptr %v, ptr %q", "?"),
    ("%i = load i32, ptr %in; %q = inttoptr i32 %i to ptr addrspace(3); store ptr %v, ptr addrspace(3) %q", "?"),
    ("store ptr %v, ptr %x; %q = addrspacecast ptr %x to ptr addrspace(5); %i = ptrtoint ptr addrspace(5) %q to i32", "?"),
    ("%i = ptrtoint ptr %in to i64; %q = getelementptr i8, ptr null, i64 %i; store ptr %v, ptr %q", "?"),
    ("store ptr %v, ptr addrspace(1) null", "?"),
    ("%q = select i1 %c, ptr null, ptr %x; store ptr %v, ptr %q", ""),
    ("call void @broker(ptr %in, ptr null, ptr %v)", "@broker ?"),
    ("call void @replaceable(ptr %v)", "?"),
    ('call void asm sideeffect "", "r"(ptr %v)', "?"),
    ('call void @a(ptr null) ["tag"(ptr %v)]', "?"),
]  # fmt: skip


@pytest.mark.parametrize(("body", "expected"), CASES)
def test_forward(body, expected):
    assert llvm_as(module(body)).accepted
    assert answer(traced(module(body), "@f", "%v")) == expected


@pytest.mark.parametrize(
    ("body", "expected"), [case for case in CASES if "call void @a(ptr %p)" in case[0]]
)
def test_backward_agrees(body, expected):
    found = traced(module(body), "@f", "%p", backward=True)
    assert ("@source" in found.declarations) == ("@a" in expected)


@pytest.mark.parametrize(
    ("body", "function"),
    [
        ("call void (...) @variadic(ptr %v)", "@variadic"),
        ("call void @broker(ptr @worker, ptr null, ptr %v)", "@worker"),
    ],
)
def test_backward_into_callers(body, function):
    assert answer(traced(module(body), function, "%p", backward=True)) == "@source"


def test_backward_knows_when_there_may_be_other_callers():
    assert answer(traced(module(""), "@f", "%in", backward=True)) == "?"
    assert answer(traced(module("store ptr @worker, ptr %in"), "@worker", "%p", True)) == "?"


def test_a_route_comes_back_by_its_own_call():
    text = module(
        "%p = call ptr @id(ptr %v); %q = call ptr @id(ptr %v); call void @a(ptr %p); call void @b(ptr %q)"
    )
    for route in traced(text, "@f", "%v").routes:
        calls = {
            step.statement.text() for step in route.steps if "@id(ptr %v)" in step.statement.text()
        }
        assert calls == {f"{'%p' if route.name == '@a' else '%q'} = call ptr @id(ptr %v)"}


def test_a_spent_budget_is_admitted():
    found = traced(module("call void @worker(ptr %v)"), "@f", "%v", budget=2)
    assert [route.outcome for route in found.routes] == ["budget"]


def test_errors_elsewhere_and_on_the_way():
    assert answer(traced(module("%bad = add i32 1; call void @a(ptr %v)"), "@f", "%v")) == "@a"
    assert answer(traced(module("call void @a(ptr %v ptr %v)"), "@f", "%v")) == "?"


@pytest.mark.parametrize("level", ["-O0", "-O1"])
@pytest.mark.parametrize("release", [14, 22])
def test_compiled_c(release, level):
    text = clang("relay.c", level, "-fno-discard-value-names", release=release)
    assert answer(traced(text, "@relay", "%secret")) == "@publish"
    assert answer(traced(text, "@relay", "%harmless")) == "@discard"


SMALL = """
    declare void @sink(ptr)
    define internal void @pass(ptr %q) {
      call void @sink(ptr %q)
      ret void
    }
    define void @f(ptr %p, ptr %callback) {
      call void @pass(ptr %p)
      call void %callback(ptr %p)
      ret void
    }
"""


def test_hover():
    text = plain_hover(SMALL.replace("(ptr %p,", "(ptr <|>%p,"))
    assert "Can reach @sink. The trace is lost on line 8: the callee is not known." in text


def test_places_to_step_through():
    assert go(flow.destinations, SMALL.replace("(ptr %p,", "(ptr <|>%p,")) == [
        *("6:%p", "7:%p", "2:%q", "3:%q", "6:%p", "8:%p")
    ]
    assert go(flow.sources, SMALL.replace("%q) {", "<|>%q) {")) == ["2:%q", "7:%p", "6:%p"]


def test_backward_through_a_pointer_that_is_stored_in_halves():
    text = module(
        "store ptr %v, ptr %x; %i = ptrtoint ptr %x to i64; %h = lshr i64 %i, 32; "
        "%low = trunc i64 %i to i32; %high = trunc i64 %h to i32; store i32 %low, ptr %y; "
        "%y4 = getelementptr i8, ptr %y, i64 4; store i32 %high, ptr %y4; "
        "%q = load ptr, ptr %y; %p = load ptr, ptr %q"
    )
    assert "@source" in traced(text, "@f", "%p", backward=True).declarations
