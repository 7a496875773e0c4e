from lsprotocol import types

from tests.server.samples import MISMATCH, UNDEFINED
from tests.server.session import PULL, PUSH

BOTH = MISMATCH + UNDEFINED
ASKED = PUSH | {"workspace": {"configuration": True}}


def codes_pushed(file):
    return [[diagnostic.code for diagnostic in pushed] for pushed in file.pushed()]


async def test_the_editor_overrides_the_project_and_null_gives_it_back(start, tmp_path):
    (tmp_path / "ll-lsp.toml").write_text('ignore = ["undefined-value"]')
    session = await start(options={"ignore": ["convention-mismatch"]})
    file = session.open(BOTH, "deep/er/test.ll")
    assert await file.codes() == ["undefined-value"]
    session.change_settings({"ignore": None})
    await session.until(lambda: len(file.pushed()) == 2)
    assert await file.codes() == ["convention-mismatch"]


async def test_nothing_is_shown_before_the_editor_has_said_its_settings(start):
    session = await start(ASKED, settings={"select": ["undefined-value"]})
    file = session.open(BOTH)
    await file.diagnostics()
    assert codes_pushed(file) == [["undefined-value"]]


async def test_a_bare_notice_of_change_makes_the_server_ask(start):
    session = await start(ASKED, options={"select": ["undefined-value"]})
    file = session.open(BOTH)
    await file.diagnostics()
    session.client.set_configuration({"select": ["convention-mismatch"]}, section="ll-lsp")
    session.client.workspace_did_change_configuration(types.DidChangeConfigurationParams({}))
    await session.until(lambda: len(file.pushed()) == 2)
    assert codes_pushed(file) == [["undefined-value"], ["convention-mismatch"]]


async def test_a_project_file_applies_when_it_appears_and_goes(session, tmp_path):
    file = session.open(BOTH, "untitled:Untitled-1")
    await file.diagnostics()
    (tmp_path / "new").write_text('select = ["undefined-value"]')
    (tmp_path / "new").rename(tmp_path / "ll-lsp.toml")
    await session.until(lambda: len(file.pushed()) == 2)
    (tmp_path / "ll-lsp.toml").unlink()
    await session.until(lambda: len(file.pushed()) == 3)
    assert list(map(len, file.pushed())) == [2, 1, 2]


async def test_a_client_that_pulls_is_asked_to_pull_again(start):
    session = await start(PULL)
    file = session.open(UNDEFINED)
    await file.diagnostics()
    session.change_settings({"severity": {"undefined-value": "hint"}})
    await session.until(lambda: session.client.diagnostic_refresh_count)
    assert [diagnostic.severity for diagnostic in await file.diagnostics()] == [4]


async def test_a_bad_setting_is_named_once_and_the_others_hold(start, tmp_path):
    (tmp_path / "ll-lsp.toml").write_text("llvm-version = 6")
    session = await start(options={"llvmVersion": "new", "ignore": ["undefined-value"]})
    for name in ("a.ll", "b.ll"):
        assert await session.open(BOTH, name).codes() == ["convention-mismatch"]
    from_editor, from_project = (message.message for message in session.client.messages)
    assert "`llvmVersion`" in from_editor
    assert "ll-lsp.toml: `llvm-version`" in from_project


async def test_excluded_files_get_no_diagnostics(start, tmp_path):
    (tmp_path / "ll-lsp.toml").write_text('exclude = ["/lexers/"]')
    session = await start()
    assert await session.open(UNDEFINED, "lexers/ü.ll").codes() == []
    assert await session.open(UNDEFINED, "bad.ll").codes() == ["undefined-value"]
    session.change_settings({"exclude": ["bad.*"]})
    assert await session.open(UNDEFINED, "lexers/b.ll").codes() == ["undefined-value"]
    assert await session.open(UNDEFINED, "sub/bad.ll").codes() == []
