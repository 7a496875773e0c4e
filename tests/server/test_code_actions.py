import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcException

from tests.server.samples import MISMATCH, UNDEFINED
from tests.server.session import BARE, PULL

PASTED = "\ufeffdefine i32 @f(i32\xa0%count) {\r\n  ; 😀\r\n\xa0\xa0ret i32 %cuont\r\n}"
PASTED_FIXED = "define i32 @f(i32 %count) {\r\n  ; 😀\r\n  ret i32 %cuont\r\n}"


@pytest.mark.parametrize("capabilities", [BARE, PULL], ids=["bare", "pull"])
async def test_fixes_are_ranked_and_marked_and_need_no_diagnostics_sent_back(start, capabilities):
    file = (await start(capabilities)).open(UNDEFINED)
    best, *others, for_line, for_file = await file.actions(file.range("%cuont"), ["quickfix"])
    assert best.is_preferred
    assert best.diagnostics[0].code == "undefined-value"
    assert all(action.title.endswith(" (unsafe)") for action in (best, *others))
    assert not any(action.is_preferred for action in (*others, for_line, for_file))
    file.apply(best.edit)
    assert file.text == UNDEFINED.replace("cuont", "count")


async def test_fixes_are_offered_anywhere_on_the_line_and_nowhere_else(session):
    file = session.open(UNDEFINED)
    assert (await file.actions(file.range("ret"), ["quickfix"]))[0].is_preferred
    assert await file.actions(file.range("define"), ["quickfix"]) == []


@pytest.mark.parametrize(
    ("title", "expected"),
    [
        ("on this line", UNDEFINED.replace("  ret", "  ; ll-lsp: ignore[undefined-value]\n  ret")),
        ("in this file", "; ll-lsp: ignore-file[undefined-value]\n" + UNDEFINED),
    ],
)
async def test_an_ignore_comment_is_added_with_the_files_line_ends(session, title, expected):
    file = session.open(UNDEFINED.replace("\n", "\r\n"))
    (action,) = [a for a in await file.actions(file.range("%cuont")) if a.title.endswith(title)]
    file.apply(action.edit)
    assert file.text == expected.replace("\n", "\r\n")
    assert await file.diagnostics() == []


async def test_fix_all_applies_the_safe_fixes_only(session):
    file = session.open(PASTED)
    (action,) = await file.actions(file.range("}"), ["source.fixAll"])
    file.apply(action.edit)
    assert file.text == PASTED_FIXED
    assert await file.actions(file.range("}"), ["source.fixAll"]) == []


async def test_fix_all_is_resolved_late_and_never_for_an_old_version(start):
    session = await start(PULL)
    file = session.open(PASTED)
    (action,) = await file.actions(file.range("}"), ["source.fixAll"])
    assert action.edit is None
    file.apply((await session.request(types.CODE_ACTION_RESOLVE, action)).edit)
    assert file.text == PASTED_FIXED
    with pytest.raises(JsonRpcException) as refusal:
        await session.request(types.CODE_ACTION_RESOLVE, action)
    assert refusal.value.code == types.LSPErrorCodes.ContentModified


async def test_a_position_past_the_end_is_moved_back(session):
    file = session.open(MISMATCH)
    far = types.Position(5, 10_000)
    assert (await file.actions(types.Range(far, far)))[0].is_preferred
    far = types.Position(10_000, 3)
    assert await file.actions(types.Range(far, far), ["quickfix"]) == []


async def test_no_fix_is_safe_while_the_file_has_a_run_line(session):
    file = session.open("; RUN: not llvm-as %s\n@g = global\xa0i32 0\n")
    best, *_ = await file.actions(file.range("global"), ["quickfix"])
    assert best.title.endswith(" (unsafe)")
    assert await file.actions(file.range("global"), ["source.fixAll"]) == []
    file.replace("RUN:", "Try")
    best, *_ = await file.actions(file.range("global"), ["quickfix"])
    assert best.title.endswith(" (safe)")
