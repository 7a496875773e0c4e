import asyncio

import pytest
from lsprotocol import types

from tests.server.asking import ask
from tests.server.session import PATIENCE, PULL

MAIN = "declare void @_Z4stepi(i32)\ndefine void @main() {\n  call void @_Z4stepi(i32 1)\n  ret void\n}\n"
LIBRARY = '; é\r\ndefine fastcc "😀" void @_Z4stepi(i32 %count) {\r\n  ret void\r\n}\r\n'


def write(folder, name, text):
    (folder / name).parent.mkdir(exist_ok=True)
    (folder / name).write_bytes(text.encode())


def places(locations):
    return [
        (at.uri.rpartition("/")[2], at.range.start.line, at.range.start.character)
        for at in locations
    ]


async def symbols(session, query):
    return await session.request(types.WORKSPACE_SYMBOL, types.WorkspaceSymbolParams(query))


async def eventually(question, expected):
    async with asyncio.timeout(PATIENCE):
        while await question() != expected:
            await asyncio.sleep(0.05)


async def indexed(session, query, count=1):
    async def found():
        return len(await symbols(session, query))

    await eventually(found, count)


@pytest.fixture
async def main(start, tmp_path):
    write(tmp_path, "lib/library.ll", LIBRARY)
    write(tmp_path, "private.ll", "define internal void @_Z4stepi(i32 %x) { ret void }")
    session = await start()
    await indexed(session, "step", 2)
    return session.open(MAIN, "main.ll")


async def test_navigation_crosses_files(main):
    definition = [("library.ll", 1, 24)]
    assert places(await ask(main, types.TEXT_DOCUMENT_DEFINITION, "call")) == definition
    assert places(await ask(main, types.TEXT_DOCUMENT_DEFINITION, "@_Z")) == definition
    assert places(await ask(main, types.TEXT_DOCUMENT_DECLARATION, "call")) == [("main.ll", 0, 13)]
    parameter = await ask(main, types.TEXT_DOCUMENT_IMPLEMENTATION, "i32 1")
    assert places(parameter) == [("library.ll", 1, 38)]
    found = await ask(
        main, types.TEXT_DOCUMENT_REFERENCES, "@_Z", context=types.ReferenceContext(True)
    )
    assert places(found) == [("main.ll", 0, 13), ("main.ll", 2, 12), *definition]


async def test_call_hierarchy_crosses_files(main):
    request = main.session.request
    (caller,) = await ask(main, types.TEXT_DOCUMENT_PREPARE_CALL_HIERARCHY, "@main")
    (down,) = await request(
        types.CALL_HIERARCHY_OUTGOING_CALLS, types.CallHierarchyOutgoingCallsParams(caller)
    )
    assert (down.to.name, places([down.to])) == ("step", [("library.ll", 1, 24)])
    (up,) = await request(
        types.CALL_HIERARCHY_INCOMING_CALLS, types.CallHierarchyIncomingCallsParams(down.to)
    )
    assert up.from_ == caller
    assert list(up.from_ranges) == list(down.from_ranges) == [main.range("@_Z4stepi", 1)]


async def test_symbols_follow_the_disk_and_the_editor(main, tmp_path):
    session = main.session
    assert {symbol.name for symbol in await symbols(session, "step(int")} == {"step(int)"}
    write(tmp_path, "new.ll", "@fresh = global i8 0")
    await indexed(session, "fresh")
    (tmp_path / "new.ll").unlink()
    await indexed(session, "fresh", 0)
    library = session.open(LIBRARY, "lib/library.ll")
    library.replace("define", "\r\n\r\ndefine")
    assert places(await ask(main, types.TEXT_DOCUMENT_DEFINITION, "call")) == [
        ("library.ll", 3, 24)
    ]


async def test_a_folder_of_unrelated_tests(start, tmp_path):
    for number in range(60):
        write(tmp_path, f"{number}.ll", "define fastcc void @_Z4stepi() { ret void }")
    session = await start(PULL)
    await indexed(session, "step", 60)
    file = session.open(MAIN, "main.ll")
    assert places(await ask(file, types.TEXT_DOCUMENT_DEFINITION, "call")) == [("main.ll", 0, 13)]
    assert await file.codes() == []
    reports = [r for sent in session.client.progress_reports.values() for r in sent]
    assert (reports[0].title, reports[-1].kind) == ("Indexing IR files", "end")

    session.change_settings({"linked": [["main.ll", "7.ll"]]})
    assert places(await ask(file, types.TEXT_DOCUMENT_DEFINITION, "call")) == [("7.ll", 0, 19)]
    await eventually(file.codes, ["declaration-mismatch"])


async def test_linked_declarations_follow_the_definition(main, tmp_path):
    assert await main.codes() == []
    write(tmp_path, "ll-lsp.toml", 'linked = [["main.ll", "lib/"]]')
    await eventually(main.codes, ["declaration-mismatch"])
    assert "but lib/library.ll defines it with `fastcc`" in (await main.diagnostics())[0].message

    library = main.session.open(LIBRARY, "lib/library.ll")
    library.replace("fastcc ", "")
    await eventually(main.codes, [])
    library.close()
    await eventually(main.codes, ["declaration-mismatch"])
    write(tmp_path, "lib/library.ll", LIBRARY.replace("fastcc ", ""))
    await eventually(main.codes, [])
