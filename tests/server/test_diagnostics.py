import pytest
from lsprotocol import types

from tests.server.samples import MISMATCH, TYPED_POINTERS, UNDEFINED, many_functions
from tests.server.session import BARE, PULL, PUSH


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-32"])
async def test_places_and_edits_are_in_the_clients_encoding(start, encoding):
    session = await start(encoding=encoding)
    assert session.capabilities.position_encoding == encoding
    file = session.open(MISMATCH)
    (mismatch,) = await file.diagnostics()
    assert mismatch.code == "convention-mismatch"
    assert file.text_at(mismatch.related_information[0].location.range) == "fastcc"

    file.apply((await file.actions(mismatch.range))[0].edit)
    assert file.text == MISMATCH.replace("call void", "call fastcc void")
    assert await file.diagnostics() == []

    file.replace('(ptr %"😀é")', '(ptr %"😀😀")')
    unused, undefined = await file.diagnostics()
    assert unused.range == file.range('%"😀é" = load ptr, ptr %p')
    assert undefined.range == file.range('%"😀😀"')


async def test_a_client_that_pulls_is_pushed_nothing(start):
    session = await start(PULL)
    file = session.open(UNDEFINED)
    assert await file.codes() == ["undefined-value"]
    file.replace("%cuont", "%count")
    assert await file.codes() == []
    file.close()
    assert await session.open(UNDEFINED, "other.ll").codes() == ["undefined-value"]
    assert session.published == []


async def test_a_client_that_cannot_pull_is_pushed_each_version_once(session):
    assert session.capabilities.diagnostic_provider is None
    file = session.open(UNDEFINED)
    assert await file.codes() == ["undefined-value"]
    file.replace("%cuont", "%count")
    assert await file.codes() == []
    assert [published.version for published in session.published] == [1, 2]


async def test_related_information_is_folded_for_a_client_without_it(start):
    (mismatch,) = await (await start(BARE)).open(MISMATCH).diagnostics()
    assert mismatch.related_information is None
    assert mismatch.message.splitlines()[1].startswith("line 1: ")


@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
async def test_only_real_line_ends_end_lines(session, line_end):
    file = session.open(("; a\x0cb\u2028c\x85d\n" + UNDEFINED).replace("\n", line_end))
    (undefined,) = await file.diagnostics()
    assert undefined.range == file.range("%cuont")
    file.replace("%cuont", "%count")
    assert await file.diagnostics() == []


async def test_a_close_during_a_check_leaves_only_the_clearing(session):
    large = session.open(many_functions(3000, "%z"), "large.ll")
    large.close()
    # This one is longer, so the other check would have ended first.
    await session.open(many_functions(3500), "larger.ll").diagnostics()
    assert [list(p.diagnostics) for p in session.published if p.uri == large.uri] == [[]]


async def test_an_overtaken_check_publishes_nothing(session):
    file = session.open(many_functions(3000))
    file.replace("%x, 1", "%x, %gone")
    assert await file.codes() == ["undefined-value"]
    assert [published.version for published in session.published] == [2]


async def test_too_many_are_capped_and_errors_come_first(start):
    session = await start(options={"severity": {"undefined-value": "warning"}})
    *shown, note = await session.open(
        many_functions(1200, "%z") + "@g = globl i8 0\n"
    ).diagnostics()
    assert len(shown) == 1000
    assert shown[0].code == "syntax"
    assert note.message.startswith("201 more not shown")


async def test_among_too_many_findings_only_some_hints_are_shown(session):
    unused = "".join(f"  %v{n} = add i32 0, 0\n" for n in range(1200))
    text = f"define void @f() {{\n{unused}  ret void\n}}\n@g = global ptr @gone\n"
    error, *hints, note = await session.open(text).diagnostics()
    assert error.severity == types.DiagnosticSeverity.Error
    assert [hint.range.start.line for hint in hints] == list(range(1, 200))
    assert (note.range.start.line, note.message[:10]) == (200, "1,001 more")


async def test_findings_move_with_their_lines_when_another_function_is_edited(session):
    first = "define void @first() {\n  ret void\n}\n"
    file = session.open(first + 'define i32 @second() {\n  ret i32 %"é"\n}\n')
    for lines_added in range(3):
        [found] = await file.diagnostics()
        line = 4 + lines_added
        assert found.range == types.Range(types.Position(line, 10), types.Position(line, 14))
        file.replace("  ret void", "\n  ret void")


async def test_only_a_large_files_first_check_shows_progress(start):
    session = await start(PULL)
    await session.open(UNDEFINED, "small.ll").diagnostics()
    file = session.open(many_functions(5001), "large.ll")
    await file.diagnostics()
    file.replace("ret i32 %y", "ret i32 %x")
    await file.diagnostics()
    ((begin, *reports, end),) = session.client.progress_reports.values()
    assert begin.title == "Checking large.ll"
    percentages = [report.percentage for report in reports]
    assert percentages
    assert percentages == sorted(percentages)
    assert isinstance(end, types.WorkDoneProgressEnd)


async def test_status_names_the_release_for_a_client_that_asks(start):
    session = await start(PUSH, options={"statusNotifications": True})
    file = session.open(TYPED_POINTERS, "untitled:Untitled-1")
    await file.diagnostics()
    session.change_settings({"llvmVersion": 22})
    await session.until(lambda: len(session.statuses) == 2)
    assert [(status.uri, status.llvmVersion) for status in session.statuses] == [
        (file.uri, "14 (auto)"),
        (file.uri, "22"),
    ]
    assert session.client.messages == []


async def test_status_says_which_setting_decides(start, tmp_path):
    project = tmp_path / "ll-lsp.toml"
    project.write_text('llvm-version = 19\nexclude = ["old.ll"]\n')
    session = await start(PUSH, options={"statusNotifications": True})

    async def status_is(file, **fields):
        expected = {"uri": file.uri, **fields}
        await session.until(lambda: expected in [each._asdict() for each in session.statuses])

    by_project = {"llvmVersion": "19", "setBy": "project", "projectFile": str(project)}
    new, old = session.open("", "new.ll"), session.open("", "old.ll")
    await status_is(new, **by_project)
    await status_is(old, **by_project, excludedBy="project")
    session.change_settings({"llvmVersion": 19})  # Only the origin changes.
    await status_is(new, llvmVersion="19", setBy="editor")
    session.change_settings({"llvmVersion": "auto", "exclude": ["new.ll"]})
    await status_is(new, llvmVersion="auto", setBy="editor", excludedBy="editor")
    await status_is(old, llvmVersion="22 (auto)", setBy="editor")


async def test_bitcode_in_an_editor_gets_one_finding(session):
    (finding,) = await session.open("BC\ufffd\ufffd5\x14\0\0\x05\n%x\n}\n@\n").diagnostics()
    assert "llvm-dis" in finding.message
    assert session.statuses == []
