"""Attributes and bundles that LLVM needs and does not check, and coroutines it cannot split."""

import pytest

from tests.fixture import codes, findings
from tests.rules.silent_faults.support import (
    X86,
    assert_marked,
    assert_quiet,
    body,
    fixed,
    optimised,
    output,
    run,
    twins,
)

COROUTINE = """
declare ptr @malloc(i64)
define ptr @f() ATTRIBUTES {
  %id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr null)
  %bytes = call i64 @llvm.coro.size.i64()
  %room = call ptr @malloc(i64 %bytes)
  %frame = call ptr @llvm.coro.begin(token %id, ptr %room)
  %why = call i8 @llvm.coro.suspend(token none, i1 true)
  MORE
  call void @llvm.coro.end(ptr %frame, i1 false, token none)
  ret ptr %frame
}
"""
UNMARKED = COROUTINE.replace("MORE", "").replace("ptr null)", "ptr null) ; <-")


def test_a_coroutine_is_never_split():
    text = X86 + UNMARKED.replace("ATTRIBUTES", "«|presplitcoroutine »nounwind")
    faulty, mended = twins(text, "missing-attribute")
    assert run("llc", run("opt", faulty, "-S", "-O2").stdout or faulty).returncode != 0
    assert "f.destroy" in output("llc", optimised(mended))
    assert fixed(faulty) == mended
    assert_quiet(optimised(mended, "coro-early,cgscc(coro-split)"))


def test_the_older_spelling():
    text = """
        declare token @llvm.coro.id(i32, i8*, i8*, i8*)
        declare i8 @llvm.coro.suspend(token, i1)
        define void @f() «|"coroutine.presplit"="0" »{
          %id = call token @llvm.coro.id(i32 0, i8* null, i8* null, i8* null) ; <-
          %why = call i8 @llvm.coro.suspend(token none, i1 false)
          ret void
        }
    """
    faulty, mended = twins(text, "missing-attribute", 14)
    assert fixed(faulty, 14) == mended
    assert codes(mended) == codes(faulty, 13) == []


@pytest.mark.parametrize("attributes", ["#7", "presplitcorutine"])
def test_an_attribute_that_cannot_be_read_may_be_the_mark(attributes):
    assert "missing-attribute" not in codes(UNMARKED.replace("ATTRIBUTES", attributes))


@pytest.mark.parametrize(
    "line",
    [
        "%again = call ptr @llvm.coro.begin(token %id, ptr %room)",
        "%again = call i8 @llvm.coro.suspend(token none, i1 true)",
        "%again = call i1 (...) @llvm.coro.suspend.retcon.i1()",
        "call void @llvm.coro.end(ptr %frame, i1 false, token none)",
    ],
)
def test_a_coroutine_that_cannot_be_split(line):
    text = COROUTINE.replace("ATTRIBUTES", "presplitcoroutine")
    if ".end" in line:
        text = text.replace("token none)\n  ret", "token none) ; <-\n  ret")
    text = text.replace("MORE", f"«{line}{'' if '.end' in line else ' ; <-'}|»")
    faulty, mended = twins(text, "invalid-coroutine")
    assert "LLVM ERROR" in run("opt", faulty, "-S", "-O0").stderr
    assert "f.resume" in optimised(mended, "default<O0>")


@pytest.mark.parametrize(
    "slip",
    [
        ("@next(ptr,", "@next(«i32|ptr»,"),
        ("ptr @next(", "«{ ptr, i8 }|ptr» @next("),
        ("ptr @get(i32)", "ptr @get(i32«, i32|»)"),
        ("void @put(", "«i32|void» @put("),
        ("ptr @put)", "ptr «null|@put»)"),
    ],
)
def test_the_functions_of_a_returned_continuation(slip):
    text = """
declare ptr @next(ptr, i1)
declare ptr @get(i32)
declare void @put(ptr)
define ptr @f(ptr %p) {
  %id = call token @llvm.coro.id.retcon(i32 8, i32 4, ptr %p, ptr @next, ptr @get, ptr @put) ; <-
  %frame = call ptr @llvm.coro.begin(token %id, ptr null)
  %over = call i1 (...) @llvm.coro.suspend.retcon.i1()
  call void @llvm.coro.end(ptr %frame, i1 false, token none)
  unreachable
}
"""
    faulty, mended = twins(text.replace(*slip), "invalid-coroutine")
    assert "LLVM ERROR" in run("opt", faulty, "-S", "-O0").stderr
    assert "f.resume" in optimised(mended, "default<O0>")


@pytest.mark.parametrize("name", ["setjmp", "_setjmp", "__sigsetjmp", "getcontext", "vfork"])
def test_a_second_return_finds_its_frame_gone(name):
    text = f"""
        declare i32 @{name}(ptr)«| returns_twice»
        define i32 @f(ptr %state) {{
          %again = call i32 @{name}(ptr %state) ; <-
          ret i32 %again
        }}
    """
    faulty, mended = twins(text, "missing-attribute")
    assert "TAILCALL" in output("llc", X86 + optimised(faulty, "tailcallelim"))
    assert "TAILCALL" not in output("llc", X86 + optimised(mended, "tailcallelim"))
    assert fixed(faulty) == mended
    assert_quiet(faulty.replace("%state) ;", "%state) returns_twice ;"))


def test_a_setjmp_of_ones_own_is_not_the_librarys():
    assert_quiet(
        "define void @setjmp() { ret void }\ndefine void @f() { call void @setjmp() ret void }"
    )


BRANCHES = """
target triple = "TRIPLE"
DECLARATION
define void @f(ptr %cell, i1 %leader) convergent {
  br i1 %leader, label %fill, label %meet
fill:
  store i32 7, ptr %cell
  br label %meet
meet:
  CALL ; <-
  br i1 %leader, label %done, label %copy
copy:
  store i32 8, ptr %cell
  br label %done
done:
  ret void
}
"""
MARK = "«| convergent»"
WRAPPER = f"define void @sync(){MARK} {{\n  call void @llvm.amdgcn.s.barrier()\n  ret void\n}}"


@pytest.mark.parametrize(
    ("triple", "declaration", "call"),
    [
        ("spir64", f"declare void @_Z7barrierj(i32){MARK}", "@_Z7barrierj(i32 1)"),
        ("", f"declare void @_Z18work_group_barrierj(){MARK}", "@_Z18work_group_barrierj()"),
        ("nvptx64", f"declare void @__syncthreads(){MARK} nounwind", "@__syncthreads()"),
        ("nvptx64", "", f'asm sideeffect "bar.sync 0;", ""(){MARK}'),
        ("amdgcn", WRAPPER, "@sync()"),
        ("nvptx64", WRAPPER.replace("amdgcn.s.barrier", "nvvm.barrier0"), "@sync()"),
    ],
)
def test_a_barrier_is_copied_into_both_arms(triple, declaration, call):
    text = BRANCHES.replace("TRIPLE", triple).replace("DECLARATION", declaration)
    faulty, mended = twins(text.replace("CALL", f"call void {call}"), "missing-attribute")
    copies = [body(optimised(each, "simplifycfg")).count("call ") for each in (faulty, mended)]
    assert copies == [2, 1]
    assert fixed(faulty) == mended


@pytest.mark.parametrize(("triple", "attribute"), [("x86_64", ""), ("spir", "noduplicate")])
def test_barriers_that_need_no_mark(triple, attribute):
    text = BRANCHES.replace("DECLARATION", f"declare void @_Z7barrierj() {attribute}")
    assert_quiet(text.replace("TRIPLE", triple).replace("CALL", "call void @_Z7barrierj()"))


def test_arithmetic_is_inlined_without_its_rounding_mode():
    text = """
        define double @nudged(double %x) alwaysinline {
          %y = fadd double %x, 1.0e-30
          ret double %y
        }
        define double @f(double %x)«| strictfp» {
          %a = call double @nudged(double %x) strictfp
          %b = call double @llvm.experimental.constrained.sqrt.f64( ; <-
            double %a, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
          ret double %b
        }
    """
    faulty, mended = twins(text, "missing-attribute")
    assert "= fadd double" in body(optimised(faulty, "always-inline"))
    assert "constrained.fadd" in body(optimised(mended, "always-inline"))
    assert fixed(faulty) == mended


FUNCLETS = """
target triple = "x86_64-pc-windows-msvc"
declare i32 @__CxxFrameHandler3(...)
declare void @work()
declare void @victim()
define void @f() personality ptr @__CxxFrameHandler3 {
  invoke void @work() to label %done unwind label %dispatch
dispatch:
  %switch = catchswitch within none [label %catch] unwind to caller
catch:
  %outer = catchpad within %switch [ptr null, i32 64, ptr null]
  invoke void @work() [ "funclet"(token %outer) ] to label %later unwind label %cleanup
cleanup:
  %inner = cleanuppad within %outer []
  CLEANUP
  cleanupret from %inner unwind to caller
later:
  CATCH
  catchret from %outer to label %after
after:
  AFTER
  br label %done
done:
  ret void
}
"""


def in_funclets(**lines):
    text = FUNCLETS
    for place in ("CLEANUP", "CATCH", "AFTER"):
        text = text.replace(place, lines.get(place.lower(), ""))
    return text


@pytest.mark.parametrize(
    ("place", "rest"),
    [
        ("catch", '«| [ "funclet"(token %outer) ]»'),
        ("cleanup", ' nounwind«| [ "funclet"(token %inner) ]»'),
        ("cleanup", ' nounwind [ "funclet"(token «%outer|%inner») ]'),
        ("after", ' nounwind« [ "funclet"(token %outer) ]|»'),
    ],
)
def test_a_call_outside_its_funclet_is_deleted(place, rest):
    text = in_funclets(**{place: f"call void @victim(){rest} ; <-"})
    faulty, mended = twins(text, "funclet-mismatch")
    assert "victim" not in output("llc", faulty)
    assert "victim" in output("llc", mended)
    assert fixed(faulty) == mended


@pytest.mark.parametrize(
    ("place", "bundles"),
    [
        ("catch", '"deopt"()«|, "funclet"(token %outer)»'),
        ("after", '«"funclet"(token %outer), |»"deopt"()'),
    ],
)
def test_other_bundles_stay(place, bundles):
    text = in_funclets(**{place: f"call void @victim() [ {bundles} ] ; <-"})
    faulty, mended = twins(text, "funclet-mismatch")
    assert fixed(faulty) == mended


def test_a_ret_in_a_funclet_is_deleted():
    text = in_funclets().replace(
        "catchret from %outer to label %after",
        "«ret void|catchret from %outer to label %done» ; <-",
    )
    faulty, mended = twins(text, "funclet-mismatch")
    assert "later:" in body(prepared := optimised(faulty, "win-eh-prepare"))
    assert "unreachable" in prepared
    assert "unreachable" not in optimised(mended, "win-eh-prepare")


def test_a_block_that_a_funclet_shares_with_its_function():
    text = in_funclets(after="call void @victim() ; <-\n  unreachable\nunused:")
    text = text.replace("catchret from %outer to", "br").replace("%done unwind", "%after unwind")
    assert_marked(text, "funclet-mismatch")


@pytest.mark.parametrize(
    "line", ["call void @llvm.donothing()", 'call void asm sideeffect "nop", ""()']
)
def test_calls_that_need_no_bundle(line):
    assert_quiet(in_funclets(catch=line, after="call void @victim()"))


def test_a_mark_on_the_call_alone_does_not_last():
    text = BRANCHES.replace("DECLARATION", "declare void @_Z7barrierj()").replace("TRIPLE", "spir")
    text = text.replace("CALL", "call void @_Z7barrierj() convergent")
    found = [d.severity for d in findings(text, hints=True) if d.code == "missing-attribute"]
    assert found == ["hint"]
    assert "call void @_Z7barrierj()\n" in optimised(text, "instcombine")
