from ll_lsp.store import read_ahead
from tests.fixture import check_diagnostics, check_fix
from tests.rules.metadata.verdicts import ACCEPTED, REJECTED, check_verdict, each

MODULE = """\
declare i32 @g()
define void @f(i32* %p, i8** %q, <2 x i8>* %w, i1 %c, float %x) {{
  {}
  br label %end
end:
  ret void
}}
!90 = !{{!"root"}}
!91 = !{{!"char", !90, i64 0}}
!92 = !{{!"int", !91, i64 0}}
!93 = !{{!"pair", !92, i64 0, !91, i64 4}}
!94 = !{{!90, i64 4, !"int"}}
!95 = !{{!90, i64 8, !"pair", !94, i64 0, i64 4, !94, i64 4, i64 4}}
{}
"""
_SHORTHAND = {
    "LOAD": "%v = load i32, i32* %p",
    "POINTER": "%v = load i8*, i8** %q",
    "CALL": "%v = call i32 @g()",
    "BRANCH": "br i1 %c, label %end, label %next",
}


def module(case):
    instruction, _, nodes = case.partition("\n")
    for short, long in _SHORTHAND.items():
        instruction = instruction.replace(short, long)
    return MODULE.format(instruction + "\nnext:" * ("%next" in instruction), nodes)


@each(
    "case",
    """
    %v = add i32 1, 2, !range !{i32 0, i32 1}
    LOAD, !range !{}
    LOAD, !range !{i32 0}
    LOAD, !range !{i32 0, !"a"}
    LOAD, !range !{i32 0, i8 1}
    LOAD, !range !{i8 0, i8 1}
    LOAD, !range !{i32 1, i32 1}
    LOAD, !range !{i32 -1, i32 -1}
    LOAD, !range !{i32 0, i32 2, i32 1, i32 3}
    LOAD, !range !{i32 0, i32 2, i32 2, i32 3}
    LOAD, !range !{i32 1, i32 2, i32 -3, i32 -2}
    LOAD, !range !{i32 1, i32 2, i32 4, i32 5, i32 7, i32 1}
    LOAD, !range !{i32 1, i32 3, i32 4, i32 5, i32 7, i32 2}
    POINTER, !range !{i64 0, i64 1}
    LOAD, !noalias.addrspace !{i64 0, i64 1}
    %v = add i32 1, 2, !noalias.addrspace !{i32 0, i32 1}
    LOAD, !nonnull !{}
    POINTER, !nonnull !{i32 0}
    %v = getelementptr i32, i32* %p, i32 1, !nonnull !{}
    LOAD, !align !{i64 4}
    POINTER, !align !{i32 4}
    POINTER, !align !{i64 3}
    POINTER, !align !{i64 8589934592}
    POINTER, !dereferenceable !{}
    POINTER, !dereferenceable_or_null !{i32 4}
    CALL, !dereferenceable !{i64 4}
    LOAD, !fpmath !{float 1.0}
    %v = fneg float %x, !fpmath !{double 1.0}
    %v = fadd float %x, %x, !fpmath !{float -1.0}
    %v = fadd float %x, %x, !fpmath !{float 0x7FF0000000000000}
    %v = fadd float %x, %x, !fpmath !{float 1.0, float 1.0}
    CALL, !invariant.group !{}
    CALL, !annotation !{}
    CALL, !annotation !{i32 1}
    CALL, !annotation !{!{i32 1}}
    LOAD, !alias.scope !{!"a"}
    LOAD, !noalias !{!{!"a"}}
    LOAD, !noalias !{!{i32 0, !{!"d"}}}
    LOAD, !noalias !{!{!"a", !"d"}}
    LOAD, !noalias !{!{!"a", !{!"d"}, i32 0}}
    LOAD, !noalias !{!{!"a", !{}}}
    LOAD, !noalias !{!{!"a", !{!"d", i32 0}}}
    call void @llvm.experimental.noalias.scope.decl(metadata !0), !noalias !0 ;; !0 = !{!{}} ;; declare void @llvm.experimental.noalias.scope.decl(metadata)
    LOAD, !llvm.access.group !{!{}}
    LOAD, !llvm.access.group !{i32 0}
    LOAD, !callsite !{i64 1}
    CALL, !callsite !{}
    CALL, !callsite !{!"a"}
    CALL, !memprof !{}
    CALL, !memprof !{!{!{i64 1}}}
    CALL, !memprof !{!{!{}, !"cold"}}
    CALL, !memprof !{!{!{i64 1}, !{i64 1, i64 2}}}
    CALL, !memprof !{!{!{i64 1}, !"cold", !{i64 1}}}
    CALL, !memprof !{!{!{i64 1}, !"cold", i64 1}}
    CALL, !memprof !{!{!{i64 1}, !"cold", !"hot"}}
    %v = add i32 1, 2, !mmra !{}
    LOAD, !mmra !{!"a"}
    LOAD, !mmra !{!{!"a", i32 0}}
    LOAD, !callee_type !{}
    CALL, !callee_type !{i64 0, !"a.generalized"}
    CALL, !callee_type !{!{i64 1, !"a.generalized"}}
    CALL, !callee_type !{!{i64 0, !"a"}}
    CALL, !alloc_token !{!"a"}
    POINTER, !nofree !{}
    %v = inttoptr i64 1 to i8*, !nofree !{i32 0}
    store i32 0, i32* %p, !captures !{!"address"}
    store i8* null, i8** %q, !captures !{}
    store i8* null, i8** %q, !captures !{!"none"}
    BRANCH, !llvm.loop !0 ;; !0 = distinct !{!0, !{!"llvm.loop.estimated_trip_count", i64 1}}
    BRANCH, !prof !{}
    BRANCH, !prof !{!"branch_weights"}
    BRANCH, !prof !{i32 1, i32 2}
    BRANCH, !prof !{!"branch_weights", i32 1}
    BRANCH, !prof !{!"branch_weights", i32 1, !"a"}
    BRANCH, !prof !{!"weights", i32 1, i32 2}
    BRANCH, !prof !{!"unknown"}
    BRANCH, !prof !{!"unknown", !""}
    LOAD, !prof !{!"unknown", !"pass"}
    LOAD, !prof !{!"branch_weights", i32 1}
    CALL, !prof !{!"branch_weights", i32 1, i32 2}
    CALL, !prof !{!"VP", i32 0}
    CALL, !prof !{!"VP", i32 3, i64 1, i64 1, i64 1}
    CALL, !prof !{!"VP", i32 0, i64 1, i64 1, i64 1, i64 1}
    LOAD, !prof !{!"VP", i32 0, i64 1, i64 1, i64 1}
    %v = add i32 1, 2, !tbaa !{!92, !92, i64 0}
    LOAD, !tbaa !90
    LOAD, !tbaa !93
    LOAD, !tbaa !{!"a", !90, i64 2}
    LOAD, !tbaa !{!92, !92, i64 0, i64 2}
    LOAD, !tbaa !{!92, !92, i64 0, i64 0, i64 0}
    LOAD, !tbaa !{!92, null, i64 0}
    LOAD, !tbaa !{!92, !92, !"a"}
    LOAD, !tbaa !{!92, !92, i64 4}
    LOAD, !tbaa !{!93, !93, i64 0}
    LOAD, !tbaa !{!93, !92, i64 4}
    LOAD, !tbaa !{!93, !92, i64 2}
    LOAD, !tbaa !{!93, !92, i32 0}
    LOAD, !tbaa !{!0, !0, i64 0} ;; !0 = !{!"loop", !0}
    LOAD, !tbaa !{!0, !92, i64 0} ;; !0 = !{!"s", !0, i64 0, !92, i64 4}
    LOAD, !tbaa !{!0, !92, i64 0} ;; !0 = !{!"s", !92, i64 4, !92, i64 0}
    LOAD, !tbaa !{!0, !92, i64 0} ;; !0 = !{!"s", !92, i64 0, !92}
    LOAD, !tbaa !{!0, !92, i64 0} ;; !0 = !{!"s", !92, i64 0, !92, i32 4}
    LOAD, !tbaa !{!0, !92, i64 0} ;; !0 = !{!"s", !92, i64 0, !"a", i64 4}
    LOAD, !tbaa !{!0, !92, i64 0} ;; !0 = !{!"s", !92, i64 4, !92, i64 8}
    LOAD, !tbaa !{!95, !94, i64 4}
    LOAD, !tbaa !{!95, !94, i64 4, !"a"}
    LOAD, !tbaa !{!95, !94, i64 2, i64 4}
    LOAD, !tbaa !{!0, !94, i64 0, i64 4} ;; !0 = !{!90, i64 4, !"s", !94, i64 0}
    LOAD ;; @v = global i32 0, !associated !{}
    LOAD ;; @v = global i32 0, !associated !{i32 0}
    LOAD ;; @v = global i32 0, !associated !{i32* @v}
    LOAD ;; @v = global i32 0, !associated !{i32* @a} ;; @a = alias i32, i32* @v
    LOAD ;; @v = external global i32, !absolute_symbol !{i64 0, i64 0}
    LOAD ;; @v = external global i32, !absolute_symbol !{i32 0, i32 1}
    LOAD ;; @v = external global i32, !implicit.ref !{i32 ()* @g}
    LOAD ;; @v = global i32 0, !implicit.ref !{i32 ()* @g}, !implicit.ref !{i32* @v}
    LOAD ;; declare !prof !{!"function_entry_count", i64 1} void @h()
    LOAD ;; define void @h() !prof !{!"entry_count", i64 1} { ret void }
    LOAD ;; define void @h() !prof !{!"function_entry_count", !"a"} { ret void }
    LOAD ;; define void @h() !prof !0 !prof !0 { ret void } ;; !0 = !{!"function_entry_count", i64 1}
    LOAD ;; define void @h() !kcfi_type !{i64 1} { ret void }
    LOAD ;; define void @h() !kcfi_type !{i32 1} !kcfi_type !{i32 1} { ret void }
    """,
)
def test_invalid(case):
    check_verdict(module(case), REJECTED, "invalid-attachment")


@each(
    "case",
    """
    LOAD, !range !{i32 -3, i32 -2, i32 1, i32 2, i32 7, i32 -9}
    LOAD, !range !{i8 0}, !range !{i32 1, i32 0}
    %v = load <2 x i8>, <2 x i8>* %w, !range !{i8 0, i8 2}
    LOAD, !noalias.addrspace !{i32 5, i32 6}
    POINTER, !nonnull !{}, !align !{i64 4294967296}, !dereferenceable !{i64 4}
    %v = inttoptr i64 1 to i8*, !dereferenceable !{i64 4}, !nofree !{}
    %v = fadd float %x, %x, !fpmath !{float 2.5}
    CALL, !annotation !{!"a", !{!"b", !"c"}}
    CALL, !callees !{i32 0}, !unheard.of !{}
    LOAD, !noalias !{!0}, !alias.scope !{} ;; !0 = distinct !{!0, !1, !"a"} ;; !1 = !{!1}
    LOAD, !llvm.access.group !{!0} ;; !0 = distinct !{}
    CALL, !callsite !{i64 1}, !memprof !{!{!{i64 1}, !"cold", !{i64 1, i64 2}}}
    LOAD, !mmra !{!{!"a", !"b"}}
    CALL, !callee_type !{!{i64 0, !"a.generalized"}}, !alloc_token !{!"a", i1 true}
    store i8* null, i8** %q, !captures !{!"address", !"provenance"}
    BRANCH, !prof !{!"branch_weights", !"expected", i32 1, i32 2}
    BRANCH, !prof !{!"unknown", !"pass"}
    CALL, !prof !{!"VP", i32 0, i64 1, i64 1, i64 1}
    LOAD, !prof !{!"VP", i32 2, i64 1, i64 1, i64 1}
    LOAD, !tbaa !92
    LOAD, !tbaa !{!"old", !90}
    LOAD, !tbaa !{!"old", !91, i64 1}
    LOAD, !tbaa !{!93, !91, i64 4, i64 1}
    LOAD, !tbaa !{!93, !91, i64 0}
    LOAD, !tbaa !{!93, !0, i64 0} ;; !0 = !{!"int", !91, i64 0}
    LOAD, !tbaa !{!95, !94, i64 4, i64 4}
    LOAD ;; @v = global i32 0, !associated !{i32* null}, !absolute_symbol !{i64 -1, i64 -1}
    LOAD ;; define void @h() !prof !{!"function_entry_count", i64 1} !kcfi_type !{i32 1} { ret void }
    """,
)
def test_valid(case):
    check_verdict(module(case), ACCEPTED)


def test_a_shared_node_is_reported_once_at_its_fault():
    check_diagnostics("""
        define void @f(ptr %p) {
          store i32 0, ptr %p, !tbaa !0
          ret void
        }
        define void @g(ptr %p) {
          store i32 0, ptr %p, !tbaa !0
          store i32 0, ptr %p, !tbaa !3
          ret void
        }
        !0 = !{!1, !1, i64 0}
        !3 = !{!1, !1, i64 0, i64 1}
        !1 = !{!"int", !2, i64 8}
        ;                  ^^^^^ error[invalid-attachment]
        !2 = !{!"root"}
    """)


def test_what_leads_to_an_undefined_node_is_left_alone():
    check_verdict(module("LOAD, !tbaa !{!7, !92, i64 4}"), REJECTED, "undefined-metadata")


def test_removal():
    body = 'define void @f() {{\n  ret void{} ; done\n}}\n!0 = !{{!"branch_weights", i32 1}}'
    check_fix(body.format(", !prof <|>!0"), body.format(""))
    check_fix(body.format(", <|>!range !0"), body.format(""))
    check_fix("declare <|>!prof !{} void @f()", "declare void @f()")


def test_a_node_is_itself_however_a_large_module_reads_it(monkeypatch):
    monkeypatch.setattr(read_ahead, "MAX_HELD_TEXT", 1000)
    numbers = range(2, 3000)
    scopes = "".join(f"!{n} = distinct !{{!{n}, !1}}\n" for n in numbers)
    listed = ", ".join(f"!{n}" for n in numbers)
    text = f'define void @f() {{\n  fence seq_cst, !noalias !0\n  ret void\n}}\n!0 = !{{{listed}}}\n!1 = !{{!"d"}}\n'
    check_diagnostics(text + scopes)
