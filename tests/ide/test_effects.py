import pytest

from ll_lsp.edit import printing
from ll_lsp.ide.actions.instructions import actions
from ll_lsp.model.document import Document
from ll_lsp.syntax.buffer import Position, Range
from tests.compilers import clang
from tests.fixture import source, with_cursor
from tests.ide.support import plain_hover
from tests.llvm_tools import llvm_as


def offered(text):
    text, position = with_cursor(text)
    document = Document(text)
    return document, list(actions(document, Range(position, position)))


def applied(document, action):
    return printing.applied(document, action.edits())


def apply_action(text, title):
    document, found = offered(text)
    return applied(document, next(action for action in found if action.title.startswith(title)))


def titles(text):
    return [action.title for action in offered(text)[1]]


def sinking(candidate, other=""):
    return f"""
        @g = global i32 0
        declare i32 @peek(ptr) nounwind memory(argmem: read)
        declare void @copy(ptr readonly, ptr writeonly) memory(argmem: readwrite)
        define i32 @f(i1 %c, ptr %p) {{
          %x = alloca i32
          <|>%v = {candidate}
          {other}
          br i1 %c, label %use, label %skip
        use:
          ret i32 %v
        skip:
          ret i32 0
        }}
    """


@pytest.mark.parametrize(
    ("candidate", "other", "expected"),
    [
        ("load i32, ptr @g", "store i32 0, ptr %x", "Reads @g.\n\nCan sink into %use."),
        ("load i32, ptr @g", "store i32 0, ptr %p", "the store may write what it reads, on line 7"),
        ("load i32, ptr @g", "fence seq_cst", "the fence may write what it reads"),
        ("load i32, ptr %x", "call void @llvm.lifetime.end.p0(ptr %x)", "may write what it reads"),
        ("load volatile i32, ptr @g", "", "it is volatile"),
        ("call i32 @peek(ptr @g)", "", "Nothing else blocks it, and opt minds this only from LLVM 15."),
        ("call i32 @peek(ptr @g) willreturn", "", "May read @g.\n\nCan sink into %use."),
    ],
)  # fmt: skip
def test_hover_on_a_value(candidate, other, expected):
    assert expected in plain_hover(sinking(candidate, other))


def test_hover_on_a_call_applies_parameter_attributes():
    text = sinking("add i32 1, 1", "call void @copy(ptr @g, ptr %x)").replace("<|>", "")
    assert "May read @g; may write %x." in plain_hover(text.replace("call void", "<|>call void"))


@pytest.mark.parametrize(
    ("call", "declaration", "expected"),
    [
        ("@llvm.smax.i32(i32 1, i32 2)", "@llvm.smax.i32(i32, i32)", "Touches no memory.\n\nCan sink"),
        ("@llvm.vp.reduce.nonsense()", "@llvm.vp.reduce.nonsense()", "May read and write globals"),
        ("@llvm.get.rounding()", "@llvm.get.rounding()", "state outside the module."),
    ],
)  # fmt: skip
def test_an_intrinsic_needs_no_declaration(call, declaration, expected):
    text = sinking(f"call i32 {call}")
    assert expected in plain_hover(text)
    assert plain_hover(text) == plain_hover(f"{text}    declare i32 {declaration}")


def test_hover_sets_a_body_beside_its_promise():
    text = plain_hover("""
        @g = global i32 0
        define void @<|>f(ptr %p) memory(argmem: read) {
          %x = alloca i32
          %v = load i32, ptr %p
          store i32 %v, ptr %x
          store i32 %v, ptr @g
          ret void
        }
    """)
    assert "Declares: May read its arguments' memory.\n  Its body: Reads %p; writes @g." in text


def test_hover_shows_live_ranges():
    assert "Alive:\n  from line 3 to line 6 or line 9" in plain_hover("""
        define void @f(i1 %c) {
          <|>%x = alloca i32
          call void @llvm.lifetime.start.p0(ptr %x)
          br i1 %c, label %a, label %b
        a:
          call void @llvm.lifetime.end.p0(ptr %x)
          ret void
        b:
          call void @llvm.lifetime.end.p0(ptr %x)
          ret void
        }
    """)


def test_sinking_a_numbered_value_below_phis():
    assert apply_action(
        """
        define i32 @f(i32 %0) {
          <|>%2 = add i32 %0, 1
          br label %3
        3:
          %4 = phi i32 [ 0, %1 ]
          %5 = add i32 %2, %4
          ret i32 %5
        }
        """,
        "Sink into %3",
    ) == source("""
        define i32 @f(i32 %0) {
          br label %2
        2:
          %3 = phi i32 [ 0, %1 ]
          %sunk2 = add i32 %0, 1
          %4 = add i32 %sunk2, %3
          ret i32 %4
        }
        """)


def test_nothing_is_offered_for_a_blocked_value_that_is_used():
    assert titles(sinking("load i32, ptr @g", "store i32 0, ptr @g")) == []


def test_delete_takes_markers_casts_and_debug_calls():
    declarations = """
        declare void @llvm.lifetime.start.p0i8(i64, i8*)
        declare void @llvm.dbg.declare(metadata, metadata, metadata)
    """.rstrip(" ")
    before = """\
        define i32 @f() {
          <|>%1 = alloca i32
          %2 = bitcast i32* %1 to i8*
          call void @llvm.lifetime.start.p0i8(i64 4, i8* %2) ; stays
          call void @llvm.dbg.declare(metadata i32* %1, metadata !{}, metadata !DIExpression())
          %3 = add i32 1, 2
          ret i32 %3
        }
    """
    after = """\
        define i32 @f() {
          ; stays
          %1 = add i32 1, 2
          ret i32 %1
        }
    """
    assert apply_action(declarations + before, "Delete") == source(declarations + after)


@pytest.mark.parametrize("release", [14, 22])
def test_every_action_on_compiled_code_leaves_it_valid(release):
    document = Document(clang("relay.c", "-O1", "-g", release=release))
    count = 0
    for line in range(document.buffer.line_count):
        for action in actions(document, Range(Position(line, 2), Position(line, 2))):
            assert llvm_as(applied(document, action), release) == (True, ""), (line, action.title)
            count += 1
    assert count > 10


def test_a_threads_own_address_stays_before_a_suspension():
    address = "call ptr @llvm.threadlocal.address.p0(ptr @g)"
    text = sinking(address, "%s = call i8 @llvm.coro.suspend(token none, i1 false)")
    text = text.replace("= global", "= thread_local global")
    text = text.replace("ret i32 %v", "%w = load i32, ptr %v\nret i32 %w")
    assert "the coroutine may resume on another thread" in plain_hover(text)
