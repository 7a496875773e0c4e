"""The reading view, matching lines and source hints, as a client sees them."""

import os
from pathlib import Path

import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.uris import to_fs_path

from tests.reading_samples import NOISY, QUIET, SOURCE, write_sources
from tests.server.previewing import OPTIONS, execute
from tests.server.session import PUSH

LITERALS = {"codeActionLiteralSupport": {"codeActionKind": {"valueSet": []}}}
SHOWING = {
    "window": {"showDocument": {"support": True}},
    "textDocument": PUSH["textDocument"] | {"codeAction": LITERALS},
}


def place(file, needle):
    at = file.position(needle)
    return {"uri": file.uri, "position": {"line": at.line, "character": at.character}}


async def opened_view(file, needle="ret i32"):
    session = file.session
    await execute(session, "showReadingView", place(file, needle))
    result = (await session.until(lambda: session.results))[0]
    return result, session.open(result.text, f"ll-lsp-result:/{result.id}/{result.name}")


async def definition(file, needle):
    params = types.DefinitionParams(file.id, file.position(needle))
    found = await file.session.request(types.TEXT_DOCUMENT_DEFINITION, params)
    return [(each.uri, each.range.start.line) for each in found]


async def hover(file, needle):
    params = types.HoverParams(file.id, file.position(needle))
    return (await file.session.request(types.TEXT_DOCUMENT_HOVER, params)).contents.value


async def source_hints(file):
    whole = types.Range(types.Position(0, 0), types.Position(999, 0))
    params = types.InlayHintParams(file.id, whole)
    hints = await file.session.request(types.TEXT_DOCUMENT_INLAY_HINT, params)
    lines = file.text.split("\n")
    ends = (hint for hint in hints if hint.position.character == len(lines[hint.position.line]))
    return [(lines[hint.position.line].split()[0], hint.label) for hint in ends]


async def test_a_view_opens_at_the_cursor_leads_back_and_follows_edits(start):
    session = await start(SHOWING, options=OPTIONS)
    file = session.open(NOISY)
    result, view = await opened_view(file)
    assert result.text.partition("\n")[2] == QUIET
    assert result.line == view.position("ret i32").line

    assert await definition(view, "ret i32") == [(file.uri, file.position("ret i32").line)]
    assert await definition(view, '@"shop::twice') == [(view.uri, view.position("declare").line)]
    assert "nounwind" in await hover(view, '@"shop::total')
    [action] = await view.actions(view.range("add"))
    await execute(session, "showInFile", *action.command.arguments)
    [shown] = await session.until(lambda: session.client.shown_documents)
    assert (shown.uri, shown.selection.start) == (file.uri, file.position("add i32"))
    with pytest.raises(JsonRpcException, match="reading view"):
        await execute(session, "showAssembly", place(view, "add"))

    file.replace("!dbg !8", "!dbg !88")
    await session.until(lambda: "%x, 1, !dbg !88" in session.results[-1].text)
    file.close()
    await session.until(lambda: "is closed" in session.results[-1].text)
    with pytest.raises(JsonRpcException, match="closed"):
        await definition(view, "ret i32")


async def test_a_large_files_view_gets_its_faulty_lines_once_it_is_checked(start):
    session = await start(options=OPTIONS)
    nodes = "".join(f"!{number} = !{{}}\n" for number in range(11, 21_000))
    await opened_view(session.open(NOISY.replace("!dbg !8", "!dbg !99999") + nodes))
    await session.until(lambda: "!dbg !99999" in session.results[-1].text)
    assert session.results[-1].text.partition("\n")[2].replace(", !dbg !99999", "") == QUIET


async def test_a_view_gets_no_findings_for_what_it_leaves_out(start):
    session = await start(options=OPTIONS)
    text = "declare void @llvm.f(metadata)\ndefine void @f() {\n  call void @llvm.f(metadata !0)\n"
    _, view = await opened_view(session.open(text + "  ret void\n}\n!0 = !{}\n"), "ret")
    assert await view.codes() == []
    assert await session.open(view.text, "ll-lsp-results/copy.reading.ll").codes() != []


async def test_another_client_gets_a_read_only_file_by_a_code_action(start):
    session = await start(SHOWING)
    file = session.open(NOISY)
    [action] = [a for a in await file.actions(file.range("ret i32")) if "reading" in a.title]
    await execute(session, "showReadingView", *action.command.arguments)
    [shown] = await session.until(lambda: session.client.shown_documents)
    path = Path(to_fs_path(shown.uri))
    assert not path.stat().st_mode & 0o222
    view = session.open(path.read_text(), shown.uri)
    assert shown.selection.start.line == view.position("ret i32").line
    file.replace("source_filename", "; more\nsource_filename")
    assert await definition(view, "ret i32") == [(file.uri, file.position("ret i32").line)]


async def test_lines_match_in_both_directions_through_inlining(start, tmp_path):
    write_sources(tmp_path)
    source, header = ((tmp_path / name).as_uri() for name in ("shop.cpp", "next.h"))
    session = await start(options=OPTIONS)
    file = session.open(NOISY)
    _, view = await opened_view(file)

    def lines(*needles):
        return [[each.position(needle).line for needle in needles] for each in (file, view)]

    async def match(at, *among):
        found = await execute(session, "matchLines", at | {"among": among})
        return list(map(list, found["lines"]))

    async def from_source(uri, line):
        at = {"uri": uri, "position": {"line": line - 1, "character": 0}}
        return await match(at, file.uri, view.uri)

    [[in_file], [in_view]] = lines("%sum =")
    assert await match(place(file, "%sum ="), source, header, view.uri) == [[2], [0], [in_view]]
    assert await match(place(view, "%sum ="), source, file.uri) == [[2], [in_file]]
    assert await from_source(source, 2) == lines("define")
    assert await from_source(source, 3) == await from_source(header, 1) == lines("%sum =")
    assert await from_source(source, 4) == lines("%r =", "ret i32")
    assert await from_source(source, 1) == await from_source(header, 4) == [[], []]

    file.replace("%r, !dbg !9", "%r, !dbg !DILocation(line: 5, scope: !4)")
    assert (await from_source(source, 5))[0] == [file.position("ret i32").line]


async def test_source_hints_are_off_until_asked_for_and_mind_the_checksum(start, tmp_path):
    write_sources(tmp_path)
    session = await start(options=OPTIONS | {"inlayHints": {"byteOffsets": False}})
    file = session.open(NOISY)
    assert await source_hints(file) == []
    session.change_settings({"inlayHints": {"sourceLines": True}})
    expected = [
        ("define", "shop.cpp:2: int total(int x) {"),
        ("%sum", "next.h:1: inline int next(int x) { return x + 1; }"),
        ("%r", "shop.cpp:4: return twice(sum);"),
    ]
    assert await source_hints(file) == expected
    assert await source_hints((await opened_view(file))[1]) == expected
    (tmp_path / "shop.cpp").write_text("\n" + SOURCE)
    (tmp_path / "next.h").unlink()
    assert [label for _, label in await source_hints(file)][1:] == [
        "next.h:1",
        "shop.cpp:4 (changed since it was compiled)",
    ]


async def test_source_maps_of_the_editor_and_the_project_add_up(start, tmp_path):
    write_sources(tmp_path / "project/src")
    write_sources(tmp_path / "headers")
    (tmp_path / "project/ll-lsp.toml").write_text('source-map = { "/build" = "src" }')
    session = await start(options={"sourceMap": {"C:\\inc\\": "headers", "/build": "none"}})
    text = NOISY.replace('"."', '"/build"', 1).replace('"."', '"C:\\5Cinc"')
    file = session.open(text, "project/out/a.ll")
    source = (tmp_path / "project/src/shop.cpp").as_uri()
    assert await definition(file, "!dbg !9") == [(source, 3)]
    assert await definition(file, "!dbg !8") == [((tmp_path / "headers/next.h").as_uri(), 0)]
    assert f"({source}#L4,10)" in await hover(file, "!dbg !9")
    other = session.open(text.replace("/build", "/buildshop.cpp/.."), "project/b.ll")
    assert await definition(other, "!dbg !9") == []


async def test_rusts_library_is_found_by_checksum_without_running_rustc(
    start, tmp_path, monkeypatch
):
    copies = [tmp_path / f"toolchains/{name}/lib/rustlib/src/rust/library" for name in "abc"]
    for folder in copies:
        write_sources(folder)
    for folder in copies[::2]:
        (folder / "shop.cpp").write_text("another release")
    for name in "rustc", "rustup":
        (tmp_path / name).write_text(f"#!/bin/sh\ntouch '{tmp_path}/ran'\n")
        (tmp_path / name).chmod(0o755)
    monkeypatch.setenv("RUSTUP_HOME", str(tmp_path))
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    file = (await start()).open(NOISY.replace('"."', f'"/rustc/{"5a" * 20}/library"'))
    assert await definition(file, "!dbg !9") == [((copies[1] / "shop.cpp").as_uri(), 3)]
    assert await definition(file, "!dbg !8") == []  # It has no checksum.
    assert not (tmp_path / "ran").exists()
