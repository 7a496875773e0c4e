import pytest

from ll_lsp.ide.markup import SourceLink
from tests.ide.support import URI, markdown_hover, plain_hover

DEBUG = """
    define void @f(ptr %p) !dbg !1 {
      %slot = alloca i32
        #dbg_declare(ptr %slot, !6, !DIExpression(), !4)
      call void @llvm.dbg.value(metadata ptr %p, metadata !7, metadata !DIExpression())
      %v = load i32, ptr %slot, !dbg !4
      ret void
    }
    !0 = !DIFile(filename: "my file.c", directory: "/src")
    !1 = distinct !DISubprogram(name: "outer", file: !0, line: 20)
    !2 = distinct !DISubprogram(name: "inner", file: !DIFile(filename: "/usr/a.h", directory: "/src"))
    !3 = distinct !DILexicalBlock(scope: !2)
    !4 = !DILocation(line: 3, column: 7, scope: !3, inlinedAt: !5)
    !5 = !DILocation(line: 22, column: 5, scope: !1)
    !6 = !DILocalVariable(name: "count", scope: !1, file: !0, line: 21, type: !8)
    !7 = !DILocalVariable(name: "data", scope: !1, type: !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !8))
    !8 = !DIBasicType(name: "int")
"""
CHAIN = "From a.h:3:7 in inner\n  inlined at my file.c:22:5 in outer"


@pytest.mark.parametrize("marked", ["!d<|>bg !4", "!dbg !<|>4"])
def test_location_with_its_inlining(marked):
    text = DEBUG.replace("!dbg !4", marked)
    assert plain_hover(text).startswith(CHAIN)
    assert "[a.h:3:7](file:///usr/a.h#L3,7)" in markdown_hover(text)
    assert "(file:///src/my%20file.c#L22,5)" in markdown_hover(text)


def test_a_value_shows_its_variable_and_origin():
    assert "Points to the source variable count of type int, declared at my file.c:21" in (
        plain_hover(DEBUG.replace("%slot =", "%<|>slot ="))
    )
    shown = plain_hover(DEBUG.replace("(ptr %p", "(ptr %<|>p"))
    assert "Holds the source variable data of type int *" in shown
    assert CHAIN in plain_hover(DEBUG.replace("%v", "%<|>v"))
    assert "From my file.c:20 in outer" in plain_hover(DEBUG.replace("@f", "@<|>f"))


def test_cycles_end():
    text = DEBUG.replace("scope: !1)", "scope: !1, inlinedAt: !4)").replace("%v", "%<|>v")
    assert plain_hover(text).count("inlined at") == 1
    assert "From a.h" not in plain_hover(text.replace("(scope: !2)", "(scope: !3)"))


@pytest.mark.parametrize(
    ("path", "uri"),
    [
        ("./a.c", "file:///project/a.c"),
        ("C:\\src/a.c", "file:///C%3A/src/a.c"),
        ("command:a.c", "file:///project/command%3Aa.c"),
        ("//share/a#b.c", "file:///share/a%23b.c"),
    ],
)
def test_a_source_link_is_always_to_a_local_file(path, uri):
    assert SourceLink(path, 1).uri(URI) == uri
