import pytest

from ll_lsp.model.document import Document
from ll_lsp.syntax.buffer import Position, Range
from ll_lsp.workspace import checker
from tests.fixture import check_code, check_diagnostics, check_fix, codes, findings, source

PRELUDE = """
@g = global ptr null
@table = constant i32 1
declare void @unknown()
declare void @__cxa_throw(ptr, ptr, ptr)
define void @bump() { store ptr null, ptr @g ret void }
define void @nested() { call void @bump() ret void }
define void @zero(ptr %p) { store i32 0, ptr %p ret void }
define void @maybe(i1 %c) { br i1 %c, label %a, label %b a: store ptr null, ptr @g ret void b: ret void }
define weak void @replaceable() { store ptr null, ptr @g ret void }
define void @again() { call void @again() ret void }
"""


@pytest.mark.parametrize(
    "function",
    [
        "void @f() memory(none) { %v = load ptr, ptr @g ret void }",
        "void @f(ptr %p) memory(read) { store i32 0, ptr %p ret void }",
        "void @f(ptr %p) memory(readwrite, argmem: none) { store i32 0, ptr %p ret void }",
        "void @f(ptr readonly %p) { store i32 0, ptr %p ret void }",
        "void @f(ptr readonly %p) { %s = alloca ptr store ptr %p, ptr %s %q = load ptr, ptr %s store i32 0, ptr %q ret void }",
        "i32 @f(ptr writeonly %p) { %v = load i32, ptr %p ret i32 %v }",
        "void @f(ptr captures(none) %p) { store ptr %p, ptr @g ret void }",
        "ptr @f(ptr captures(none) %p) { ret ptr %p }",
        "void @f() noreturn { ret void }",
        "void @f() nounwind { call void @__cxa_throw(ptr null, ptr null, ptr null) unreachable }",
        "void @f() nounwind personality ptr @unknown { invoke void @unknown() to label %a unwind label %b a: ret void b: %e = landingpad i32 cleanup resume i32 %e }",
        "nonnull ptr @f() { ret ptr null }",
        "noundef i32 @f() { ret i32 undef }",
        "void @f() memory(none) { call void @nested() ret void }",
        "void @f(ptr %p) memory(argmem: read) { call void @zero(ptr %p) ret void }",
        "void @f() { call void @nested() memory(read) ret void }",
        "void @f(ptr %p) { call void @zero(ptr readonly %p) ret void }",
        "void @f() { call void @bump() noreturn unreachable }",
    ],
)
def test_broken(function):
    check_code(f"{PRELUDE}define {function}", "broken-promise")


@pytest.mark.parametrize(
    "function",
    [
        "i32 @f() memory(none) { %v = load i32, ptr @table ret i32 %v }",
        "void @f() memory(none) { %x = alloca i32 call void @zero(ptr %x) ret void }",
        "void @f(ptr byval(i32) %p) memory(none) { store i32 0, ptr %p ret void }",
        "i32 @f(ptr writeonly %p) { store i32 0, ptr %p %v = load i32, ptr %p ret i32 %v }",
        "ptr @f(ptr captures(ret: address, provenance) %p) { ret ptr %p }",
        "void @f(ptr captures(none) %p) { %s = alloca ptr store ptr %p, ptr %s ret void }",
        "void @f(ptr captures(none) %p) { store ptr %p, ptr @g store ptr null, ptr @g ret void }",
        "void @f() nounwind { call void @unknown() ret void }",
        "void @f() memory(none) { call void @unknown() ret void }",
        "void @f() memory(none) { call void @maybe(i1 false) ret void }",
        "void @f() memory(none) { call void @replaceable() call void @again() ret void }",
        "void @f() { call void @maybe(i1 false) memory(none) ret void }",
    ],
)
def test_kept_or_not_certainly_broken(function):
    check_diagnostics(f"{PRELUDE}define {function}")


def test_a_call_to_an_unknown_runtime_gets_a_hint():
    text = PRELUDE + "define void @f() memory(none) { call void @unknown() ret void }"
    assert codes(text, hints=True) == ["broken-promise"]


def test_a_shared_group_is_left_to_the_others():
    check_fix(
        """
        @events = global i64 0
        define void @reset(ptr %p) #0 {
          <|>store i64 1, ptr @events
          ret void
        }
        declare void @untouched(ptr) #0
        attributes #0 = { nounwind memory(argmem: write) }
        """,
        """
        @events = global i64 0
        define void @reset(ptr %p) #1 {
          store i64 1, ptr @events
          ret void
        }
        declare void @untouched(ptr) #0
        attributes #0 = { nounwind memory(argmem: write) }
        attributes #1 = { nounwind memory(write, inaccessiblemem: none) }
        """,
    )


def test_only_the_broken_older_attribute_goes():
    text = """
        define void @f(i32* %p) #0 {
          <|>store i32 1, i32* %p
          ret void
        }
        attributes #0 = { argmemonly readonly }
    """
    check_fix(text, text.replace("<|>", "").replace(" readonly", ""), release=14)


def test_a_callees_edit_reaches_the_caller():
    text = source("""
        @g = global i32 0
        define void @callee() {
          ret void
        }
        define void @caller() memory(none) {
          call void @callee()
          ret void
        }
    """)
    document = Document(text)
    assert checker.check(document) == []
    document.edit(Range(Position(2, 0), Position(2, 0)), "  store i32 1, ptr @g\n")
    messages = [d.message for d in checker.check(document)]
    assert messages == [d.message for d in findings(document.buffer.text)] != []


TAGS = """
!0 = !{!2, !2, i64 0, i64 1}
!1 = !{!2, !2, i64 0}
!2 = !{!"int", !3, i64 0}
!3 = !{!"root"}
"""


@pytest.mark.parametrize(
    ("triple", "pointer", "attachment", "is_immutable"),
    [
        ("amdgcn-amd-amdhsa", "ptr addrspace(4) %p", "", True),
        ("amdgcn-amd-amdhsa", "ptr addrspace(4) @filled", "", True),
        ("nvptx64-nvidia-cuda", "ptr addrspace(4) %p", "", True),
        ("spir64", "ptr addrspace(4) %p", "", False),
        ("spir64", "ptr addrspace(4) %p", ", !tbaa !0", True),
        ("spir64", "ptr addrspace(4) %p", ", !tbaa !1", False),
        ("spir64", "ptr addrspace(4) %p", ", !invariant.load !{}", True),
    ],
)
def test_reading_what_never_changes_is_no_effect(triple, pointer, attachment, is_immutable):
    text = f"""
        target triple = "{triple}"
        @filled = addrspace(4) externally_initialized global i32 0
        define i32 @f(ptr addrspace(4) %p) memory(none) {{
          %v = load i32, {pointer}{attachment}
          ret i32 %v
        }}
    """
    assert codes(text + TAGS) == ([] if is_immutable else ["broken-promise"])


def test_a_callee_may_read_constant_memory_through_a_flat_pointer():
    check_diagnostics("""
        target triple = "amdgcn-amd-amdhsa"
        define i32 @get(ptr %p) memory(argmem: read) {
          %v = load i32, ptr %p
          ret i32 %v
        }
        define i32 @f(ptr addrspace(4) %p) memory(none) {
          %flat = addrspacecast ptr addrspace(4) %p to ptr
          %v = call i32 @get(ptr %flat)
          ret i32 %v
        }
    """)
