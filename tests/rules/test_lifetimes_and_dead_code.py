from tests.fixture import check_diagnostics, check_fix, codes, fix_titles

MARKERS = """
declare void @llvm.lifetime.start.p0(ptr)
declare void @llvm.lifetime.end.p0(ptr)
declare void @use(ptr)
"""
START = "call void @llvm.lifetime.start.p0(ptr %x)"
END = "call void @llvm.lifetime.end.p0(ptr %x)"


def function(*lines):
    body = "\n  ".join(["%x = alloca [4 x i32]", *lines, "ret void"])
    return f"{MARKERS}define void @f(i1 %c) {{\n  {body}\n}}\n"


def test_dead_on_only_one_path_is_silent():
    branch = ["br i1 %c, label %a, label %b", "a:", END, "br label %b", "b:"]
    check_diagnostics(function(START, *branch, "store i32 0, ptr %x"))


def test_a_later_trip_may_find_it_alive():
    loop = ["br label %a", "a:", "store i32 0, ptr %x", START, "br i1 %c, label %a, label %b", "b:"]
    check_diagnostics(function(*loop))


def test_without_a_start_it_is_alive_from_the_beginning():
    check_diagnostics(function("store i32 0, ptr %x", END))


def test_dead_on_every_path_through_a_loops_pointer():
    text = function(
        START,
        END,
        "br label %a",
        "a:",
        "%p = phi ptr [ %x, %0 ], [ %next, %a ]",
        "store i32 0, ptr %p",
        "%next = getelementptr i32, ptr %p, i64 1",
        "br i1 %c, label %a, label %b",
        "b:",
    )
    assert codes(text) == ["outside-lifetime"]


def test_end_moves_past_the_last_access():
    uses = ["call void @use(ptr %x)", "store i32 0, ptr %x"]
    before = function(START, END, "call void @use(ptr <|>%x)", uses[1])
    check_fix(before, function(START, *uses, END))


def test_markers_go_together():
    before = function(START, END, "store i32 0, ptr <|>%x")
    check_fix(before, function("store i32 0, ptr %x"), "Remove the lifetime markers")


def test_end_does_not_move_into_a_loop():
    loop = ["br label %a", "a:", "store i32 0, ptr <|>%x", "br i1 %c, label %a, label %b", "b:"]
    assert fix_titles(function(START, END, *loop)) == ["Remove the lifetime markers of `%x`"]


def test_start_moves_up_with_its_cast():
    check_fix(
        """
        declare void @llvm.lifetime.start.p0i8(i64, i8*)
        define void @f() {
          %x = alloca i32
          store i32 7, i32* <|>%x
          %raw = bitcast i32* %x to i8*
          call void @llvm.lifetime.start.p0i8(i64 4, i8* %raw)
          ret void
        }
        """,
        """
        declare void @llvm.lifetime.start.p0i8(i64, i8*)
        define void @f() {
          %x = alloca i32
          %raw = bitcast i32* %x to i8*
          call void @llvm.lifetime.start.p0i8(i64 4, i8* %raw)
          store i32 7, i32* %x
          ret void
        }
        """,
        release=14,
    )


def test_a_marker_of_part_of_an_object_says_nothing():
    check_diagnostics(
        """
        declare void @llvm.lifetime.end.p0i8(i64, i8*)
        define void @f() {
          %x = alloca i8, i32 8
          call void @llvm.lifetime.end.p0i8(i64 4, i8* %x)
          %p = getelementptr i8, i8* %x, i64 6
          store i8 0, i8* %p
          ret void
        }
        """,
        release=14,
    )


def test_unused_values():
    check_diagnostics(
        """
        declare i32 @pure() nounwind willreturn memory(none)
        declare i32 @other()
        define void @f(ptr %p) {
          %a = call i32 @pure()
          ;<^^^^^^^^^^^^^^^^^^^ hint[unused-value] (fix)
          %b = call i32 @other()
          %c = load volatile i32, ptr %p
          ret void
        }
        """,
        hints=True,
    )


def test_an_alloca_goes_with_its_markers():
    text = function(START, END)
    check_fix(text.replace("%x =", "<|>%x ="), function().replace("%x = alloca [4 x i32]\n  ", ""))


def test_unreachable_blocks_go_with_their_phi_entries():
    check_fix(
        """
        define i32 @f(i32 %0) {
          br label %5

        <|>2:              ; preds = %4
          %3 = add i32 %0, 1
          br label %4

        4:              ; preds = %2
          br i1 true, label %2, label %5

        5:              ; preds = %4, %1
          %6 = phi i32 [ %3, %4 ], [ %0, %1 ]
          ret i32 %6
        }
        """,
        """
        define i32 @f(i32 %0) {
          br label %2

        2:              ; preds = %1
          %3 = phi i32 [ %0, %1 ]
          ret i32 %3
        }
        """,
    )


def test_a_block_whose_address_is_taken_stays():
    text = "@p = global ptr blockaddress(@f, %b)\ndefine void @f() {\nret void\n<|>b:\nret void\n}"
    assert codes(text.replace("<|>", ""), hints=True) == ["unreachable-block"]
    assert fix_titles(text) == []


def test_a_dead_slot_may_be_registered_or_shadowed():
    runtime = "declare void @__tysan_instrument_mem_inst(ptr)\n"
    calls = [
        "call void (...) @llvm.localescape(ptr %x)",
        "call void @__tysan_instrument_mem_inst(ptr %x)",
    ]
    check_diagnostics(runtime + function(*calls, START, END))
