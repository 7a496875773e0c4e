import pytest
from lsprotocol import types

from tests.server.samples import MISMATCH
from tests.server.session import BARE


async def ask(file, method, needle, occurrence=0, **more):
    params = types.METHOD_TO_TYPES[method][2](
        text_document=file.id, position=file.position(needle, occurrence), **more
    )
    return await file.session.request(method, params)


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
