from tests.fixture import check_code, check_diagnostics, check_fix
from tests.rules.snippets import each


@each("""
    @g = external global i0
    @g = external global i8388609
    @g = external global <0 x i32>
    @g = external global <2 x { i8 }>
    @g = external global <2 x <2 x i8>>
    @g = external global [2 x void]
    @g = external global [2 x x86_amx]
    @g = external global { token }
    @g = external global { void () }
    @g = external global void
    @g = external global void*
    @g = external global label*
    @g = external global ptr*
    @g = external global ptr addrspace(1)*
    declare void @f(void)
    declare void @f(label)
    declare void @f(void ())
    declare label @f()
    declare metadata @f()
    declare void () @f()
    declare void @f(target("aarch64.svcount", i32))
    declare void @f(target("riscv.vector.tuple", i32))
    %T = type opaque ~ declare void @f(%T)
    %T = type void
    %T = type { %T }
    %T = type { [0 x %U] } ~ %U = type { i8, %T }
    %T = type [2 x %T]
    %T = type { %byte } ~ %byte = type i8
    @g = global %T { i32 0 } ~ %T = type { i32 }
    @g = global %T zeroinitializer ~ %T = type { i32 }
    %T = type { %U } ~ define void @f() { alloca %T  ret void } ~ %U = type { i32 }
    BODY %a = add void 1, 1
    BODY %a = load void, ptr %p
    BODY %a = load i32 (), ptr %p
    BODY %a = bitcast ptr %p to void ()
    BODY %a = call label %p()
    BODY store void () null, ptr %p
""")
def test_invalid_types(text):
    check_code(text, "invalid-type")


@each("""
    @g = global ptr 0
    @g = global float 1
    @g = global <2 x i8> 0
    @g = global i32 1.0
    @g = global i32 0x10
    @g = global float 0.1
    @g = global float 0x3F800000
    @g = global float 1.0e39
    @g = global half 65520.0
    @g = global half 0x7FF8000000000001
    @g = global float 0x7FF0000000000001
    @g = global bfloat 257.0
    @g = global float 0xH3C00
    @g = global half 0xH13C00
    @g = global fp128 1.0
    @g = global i8 true
    @g = global i64 null
    @g = global ptr none
    @g = global target("spirv.Image") zeroinitializer
    %T = type opaque ~ @g = global %T undef
    @g = global [2 x i8] c"abc"
    @g = global [2 x i16] c"ab"
    @g = global ptr c"ab"
    @g = global [2 x i8] [i8 1]
    @g = global [1 x i8] []
    @g = global [2 x i8] [i16 1, i16 2]
    @g = global [1 x i8] { i8 1 }
    @g = global <{ i8 }> { i8 1 }
    @g = global { i8, i8 } { i8 1 }
    %T = type { i8, ptr } ~ @g = global %T { i8 1, i64 0 }
    @g = global <2 x i8> <i8 1, i16 2>
    @g = global <2 x i8> splat (i16 1)
    @g = global i8 splat (i8 1)
    @g = global i32 ptrtoint (ptr @g to i64)
    @g = global ptr %local
    @g = global ptr asm "", ""
    @g = global ptr dso_local_equivalent @g
    @g = global ptr addrspace(1) no_cfi @g
    @g = global ptr ptrauth (ptr @g)
    @g = global ptr ptrauth (ptr @g, i64 0)
    @g = global ptr ptrauth (i64 0, i32 0)
    @g = global ptr ptrauth (ptr @g, i32 0, i64 ptrtoint (ptr @g to i64))
    @g = global ptr ptrauth (ptr @g, i32 0, i64 0, ptr null, ptr inttoptr (i64 1 to ptr))
    declare void @h() ~ @g = global ptr blockaddress(@h, %b)
    @g = global ptr blockaddress(@f, %entry) BODY entry:
    @g = global i64 blockaddress(@f, %b) BODY ret void ~ b:
    @g = global ptr addrspace(1) blockaddress(@f, %b) BODY ret void ~ b:
    define void @f() { ret void ~ 1: ret void } ~ @g = global ptr blockaddress(@f, %1)
    BODY %a = add <vscale x 1 x i8> <i8 1>, poison
    BODY %a = fadd float %x, 1
    BODY call void 1.0()
    BODY call void @f(i32 0, i64 0, float 0.0, ptr asm "", "", <2 x i32> undef)
""")
def test_invalid_constants(text):
    check_code(text, "invalid-constant")


@each("""
    @g = external global { x86_amx, [0 x i8388608] }
    declare void @f(target("any", void, 1), [2 x <vscale x 1 x i8>])
    %T = type opaque ~ declare %T @f() ~ @g = external global %T
    %1 = type { %0 } ~ %0 = type { ptr }
    %byte = type i8 ~ %P = type %byte* ~ @g = global %P* null
    define void @f() { alloca %T, align 4  ret void } ~ %T = type { i32 }
    @g = global i8 300
    @g = global float 0x7FF4000000000000
    @g = global float 0x36A0000000000000
    @g = global half 65504.0
    @g = global half 0x3E70000000000000
    @g = global float 1.0e999
    @g = global [0 x i8] []
    @g = global [3 x i8] c"\\00\\\\a"
    @g = global ptr ptrauth (ptr @g, i32 0, i64 1, ptr null, ptr @g)
    @g = global ptr blockaddress(@f, %1) BODY ret void ~ 1:
""")
def test_valid_types_and_constants(text):
    check_diagnostics(text)


def test_a_pointee_mismatch_is_only_a_warning_unless_pinned():
    text = "@g = global { i8* } { i32* null }"
    check_diagnostics(f"{text}\n;{' ' * 21}^^^^ warning[invalid-constant] (fix)")
    check_code(text, "invalid-constant", release=14)
    check_diagnostics(text, release=22)


def test_a_struct_that_holds_itself_has_no_size_where_it_can_be_defined():
    definition = "%T = type { i8, %T }\n"
    check_diagnostics(definition, release=14)
    use = "define void @f(%T* %p) {\n  load %T, %T* %p\n  ret void\n}"
    check_code(definition + use, "invalid-operand")


def test_fixes_for_numbers():
    check_fix("@g = global float <|>0.1", "@g = global float 0x3FB99999A0000000")
    check_fix("@g = global double <|>2", "@g = global double 2.0")
    check_fix("@g = global ptr <|>0", "@g = global ptr null")
    check_fix("@g = global i32 <|>0x10", "@g = global i32 u0x10")
    check_fix("@g = global x86_fp80 <|>1.5", "@g = global x86_fp80 0xK3FFFC000000000000000")
    check_fix("@g = global fp128 <|>-2", "@g = global fp128 0xL0000000000000000C000000000000000")


def test_fixes_for_aggregates():
    check_fix('@g = global [2 x i8] <|>c"abc\\00"', '@g = global [4 x i8] c"abc\\00"')
    check_fix("@g = global <{ i8 }> <|>{ i8 1 }", "@g = global <{ i8 }> <{ i8 1 }>")
    check_fix("@g = global [2 x i8] [<|>i16 1, i16 2]", "@g = global [2 x i8] [i8 1, i8 2]")


def test_fixes_for_types():
    check_fix("@g = global <|>ptr* null", "@g = global ptr null")
    check_fix(
        "@g = global <|>%T { i32 0 }\n%T = type { i32 }\n",
        "%T = type { i32 }\n@g = global %T { i32 0 }\n",
    )
