from tests.fixture import check_code, check_diagnostics, check_fix, fix_titles
from tests.rules.snippets import each, module


@each("""
    BODY %a = add nsw float %x, %x
    BODY %a = fadd i32 %i, %i
    BODY %a = and ptr %p, %p
    BODY %a = fneg i32 %i
    BODY %a = icmp oeq float %x, %x
    BODY %a = fcmp eq i32 %i, %i
    BODY %a = icmp eq { i8 } undef, undef
    BODY %a = select i32 %i, i32 1, i32 2
    BODY %a = select i1 true, i32 1, i64 2
    BODY %a = select <2 x i1> undef, i32 1, i32 2
    BODY %a = select i1 true, token none, token none
    BODY ret void ~ b: %a = phi token
    BODY %a = va_arg ptr %p, metadata
    BODY %a = freeze metadata undef
    %T = type opaque BODY %a = extractvalue { %T } undef, 0
    BODY %a = alloca token
    BODY %a = alloca void ()
    BODY %a = alloca i8, float %x
    BODY %a = alloca target("unknown")
    BODY %a = alloca target("amdgcn.named.barrier", 0)
    BODY %a = alloca { <vscale x 1 x i8>, i8 }
    target triple = "amdgcn-amd-amdhsa" BODY %a = alloca i8
    %T = type opaque ~ %U = type { %T } BODY %a = load %U, ptr %p
    BODY %a = load i8, i64 %l
    BODY %a = load label, ptr %p
    BODY store token none, ptr %p
    BODY %a = getelementptr i8, i64 %l, i32 1
    BODY %a = getelementptr i8 (), ptr %p
    BODY %a = getelementptr { <vscale x 1 x i8> }, ptr %p, i32 1
    @g = global ptr getelementptr (<vscale x 1 x i8>, ptr null, i32 1)
    @g = global i32 add (i32 1, i64 1)
    BODY %a = extractvalue <2 x i32> %v, 0
    BODY %a = insertvalue { i8 } undef, i32 %i, 0
    BODY %a = extractelement i32 %i, i32 0
    BODY %a = insertelement <2 x i32> %v, i64 %l, i32 0
    BODY %a = shufflevector <2 x i32> %v, <3 x i32> undef, <1 x i32> undef
    BODY %a = cmpxchg ptr %p, i32 %i, i64 %l seq_cst seq_cst
    BODY br i32 %i, label %b, label %b ~ b:
    BODY switch float %x, label %b [] ~ b:
    BODY indirectbr i32 %i, [label %b] ~ b:
    BODY call void %p(token none)
    BODY call void %p(metadata !{})
    BODY %a = call x86_amx %p()
    BODY call void %p(<2147483648 x i64> poison)
    declare void @g(token) BODY call void @g(token none)
    declare void @g(metadata)
    declare x86_amx @g()
    declare void @g(target("dx.RawBuffer"))
""")
def test_invalid_operands(text):
    check_code(text, "invalid-operand")


@each("""
    BODY %a = add exact i32 %i, 1
    BODY %a = add nsw nsw i32 %i, 1
    BODY %a = xor disjoint i32 %i, 1
    BODY %a = fadd nsw float %x, %x
    BODY %a = sext nneg i32 %i to i64
    BODY %a = freeze fast float %x
    BODY %a = icmp oeq i32 %i, 1
    BODY %a = icmp undef i32 %i, 1
    BODY %a = fcmp slt float %x, %x
    BODY %a = select fast i1 true, i32 1, i32 2
    BODY %a = call nnan ninf { float, double } %p()
    BODY %a = getelementptr nsw i8, ptr %p, i32 1
    @g = global i32 xor nsw (i32 1, i32 1)
""")
def test_invalid_flags(text):
    check_code(text, "invalid-flag")


@each("""
    BODY %a = trunc i32 %i to i32
    BODY %a = zext <2 x i32> %v to i64
    BODY %a = fpext float %x to half
    BODY %a = fptrunc bfloat undef to half
    BODY %a = bitcast i32 %i to i64
    BODY %a = bitcast i64 %l to ptr
    BODY %a = bitcast ptr %p to ptr addrspace(1)
    BODY %a = bitcast { i32 } undef to i32
    BODY %a = bitcast <vscale x 1 x i32> undef to i32
    BODY %a = addrspacecast ptr %p to ptr
    BODY %a = ptrtoaddr ptr %p to i32
    @g = global ptr inttoptr (ptr @g to ptr)
""")
def test_invalid_casts(text):
    check_code(text, "invalid-cast")


@each("""
    BODY %a = getelementptr i8, ptr %p, float %x
    BODY %a = getelementptr i8, ptr %p, i32 0, i32 0
    BODY %a = getelementptr { ptr }, ptr %p, i32 0, i32 0, i32 0
    BODY %a = getelementptr { i8 }, ptr %p, i32 0, i32 1
    BODY %a = getelementptr { i8 }, ptr %p, i32 0, i32 -1
    BODY %a = getelementptr { i8 }, ptr %p, i32 0, i32 %i
    BODY %a = getelementptr { i8 }, ptr %p, i32 0, i64 0
    BODY %a = getelementptr { i8, i8 }, ptr %p, i32 0, <2 x i32> <i32 0, i32 1>
    BODY %a = getelementptr i8, <3 x ptr> undef, <2 x i32> %v
    @g = global ptr getelementptr inrange(4, 4) (i8, ptr @g, i32 1)
    BODY %a = extractvalue [2 x i8] undef, 2
    BODY %a = extractvalue { i8 } undef, 0, 0
    BODY %a = extractelement <2 x i32> %v, float %x
    BODY %a = shufflevector <2 x i32> %v, <2 x i32> %v, <2 x i32> %v
    BODY %a = shufflevector <2 x i32> %v, <2 x i32> %v, <1 x i64> undef
    BODY %a = shufflevector <2 x i32> %v, <2 x i32> %v, <1 x i32> <i32 4>
    BODY %a = shufflevector <2 x i32> %v, <2 x i32> %v, <vscale x 1 x i32> undef
""")
def test_invalid_indices(text):
    check_code(text, "invalid-index")


@each("""
    BODY %a = load atomic i32, ptr %p acq_rel, align 4
    BODY store atomic i32 0, ptr %p acquire, align 4
    BODY store atomic i24 0, ptr %p seq_cst, align 4
    BODY store atomic { i8 } undef, ptr %p seq_cst, align 4
    BODY fence monotonic
    BODY %a = cmpxchg ptr %p, i32 0, i32 1 unordered monotonic
    BODY %a = cmpxchg ptr %p, i32 0, i32 1 seq_cst release
    BODY %a = cmpxchg ptr %p, float %x, float %x seq_cst seq_cst
    BODY %a = cmpxchg ptr %p, i1 0, i1 1 seq_cst seq_cst
    BODY %a = atomicrmw add ptr %p, i32 1 unordered
    BODY %a = atomicrmw add ptr %p, float %x seq_cst
    BODY %a = atomicrmw fadd ptr %p, i32 1 seq_cst
    BODY %a = atomicrmw xchg ptr %p, <2 x i32> %v seq_cst
    BODY %a = atomicrmw fadd ptr %p, <vscale x 2 x float> undef seq_cst
""")
def test_invalid_atomics(text):
    check_code(text, "invalid-atomic")


@each("""
    BODY %a = alloca i8, align 0
    BODY %a = load i8, ptr %p, align 3
    BODY %a = load i8, ptr %p, align 8589934592
    BODY %a = load atomic i32, ptr %p seq_cst
""")
def test_invalid_alignments(text):
    check_code(text, "invalid-alignment")


@each("""
    BODY switch i32 %i, label %b [ i64 1, label %b  i64 2, label %b ] ~ b:
    BODY switch i32 %i, label %b [ i32 %i, label %b ] ~ b:
    BODY switch i32 %i, label %b [ i32 undef, label %b ] ~ b:
    BODY switch i1 true, label %b [ i1 true, label %b  i1 -1, label %b ] ~ b:
""")
def test_invalid_cases(text):
    check_code(text, "invalid-case")


@each("""
    BODY call void (i32) %p()
    BODY call void (i32) %p(i32 1, i32 2)
    BODY call void (i32, ...) %p(i64 1)
    BODY call void (...) %p(...)
    define void @f(...) { musttail call void (...) @f() ~ ret void }
""")
def test_invalid_arguments(text):
    check_code(text, "invalid-arguments")


@each("""
    BODY add i32 %i, %i ~ ret void ~ uselistorder i32 %i, { 0, 1 } ~ } define void @g() {
    BODY add i32 %i, %i ~ ret void ~ uselistorder i32 %i, { 1, 1 } ~ } define void @g() {
    BODY add i32 %i, %i ~ ret void ~ uselistorder i32 %i, { 2, 1, 0 } ~ } define void @g() {
    @g = global i8 0 ~ @a = global ptr @g ~ uselistorder ptr @g, { 1, 0 }
    define void @f() { br label %b ~ b: ret void } ~ uselistorder_bb @f, %b, { 1, 0 }
""")
def test_invalid_use_list_orders(text):
    check_code(text.replace("} define", "}\ndefine"), "invalid-use-list-order")


@each("""
    BODY %a = add nsw nuw <2 x i32> %v, %v
    BODY %a = fadd fast fast float %x, %x
    BODY %a = icmp samesign ult ptr %p, null
    BODY %a = select i1 true, target("dx.A") undef, target("dx.A") undef
    BODY %a = load i8, ptr %p, align 1, align 1
    %T = type opaque ~ @g = global ptr getelementptr (%T, ptr @g)
    BODY %a = fcmp true float %x, %x
    BODY %a = call fast { float, float } %p()
    BODY %a = select fast i1 true, [1 x float] undef, [1 x float] undef
    BODY %a = bitcast <1 x ptr> undef to ptr
    BODY %a = bitcast <2 x i32> %v to double
    BODY %a = getelementptr { i8, [2 x i8] }, ptr %p, <2 x i32> %v, <2 x i32> splat (i32 1), i64 %l
    BODY %a = getelementptr { i8, i8 }, ptr %p, i32 0, i32 add (i32 0, i32 1)
    BODY %a = shufflevector <2 x i32> %v, <2 x i32> %v, <2 x i32> <i32 3, i32 poison>
    BODY %a = alloca { <vscale x 1 x i8>, <vscale x 1 x i8> }
    BODY %a = load atomic <2 x i32>, ptr %p acquire, align 8
    BODY %a = cmpxchg weak volatile ptr %p, ptr %p, ptr null monotonic seq_cst
    BODY call void (i32, ...) %p(i32 1, float %x)
    @g = global i8 0 ~ @a = global ptr @g ~ @b = global ptr @g ~ uselistorder ptr @g, { 1, 0 }
""")
def test_valid_instructions(text):
    check_diagnostics(text)


def fixes(before, after):
    check_fix(module("BODY " + before), module("BODY " + after))


def test_fixes():
    fixes("%a = add nsw <|>float %x, %x", "%a = fadd float %x, %x")
    fixes("%a = icmp slt <|>float %x, %x", "%a = fcmp olt float %x, %x")
    fixes("%a = sdiv <|>nsw exact i32 %i, 2", "%a = sdiv exact i32 %i, 2")
    fixes("%a = <|>sext i32 %i to float", "%a = sitofp i32 %i to float")
    fixes("%a = <|>bitcast ptr %p to i64", "%a = ptrtoint ptr %p to i64")
    fixes("<|>%a = store i32 0, ptr %p", "store i32 0, ptr %p")
    fixes("store atomic i32 0, ptr %p <|>release", "store atomic i32 0, ptr %p release, align 4")
    fixes("call void (...) %p(i8 1, <|>...)", "call void (...) %p(i8 1)")


def test_either_side_of_a_return_can_be_mended():
    text = "define i64 @f() {\n  ret <|>i32 0\n}"
    assert fix_titles(text) == ["Change to `i64`", "Make `@f` return `i32`"]
    check_fix(text, "define i32 @f() {\n  ret i32 0\n}", title="Make")


def test_no_other_type_mends_the_index_of_a_field_that_is_not_there():
    line = "BODY %a = getelementptr {{ i8, i8 }}, ptr %p, i32 0, <|>i64 {}"
    assert "Change to `i32`" in fix_titles(module(line.format(1)))
    assert "Change to `i32`" not in fix_titles(module(line.format(2)))


def test_a_pointee_mismatch_holds_only_with_typed_pointers():
    text = "define i32 @f(i8* %p) {\n  %v = load i32, i8* %p\n  ret i32 %v\n}"
    check_code(text, "invalid-operand")
    check_code(text, "invalid-operand", release=14)
    check_diagnostics(text, release=22)


def test_an_undefined_type_is_the_only_fault():
    check_code(module("BODY %a = getelementptr %T, ptr %p, i32 0, i32 1"), "undefined-type")
