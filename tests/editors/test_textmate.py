import json
import re
from pathlib import Path

import pytest

from tests.editors.editor import run
from tests.editors.samples import LAYOUT

pytestmark = pytest.mark.editor

COMMENT = "comment.line.semicolon"
DIRECTIVE = "keyword.control.directive"


@pytest.fixture
def scopes(program, vsix):
    """Building the .vsix installs the engine."""

    def tokenize(text):
        tokens = json.loads(run([program("node"), Path(__file__).with_name("tokenize.cjs"), text]))
        return [(token.strip(), scope.removesuffix(".llvm")) for token, scope in tokens]

    return tokenize


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            '%add.i = tail call fastcc noundef i32 @"a;b"(ptr null, double -1.5e+00, ptr @g) #0, !dbg !7',
            {
                "%add.i": "variable.other.local",
                "call": "keyword.control.instruction",
                "fastcc": "storage.modifier",
                "noundef": "storage.modifier",
                "i32": "support.type.primitive",
                '@"a;b"': "entity.name.function",
                "null": "constant.language",
                "-1.5e+00": "constant.numeric",
                "@g": "variable.other.constant.global",
                "#0": "entity.name.tag.attribute-group",
                "!dbg": "entity.name.tag.metadata",
            },
        ),
        (
            "add:\n  br label %add.next\n12: ; preds",
            {
                "add": "entity.name.label",
                "%add.next": "entity.name.label",
                "12": "entity.name.label",
            },
        ),
        (
            "!1 = distinct !DISubprogram(type: !2,\n  flags: DIFlagPrototyped)",
            {
                "distinct": "keyword.control",
                "!DISubprogram": "support.class.metadata",
                "type": "variable.other.property",
                "DIFlagPrototyped": "support.constant.debug-info",
            },
        ),
        (
            '@a = global [1 x i8] c"\\00 unclosed\nret void',
            {"\\00": "constant.character.escape", "ret": "keyword.control.instruction"},
        ),
        ("store i8 <badref>, ptr %p", {"<badref>": "invalid.illegal.placeholder"}),
        (
            "; RUN: opt < %s | FileCheck %s\n; REQUIRES: asserts\n;--- a.ll",
            {
                "RUN:": DIRECTIVE,
                "%s": "variable.other.substitution",
                "REQUIRES:": DIRECTIVE,
                "---": DIRECTIVE,
            },
        ),
        (
            "; GFX9-NEXT: [[SUM:%[0-9]+]] = add {{i32|i64}} [[A]]\n; gfx-COUNT-2: ret",
            {
                "GFX9-NEXT:": DIRECTIVE,
                "[[SUM": "variable.other.filecheck",
                ":%[0-9]+": "string.regexp.filecheck",
                "= add": COMMENT,
                "{{i32|i64}}": "string.regexp.filecheck",
                "gfx-COUNT-2:": DIRECTIVE,
            },
        ),
    ],
    ids=["call", "labels", "metadata", "strings", "placeholder", "lit", "filecheck"],
)
def test_scopes(scopes, text, expected):
    found = dict(scopes(text))
    assert {token: found.get(token) for token in expected} == expected


def test_prose_holds_no_directives(scopes):
    found = scopes("; TODO: add\n; Function Attrs: nounwind\n; ModuleID = 'a'\n; see the RUN: line")
    assert {scope for _, scope in found} == {COMMENT, "punctuation.definition.comment"}


@pytest.mark.parametrize("compiler", ["clang++-14", "clang++-22"])
def test_every_word_of_real_code_has_a_scope(scopes, tmp_path, compiler):
    source = tmp_path / "a.cpp"
    source.write_text("""
        struct S { virtual ~S(); float x[3]; };
        thread_local int n;
        template <class T> T f(S &s, T k) { try { return new S == &s; } catch (int) { return k; } }
        long g(S &s, int i) { __sync_fetch_and_add(&n, 1); return f(s, s.x[i] * 2.5); }""")
    compiled = run([compiler, "-O1", "-S", "-emit-llvm", "-o", "-", source])
    plain = [token for token, scope in scopes(compiled + LAYOUT) if scope == "source"]
    assert set(re.findall(r"\w+", " ".join(plain))) == set()
