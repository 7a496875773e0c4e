import random

import pytest
from lsprotocol import types

from tests.server.asking import ask, ask_about
from tests.server.samples import MISMATCH
from tests.server.session import BARE


async def test_hover_in_markdown(session):
    file = session.open(MISMATCH)
    hover = await ask(file, types.TEXT_DOCUMENT_HOVER, "@step", 1)
    assert hover.range == file.range("@step", 1)
    assert hover.contents.kind == types.MarkupKind.Markdown
    assert "`ccc` → `fastcc` **⚠ the conventions differ**" in hover.contents.value
    assert f"[line 6]({file.uri}#L6," in hover.contents.value


async def test_hover_in_plain_text(start):
    file = (await start(BARE)).open(MISMATCH)
    hover = await ask(file, types.TEXT_DOCUMENT_HOVER, "%p", 1)
    assert hover.contents.kind == types.MarkupKind.PlainText
    assert hover.contents.value.startswith("ptr %p, parameter 1 of @kernel on line 5")
    assert await ask(file, types.TEXT_DOCUMENT_HOVER, "\ndefine void") is None


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-32"])
async def test_navigation(start, encoding):
    file = (await start(encoding=encoding)).open(MISMATCH + "%S = type {}\n@g = external global %S")

    async def ranges(*arguments, **more):
        return [location.range for location in await ask(file, *arguments, **more)]

    assert await ranges(types.TEXT_DOCUMENT_DEFINITION, "call") == [file.range("@step")]
    assert await ranges(types.TEXT_DOCUMENT_DECLARATION, "@step", 1) == [file.range("@step")]
    assert await ranges(types.TEXT_DOCUMENT_TYPE_DEFINITION, "@g") == [file.range("%S")]
    assert await ranges(types.TEXT_DOCUMENT_IMPLEMENTATION, '%"😀é"', 1) == [file.range('%"é😀"')]
    uses = await ranges(
        types.TEXT_DOCUMENT_REFERENCES, '%"😀é"', context=types.ReferenceContext(False)
    )
    assert uses == [file.range('%"😀é"', 1)]


async def test_navigation_follows_edits(session):
    file = session.open(MISMATCH)
    file.replace("define internal", "; a new line\ndefine internal")
    file.replace('@step(ptr %"😀é")', "@step(ptr ")
    (location,) = await ask(file, types.TEXT_DOCUMENT_DEFINITION, "@step", 1)
    assert location.range == file.range("@step")


async def test_symbols_are_nested_only_for_a_client_that_can_show_that(start):
    text = "define void @f() {\nentry:\n  ret void\n}\n"
    nested = {"textDocument": {"documentSymbol": {"hierarchicalDocumentSymbolSupport": True}}}
    file = (await start(nested)).open(text)
    (symbol,) = await ask_about(file, types.TEXT_DOCUMENT_DOCUMENT_SYMBOL)
    assert (symbol.selection_range, file.text_at(symbol.range)) == (file.range("@f"), text.strip())
    assert symbol.children[0].selection_range == file.range("entry")
    flat = await ask_about((await start(BARE)).open(text), types.TEXT_DOCUMENT_DOCUMENT_SYMBOL)
    assert [(s.name, s.container_name) for s in flat] == [("@f", None), ("entry", "@f")]


async def test_highlights_selection_and_folding(session):
    file = session.open(MISMATCH)
    found = await ask(file, types.TEXT_DOCUMENT_DOCUMENT_HIGHLIGHT, "@step")
    assert [(highlight.range, highlight.kind) for highlight in found] == [
        (file.range("@step"), types.DocumentHighlightKind.Write),
        (file.range("@step", 1), types.DocumentHighlightKind.Read),
    ]
    positions = [file.position("%p", 1), file.position("\ndefine void")]
    inner, blank = await ask_about(file, types.TEXT_DOCUMENT_SELECTION_RANGE, positions=positions)
    assert [file.text_at(s.range) for s in (inner, inner.parent, blank)] == ["%p", "ptr %p", ""]
    folds = await ask_about(file, types.TEXT_DOCUMENT_FOLDING_RANGE)
    assert [(fold.start_line, fold.end_line) for fold in folds] == [(0, 1), (4, 6)]


async def test_inlay_hints_can_be_switched(session):
    file = session.open(MISMATCH)
    whole = types.Range(types.Position(0, 0), types.Position(100, 0))

    async def shown():
        hints = await ask_about(file, types.TEXT_DOCUMENT_INLAY_HINT, range=whole)
        return [(hint.label, hint.position) for hint in hints]

    parameter = ('"é😀":', file.position('ptr %"😀é"'))
    assert await shown() == [
        ("0:", file.position("ret")),
        ("0:", file.position('%"😀é"')),
        parameter,
    ]
    session.change_settings({"inlayHints": {"implicitNumbers": False, "parameterNames": True}})
    assert await shown() == [parameter]


async def test_lenses_count_callers(session):
    file = session.open(MISMATCH)
    lenses = await ask_about(file, types.TEXT_DOCUMENT_CODE_LENS)
    step, kernel = [await session.request(types.CODE_LENS_RESOLVE, lens) for lens in lenses]
    assert (step.command.title, kernel.command.title) == ("1 caller", "no callers")
    assert [call["range"]["start"]["line"] for call in step.command.arguments[2]] == [5]


async def test_dbg_leads_to_the_source(session):
    file = session.open("""
        define void @f() {
          ret void, !dbg !0
        }
        !0 = !DILocation(line: 2, column: 3, scope: !1)
        !1 = distinct !DISubprogram(file: !DIFile(filename: "a.c", directory: "."))
    """)
    assert not await ask(file, types.TEXT_DOCUMENT_DEFINITION, "!dbg")
    (session.folder / "a.c").write_text("void f() {\n  return;\n}\n")
    (found,) = await ask(file, types.TEXT_DOCUMENT_DEFINITION, "!dbg")
    assert (found.uri, found.range.start) == (
        (session.folder / "a.c").as_uri(),
        types.Position(1, 2),
    )
    (node,) = await ask(file, types.TEXT_DOCUMENT_DEFINITION, "!0")
    assert node.range == file.range("!0", 1)


async def test_every_request_anywhere_in_a_file_being_damaged(session):
    generator, file = random.Random(7), session.open(MISMATCH)
    methods = {
        types.TEXT_DOCUMENT_HOVER: {},
        types.TEXT_DOCUMENT_DEFINITION: {},
        types.TEXT_DOCUMENT_DECLARATION: {},
        types.TEXT_DOCUMENT_IMPLEMENTATION: {},
        types.TEXT_DOCUMENT_TYPE_DEFINITION: {},
        types.TEXT_DOCUMENT_DOCUMENT_HIGHLIGHT: {},
        types.TEXT_DOCUMENT_PREPARE_CALL_HIERARCHY: {},
        types.TEXT_DOCUMENT_REFERENCES: {"context": types.ReferenceContext(True)},
    }
    answered = set()
    for _ in range(12):
        for _ in range(3):
            position = types.Position(generator.randrange(9), generator.randrange(45))
            for method, fields in methods.items():
                if await ask_about(file, method, position=position, **fields):
                    answered.add(method)
        await ask_about(file, types.TEXT_DOCUMENT_DOCUMENT_SYMBOL)
        await ask_about(file, types.TEXT_DOCUMENT_FOLDING_RANGE)
        for lens in await ask_about(file, types.TEXT_DOCUMENT_CODE_LENS):
            assert (await session.request(types.CODE_LENS_RESOLVE, lens)).command.title
        file.replace(generator.choice(file.text), generator.choice(["", "\n", '"', "%", "("]))
    assert {types.TEXT_DOCUMENT_HOVER, types.TEXT_DOCUMENT_REFERENCES} <= answered
