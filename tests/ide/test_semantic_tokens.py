from ll_lsp.ide.semantic_tokens import tokens_in
from ll_lsp.model.document import Document
from tests.fixture import source


def coloured(text):
    """Each line's tokens, as `text/kind`."""
    lines = {}
    document = Document(source(text))
    for module in document.modules:
        for chunk in module.chunks:
            for start, end, kind in tokens_in(module, chunk):
                line = document.buffer.position(chunk, start).line
                lines.setdefault(line, []).append(f"{chunk.text[start:end]}/{kind}")
    return [" ".join(tokens) for tokens in lines.values()]


def test_names_are_coloured_by_what_they_are():
    assert coloured("""
        %0 = type { i8 }
        @table = internal global ptr @f ; "a comment
        define fastcc %0 @f(%0 %0, ptr byval(%T) %p) #0 {
        top:
          %v = phi i1 [ true, %top ], !dbg !1
          br label %later
        }
        %T = type opaque
    """) == [
        "%0/struct type/keyword i8/type",
        '@table/variable internal/modifier global/keyword ptr/type @f/function ; "a comment/comment',
        "define/keyword fastcc/modifier %0/struct @f/function %0/struct %0/parameter ptr/type byval/modifier %T/struct %p/parameter #0/decorator",
        "top/namespace",
        "%v/variable phi/keyword i1/type true/enumMember %top/namespace !dbg/macro !1/macro",
        "br/keyword label/type %later/namespace",
        "%T/struct type/keyword opaque/keyword",
    ]


def test_literals_and_fields():
    assert coloured("""
        @s = constant [2 x i8] c"a;"
        @d = global double -1.5e+10
        !0 = !DIBasicType(name: "int", ; why
           encoding: DW_ATE_signed)
        /* one
           two */
    """) == [
        '@s/variable constant/keyword 2/number x/keyword i8/type c"a;"/string',
        "@d/variable global/keyword double/type -1.5e+10/number",
        '!0/macro !DIBasicType/macro name/property "int"/string ; why/comment',
        "encoding/property DW_ATE_signed/enumMember",
        "/* one/comment",
        "   two *//comment",
    ]


def test_broken_text_is_coloured_and_an_open_string_ends_with_its_line():
    assert coloured("""
        @s = constant [2 x i8] c"a
        define i32 @f(i32 %a, i32
          %b = add i32 %a 1
    """) == [
        '@s/variable constant/keyword 2/number x/keyword i8/type c"a/string',
        "define/keyword i32/type @f/function i32/type %a/parameter i32/type",
        "%b/variable add/keyword i32/type %a/parameter 1/number",
    ]
