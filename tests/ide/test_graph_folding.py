"""What a call graph shows and what it folds."""

import pytest

from ll_lsp.ide.graphs import Kind, folding
from tests.graph_samples import SORTING, calling
from tests.ide.test_graphs import arrows, graph_of

LAMBDA = "main::$_0::operator()"


def calls(text, needle=None, **options):
    return graph_of(text, needle or "define", Kind.CALLS, whole=needle is None, **options)


def boxes(graph):
    return [" ".join(row.text for row in node.rows) for node in graph.nodes]


def test_library_code_is_folded_but_not_what_it_calls_back():
    graph = calls(SORTING)
    assert boxes(graph) == ["@main", LAMBDA, "@puts", "std::sort + 4 more"]
    assert arrows(graph) == ["@main -> std::sort", "@main -> @puts", f"std::sort -> {LAMBDA}"]
    assert graph.note == "3 of 8 functions. 5 more are folded as library code."
    assert "std::swap" in graph.nodes[-1].rows[0].hidden
    everything = calls(SORTING, abridged=False)
    assert (len(everything.nodes), everything.note) == (8, "")


def test_opening_folds_ends_with_the_whole_graph():
    graph, unfolded = calls(SORTING), []
    for _ in range(3):
        unfolded += [name for node in graph.nodes for name in node.unfolds]
        graph = calls(SORTING, unfolded=unfolded)
    assert graph == calls(SORTING, abridged=False)


def test_callers_are_found_through_library_code():
    graph = calls(SORTING, '@"_ZZ4mainENK3$_0clEv"() {')
    assert boxes(graph) == ["@main", LAMBDA, "std::sort + 1 more"]
    assert arrows(graph) == ["@main -> std::sort", f"std::sort -> {LAMBDA}"]


@pytest.mark.parametrize("needle", [None, "define"])
def test_a_mismatched_call_in_library_code_is_not_folded(needle):
    graph = calls(
        SORTING.replace('call void @"_ZSt4swapv', 'call fastcc void @"_ZSt4swapv'), needle
    )
    faulty = [arrow for arrow, edge in zip(arrows(graph), graph.edges, strict=True) if edge.faults]
    assert faulty == ["std::heap -> std::swap"]


def test_folds_that_begin_alike_have_different_names():
    library = {"_ZSt1av": ["_ZSt1bv", "_ZSt1cv"], "_ZSt1bv": [], "_ZSt1cv": [], "_ZSt1dv": []}
    graph = calls(
        calling({"f": ["_ZSt1av", "_ZSt1dv"], "g": ["_ZSt1av"], "h": ["_ZSt1av"]} | library)
    )
    assert boxes(graph)[3:] == ["std::a + 3 more", "std::a for @g + 2 more"]


def test_only_its_own_crate_is_a_rust_modules_own():
    def rust(*path):
        return f"_ZN{''.join(f'{len(step)}{step}' for step in path)}17h0123456789abcdefE"

    display = rust("_$LT$shop..Item$u20$as$u20$core..fmt..Display$GT$", "fmt")
    vector = rust("_$LT$alloc..vec..Vec$LT$shop..Item$GT$$u20$as$u20$core..Drop$GT$", "drop")
    text = calling(
        {rust("shop", "main"): [rust("serde", "read")], rust("serde", "read"): [vector]}
        | {vector: [], display: []},
        "internal",
    )
    graph = calls(f'source_filename = "shop.1f-cgu.0"\n{text}')
    assert boxes(graph) == ["shop::main", "Item::fmt", "serde::read + 1 more"]


def test_what_nothing_calls_is_counted_and_a_library_itself_is_not_folded():
    library = {"_ZSt1av": ["_ZSt1bv"], "_ZSt1bv": []}
    assert boxes(calls(calling({"f": []} | library)))[1] == "Other library code + 2 functions"
    assert boxes(calls(calling(library))) == ["std::a", "std::b"]


def test_a_large_graph_keeps_the_nearest_and_says_so():
    text = calling({f"f{n}": [f"f{(n + 1) % 200}"] for n in range(200)})
    graph = calls(text, '@"f100"() {')
    assert boxes(graph) == [*(f"@f{n}" for n in range(71, 131)), "More functions"]
    assert graph.note == "60 of 200 functions. Others do not fit, and calls to them are not drawn."
    more = calls(text, '@"f100"() {', unfolded=graph.nodes[-1].unfolds)
    assert more.note.startswith("90 of 200 functions.")
    assert boxes(calls(text))[-2:] == ["@f59", "140 more"]


def test_bodies_come_before_declarations_when_there_is_no_room_for_both():
    text = calling({"main": [*(f"libc{n}" for n in range(70)), "helper"], "helper": []})
    assert boxes(calls(text))[:2] == ["@main", "@helper"]
    assert boxes(calls(text))[-1] == "12 more"


def test_rusts_library_names_are_anyones_in_cxx():
    text = calling({"main": ["_ZN4core1aEv"], "_ZN4core1aEv": ["_ZN5alloc1bEv"]})
    assert boxes(calls(text)) == ["@main", "core::a", "alloc::b"]


def test_it_says_when_it_gives_up_following_library_code(monkeypatch):
    monkeypatch.setattr(folding, "_MAX_BODIES", 2)
    graph = calls(SORTING)
    assert LAMBDA in boxes(graph)
    assert graph.note.endswith("too much of it to follow every call.")
