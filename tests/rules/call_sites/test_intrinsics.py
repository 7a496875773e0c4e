"""Modules that LLVM rejects, and near ones that it accepts, for the rules on intrinsics."""

import pytest

from tests.rules.call_sites.modules import body, check_accepted, check_rejected, module

THROWS = "void @f(ptr %p, i32 %n) personality ptr null"
COLLECTED = (
    'void @f(ptr %p, i32 %n, ptr addrspace(1) %o) gc "statepoint-example" personality ptr null'
)
LANDING = ("bad:", "landingpad i32 cleanup", "unreachable", "good:")
V4 = "<4 x i32> undef"
MASK = "<4 x i1> undef"
STRICT = 'metadata !"fpexcept.strict"'
NEAREST = 'metadata !"round.tonearest"'
SCOPES = ["!0 = !{!1}", "!1 = distinct !{!1, !2}", "!2 = distinct !{!2}", "!3 = !{!1, !1}"]
CHAIN = "call void (ptr, i32, i32, i32, i32, ...) @llvm.amdgcn.cs.chain.p0.i32.i32.i32"
WAVE = "declare amdgpu_gfx_whole_wave void @g(i1, i32)"


def call(text, **options):
    return body(f"call {text}", **options)


def statepoint(
    arguments="i32 0, i32 0, i32 0, i32 0", callee="ptr elementtype(void ()) %p", patch=0
):
    name = "(i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0"
    return f"%t = call token {name}(i64 0, i32 {patch}, {callee}, {arguments})"


def collected(*lines):
    return body(*lines, header=COLLECTED)


def relocated(operands, result="ptr addrspace(1)", live="ptr addrspace(1) %o"):
    relocate = f"call {result} @llvm.experimental.gc.relocate({operands})"
    return collected(f'{statepoint()} [ "gc-live"({live}) ]', relocate)


def invoked(text):
    return body(f"invoke {text} to label %good unwind label %bad", *LANDING, header=THROWS)


def whole_wave(arguments, callee=WAVE):
    return call(f"void (ptr, ...) @llvm.amdgcn.call.whole.wave({arguments})", before=[callee])


def scaled_mfma(first, form):
    rest = f"<8 x i32> undef, <4 x float> undef, i32 {form}, i32 0, i32 0, i32 0, i32 0, i32 0"
    return call(f"<4 x float> @llvm.amdgcn.mfma.scale.f32.16x16x128.f8f6f4({first} undef, {rest})")


def wmma(form, first):
    rest = "i32 0, <16 x i32> undef, i16 0, <8 x float> undef"
    return call(
        f"<8 x float> @llvm.amdgcn.wmma.f32.16x16x128.f8f6f4(i32 {form}, {first} undef, {rest})"
    )


REJECTED = {
    "intrinsic-signature": [
        call("i32 @llvm.ctpop.i32(i64 1)"),
        call("float @llvm.ctpop.f32(float 1.0)"),
        call("i32 @llvm.trap()"),
        call("void @llvm.trap(i32 1)"),
        call("void (...) @llvm.trap()"),
        call("void @llvm.localescape()"),
        call("i32 @llvm.sadd.with.overflow.i32(i32 1, i32 1)"),
        call("{ i32, i8 } @llvm.sadd.with.overflow.i32(i32 1, i32 1)"),
        call("i1 @llvm.coro.end(ptr %p, i1 false, token none)"),
        "define void @f() {\ncall i32 @llvm.ctpop.i32(i64 1)\nret void\n}",
        "define void @f() {\ncall void @llvm.trap(i32 1)\nret void\n}",
        call(f"<4 x i32> @llvm.masked.load.v4i32.p0(ptr %p, i32 4, <2 x i1> undef, {V4})"),
        call("void @llvm.memcpy.p0.p0.i64(ptr %p, i32 1, i64 1, i32 1, i1 false)"),
        "declare i32 @llvm.experimental.gc.get.pointer.base(i32)",
        "declare ptr @llvm.experimental.gc.get.pointer.offset(ptr)",
    ],
    "intrinsic-use": [
        "define void @llvm.custom() { ret void }",
        "define void @llvm.trap() { ret void }",
        module("declare void @llvm.trap()", "@g = global ptr @llvm.trap"),
        body("store ptr @llvm.trap, ptr %p", before=["declare void @llvm.trap()"]),
        body("call void %p(ptr @llvm.custom)", before=["declare void @llvm.custom()"]),
        module(
            "declare void @llvm.trap()",
            '@llvm.used = appending global [1 x ptr] [ptr @llvm.trap], section "llvm.metadata"',
        ),
        invoked("void @llvm.trap()"),
        invoked("void @llvm.custom()"),
        invoked("void @llvm.stackprotectorcheck(ptr %p)"),
        body(
            'call void @llvm.assume(i1 true) [ "nonnull"(ptr @llvm.trap) ]',
            before=["declare void @llvm.trap()"],
        ),
    ],
    "immediate-argument": [
        body("%b = trunc i32 %n to i1", "call i32 @llvm.ctlz.i32(i32 1, i1 %b)"),
        call("i32 @llvm.ctlz.i32(i32 1, i1 undef)"),
        call("void @llvm.custom(i32 %n)", before=["declare void @llvm.custom(i32 immarg)"]),
        call(
            "void @llvm.custom(<2 x i32> zeroinitializer)",
            before=["declare void @llvm.custom(<2 x i32> immarg)"],
        ),
        call(
            "void @llvm.custom(i32 2)",
            before=["declare void @llvm.custom(i32 immarg range(i32 0, 2))"],
        ),
        call("void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %p, i64 1, i32 1, i1 undef)"),
        call("void @llvm.prefetch.p0(ptr %p, i32 2, i32 0, i32 0)"),
        call("void @llvm.prefetch.p0(ptr %p, i32 0, i32 4, i32 0)"),
        call("void @llvm.prefetch.p0(ptr %p, i32 0, i32 0, i32 -1)"),
        call("void @llvm.aarch64.prefetch(ptr %p, i32 0, i32 4, i32 0, i32 0)"),
        call("void @llvm.aarch64.range.prefetch(ptr %p, i32 0, i32 2, i64 0)"),
        call("i1 @llvm.is.fpclass.f32(float 1.0, i32 1024)"),
        call("void @llvm.nvvm.setmaxnreg.inc.sync.aligned.u32(i32 16)"),
        call("void @llvm.nvvm.setmaxnreg.inc.sync.aligned.u32(i32 25)"),
        call("void @llvm.nvvm.fence.proxy.tensormap_generic.acquire.cta(ptr %p, i32 64)"),
        call("ptr @llvm.invariant.start.p0(i64 -2, ptr %p)"),
        call("i32 @llvm.experimental.get.vector.length.i32(i32 1, i32 0, i1 true)"),
        call("i32 @llvm.smul.fix.i32(i32 1, i32 1, i32 32)"),
        call("i32 @llvm.udiv.fix.sat.i32(i32 1, i32 1, i32 33)"),
        call(f"<4 x i32> @llvm.masked.load.v4i32.p0(ptr %p, i32 3, {MASK}, {V4})"),
        call(f"<4 x i32> @llvm.masked.load.v4i32.p0(ptr %p, i32 %n, {MASK}, {V4})"),
        call(f"void @llvm.masked.store.v4i32.p0({V4}, ptr %p, i32 0, {MASK})"),
        call(f"void @llvm.masked.scatter.v4i32.v4p0({V4}, <4 x ptr> undef, i32 3, {MASK})"),
        call(
            "void @llvm.memset.element.unordered.atomic.p0.i32(ptr align 4 %p, i8 0, i32 4, i32 3)"
        ),
        call(f"<4 x i1> @llvm.vp.is.fpclass.v4f32(<4 x float> undef, i32 1024, {MASK}, i32 1)"),
        call(
            "void @llvm.custom(<2 x i32> splat (i32 1))",
            before=["declare void @llvm.custom(<2 x i32> immarg)"],
        ),
        call("i32 @llvm.ctlz.i32(i32 1, i1 range(i1 0, 1) 1)"),
    ],
    "intrinsic-operand": [
        call("i8 @llvm.bswap.i8(i8 1)"),
        call("i1 @llvm.scmp.i1.i32(i32 1, i32 1)"),
        call(f"i8 @llvm.ucmp.i8.v4i32({V4}, {V4})"),
        call("<2 x i32> @llvm.lrint.v2i32.f32(float 1.0)"),
        call("<2 x i32> @llvm.lround.v2i32.v4f32(<4 x float> undef)"),
        call("i32 @llvm.ptrmask.i32.i64(i32 1, i64 1)"),
        call("ptr @llvm.ptrmask.p0.i32(ptr %p, i32 1)"),
        call("ptr @llvm.ptrmask.p0.v2i64(ptr %p, <2 x i64> undef)"),
        call("i32 @llvm.get.dynamic.area.offset.i32()"),
        call("ptr addrspace(1) @llvm.thread.pointer.p1()"),
        call("ptr @llvm.threadlocal.address.p0(ptr %p)"),
        call("ptr @llvm.threadlocal.address.p0(ptr @g)", before=["@g = global i8 0"]),
        call("void @llvm.lifetime.start.p0(ptr %p)"),
        call("void @llvm.lifetime.end.p0(ptr undef)"),
        call("void @llvm.stackprotector(ptr %p, ptr %p)"),
        call("void @llvm.init.trampoline(ptr %p, ptr %p, ptr %p)"),
        call("i32 @llvm.eh.exceptioncode(token none)"),
        call("token @llvm.coro.id(i32 0, ptr null, ptr null, ptr %p)"),
        call(
            "token @llvm.coro.id(i32 0, ptr null, ptr null, ptr @g)", before=["@g = constant i8 0"]
        ),
        call(
            "token @llvm.coro.id(i32 0, ptr null, ptr null, ptr @g)",
            before=["@g = constant [1 x ptr] zeroinitializer"],
        ),
        call(
            "void @llvm.memcpy.element.unordered.atomic.p0.p0.i32(ptr align 4 %p, ptr %p, i32 4, i32 4)"
        ),
        call(
            "void @llvm.memset.element.unordered.atomic.p0.i32(ptr align 2 %p, i8 0, i32 4, i32 4)"
        ),
        call(
            'void @llvm.experimental.memset.pattern(ptr %p, target("a") undef, i64 1, i1 false)',
            before=['declare void @llvm.experimental.memset.pattern(ptr, target("a"), i64, i1)'],
        ),
        call("i64 @llvm.aarch64.ldxr.p0(ptr %p)"),
        call("i32 @llvm.arm.strex.p0(i32 1, ptr %p)"),
        call("ptr @llvm.preserve.array.access.index.p0.p0(ptr %p, i32 0, i32 0)"),
        call("void @llvm.experimental.noalias.scope.decl(metadata !3)", before=SCOPES),
        call('void @llvm.experimental.noalias.scope.decl(metadata !"a")'),
        call("void @llvm.reloc.none(metadata !{})"),
    ],
    "intrinsic-context": [
        call("void @llvm.va_start.p0(ptr %p)"),
        call("void (i1, ...) @llvm.experimental.guard(i1 true)"),
        call("void (...) @llvm.experimental.deoptimize.isVoid()"),
        call('i32 (...) @llvm.experimental.deoptimize.i32() [ "deopt"() ]'),
        call('void (...) @llvm.experimental.deoptimize.isVoid() [ "deopt"() ]', end="unreachable"),
        call(
            'i32 (...) @llvm.experimental.deoptimize.i32() [ "deopt"() ]',
            header="i32 @f()",
            end="ret i32 0",
        ),
        module(
            "declare void @llvm.experimental.deoptimize.isVoid(...)",
            "declare cc 40 i8 @llvm.experimental.deoptimize.i8(...)",
        ),
        body("br label %b", "b:", "call void (...) @llvm.localescape()"),
        body(*["call void (...) @llvm.localescape()"] * 2),
        call("void (...) @llvm.localescape(ptr %p)"),
        body("%a = alloca i8, i32 %n", "call void (...) @llvm.localescape(ptr %a)"),
        call("ptr @llvm.localrecover(ptr %p, ptr %p, i32 0)"),
        call("ptr @llvm.localrecover(ptr @f, ptr %p, i32 0)"),
        call("i32 @llvm.callbr.landingpad.i32(i32 1)"),
        body(
            '%r = callbr i32 asm "", "=r,!i"() to label %a [label %b]',
            "b:",
            "unreachable",
            "a:",
            "call i32 @llvm.callbr.landingpad.i32(i32 %r)",
        ),
        body(
            "call anyregcc { i8, i8 } (i64, i32, ptr, i32, ...) @llvm.experimental.patchpoint(i64 1, i32 0, ptr null, i32 0)"
        ),
        body(
            "invoke void %p() to label %good unwind label %bad",
            "bad:",
            "%c = cleanuppad within none []",
            "call ptr @llvm.objc.retain(ptr %p)",
            "unreachable",
            "good:",
            header="void @f(ptr %p) personality ptr @__CxxFrameHandler3",
            before=["declare i32 @__CxxFrameHandler3(...)"],
        ),
    ],
    "vector-intrinsic": [
        call("float @llvm.vector.reduce.add.v4f32(<4 x float> undef)"),
        call(f"i32 @llvm.vector.reduce.fmax.v4i32({V4})"),
        call(f"i32 @llvm.vector.reduce.fadd.v4i32(i32 0, {V4})"),
        call("<4 x i32> @llvm.get.active.lane.mask.v4i32.i32(i32 0, i32 1)"),
        call("<4 x i1> @llvm.stepvector.v4i1()"),
        call("<4 x float> @llvm.experimental.stepvector.v4f32()"),
        call(f"<2 x i8> @llvm.vector.extract.v2i8.v4i32({V4}, i64 0)"),
        call(f"<2 x i32> @llvm.vector.extract.v2i32.v4i32({V4}, i64 1)"),
        call(f"<2 x i32> @llvm.experimental.vector.extract.v2i32.v4i32({V4}, i64 4)"),
        call(f"<4 x i32> @llvm.vector.insert.v4i32.v8i32({V4}, <8 x i32> undef, i64 0)"),
        call(f"<4 x i32> @llvm.vector.splice.left.v4i32({V4}, {V4}, i32 4)"),
        call(f"<4 x i32> @llvm.vector.splice.right.v4i32({V4}, {V4}, i32 5)"),
        call(f"<4 x i32> @llvm.vector.splice.v4i32({V4}, {V4}, i32 -5)"),
        call(f"<4 x i32> @llvm.experimental.vector.splice.v4i32({V4}, {V4}, i32 4)"),
        call(f"<4 x i32> @llvm.vector.partial.reduce.add.v4i32.v6i32({V4}, <6 x i32> undef)"),
        call(
            "<4 x float> @llvm.vector.partial.reduce.fadd.v4f32.v6f32(<4 x float> undef, <6 x float> undef)"
        ),
        call(f"<4 x i1> @llvm.experimental.vector.match.v4i32.v4i8({V4}, <4 x i8> undef, {MASK})"),
        call(
            f"<4 x i1> @llvm.experimental.vector.match.v4i32.nxv4i32({V4}, <vscale x 4 x i32> undef, {MASK})"
        ),
        call(f"<4 x i32> @llvm.matrix.transpose.v4i32({V4}, i32 3, i32 2)"),
        call(f"<4 x i32> @llvm.matrix.multiply.v4i32.v4i32.v4i32({V4}, {V4}, i32 2, i32 1, i32 2)"),
        call(f"<4 x i8> @llvm.matrix.multiply.v4i8.v4i32.v4i32({V4}, {V4}, i32 2, i32 2, i32 2)"),
        call(
            "<4 x i32> @llvm.matrix.column.major.load.v4i32.i64(ptr %p, i64 1, i1 false, i32 2, i32 2)"
        ),
        call(
            "<4 x i32> @llvm.matrix.column.major.load.v4i32.i128(ptr %p, i128 2, i1 false, i32 2, i32 2)"
        ),
        call(
            "void @llvm.matrix.column.major.store.v4p0.i64(<4 x ptr> undef, ptr %p, i64 2, i1 false, i32 2, i32 2)"
        ),
        call(f"<4 x i64> @llvm.vp.trunc.v4i64.v4i32({V4}, {MASK}, i32 1)"),
        call(f"<4 x i32> @llvm.vp.zext.v4i32.v4i32({V4}, {MASK}, i32 1)"),
        call(f"<4 x i32> @llvm.vp.fptoui.v4i32.v4i32({V4}, {MASK}, i32 1)"),
        call(f"<4 x float> @llvm.vp.sitofp.v4f32.v2i32(<2 x i32> undef, {MASK}, i32 1)"),
        call(
            f"<4 x i32> @llvm.experimental.vp.splice.v4i32({V4}, {V4}, i32 5, {MASK}, i32 1, i32 1)"
        ),
        call(
            f"<4 x i32> @llvm.vector.splice.left.v4i32({V4}, {V4}, i32 5)",
            header="void @f() vscale_range(2, 2)",
        ),
    ],
    "intrinsic-mode": [
        call(f'<4 x i1> @llvm.vp.icmp.v4i32({V4}, {V4}, metadata !"oeq", {MASK}, i32 1)'),
        call(
            f'float @llvm.experimental.constrained.fadd.f32(float 1.0, float 1.0, metadata !"round.nearest", {STRICT})'
        ),
        call(
            f'float @llvm.experimental.constrained.sqrt.f32(float 1.0, {NEAREST}, metadata !"strict")'
        ),
        call("float @llvm.experimental.constrained.ceil.f32(float 1.0, metadata !{})"),
        call(
            f'i1 @llvm.experimental.constrained.fcmp.f32(float 1.0, float 1.0, metadata !"eq", {STRICT})'
        ),
        call(
            f'i1 @llvm.experimental.constrained.fcmps.f32(float 1.0, float 1.0, metadata !"true", {STRICT})'
        ),
        call(f"float @llvm.experimental.constrained.fpext.f32.f64(double 1.0, {STRICT})"),
        call(
            f"double @llvm.experimental.constrained.fptrunc.f64.f64(double 1.0, {NEAREST}, {STRICT})"
        ),
        call(f"<2 x i32> @llvm.experimental.constrained.fptosi.v2i32.f32(float 1.0, {STRICT})"),
        call(
            f"<2 x i32> @llvm.experimental.constrained.lround.v2i32.v2f32(<2 x float> undef, {STRICT})"
        ),
        call(
            f"<2 x i32> @llvm.experimental.constrained.lrint.v2i32.v2f32(<2 x float> undef, {NEAREST}, {STRICT})"
        ),
        call('half @llvm.fptrunc.round.f16.f32(float 1.0, metadata !"round.dynamic")'),
    ],
    "garbage-collection": [
        call("ptr @llvm.gcread(ptr %p, ptr %p)"),
        collected("call void @llvm.gcroot(ptr %p, ptr null)"),
        collected("%a = alloca ptr", "call void @llvm.gcroot(ptr %a, ptr %p)"),
        collected("%a = alloca i32", "call void @llvm.gcroot(ptr %a, ptr null)"),
        body(statepoint()),
        collected(statepoint(patch=-1)),
        collected(statepoint() + " readonly"),
        collected(statepoint() + " memory(argmem: readwrite)"),
        collected(statepoint(callee="ptr %p")),
        collected(statepoint(callee="ptr elementtype(i32) %p")),
        collected(statepoint("i32 1, i32 0, i32 1, i32 0, i32 0")),
        collected(
            statepoint("i32 1, i32 0, i64 1, i32 0, i32 0", "ptr elementtype(void (i32)) %p")
        ),
        collected(statepoint(callee="ptr elementtype(i32 (...)) %p")),
        collected(statepoint("i32 0, i32 4, i32 0, i32 0")),
        collected(statepoint("i32 0, i32 0, i32 0, i32 1, i32 1")),
        collected(statepoint("i32 0, i32 0, i32 %n, i32 0")),
        collected(statepoint("i32 0, i32 0, i32 0, i32 0, i32 0")),
        collected(statepoint("i32 0, i32 0")),
        collected(statepoint(), "call void @llvm.custom(token %t)"),
        collected(statepoint(), "call i32 @llvm.experimental.gc.result.i32(token %t)"),
        collected("call i32 @llvm.experimental.gc.result.i32(token none)"),
        relocated("token none, i32 0, i32 0"),
        relocated("token %t, i32 0, i32 1"),
        relocated("token %t, i32 0, i32 0", result="ptr addrspace(2)"),
        relocated("token %t, i32 0, i32 0", result="i32"),
        relocated("token %t, i32 0, i32 0", result="<2 x ptr addrspace(1)>"),
        relocated("token %t, i32 0, i32 0", live="i32 1"),
        relocated("token %t, i32 0, i32 0", result="ptr", live="ptr %p"),
    ],
    "amdgpu-intrinsic": [
        body(f"{CHAIN}(ptr %p, i32 1, i32 inreg 1, i32 1, i32 0)", end="unreachable"),
        body(
            f"{CHAIN}(ptr %p, i32 1, i32 1, i32 1, i32 0)",
            header="amdgpu_cs void @f(ptr %p)",
            end="unreachable",
        ),
        body(
            f"{CHAIN}(ptr %p, i32 1, i32 inreg 1, i32 inreg 1, i32 0)",
            header="amdgpu_cs void @f(ptr %p)",
            end="unreachable",
        ),
        body(
            f"{CHAIN}(ptr %p, i32 1, i32 inreg 1, i32 1, i32 0)", header="amdgpu_cs void @f(ptr %p)"
        ),
        call("i32 @llvm.amdgcn.set.inactive.chain.arg.i32(i32 1, i32 %n)"),
        call(
            "i32 @llvm.amdgcn.set.inactive.chain.arg.i32(i32 1, i32 1)",
            header="amdgpu_cs_chain void @f()",
        ),
        call(
            "i32 @llvm.amdgcn.set.inactive.chain.arg.i32(i32 1, i32 %n)",
            header="amdgpu_cs_chain void @f(i32 inreg %n)",
        ),
        call("void @llvm.amdgcn.init.exec.from.input(i32 %n, i32 0)"),
        call("void @llvm.amdgcn.s.prefetch.data.p3(ptr addrspace(3) null, i32 0)"),
        call(
            'i32 @llvm.amdgcn.cooperative.atomic.load.32x4B.p3(ptr addrspace(3) null, i32 0, metadata !{!""})'
        ),
        scaled_mfma("<8 x i32>", 5),
        scaled_mfma("<5 x i32>", 4),
        scaled_mfma("<4 x i32>", 0),
        wmma(5, "<16 x i32>"),
        wmma(0, "<8 x i32>"),
        wmma(4, "<9 x i32>"),
        whole_wave("ptr %p, i32 1"),
        whole_wave("ptr @g"),
        whole_wave("ptr @g, i64 1"),
        whole_wave("ptr @g, i32 inreg 1"),
        whole_wave("ptr @g, i32 1", "declare void @g(i1, i32)"),
        *(
            call(f"void @llvm.amdgcn.s.prefetch.data(ptr addrspace({n}) null, i32 0)")
            for n in (2, 6, 9)
        ),
    ],
}
ACCEPTED = [
    call("void @llvm.lifetime.start.p0(ptr %p, i64 1)"),
    call("i32 @llvm.ctpop.i64(i32 1)"),
    call("i32 @llvm.ctpop(i32 1)"),
    call("i32 @llvm.ctlz.i32(i32 1)"),
    call("void @llvm.custom(i32 %n)"),
    call("void @llvm.trap.i32(i32 %n)"),
    "declare float @llvm.ctpop.i32(i64)",
    "define void @f() {\ncall i32 @llvm.ctpop(i32 1)\ncall i64 @llvm.ctpop(i64 1)\nret void\n}",
    "define void @f() {\ncall i32 @llvm.ctpop.i64(i32 1)\nret void\n}",
    "define void @f() {\ncall i32 @llvm.ctlz.i32(i32 1)\nret void\n}",
    "define void @f() {\ncall i32 @llvm.nvvm.abs.i(i32 1)\nret void\n}",
    "define void @f(ptr %p) {\ncall void @llvm.lifetime.start.p0(i64 1, ptr %p)\nret void\n}",
    call("%T @llvm.sadd.with.overflow.i32(i32 1, i32 1)", before=["%T = type { i32, i1 }"]),
    call("<{ i32, i1 }> @llvm.sadd.with.overflow.i32(i32 1, i32 1)"),
    call("i1 @llvm.coro.end(ptr %p, i1 false)"),
    call("void @llvm.lifetime.start.p0(i64 1, ptr %p)"),
    call("void @llvm.lifetime.start.p0(i64 undef, ptr %p)"),
    call("void @llvm.lifetime.start.p0(ptr poison)"),
    body("%a = alloca i8", "call void @llvm.lifetime.start.p0(ptr %a)"),
    call("void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %p, i64 1, i1 zeroinitializer)"),
    call("i32 @llvm.ctpop.i32(i32 %n)", before=["declare i32 @llvm.ctpop.i32(i32 immarg)"]),
    call("void @llvm.custom(float 1.0)", before=["declare void @llvm.custom(float immarg)"]),
    call("i32 @llvm.ctlz.i32(i32 1, i1 trunc (i32 1 to i1))"),
    call("i32 @llvm.umul.fix.i32(i32 1, i32 1, i32 32)"),
    call(f"void @llvm.masked.scatter.v4i32.v4p0({V4}, <4 x ptr> undef, i32 0, {MASK})"),
    invoked("void @llvm.donothing()"),
    invoked("void @llvm.seh.try.begin()"),
    invoked("void @llvm.seh.scope.end()"),
    invoked("void @llvm.coro.resume(ptr %p)"),
    invoked("void @llvm.coro.await.suspend.void(ptr %p, ptr %p, ptr %p)"),
    invoked("void @llvm.wasm.throw(i32 0, ptr %p)"),
    invoked("void @llvm.wasm.rethrow()"),
    module("declare void @llvm.trap()", "!a = !{!0}", "!0 = !{ptr @llvm.trap}"),
    body("call void @llvm.custom(metadata ptr @llvm.trap)", before=["declare void @llvm.trap()"]),
    call("ptr @llvm.threadlocal.address.p0(ptr @g)", before=["@g = thread_local global i8 0"]),
    call(
        "ptr @llvm.threadlocal.address.p0(ptr @a)",
        before=["@g = thread_local global i8 0", "@a = thread_local alias i8, ptr @g"],
    ),
    call(
        "token @llvm.coro.id(i32 0, ptr null, ptr null, ptr @g)",
        before=["@g = constant [1 x ptr] [ptr @f]"],
    ),
    call("ptr @llvm.ptrmask.p0.i32(ptr %p, i32 1)", before=['target datalayout = "p:64:64:64:32"']),
    call("i64 @llvm.aarch64.ldxr.p0(ptr elementtype(i8) %p)"),
    call("void @llvm.experimental.noalias.scope.decl(metadata !0)", before=SCOPES),
    body(*["call void @llvm.experimental.noalias.scope.decl(metadata !0)"] * 2, before=SCOPES),
    call("void @llvm.va_start.p0(ptr %p)", header="void @f(ptr %p, ...)"),
    call('void (...) @llvm.experimental.deoptimize.isVoid() [ "deopt"() ]'),
    body(
        "%a = alloca i8",
        "call void (...) @llvm.localescape(ptr null, ptr %a)",
        "call ptr @llvm.localrecover(ptr @f, ptr %p, i32 1)",
    ),
    body(
        '%r = callbr i32 asm "", "=r,!i"() to label %a [label %b]',
        "b:",
        "call i32 @llvm.callbr.landingpad.i32(i32 %r)",
        "unreachable",
        "a:",
    ),
    call(f"<4 x i32> @llvm.vector.splice.v4i32({V4}, {V4}, i32 -4)"),
    call(
        "<vscale x 2 x i8> @llvm.vector.splice.left.nxv2i8(<vscale x 2 x i8> undef, <vscale x 2 x i8> undef, i32 3)",
        header="void @f() vscale_range(2, 2)",
    ),
    call("<2 x i32> @llvm.vector.extract.v2i32.nxv2i32(<vscale x 2 x i32> undef, i64 8)"),
    call(f"<vscale x 2 x i32> @llvm.vector.extract.nxv2i32.v4i32({V4}, i64 8)"),
    call(f"<4 x i32> @llvm.matrix.multiply.v4i32.v4i32.v4i32({V4}, {V4}, i32 2, i32 2, i32 2)"),
    call(
        f'float @llvm.experimental.constrained.fadd.f32(float 1.0, float 1.0, metadata !"round.tonearestaway", {STRICT})'
    ),
    collected(
        statepoint("i32 1, i32 3, i32 1, i32 0, i32 0", "ptr elementtype(i8 (i32)) %p"),
        "call i8 @llvm.experimental.gc.result.i8(token %t)",
    ),
    collected("call i32 @llvm.experimental.gc.result.i32(token poison)"),
    relocated("token %t, i32 0, i32 0"),
    relocated("token undef, i32 0, i32 9"),
    body(
        f"{CHAIN}(ptr %p, i32 1, i32 inreg 1, i32 1, i32 0)",
        header="amdgpu_cs void @f(ptr %p)",
        end="unreachable",
    ),
    *(
        body(
            f"{CHAIN}(ptr %p, i32 1, i32 inreg 1, i32 1, i32 0)",
            header=f"amdgpu_{cc} void @f(ptr %p)",
            end="unreachable",
        )
        for cc in ("es", "gs", "hs", "ls", "vs")
    ),
    body(
        f"{CHAIN}(ptr %p, i32 1, i32 inreg 1, i32 1, i32 0)",
        "call void @llvm.amdgcn.unreachable()",
        header="amdgpu_cs void @f(ptr %p)",
    ),
    call("void @llvm.amdgcn.s.prefetch.data.p4(ptr addrspace(4) null, i32 0)"),
    call("void @llvm.amdgcn.s.prefetch.data(ptr addrspace(10) null, i32 0)"),
    scaled_mfma("<6 x i32>", 4),
    wmma(2, "<12 x i32>"),
    whole_wave("ptr @g, i32 1"),
]


@pytest.mark.parametrize(("code", "text"), [(c, t) for c in REJECTED for t in REJECTED[c]])
def test_rejected(code, text):
    check_rejected(text, code)


@pytest.mark.parametrize("text", ACCEPTED)
def test_accepted(text):
    check_accepted(text)
