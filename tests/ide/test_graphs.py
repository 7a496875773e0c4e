import random

import pytest

from ll_lsp.ide.cursor import cursor_at
from ll_lsp.ide.graphs import Kind, graph_at
from ll_lsp.ide.graphs.notations import dot, mermaid
from ll_lsp.model.document import Document
from ll_lsp.syntax.buffer import Position
from ll_lsp.workspace import checker
from tests.graph_samples import HTML, LOOP, many_blocks


def graph_of(text, needle, kind=Kind.CONTROL_FLOW, abridged=True, **options):
    *lines, last = text[: text.index(needle)].split("\n")
    document = Document(text)
    cursor = cursor_at(document, Position(len(lines), len(last)))
    return graph_at(cursor, kind, checker.check(document), abridged=abridged, **options)


def arrows(graph, row=0):
    names = [node.rows[row].text for node in graph.nodes]
    return [
        f"{names[edge.source]} {'~' if edge.back else '-'}{edge.label}> {names[edge.target]}"
        for edge in graph.edges
    ]


def faulty(graph):
    return [row.text for node in graph.nodes for row in node.rows if row.faults]


def test_blocks_edges_and_faults():
    graph, loop = graph_of(LOOP, "%next ="), f'%"{HTML}"'
    assert arrows(graph) == [f"%entry -> {loop}", f"{loop} ~true> {loop}", f"{loop} -false> %exit"]
    assert faulty(graph) == ["ret i32 %missing"]
    assert graph_of(LOOP, "declare") is None


def test_every_terminator_labels_its_edges():
    text = """
        declare void @g()
        define void @f(i8 %x) personality ptr @g {
          switch i8 %x, label %a [ ; the cases
            i8 1, label %b
            i8 -2, label %b
          ], !annotation !0
        a:
          invoke void @g() to label %b unwind label %clean
        b:
          callbr void asm "", "!i"() to label %end [label %a]
        clean:
          %c = cleanuppad within none []
          cleanupret from %c unwind label %dispatch
        dispatch:
          %s = catchswitch within none [label %handler] unwind to caller
        handler:
          %h = catchpad within %s []
          catchret from %h to label %end
        end:
          ret void, !annotation !0
        dead:
          br label %end
        }
        !0 = !{!"note"}"""
    graph = graph_of(text, "switch")
    assert arrows(graph) == [
        *("%0 -default> %a", "%0 -1, -2> %b", "%a -normal> %b", "%a -unwind> %clean"),
        *("%b -normal> %end", "%b ~indirect> %a", "%clean -unwind> %dispatch"),
        *("%dispatch -catch> %handler", "%handler -> %end", "%dead -> %end"),
    ]
    assert [node.rows[0].text for node in graph.nodes if node.faint] == ["%dead"]
    assert graph.nodes[0].rows[1].text == "switch i8 %x, label %a […]"
    assert graph.nodes[-2].rows[1].text == "ret void"


def test_a_missing_target_leaves_the_other_edge_and_fades_nothing():
    graph = graph_of(
        "define void @f(i1 %c) {\n  br i1 %c, label %tpyo, label %b\n"
        "typo:\n  ret void\nb:\n  ret void\n}",
        "br",
    )
    assert arrows(graph) == ["%0 -false> %b"]
    assert faulty(graph) == ["br i1 %c, label %tpyo, label %b"]
    assert not any(node.faint for node in graph.nodes)


def test_a_long_block_keeps_its_ends_and_its_faults():
    lines = [f"  store i32 {'%gone' if n == 50 else n}, ptr %p\n" for n in range(100)]
    text = f"define void @f(ptr %p) {{\n{''.join(lines)}  ret void\n}}"
    [node] = graph_of(text, "ret").nodes
    assert [row.text for row in node.rows[29:34]] == [
        *("store i32 28, ptr %p", "… 21 more", "store i32 %gone, ptr %p"),
        *("… 40 more", "store i32 91, ptr %p"),
    ]
    assert "store i32 40," in node.rows[30].hidden
    assert len(graph_of(text, "ret", abridged=False).nodes[0].rows) == 102


def test_a_huge_function_is_shown_around_the_cursor():
    graph = graph_of(many_blocks(400), "%v80 =")
    assert graph.note == "Blocks 301 to 600 of 1,602."
    assert "%latch80 ~true> %head80" in arrows(graph)
    assert len(graph_of(many_blocks(400), "%v80 =", abridged=False).nodes) == 1602


CALLS = """
    @table = global i8 0
    declare void @leaf()
    define fastcc void @middle() {
      call void @leaf()
      call void @leaf()
      call fastcc void @middle()
      ret void
    }
    define void @_Z3topv() {
      call void @middle()
      call void @sibling()
      ret void
    }
    declare void @sibling()"""


def test_calls_around_a_function_and_in_the_module():
    graph = graph_of(CALLS, "call void @leaf", Kind.CALLS)
    around = ["@middle -2 calls> @leaf", "@middle ~> @middle", "top -> @middle"]
    assert arrows(graph) == around
    assert [bool(edge.faults) for edge in graph.edges] == [False, False, True]
    assert [node.faint for node in graph.nodes] == [True, False, False]
    assert arrows(graph_of(CALLS, "@table", Kind.CALLS)) == [*around, "top -> @sibling"]


def test_loops_nest_and_a_cycle_with_two_ways_in_is_none():
    text = """
        define void @f(i1 %c) {
          br label %outer
        outer:
          br label %inner
        inner:
          br i1 %c, label %inner, label %latch
        latch:
          br i1 %c, label %outer, label %fork
        fork:
          br i1 %c, label %left, label %right
        left:
          br label %right
        right:
          br label %left
        }"""
    assert graph_of(text, "br").loops == (([1, 2, 3], 1), ([2], 2))
    assert graph_of(many_blocks(400), "%v80 =").loops[0] == ([0], 1)  # The latch of a cut loop.


def test_an_instruction_has_colours_and_keeps_its_names_in_sight():
    attributes = "noundef nonnull align 8 dereferenceable(72)"
    call = f"%r = call {attributes} ptr @_ZNSt3mapIiiEixEOi(ptr {attributes} %p, i32 7)"
    text = f"define void @_ZN1a1fEPv(ptr %p) {{\n  {call}\n  ret void\n}}\n"
    graph = graph_of(text + "declare ptr @_ZNSt3mapIiiEixEOi(ptr, i32)", "%r")
    row = graph.nodes[0].rows[1]
    assert graph.title == "Control flow of a::f"
    assert (row.text, row.detail) == ("%r = call … ptr map<…>::operator[](ptr … %p, i32 7)", call)
    assert "".join(text for text, _ in row.tokens) == row.text
    kinds = dict(row.tokens)
    assert [kinds[word] for word in ("%r", "call", "map<…>::operator[]", "%p", "7")] == [
        *("variable", "keyword", "function", "parameter", "number")
    ]


def test_both_traces_point_the_way_the_value_moves():
    forward = arrows(graph_of(LOOP, "%next =", Kind.FORWARD_TRACE), row=-1)
    assert "%next = add i32 %i, 1 -argument> call void @relay(i32 %next)" in forward
    assert "call void @sink(i32 %value) -> passed to @sink" in forward
    backward = arrows(graph_of(LOOP, "%value", Kind.BACKWARD_TRACE), row=-1)
    assert any(
        arrow.startswith("call void @relay") and "> define internal void @relay" in arrow
        for arrow in backward
    )
    assert graph_of(LOOP, "ret void", Kind.FORWARD_TRACE) is None


def test_names_stay_text():
    graph = graph_of('define void @f() {\n"<b>\\22]\\5CN&lt;`$$\u202e":\n  ret void\n}', "ret")
    assert r'n0 [label="%\"<b>\\22]\\5CN&amp;lt;`$$' + '\ufffd\\"\\l"' in dot(graph)
    assert (
        'n0["#37;#34;#60;b#62;#92;22#93;#92;5CN#38;lt#59;#96;#36;#36;\ufffd#34;<br>  ret void"]'
    ) in mermaid(graph)


@pytest.mark.parametrize("kind", Kind)
def test_half_typed_text_gives_a_sound_graph(kind):
    chance, drawn = random.Random(1), 0
    for _ in range(150):
        text = chance.choice([LOOP, CALLS, many_blocks(2)])
        at = chance.randrange(len(text))
        document = Document(text[:at] + text[at + chance.choice([1, 5, 40, 999]) :])
        line = chance.randrange(document.buffer.line_count)
        cursor = cursor_at(document, Position(line, chance.randrange(30)))
        if graph := graph_at(cursor, kind, checker.check(document), abridged=True):
            drawn += 1
            assert all(0 <= end < len(graph.nodes) for edge in graph.edges for end in edge[:2])
            assert all(node.extent.start <= node.extent.end for node in graph.nodes)
            assert dot(graph).count(" -> n") == len(graph.edges)
    assert drawn > 20
