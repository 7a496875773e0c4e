"""Indirect calls, the library, the order of stores, and linked modules. `?` is losing track."""

import pytest

from ll_lsp.analysis.flow import trace
from ll_lsp.model.bodies import function_named
from ll_lsp.model.program import LinkedFile, Program
from tests.analysis.test_flow import answer, module, traced
from tests.ide.support import plain_hover
from tests.llvm_tools import llvm_as

MORE = """
@hook = internal global ptr @a
@open_hook = global ptr @a
declare ptr @strchr(ptr, i32)
declare ptr @strdup(ptr)
declare ptr @strtok(ptr, ptr)
declare ptr @strtok_r(ptr, ptr, ptr)
declare i64 @strtol(ptr, ptr, i32)
declare ptr @realloc(ptr, i64)
declare ptr @memmove(ptr, ptr, i64)
declare ptr @_Znwm(i64)
declare void @_ZdlPv(ptr)
declare void @qsort(ptr, i64, i64, ptr)
declare i32 @pthread_create(ptr, ptr, ptr, ptr)
declare void @peek(ptr captures(none))
declare void @fill(ptr)
declare i32 @setjmp(ptr) returns_twice
declare i32 @personality(...)
define internal void @apply(ptr %f, ptr %p) { call void %f(ptr %p) ret void }
define internal void @relay(ptr %f, ptr %p) { call void @apply(ptr %f, ptr %p) ret void }
define internal ptr @ask(ptr %f, ptr %p) { %r = call ptr %f(ptr %p) ret ptr %r }
define internal i32 @compare(ptr %l, ptr %r) { %p = load ptr, ptr %r call void @a(ptr %p) ret i32 0 }
define void @visit(ptr %f, ptr %g, ptr %p) { call void %f(ptr %p) call void @visit(ptr %f, ptr %g, ptr %p) ret void }
define void @rotate(ptr %f, ptr %g, ptr %h, ptr %i, ptr %p) { call void %f(ptr %p) call void @rotate(ptr %g, ptr %h, ptr %i, ptr %f, ptr %p) ret void }
define internal void @keep(ptr %p) { store ptr %p, ptr @own ret void }
define internal void @maybe_clear(ptr %p, i1 %c) {
  br i1 %c, label %yes, label %no
yes:
  store ptr null, ptr %p
  br label %no
no:
  ret void
}
define internal void @interrupted(ptr %to, ptr %what) {
  store ptr %what, ptr %to
  call void @b(ptr null)
  store ptr null, ptr %to
  ret void
}
"""
USE = "%p = load ptr, ptr %x; call void @a(ptr %p)"
PUT = "store ptr %v, ptr %x"
CLEAR = "store ptr null, ptr %x"

CASES = [
    # Indirect calls
    ("call void @relay(ptr @a, ptr %v); call void @relay(ptr @b, ptr null)", "@a"),
    ("store ptr @a, ptr %x; store ptr @b, ptr %x1; %f = load ptr, ptr %x1; call void %f(ptr %v)", "@b"),
    ("store ptr @table, ptr %x; %t = call ptr @get(ptr %x); %f = load ptr, ptr %t; call void %f(ptr %v)", "@a"),
    ("store ptr @b, ptr @hook; %f = load ptr, ptr @hook; call void %f(ptr %v)", "@a @b"),
    ("%f = load ptr, ptr @open_hook; call void %f(ptr %v)", "@a ?"),
    ("store ptr @a, ptr %x; call void @fill(ptr %x); %f = load ptr, ptr %x; call void %f(ptr %v)", "@a ?"),
    ("%f = select i1 %c, ptr @a, ptr %in; call void @apply(ptr %f, ptr %v)", "@a ?"),
    ("%p = call ptr @ask(ptr @id, ptr %v); call void @a(ptr %p)", "@a"),
    ("call void @visit(ptr @a, ptr @b, ptr %v); call void @visit(ptr @b, ptr @a, ptr null)", "@a"),
    ("call void @rotate(ptr @a, ptr @a, ptr @a, ptr @b, ptr %v)", "@a @b"),
    ("call void @apply(ptr @shared, ptr %v)", "?"),
    # The library
    ("%p = call ptr @strchr(ptr %v, i32 1); call void @a(ptr %p)", "@a @strchr"),
    (f"%q = call ptr @strchr(ptr %x, i32 1); store ptr %v, ptr %q; {USE}", "@a"),
    (f"{PUT}; %q = call ptr @strdup(ptr %x); %p = load ptr, ptr %q; call void @a(ptr %p)", "@a @strdup"),
    (f"store ptr %v, ptr %y; call ptr @memmove(ptr %x, ptr %y, i64 8); {USE}", "@a @memmove"),
    (f"call i64 @strtol(ptr %v, ptr %x, i32 0); {USE}", "@a @strtol"),
    ("call ptr @strtok_r(ptr %v, ptr null, ptr %x); %p = call ptr @strtok_r(ptr null, ptr null, ptr %x); call void @a(ptr %p)", "@a @strtok_r"),
    ("call ptr @strtok(ptr %v, ptr null)", "@strtok ?"),
    ("%h = call ptr @_Znwm(i64 8); store ptr %v, ptr %h; call void @_ZdlPv(ptr %h)", ""),
    ("%h = call ptr @realloc(ptr null, i64 8); store ptr %v, ptr %h; %g = call ptr @realloc(ptr %h, i64 16); %p = load ptr, ptr %g; call void @a(ptr %p)", "@a @realloc"),
    ("store ptr %v, ptr %x1; call void @qsort(ptr %x, i64 2, i64 8, ptr @compare)", "@a @qsort"),
    ("call i32 @pthread_create(ptr %x, ptr null, ptr @worker, ptr %v)", "@a @pthread_create"),
    # Order
    (f"{PUT}; {CLEAR}; {USE}", ""),
    (f"{USE}; {PUT}", ""),
    (f"{PUT}; store ptr null, ptr %x1; {USE}", "@a"),
    (f"{PUT}; store i8 0, ptr %x; {USE}", "@a"),
    (f"{PUT}; br i1 %c, label %yes, label %no; yes:; {CLEAR}; br label %no; no:; {USE}", "@a"),
    (f"br label %loop; loop:; {USE}; {PUT}; br i1 %c, label %loop, label %out; out:", "@a"),
    (f"{PUT}; %q = select i1 %c, ptr %x, ptr %y; store ptr null, ptr %q; {USE}", "@a"),
    (f"call void @put(ptr %x, ptr %v); call void @put(ptr %x, ptr null); {USE}", ""),
    (f"{PUT}; call void @maybe_clear(ptr %x, i1 %c); {USE}", "@a"),
    (f"{PUT}; {CLEAR}; call void @peek(ptr %x)", ""),
    (f"call void @fill(ptr %x); {PUT}; {CLEAR}", "@fill"),
    (f"call void @keep(ptr %x); {PUT}; %q = load ptr, ptr @own; %p = load ptr, ptr %q; {CLEAR}; call void @a(ptr %p)", "@a"),
    (f"call i32 @setjmp(ptr %y); {USE}; {PUT}", "@a"),
    ("store ptr null, ptr %s; call i32 @setjmp(ptr %y); %p = load ptr, ptr %s; call void @a(ptr %p); store ptr %v, ptr %s", "@a"),
    ("br label %loop; loop:; %old = phi ptr [%y, %0], [%new, %loop]; %new = alloca [1 x ptr]; store ptr null, ptr %new; %p = load ptr, ptr %old; call void @a(ptr %p); store ptr %v, ptr %new; br i1 %c, label %loop, label %out; out:", "@a"),
    (f"invoke void @interrupted(ptr %x, ptr %v) to label %fine unwind label %pad; fine:; ret void; pad:; landingpad i32 cleanup; {USE}", "@a"),
    # Arrays, lists and bytes
    (f"{PUT}; %i = ptrtoint ptr %x to i64; %d = bitcast i64 %i to double", "?"),
    ("%i = zext i1 %c to i64; %e = getelementptr {ptr, ptr}, ptr %x, i64 %i, i32 1; store ptr %v, ptr %e; " + USE, ""),
    ("store ptr %y, ptr %x; br label %loop; loop:; %n = phi ptr [%x, %0], [%next, %loop]; %next = load ptr, ptr %n; br i1 %c, label %loop, label %out; out:; %e = getelementptr ptr, ptr %n, i64 1; store ptr %v, ptr %e; %p = load ptr, ptr %y1; call void @a(ptr %p)", "@a"),
    (f"{PUT}; store ptr %x, ptr %y; %byte = load i8, ptr %y; store i8 %byte, ptr %y1; %q = load ptr, ptr %y1; %p = load ptr, ptr %q; call void @a(ptr %p)", "@a"),
]  # fmt: skip


def text_of(body):
    return MORE + module(body).replace("i1 %c) {\n%v", "i1 %c) personality ptr @personality {\n%v")


@pytest.mark.parametrize(("body", "expected"), CASES)
def test_both_ways(body, expected):
    text = text_of(body)
    assert llvm_as(text).accepted
    assert answer(traced(text, "@f", "%v")) == expected
    if "call void @a(ptr %p)" in body:
        found = traced(text, "@f", "%p", backward=True)
        assert ("@source" in found.declarations) == ("@a" in expected)


def test_callers_through_a_pointer():
    text = text_of("call void @relay(ptr @worker, ptr %v); call void @relay(ptr @b, ptr %in)")
    assert answer(traced(text, "@worker", "%p", backward=True)) == "@source"


def test_an_unknown_callee_has_possible_ones():
    text = text_of("call void %in(ptr %v); store ptr @worker, ptr %x; call void @keep(ptr %x)")
    (route,) = traced(text, "@f", "%v").routes
    assert route.possible == ("@a", "@b", "@worker")
    hover = plain_hover(text.replace("%v = call", "<|>%v = call"))
    assert "the callee is not known (possibly @a, @b, @worker)" in hover


def test_calls_of_any_depth():
    """There are 2 ** 1200 ways down, and the function pointer goes along each."""
    header = "define internal void @f{}(ptr %f, ptr %p) {{\n"
    call = "call void @f{}(ptr %f, ptr %p)\n"
    text = "".join(f"{header.format(n)}{call.format(n + 1) * 2}ret void\n}}\n" for n in range(1200))
    text += header.format(1200) + "call void %f(ptr %p)\nret void\n}\n"
    assert answer(traced(text + module("call void @f0(ptr @b, ptr %v)"), "@f", "%v")) == "@b"


def test_pointers_of_any_depth():
    lines = ["%o0 = alloca [1 x ptr]", "store ptr %v, ptr %o0"]
    lines += [f"%o{n + 1} = alloca [1 x ptr]; store ptr %o{n}, ptr %o{n + 1}" for n in range(12)]
    lines += ["%r12 = load ptr, ptr %o12"]
    lines += [f"%r{n} = load ptr, ptr %r{n + 1}" for n in reversed(range(12))]
    text = module("; ".join([*lines, "call void @a(ptr %r0)"]))
    assert answer(traced(text, "@f", "%v")) == "@a"
    assert "@source" in traced(text, "@f", "%r0", backward=True).declarations


LINKED = [
    """
    @box = external global ptr
    declare ptr @source()
    declare void @apply(ptr, ptr)
    declare void @stash(ptr)
    define internal void @helper(ptr %p) { call void @stash(ptr %p) ret void }
    define void @f() { %v = call ptr @source() call void @apply(ptr @helper, ptr %v) ret void }
    """,
    """
    @box = global ptr null
    declare void @wrong(ptr)
    define internal void @helper(ptr %p) { call void @wrong(ptr %p) ret void }
    define void @apply(ptr %f, ptr %p) { call void %f(ptr %p) ret void }
    define void @stash(ptr %p) { store ptr %p, ptr @box ret void }
    """,
    """
    @box = external global ptr
    declare void @sink(ptr)
    define void @g() { %p = load ptr, ptr @box call void @sink(ptr %p) ret void }
    """,
    "define void @unrelated() { ret void }",
]


@pytest.mark.parametrize(
    ("first", "function", "name", "expected"),
    [(0, "@f", "%v", "@sink ?"), (2, "@g", "%p", "@source ?")],
)
def test_linked_modules(first, function, name, expected):
    files = [LinkedFile.of_text(str(n), text) for n, text in enumerate(LINKED)]
    program = Program([files.pop(first), *files])
    (own,) = program.files[0].document.modules
    with program.linked():
        found = trace(own, function_named(own, function).locals[name], backward=first == 2)
    assert answer(found) == expected
    assert "document" not in vars(files[-1])
