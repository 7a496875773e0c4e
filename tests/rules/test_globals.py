from tests.fixture import check_code, check_diagnostics, check_fix
from tests.rules.snippets import each


@each("""
    declare weak void @f()
    define extern_weak void @f() { ret void }
    define common void @f() { ret void }
    @g = internal hidden global i8 0
    @g = private dllexport global i8 0
    @g = hidden dllexport global i8 0
    @g = external protected dllimport global i8
    @g = external dso_local dllimport global i8
    @g = dllimport global i8 0
    @g = appending global i8 0
    @g = common global i8 1
    @g = common global float -0.0
    @g = common global [0 x i8] []
    @g = common global [1 x i8] c"a"
    @g = common constant i8 0
    $g = comdat any ~ @g = common global i8 0, comdat
    $g = comdat any ~ @g = external global i8, comdat
    $c = comdat any ~ define available_externally void @f() comdat($c) { ret void }
    @0 = global i8 0, comdat
    target triple = "x86_64-pc-windows-msvc" ~ $g = comdat any ~ @g = private global i8 0, comdat
    @g = global i8 0 ~ @a = appending alias i8, ptr @g
    define ptr @r() { ret ptr null } ~ @i = available_externally ifunc void (), ptr @r
""")
def test_invalid_linkage(text):
    check_code(text, "invalid-linkage")


@each("""
    @g = external global void ()
    @g = external global token
    @g = external global x86_amx
    @g = external global { [2 x <vscale x 1 x i8>] }
    @g = external global target("unknown")
    @g = external global [1 x target("aarch64.svcount")]
    %T = type opaque ~ @g = global { %T } zeroinitializer
    @g = global i8 0, code_model "huge"
    @g = global i8 0 ~ @llvm.used = global [1 x ptr] [ptr @g]
    @llvm.used = appending global [1 x i8] [i8 1]
    @llvm.used = appending global [0 x ptr] zeroinitializer
    @0 = global i8 0 ~ @llvm.compiler.used = appending global [1 x ptr] [ptr @0]
    @g = global i8 0 ~ @llvm.used = appending global [2 x ptr] [ptr @g, ptr null]
    @llvm.global_ctors = appending global [0 x { i32, ptr }] zeroinitializer
    @llvm.global_dtors = appending global [0 x { i64, ptr, ptr }] zeroinitializer
    @llvm.used = external global [1 x ptr] ~ @g = global ptr @llvm.used
    declare void @f() personality ptr null
    declare void @f(i8 %a, i8 %a)
    declare void @f(i8, i8 %0)
    @1 = global i8 0 ~ declare void @0()
""")
def test_invalid_globals(text):
    check_code(text, "invalid-global")


@each("""
    @a = alias i8, ptr null
    @a = alias i8, i64 1
    @a = alias i8, ptr inttoptr (i64 undef to ptr)
    @a = alias i8, ptr @a
    @a = alias i8, ptr @b ~ @b = alias i8, ptr getelementptr (i8, ptr @a, i64 1)
    @g = available_externally global i8 0 ~ @a = alias i8, ptr @g
    @g = global i8 0 ~ @a = available_externally alias i8, ptr @g
    @g = global i8 0 ~ @a = weak alias i8, ptr @g ~ @b = alias i8, ptr @a
    @g = global i8 0 ~ @a = addrspace(1) alias i8, ptr @g
    @g = global i8 0 ~ @i = ifunc void (), ptr @g
    declare ptr @r() ~ @i = ifunc void (), ptr @r
    define i64 @r() { ret i64 0 } ~ @a = alias i8, ptr @r ~ @i = ifunc void (), ptr @a
""")
def test_invalid_aliases(text):
    check_code(text, "invalid-alias")


@each("""
    @g = global i8 0 ~ target triple = "x86_64"
    module asm "" ~ target datalayout = "e"
    @g = global i8 0 ~ source_filename = "a.c"
    target datalayout = "e-"
    target datalayout = "ex"
    target datalayout = "z"
    target datalayout = "m:q"
    target datalayout = "p:32"
    target datalayout = "p:0:32"
    target datalayout = "p:32:24"
    target datalayout = "p:32:32:16"
    target datalayout = "p:32:32:32:64"
    target datalayout = "p16777216:32:32"
    target datalayout = "pe0:32:32"
    target datalayout = "p1(a):32:32-p2(a):32:32"
    target datalayout = "i8:16"
    target datalayout = "i16:0"
    target datalayout = "f:32"
    target datalayout = "a1:0:64"
    target datalayout = "n8:0"
    target datalayout = "ni:0"
    target datalayout = "S4"
    target datalayout = "Fx8"
    target datalayout = "A"
""")
def test_invalid_directives(text):
    check_code(text, "invalid-directive")


@each("""
    ^0 = modul: (path: "a", hash: (0, 0, 0, 0, 0))
    ^0 = gv: (nam: "a")
    ^0 = typeidCompatibleVTable: (name: "a", summary: ((offset: 16, ^1)))
""")
def test_invalid_summaries(text):
    check_code(text, "invalid-summary")


@each("""
    source_filename = "a" ~ target datalayout = "E-m:a-pu1(heap):64:64:64:32-a:0:32-Fn8-s0:64-ni:1"
    @g = common global { i8, float } { i8 256, float 0.0 }
    @g = available_externally dllimport global i8 0 ~ @h = protected dllexport global i8 0
    $g = comdat any ~ @g = private global i8 0, comdat
    @g = global i8 0 ~ @a = weak_odr alias i8, ptr @g ~ @b = alias i16, ptr @a
    @g = global i8 0 ~ @a = alias i8, getelementptr (i8, ptr @g, i64 1)
    target triple = "i686-mingw32" ~ $g = comdat any ~ @g = private global i8 0, comdat
    @a = alias i8, ptr addrspace(1) addrspacecast (ptr null to ptr addrspace(1))
    @a = alias i8, ptr inttoptr (i64 1 to ptr)
    @g = available_externally global i8 0 ~ @a = available_externally alias i8, ptr @g
    @g = global i8 0 ~ @llvm.used = appending global [1 x ptr] [ptr bitcast (ptr @g to ptr)]
    @0 = global i8 0 ~ @5 = global i8 0 ~ declare void @f(i8 %1, i8, i8 %3) prefix i8 1
""")
def test_valid_globals(text):
    check_diagnostics(text)


@each("""
    @"a\\00" = global i8 0
    BODY %"\\00" = add i8 1, 1
    BODY "a\\00":
    @g = global i8 0 /* open
    @g = global i8 0 /*/
""")
def test_zero_bytes_in_names_and_open_comments(text):
    check_code(text, "syntax")


def test_a_data_layout_fault_is_at_its_item():
    check_diagnostics("""
        target datalayout = "e-i64:4-n8:16"
        ;                      ^^^^^ error[invalid-directive]
    """)


def test_fixes():
    check_fix("declare <|>internal void @f()", "declare void @f()")
    check_fix(
        "$g = comdat any\n@g = external global i8, <|>comdat, align 1",
        "$g = comdat any\n@g = external global i8, align 1",
    )
    check_fix(
        '@g = global i8 0\n<|>target triple = "x86_64"\n',
        'target triple = "x86_64"\n@g = global i8 0\n',
    )
