"""The outline, folding, selection, highlights, inlay hints and the call hierarchy."""

import pytest

from ll_lsp.ide import call_hierarchy, folding, highlights
from ll_lsp.ide.inlay_hints import hints
from ll_lsp.ide.selection import selections
from ll_lsp.ide.symbols import outline
from ll_lsp.model.document import Document
from ll_lsp.store.outline import key_of
from ll_lsp.syntax.buffer import Buffer, Position, Range
from tests.fixture import source
from tests.ide.support import cursor, places

MODULE = source("""
    ; one
    ; two
    %S = type { i8 }
    @c = constant i8 0
    define void @_Z1fv() {
    entry:
      br label %"the end"

    "the end":
      ret void
    }
    define void @short() { ret void }
    define void @unfinished(i32 %x
    body:
      ret void
    declare void @d()
    attributes #0 = { cold }
    !named = !{!0}

    !0 = !{}
    !1 = !DIFile(
      filename: "a", directory: "b")
    ; the end
""")


def test_outline():
    items = list(outline(Document(MODULE)))
    assert [(i.name, i.kind.name, i.extent.start.line, i.extent.end.line) for i in items] == [
        ("%S", "TYPE", 2, 2),
        ("@c", "CONSTANT", 3, 3),
        ("f", "FUNCTION", 4, 10),
        ("@short", "FUNCTION", 11, 11),
        ("@unfinished", "FUNCTION", 12, 14),
        ("@d", "FUNCTION", 15, 15),
        ("#0", "ATTRIBUTES", 16, 16),
        ("!named", "METADATA", 17, 17),
    ]
    blocks = [(block.name, block.extent.end.line) for block in items[2].children]
    assert blocks == [("entry", 6), ('"the end"', 9)]


def folds(text, limit=100):
    return [(f.kind.name, f.first, f.last) for f in folding.folds(Buffer(text), limit)]


def test_folding():
    assert folds(MODULE) == [
        ("COMMENT", 0, 1),
        ("FUNCTION", 4, 9),
        ("BLOCK", 5, 6),
        ("BLOCK", 8, 9),
        ("FUNCTION", 12, 14),
        ("BLOCK", 13, 14),
        ("RUN", 17, 21),
    ]
    assert folds(MODULE, limit=2) == [("FUNCTION", 4, 9), ("RUN", 17, 21)]


def test_a_long_run_of_metadata_is_one_fold():
    text = "".join(f"!{number} = !{{}}\n" for number in range(10_000))
    assert len(Buffer(text).chunks) > 1
    assert folds(text) == [("RUN", 0, 9_999)]


def test_selection_grows():
    body = "next:\n  store i8 0, ptr getelementptr (i8, ptr @g, i64 1)\n  ret void"
    text = f"define void @f() {{\n{body}\n}}"
    assert [span.text for span in selections(cursor(text.replace("@g", "@<|>g")))] == [
        "@g",
        "ptr @g",
        "getelementptr (i8, ptr @g, i64 1)",
        "ptr getelementptr (i8, ptr @g, i64 1)",
        "store i8 0, ptr getelementptr (i8, ptr @g, i64 1)",
        body,
        text,
    ]


def test_highlights_of_a_common_name_stay_near(monkeypatch):
    text = "".join(f"define void @f{n}() #0 {{ ret void }}\n" for n in range(9))
    at = cursor(text.replace("@f4() #", "@f4() #<|>"))
    assert len(highlights.highlights(at)) == 9
    monkeypatch.setattr(highlights, "_MAX_TEXT", 90)
    assert places(at, [found.span for found in highlights.highlights(at)]) == [
        "4:#0",
        "5:#0",
        "6:#0",
    ]


def with_hints(text, first=0, last=1000, hidden=()):
    document = Document(source(text))
    lines = document.buffer.text.split("\n")
    found = hints(document, Range(Position(first, 0), Position(last, 1000)), hidden)
    placed = [(document.buffer.range(hint.place).start, hint.label) for hint in found]
    for (line, column), label in sorted(placed, key=lambda pair: pair[0])[::-1]:
        lines[line] = f"{lines[line][:column]}«{label}»{lines[line][column:]}"
    return "\n".join(lines)


HINTED = source("""
    %S = type { i8, [4 x i32] }
    declare void @g(i32 %count, ptr %p, i8 %2, ...)
    define void @f(i32« %0», ptr %p) {
      «1: »%c«: i1» = icmp eq i32 %0, 0
      «%2 = »add i32 %0, 1
      %q = getelementptr %S, ptr %p, i64 1, i32 1, i32 %2« +24+4*%2 bytes»
      %r = getelementptr i16, ptr %p, i8 255« -2 bytes»
      %s = getelementptr i8, ptr %p, i64 3
      call void (i32, ptr, i8, ...) @g(«count: »i32 1, ptr %p, i8 0, i8 1)
      br label %3
      «3: »ret void
    }
""")
UNHINTED = "".join(part.rpartition("»")[2] for part in HINTED.split("«"))


def test_hints():
    assert with_hints(UNHINTED) == HINTED


@pytest.mark.parametrize(
    ("layout", "operands", "offset"),
    [
        ("p1:16:16", "ptr addrspace(1) %q, i32 65537", "+4"),
        ("p1:16:16", "ptr addrspace(1) %q, i16 8192", "-32768"),
        ("p1:64:64:64:16", "<2 x ptr addrspace(1)> %v, i32 65537", "+4"),
        ("p1:16:16", "ptr null, i32 65537", "+262148"),
        ("p1:128:128", f"ptr addrspace(1) %q, i128 {2**64}", f"+{2**66}"),
    ],
)
def test_a_byte_offset_wraps_to_the_index_width(layout, operands, offset):
    assert f"« {offset} bytes»" in with_hints(f"""
        target datalayout = "{layout}"
        define void @f(ptr addrspace(1) %q, <2 x ptr addrspace(1)> %v) {{
          %r = getelementptr i32, {operands}
          ret void
        }}
    """)


def test_hints_keep_to_their_range_and_their_switches():
    assert with_hints(UNHINTED, 4, 4).count("«") == 1
    shown = with_hints(UNHINTED, hidden={"implicitNumbers", "byteOffsets", "resultTypes"})
    assert shown == UNHINTED.replace("@g(i32 1", "@g(«count: »i32 1")


def test_no_number_is_guessed_after_a_broken_statement():
    assert "«3: »" not in with_hints(UNHINTED.replace("add i32 %0, 1", "add i32"))


def test_call_hierarchy():
    at = cursor("""
        @table = constant ptr @a
        define void @a() { ret void }
        define void @b() {
          <|>%p = load ptr, ptr @table
          call void %p()
          call void @a()
          call void @b()
          ret void
        }
    """)

    def shown(edges):
        return [(key_of(header), places(at, sites)) for header, sites in edges]

    (b,) = call_hierarchy.functions_at(at)
    assert shown(call_hierarchy.outgoing(at.module, b)) == [
        ("@a", ["5:%p", "6:@a"]),
        ("@b", ["7:@b"]),
    ]
    assert shown(call_hierarchy.incoming(at.module, at.module.lookup("@a"))) == [
        ("@b", ["5:%p", "6:@a"])
    ]
