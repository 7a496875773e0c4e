"""RUN lines are read as lit reads them."""

import pytest
from lit.ShUtil import ShParser

from ll_lsp.lit import lit_test
from ll_lsp.lit.passes import pass_pipelines
from ll_lsp.syntax import Buffer
from tests.fixture import source


def read(text):
    return lit_test(Buffer(source(text)))


def words(text):
    return [[w.text for w in (c.program, *c.arguments)] for c in read(text).commands]


@pytest.mark.parametrize(
    "line",
    [
        "opt < %s -passes='function(a,b<c;d>)' -S 2>&1|FileCheck %s",
        r"""sed -e "s,\"a\",\b,g" 's/ | /x/'y\ z %s >%t""",
        "opt -passes=loop(licm),gvn %s 2> %t.err -o '' | grep \"\"",
    ],
)
def test_words_are_those_of_lits_shell(line):
    assert words(f"; RUN: {line}") == [command.args for command in ShParser(line).parse().commands]


def test_continuations_and_wrappers():
    test = read("""
        ; RUN: env A=1 not --crash opt-22 \\
        ; a comment between
        ; RUN:   -S < %s > %t && not not FileCheck %s <%t
        ; END.
        ; RUN: ignored
    """)
    (line,) = test.run_lines
    (opt,), (check,) = line.pipelines
    assert [span.text[:8] for span in line.lines] == ["RUN: env", "RUN:   -"]
    assert (opt.tool, opt.is_negated, opt.reads_test, opt.stdout.text) == ("opt", True, True, "%t")
    assert not check.is_negated
    assert test.runs[0].producers == (opt,)


def test_a_prefix_is_traced_to_its_definition():
    test = read("""
        ; DEFINE: %{prefix} = A
        ; DEFINE: %{check} = FileCheck %s \\
        ; DEFINE:   --check-prefixes='CHECK,%{prefix}'
        ; RUN: opt %s | %{check}
        ; REDEFINE: %{prefix} = B
        ; RUN: opt %s | %{check}
    """)
    assert [run.prefixes for run in test.runs] == [("CHECK", "A"), ("CHECK", "B")]
    assert [each.span.text for run in test.runs for each in run.named] == [
        "CHECK",
        "A",
        "CHECK",
        "B",
    ]
    assert test.is_understood


def test_a_definition_that_uses_itself_ends():
    assert not read("; DEFINE: %{a} = %{a} %{a} %{a} %{a}\n; RUN: %{a}").is_understood


def test_every_case_of_a_condition():
    line = "; RUN: a %if x %{ b %if y %{ c %} %} %else %{ d %} e"
    assert words(line) == [list("abce"), list("abe"), list("ade")]


@pytest.mark.parametrize(
    "flags",
    [
        "-check-prefix A --check-prefix=B %s",
        "%s --check-prefixes A,B -D X=1",
        '--input-file %t %s -check-prefixes="A,B" --implicit-check-not %foo',
    ],
)
def test_spellings_of_the_prefix_flags(flags):
    test = read(f"; RUN: FileCheck {flags}")
    assert (test.prefixes, test.is_understood, test.runs[0].check_file) == (("A", "B"), True, "%s")


@pytest.mark.parametrize(
    ("line", "is_understood"),
    [
        ("%llc_dwarf %s | FileCheck %s -DP=%path", True),
        ("%lli %s", True),
        ("opt %s | FileCheck %s %flags", False),
        ("opt %s | FileCheck %s --check-prefix=CHECK-%os", False),
        ("opt %s | %FileCheck %s", False),
        ("%check_it %s", False),
        ("sh -c 'opt %s | FileCheck %s'", False),
    ],
)
def test_a_substitution_may_hide_flags(line, is_understood):
    assert read(f"; RUN: {line}").is_understood == is_understood


def test_directives_are_those_that_filecheck_finds():
    test = read("""
        ; RUN: split-file %s %t
        ; RUN: FileCheck %s --check-prefixes=A,A-B -DX=1 -D#%x,N=2
        ; RUN: FileCheck %t/part --comment-prefixes=OFF
        ; A: one A: still one
        ; see A-B-COUNT-2{LITERAL}:   [[two]]\t
        ; XA: no, A-NXT: no, COM: A: no
        ; CHECK: outside
        ;--- part
        COM: CHECK-NOT: three
        OFF: CHECK: no
    """)
    first, second = test.runs
    assert [(d.prefix, d.suffix, d.pattern.text, list(d.blocks)) for d in test.readers] == [
        ("A", "", "one A: still one", []),
        ("A-B", "-COUNT", "[[two]]", []),
        ("CHECK", "-NOT", "three", []),
    ]
    assert list(test.readers.values()) == [[first], [first], [second]]
    assert [(name.text, numeric) for name, numeric in first.variables] == [
        ("X", False),
        ("N", True),
    ]


def test_pass_pipelines():
    test = read("""
        ; RUN: opt -passes='sroa,loop(licm)' %s | opt -p gvn | llc -O3
        ; RUN: opt -O2 --passes gvn %s
        ; RUN: opt -passes=%mine %s
    """)
    assert pass_pipelines(test) == ["sroa,loop(licm)", "gvn", "default<O2>"]
