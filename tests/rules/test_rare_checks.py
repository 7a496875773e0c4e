"""Checks of LLVM's that few modules meet. `llvm-as` confirms each verdict where it is installed."""

import pytest

from ll_lsp.model import Document
from ll_lsp.syntax import Position, Range
from ll_lsp.workspace import checker
from tests.fixture import findings
from tests.llvm_tools import find_tool
from tests.rules.metadata.verdicts import (
    ACCEPTED,
    REJECTED,
    STRIPPED,
    lines,
    llvm_verdict,
    own_verdict,
)

DEBUG_INFO = """
!llvm.dbg.cu = !{!90}
!llvm.module.flags = !{!91}
!90 = distinct !DICompileUnit(language: DW_LANG_C99, file: !92, retainedTypes: !{!99})
!91 = !{i32 2, !"Debug Info Version", i32 3}
!92 = !DIFile(filename: "a", directory: "b")
!93 = distinct !DISubprogram(name: "f", spFlags: DISPFlagDefinition, unit: !90)
!94 = !DILocation(line: 1, scope: !93)
!95 = !DILocalVariable(name: "v", scope: !93)
!96 = distinct !DISubprogram(name: "g", spFlags: DISPFlagDefinition, unit: !90)
!97 = !DILocation(line: 1, scope: !96)
!98 = !DILocalVariable(name: "v", scope: !96)
!99 = !DIBasicType(name: "t")
"""
_VERDICTS = {"R": REJECTED, "S": STRIPPED, "A": ACCEPTED}


def judge(text, release, verdict):
    found = findings(text, release)
    assert own_verdict(found) == verdict, [each.message for each in found]
    assert len(found) == (verdict != ACCEPTED)
    assert all(each.code != "internal-error" for each in found)
    if release in (14, 22) or find_tool("llvm-as", release):
        assert llvm_verdict(text, release) == verdict


def cases(table):
    """Each line is the verdicts by release, such as `14A,22R`, and then a case."""
    rows = (line.split(" ", 1) for line in lines(table))
    return pytest.mark.parametrize(
        ("release", "verdict", "case"),
        [
            (int(v[:2]), _VERDICTS[v[2]], case)
            for verdicts, case in rows
            for v in verdicts.split(",")
        ],
    )


@cases("""
    14R,22R !range !0 ;; !0 = !DIFile(filename: "a", directory: "b")
    22R !tbaa !DIExpression()
    22A !noalias !DIExpression()
    22A !anything !DIBasicType()
    22R !noalias !{!DIBasicType()}
    22R !noalias !{!0} ;; !0 = !{!0, !DIExpression()}
    14R,22R !range !{i32 3, i32 ptrtoint (i8* @g to i32)}
    22R !range !{i32 3, i32 add (i32 7, i32 ptrtoint (i8* getelementptr (i8, i8* @g, i8 1) to i32))}
    22A !range !{i32 3, i32 add (i32 1, i32 7)}
    14A,22R !noalias.addrspace !{i32 3, i32 ptrtoint (i8* @g to i32)}
    22A,23R !amdgpu.expected.active.lanes !{i64 1}
""")
def test_the_node_of_an_attachment(release, verdict, case):
    attachment, _, nodes = case.partition("\n")
    load = f"%v = load i32, i32* %p, {attachment}"
    judge(
        f"@g = global i8 0\ndefine void @f(i32* %p) {{ {load}\nret void }}\n{nodes}",
        release,
        verdict,
    )


@cases("""
    22R call void @pure()
    22R call void @any() memory(none)
    22R call void @llvm.donothing()
    22A call void @any()
    22A call void @alias()
    22A call void @pure() ["deopt"()]
    22A call void @llvm.assume(i1 true)
""")
def test_relaxations_need_a_call_that_touches_memory(release, verdict, case):
    text = f"""
        define void @pure() memory(none) {{ ret void }}
        declare void @any()
        @alias = alias void (), ptr @pure
        define void @f() {{
          {case}, !mmra !{{!"a", !"b"}}
          ret void
        }}"""
    judge(text, release, verdict)


def assigning(in_f, in_g):
    words = {
        "store": "store i8 0, ptr %p, !DIAssignID !0",
        "assign": "#dbg_assign(i8 0, !9{}, !DIExpression(), !0, ptr %p, !DIExpression(), !9{})",
        "value": "#dbg_value(!0, !9{}, !DIExpression(), !9{})",
        "pass": "call void @llvm.unknown(metadata !0)",
        "nothing": "call void @llvm.donothing(), !DIAssignID !0",
    }
    bodies = [
        "".join(f"{words[word].format(*nodes)}\n" for word in body.split())
        for body, nodes in ((in_f, "54"), (in_g, "87"))
    ]
    return (
        f"define void @f(ptr %p) !dbg !93 {{\n{bodies[0]}ret void\n}}\n"
        f"define void @g(ptr %p) !dbg !96 {{\n{bodies[1]}ret void\n}}\n"
        f"declare void @llvm.unknown(metadata)\n!0 = distinct !DIAssignID(){DEBUG_INFO}"
    )


@cases("""
    22A store assign |
    22A store | store
    22A assign | assign
    22A value |
    22S store | assign
    22S store assign | store
    22S store value |
    22S store | pass
    20S,21A,22A nothing |
""")
def test_the_users_of_an_assignment_identifier(release, verdict, case):
    judge(assigning(*case.split("|")), release, verdict)


def test_an_edit_to_one_function_mends_a_shared_identifier():
    document = Document(assigning("store", "assign"))
    assert "invalid-debug-info" in [found.code for found in checker.check(document)]
    document.edit(Range(Position(1, 0), Position(2, 0)), "")
    assert "invalid-debug-info" not in [found.code for found in checker.check(document)]


@cases("""
    14R,22R define void @f() !other !{!94} { ret void }
    22A declare !other !{!94} void @f()
    22R define void @f() { ret void, !other !DITemplateValueParameter(value: !94) }
    22R define void @f() { %r = call i32 @llvm.read_register.i32(metadata !{!94}) ret void }
    14R,22R define void @f() !dbg !93 { ret void, !llvm.loop !0 } ;; !0 = distinct !{!0, !94, !DIBasicType(tag: DW_TAG_member)}
    22S define void @f() !dbg !93 { ret void, !llvm.loop !0 } ;; !0 = distinct !{!0, !DILocation(scope: !1)} ;; !1 = !DILexicalBlock(scope: !93, column: 3)
    14S,17S,18A,22A define void @f() !dbg !0 { ret void } ;; !0 = distinct !DISubprogram(spFlags: DISPFlagDefinition, unit: !90, file: !DIFile(filename: "c", directory: "d", source: "x"))
    14R,22A declare i8 @llvm.dbg.value(metadata, metadata, metadata) ;; define void @f() !dbg !93 { %r = call i8 @llvm.dbg.value(metadata i8 0, metadata !95, metadata !DIExpression()), !dbg !94 ret void }
    14R,22R declare void @llvm.dbg.label(i8) ;; define void @f() !dbg !93 { call void @llvm.dbg.label(i8 0), !dbg !94 ret void }
""")
def test_beside_sound_debug_info(release, verdict, case):
    judge(case + DEBUG_INFO, release, verdict)


@cases("""
    14S,18S,22A C99
    14A Fortran90
""")
def test_a_subrange_without_an_end(release, verdict, case):
    array = "!DICompositeType(tag: DW_TAG_array_type, baseType: !DIBasicType(), elements: !{!0})"
    text = DEBUG_INFO.replace("C99", case).replace('!DIBasicType(name: "t")', array)
    judge(text + "!0 = !DISubrange(lowerBound: 1)", release, verdict)


@cases("""
    22A !0 = !DIFile("filename": "a", directory: "b")
    22R !0 = !DIFile("filenme": "a", directory: "b")
    22R !0 = !DIFile("filename": "a")
    22R !llvm.module.flags = !{!0} ;; !0 = !{i32 5, !"CG Profile", !DIFile(filename: "a", directory: "b")}
    22A %B = type { i8 } ;; %A = type %B
    14R,22R %B = type { i8 } ;; %A = type %B ;; @g = external global %A
    22R @g = external global %A ;; %B = type { i8 } ;; %A = type %B
    13A,15A,22A declare void @f(ptr, i8*)
    13A,15R,22A declare void @f(i8*, ptr)
    13R,15A,22A @g = global i8 0 ;; @h = global ptr @g
    13A define void @f(ptr %p) { %q = getelementptr i8, ptr %p, i8 1 ;; call void %q() ret void }
    14A define void @f() { callbr void asm "", "X"(i8* blockaddress(@f, %b)) to label %a [label %b] a: ret void b: ret void }
    14R define void @f() { callbr void asm "", "X"(i8* null) to label %a [label %b] a: ret void b: ret void }
    14R,21R,22A declare void @llvm.lifetime.end.i64.p0(i64 immarg, i64 nocapture)
    14A,22A declare i32 @llvm.ctpop.i32(i64)
    14A,18R declare i32 @llvm.masked.expandload(float, float, i64)
    22A,23R !llvm.module.flags = !{!0} ;; !0 = !{i32 7, !"amdgpu.buffer.oob.mode", i32 3}
    22A,23R target triple = "amdgcn--" ;; declare !reqd_work_group_size !{i32 2, i32 2, i32 1} void @f()
    23A target triple = "amdgcn--" ;; declare !reqd_work_group_size !{i32 2, i32 2, i32 1} void @f() "amdgpu-flat-work-group-size"="4,4"
""")
def test_modules(release, verdict, case):
    judge(case, release, verdict)


@cases("""
    22A call i64 @llvm.objectsize.i64.p0(ptr %p, i1 false)
    22R call i64 @llvm.objectsize.i64.p0(ptr %p, i1 %b)
    22R call i64 @llvm.objectsize.i64.p0(ptr %p, i8 0)
    22R call float @llvm.ctlz.f32(float 0.0)
    22A call i1 @llvm.coro.end(ptr %p, i1 false)
    22R call i1 @llvm.coro.end(ptr %p, i8 0)
    22A call i32 @llvm.amdgcn.cooperative.atomic.load.32x4B.p0(ptr %p, i32 0, metadata !{!"agent"})
    22R call i32 @llvm.amdgcn.cooperative.atomic.load.32x4B.p0(ptr %p, i32 0, metadata !{})
    23R call <4 x i32> @llvm.amdgcn.av.load.b128.p0(ptr %p, metadata !{i8 1})
    22A,23R call void @llvm.amdgcn.load.to.lds.p0(ptr %p, ptr addrspace(3) null, i32 3, i32 0, i32 0)
""")
def test_calls_of_intrinsics(release, verdict, case):
    judge(f"define void @f(ptr %p, i1 %b) {{\n{case}\nret void\n}}", release, verdict)
