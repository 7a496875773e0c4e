"""Modules that LLVM rejects, and near ones that it accepts, for the rules on conventions, `musttail`, bundles, inline assembly and convergence."""

import pytest

from tests.rules.call_sites.modules import body, check_accepted, check_rejected, module

G = "declare void @g(ptr)"
SWIFT = "declare void @g(ptr swifterror)"
SETUP = "%t = call token @llvm.call.preallocated.setup(i32 1)"
PREALLOCATED = "declare void @g(ptr preallocated(i32))"
RETAIN = "declare ptr @llvm.objc.retainAutoreleasedReturnValue(ptr)"
CONVERGENT = "void @f(i1 %c) convergent"
ANCHOR = "call token @llvm.experimental.convergence.anchor()"
ENTRY = "call token @llvm.experimental.convergence.entry()"
LOOP = "call token @llvm.experimental.convergence.loop()"


def bundled(bundles):
    return body(f"call void %p() [ {bundles} ]")


def assume(bundles):
    return body(f"call void @llvm.assume(i1 true) [ {bundles} ]")


def asm(result, constraints, arguments=""):
    return body(f'call {result} asm "", "{constraints}"({arguments})')


def callbr(call, indirect="label %b"):
    return body(f"callbr {call} to label %a [{indirect}]", "b:", "unreachable", "a:")


def convergent(*lines):
    return body(*lines, header=CONVERGENT, before=["declare void @g() convergent"])


def token(name):
    return f'[ "convergencectrl"(token %{name}) ]'


REJECTED = {
    "convention-limit": [
        "declare fastcc void @f(...)",
        "declare coldcc void @f(...)",
        "declare ptx_kernel void @f(...)",
        "declare amdgpu_ps void @f(...)",
        "declare amdgpu_kernel i32 @f()",
        "declare spir_kernel i32 @f()",
        "declare amdgpu_cs_chain i32 @f()",
        "declare spir_kernel void @f(ptr sret(i8))",
        "declare amdgpu_vs void @f(ptr, ptr sret(i8))",
        "declare amdgpu_kernel void @f(ptr byval(i8))",
        "declare amdgpu_cs void @f(ptr inalloca(i8))",
        "declare amdgpu_gs void @f(ptr preallocated(i8))",
        "declare amdgpu_kernel void @f(ptr byref(i8))",
        module(
            'target datalayout = "A5"', "declare amdgpu_kernel void @f(ptr addrspace(5) byref(i8))"
        ),
        "declare x86_intrcc void @f(i32)",
        "declare x86_intrcc void @f(ptr)",
        "declare amdgpu_gfx_whole_wave void @f()",
        "declare amdgpu_gfx_whole_wave void @f(i32)",
        "declare amdgpu_gfx_whole_wave void @f(i1 inreg)",
        "declare amdgpu_gfx_whole_wave void @f(i1, ...)",
        *(
            body(f"call {name} void %p()")
            for name in (
                "amdgpu_kernel",
                "spir_kernel",
                "amdgpu_cs_chain",
                "amdgpu_cs_chain_preserve",
                "amdgpu_ps",
                "amdgpu_vs",
                "amdgpu_gs",
                "amdgpu_cs",
                "amdgpu_hs",
                "amdgpu_ls",
                "amdgpu_es",
                "amdgpu_gfx_whole_wave",
            )
        ),
    ],
    "intrinsic-operand": [
        body(
            "call void @llvm.x86.tilestored64.internal(i16 1, i16 1, ptr %p, i64 1, x86_amx undef)"
        ),
    ],
    "musttail": [
        body("musttail call void %p(ptr %p)"),
        body("musttail call void %p(ptr %p, i64 1)"),
        body("musttail call i32 %p(ptr %p, i32 1)"),
        body("musttail call void (ptr, i32, ...) %p(ptr %p, i32 1)"),
        body("musttail call fastcc void %p(ptr %p, i32 1)"),
        body("musttail call void %p(ptr inreg %p, i32 1)"),
        body("musttail call void %p(ptr byval(i8) align 4 %p)", header="void @f(ptr byval(i8) %p)"),
        body("musttail call void %p(ptr byval(i16) %p)", header="void @f(ptr byval(i8) %p)"),
        body("musttail call void %p(ptr %p, i32 1)", "fence acquire"),
        body("musttail call void %p(ptr %p, i32 1)", end="unreachable"),
        body('musttail call void asm "", "r,r"(ptr %p, i32 1)'),
        body("%r = musttail call i32 %p(ptr %p)", header="i32 @f(ptr %p)", end="ret i32 0"),
        body(
            "%r = musttail call ptr %p(ptr %p)",
            "%c = bitcast ptr %p to ptr",
            header="ptr @f(ptr %p)",
            end="ret ptr %c",
        ),
        body("musttail call tailcc void %p(ptr inreg %p)", header="tailcc void @f(ptr %p)"),
        body("musttail call swifttailcc void %p()", header="swifttailcc void @f(ptr inreg %p)"),
        body("musttail call tailcc void (...) %p(...)", header="tailcc void @f(ptr %p, ...)"),
    ],
    "operand-bundle": [
        bundled('"deopt"(), "deopt"()'),
        bundled('"gc-transition"(), "gc-transition"()'),
        bundled('"gc-live"(), "gc-live"()'),
        bundled('"funclet"()'),
        bundled('"funclet"(token none)'),
        bundled('"cfguardtarget"()'),
        bundled('"kcfi"(i64 1)'),
        bundled('"kcfi"(i32 %n)'),
        bundled('"ptrauth"(i32 1)'),
        bundled('"ptrauth"(i32 %n, i64 1)'),
        bundled('"ptrauth"(i32 1, i32 1)'),
        bundled('"preallocated"(i32 1)'),
        body('call void @g(ptr %p) [ "ptrauth"(i32 1, i64 1) ]', before=[G]),
        body('call ptr %p() [ "clang.arc.attachedcall"() ]'),
        body('call ptr %p() [ "clang.arc.attachedcall"(ptr null) ]'),
        body('call ptr %p() [ "clang.arc.attachedcall"(ptr @g) ]', before=[G]),
        body(
            'call i32 %p() [ "clang.arc.attachedcall"(ptr @llvm.objc.retainAutoreleasedReturnValue) ]',
            before=[RETAIN],
        ),
        convergent('call void @g() [ "convergencectrl"() ]'),
        convergent(
            f"%a = {ANCHOR}",
            'call void @g() [ "convergencectrl"(token %a), "convergencectrl"(token %a) ]',
        ),
        assume('"preallocated"(ptr %p)'),
    ],
    "assumption-bundle": [
        assume('"nonsense"()'),
        assume('"align"(ptr %p)'),
        assume('"align"(i32 1, i32 1)'),
        assume('"align"(ptr %p, ptr %p)'),
        assume('"align"(ptr %p, i32 1, ptr %p)'),
        assume('"nonnull"()'),
        assume('"cold"(ptr %p)'),
        assume('"ignore"(i32 1, i32 1, i32 1)'),
        assume('"dereferenceable"(ptr %p)'),
        assume('"dereferenceable"(i32 1, i32 1)'),
        assume('"dereferenceable_or_null"(ptr %p, i32 %n)'),
        assume('"separate_storage"(ptr %p)'),
        assume('"separate_storage"(ptr %p, i32 1)'),
        assume('"align"(ptr %p, i32 4), "nonsense"()'),
        assume('"dereferenceable"(ptr %p, i32 4), "nonsense"()'),
        assume('"separate_storage"(ptr %p, ptr %p), "nonsense"()'),
        assume('"nocapture"(ptr %p)'),
        assume('"argmemonly"()'),
        body('call void @llvm.assume(i1 false) [ "nonnull"(ptr %p) ]'),
    ],
    "inline-asm": [
        asm("i32", ""),
        asm("i32", "=r,=r"),
        asm("{ i32 }", "=r"),
        asm("{ i32, i32, i32 }", "=r,=r"),
        asm("void", "r"),
        asm("void", "", "i32 1"),
        asm("void (...)", ""),
        asm("i32", "r,=r", "i32 1"),
        asm("void", "~{memory},r", "i32 1"),
        asm("void", "r,", "i32 1"),
        asm("void", "~memory"),
        asm("void", "{eax", "i32 1"),
        asm("void", "&r", "i32 1"),
        asm("void", "0", "i32 1"),
        asm("i32", "=r,0,0", "i32 1, i32 1"),
        asm("i32", "="),
        asm("void", "*m", "ptr %p"),
        asm("void", "=*m", "i32 1"),
        asm("void", "r", "ptr elementtype(i8) %p"),
        asm("void", "!i"),
        callbr('void asm "", ""()'),
        callbr('void asm "", "!i,!i"()'),
        callbr('void asm "", "~{memory},!i"()'),
        callbr('void asm unwind "", "!i"()'),
        callbr("void %p()"),
        callbr("void @llvm.trap()"),
        callbr("void @llvm.amdgcn.kill(i1 true)", ""),
        callbr("void @llvm.amdgcn.kill(i1 true)", "label %a"),
        callbr('void @llvm.amdgcn.kill(i1 true) [ "a"() ]'),
        asm("i32", "=*m,=r|m,r|0", "ptr elementtype(i8) %p, i32 1"),
    ],
    "swifterror": [
        body("call void @g(ptr %p)", before=[SWIFT]),
        body("call void %p(ptr swifterror null)"),
        body("%e = alloca ptr", "call void @g(ptr swifterror %e)", before=[SWIFT]),
        body("%e = alloca swifterror ptr", "call void @g(ptr %e)", before=[G]),
        body("%e = alloca swifterror ptr", "store ptr %e, ptr %p"),
        body("%e = alloca swifterror i32"),
        body("%e = alloca swifterror ptr, i32 2"),
        body("getelementptr i8, ptr %e, i32 1", header="void @f(ptr swifterror %e)"),
    ],
    "argument-memory": [
        body("%a = alloca i32", "call void %p(ptr inalloca(i32) %a)"),
        body(
            "%a = alloca i32",
            "%b = getelementptr inbounds i8, ptr %a, i32 %n",
            "call void @g(ptr %b)",
            before=["declare void @g(ptr inalloca(i32))"],
        ),
        body("call void @g(ptr preallocated(i32) %p)", before=[PREALLOCATED]),
        body(SETUP, 'call void %p(ptr %p) [ "preallocated"(token %t) ]'),
        body(
            SETUP,
            'call void %p(ptr preallocated(i32) %p, ptr preallocated(i32) %p) [ "preallocated"(token %t) ]',
        ),
        body(SETUP, *['call void %p(ptr preallocated(i32) %p) [ "preallocated"(token %t) ]'] * 2),
        body(SETUP, 'call void %p() [ "other"(token %t) ]'),
        body(SETUP, "call ptr @llvm.call.preallocated.arg(token %t, i32 1) preallocated(i32)"),
        body(SETUP, "call ptr @llvm.call.preallocated.arg(token %t, i32 0)"),
        body("call ptr @llvm.call.preallocated.arg(token none, i32 0) preallocated(i32)"),
        body("call void @llvm.call.preallocated.teardown(token none)"),
    ],
    "immediate-argument": [
        body("call token @llvm.call.preallocated.setup(i32 %n)"),
        body(SETUP, "call ptr @llvm.call.preallocated.arg(token %t, i32 %n) preallocated(i32)"),
    ],
    "naked-parameter": [
        body("load i8, ptr %p", header="void @f(ptr %p) naked"),
    ],
    "convergence-control": [
        body(ENTRY),
        convergent("br label %b", "b:", ENTRY),
        convergent(ANCHOR, ENTRY),
        convergent(LOOP),
        convergent(f"%a = {ANCHOR}", f"{LOOP} {token('a')}"),
        convergent(f"%a = {ANCHOR}", f"{ANCHOR} {token('a')}"),
        convergent(ANCHOR, "call void @g()"),
        convergent('call void @g() [ "convergencectrl"(token none) ]'),
        convergent(
            f"%a = {ANCHOR}",
            f"%b = {ANCHOR}",
            f"call void @g() {token('a')}",
            f"call void @g() {token('b')}",
        ),
        convergent(
            f"%a = {ANCHOR}",
            "br label %l",
            "l:",
            f"call void @g() {token('a')}",
            "br i1 %c, label %l, label %e",
            "e:",
        ),
        convergent(
            f"%a = {ANCHOR}",
            "br label %l",
            "l:",
            "br label %m",
            "m:",
            f"{LOOP} {token('a')}",
            "br i1 %c, label %l, label %e",
            "e:",
        ),
    ],
}
ACCEPTED = [
    body("call void @llvm.va_end(ptr %p)", before=["declare void @llvm.va_end(ptr swifterror)"]),
    assume('"ignore"(), "nonsense"()'),
    asm("void", "=r"),
    convergent(f"%a = {ANCHOR}", f"call void null() {token('a')}"),
    "declare spir_kernel void @f(ptr byval(i8))",
    "declare amdgpu_ls void @f(ptr byval(i8), ...)",
    "declare amdgpu_kernel void @f(ptr addrspace(4) byref(i8))",
    "declare x86_intrcc void @f(ptr byval(i8), i32)",
    "declare amdgpu_gfx_whole_wave i32 @f(i1, ptr byval(i8))",
    body("call ptx_kernel void %p()"),
    body("call fastcc void (...) %p()"),
    body("call void %p(x86_amx undef)"),
    body("call void (...) %p(token none, metadata !{})"),
    "declare token @llvm.custom(metadata, token, x86_amx)",
    body("musttail call void %p(ptr align 4 %p, i32 zeroext 1)"),
    body("musttail call void @llvm.trap()"),
    body("%r = musttail call i32 %p(ptr %p)", header="i32 @f(ptr %p)", end="ret i32 poison"),
    body(
        "%r = musttail call ptr %p(ptr %p)",
        "%c = bitcast ptr %r to ptr",
        header="ptr @f(ptr %p)",
        end="ret ptr %c",
    ),
    body("musttail call i32 %p(ptr %p)", header="i32 @f(ptr %p)", end="ret i32 %1"),
    body("musttail call tailcc void %p(i8 1, ptr byval(i8) %p)", header="tailcc void @f(ptr %p)"),
    body("musttail call void (ptr, ...) %p(ptr %p, ...)", header="void @f(ptr %p, ...)"),
    bundled('"deopt"(i32 1), "other"(), "other"(), "kcfi"(i32 1), "ptrauth"(i32 0, i64 1)'),
    body(
        'call ptr %p() [ "clang.arc.attachedcall"(ptr @llvm.objc.retainAutoreleasedReturnValue) ]',
        before=[RETAIN],
    ),
    body(
        'call void %p() noreturn [ "clang.arc.attachedcall"(ptr @objc_claimAutoreleasedReturnValue) ]',
        before=["declare ptr @objc_claimAutoreleasedReturnValue(ptr)"],
    ),
    assume('"nonnull"(ptr %p), "cold"(), "align"(ptr %p, i32 %n, i64 1)'),
    assume('"dereferenceable"(ptr %p, i32 %n)'),
    assume('"no-jump-tables"(ptr %p)'),
    assume('"range"(ptr %p)'),
    asm("{ i32, i32 }", "=&r,={eax},=*m,0,1,~{memory}", "ptr elementtype(i8) %p, i32 1, i32 1"),
    asm("void", "^Uv,@3ccz,%r", "i32 1, i32 1, i32 1"),
    asm("i32", "=r|m,0|0", "i32 1"),
    callbr('void asm "", "r,!i,~{memory}"(i32 1)'),
    callbr('void asm "", "!i,r"(i32 1)'),
    callbr('void asm "", "!i"() noinline alwaysinline'),
    callbr('void asm "", "r,!i"(i32 nonnull 1) [ "deopt"(), "deopt"() ]'),
    callbr("void @llvm.amdgcn.kill(i1 true)"),
    body(
        "%e = alloca swifterror ptr",
        "store ptr null, ptr %e",
        "load ptr, ptr %e",
        "call void @g(ptr %e)",
        before=[SWIFT],
    ),
    body("%e = alloca swifterror ptr", 'call void %p() [ "a"(ptr %e) ]'),
    body("%e = alloca swifterror ptr, i64 1"),
    body("call void @g(ptr swifterror %e)", header="void @f(ptr swifterror %e)", before=[G]),
    body("%a = alloca inalloca i32", "call void %p(ptr inalloca(i32) %a)"),
    body(
        SETUP,
        "%a = call ptr @llvm.call.preallocated.arg(token %t, i32 0) preallocated(i32)",
        'call void @g(ptr preallocated(i32) %a) [ "preallocated"(token %t) ]',
        before=[PREALLOCATED],
    ),
    body(
        "musttail call void @f(ptr preallocated(i32) %p)",
        header="void @f(ptr preallocated(i32) %p)",
    ),
    body(header="void @f(ptr %p) naked"),
    body("call void @llvm.custom(metadata ptr %p)", header="void @f(ptr %p) naked"),
    convergent(
        f"%a = {ENTRY}",
        "br label %l",
        "l:",
        f"%b = {LOOP} {token('a')}",
        f"call void @g() {token('b')}",
        "br i1 %c, label %l, label %e",
        "e:",
        f"call void @g() {token('a')}",
    ),
]


@pytest.mark.parametrize(("code", "text"), [(c, t) for c in REJECTED for t in REJECTED[c]])
def test_rejected(code, text):
    check_rejected(text, code)


@pytest.mark.parametrize("text", ACCEPTED)
def test_accepted(text):
    check_accepted(text)
