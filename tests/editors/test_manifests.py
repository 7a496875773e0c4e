"""What the editors' packages repeat from the server is current."""

import json
import re
import sys

from ll_lsp import __version__
from ll_lsp.llvm import releases
from ll_lsp.workspace.settings import EDITOR_KEYS, HintKind, Settings
from tests.editors.editor import ROOT, run
from tests.editors.emacs import PACKAGE

MANIFEST = json.loads((ROOT / "editors/vscode/package.json").read_text(encoding="utf-8"))
SETTINGS = MANIFEST["contributes"]["configuration"]["properties"]


def test_word_lists_are_current():
    assert run([sys.executable, ROOT / "scripts/generate_editor_words.py", "--check"]) == ""


def test_versions_are_the_servers():
    assert MANIFEST["version"] == __version__
    assert re.findall(r";; Version: (.*)", PACKAGE.read_text(encoding="utf-8")) == [__version__]


def test_every_release_can_be_chosen():
    newest_first = sorted(releases.ALL, reverse=True)
    assert SETTINGS["ll-lsp.llvmVersion"]["enum"] == [None, "auto", *newest_first]


def test_every_server_setting_is_described_and_unset_by_default():
    own = ("ll-lsp.server.", "ll-lsp.trace.")
    forwarded = {name: schema for name, schema in SETTINGS.items() if not name.startswith(own)}
    assert {name.split(".")[1] for name in forwarded} == set(EDITOR_KEYS)
    for name, schema in forwarded.items():
        assert schema["markdownDescription"], name
        # `ll-lsp.toml` has no say in inlay hints, so nothing is left for it to decide.
        kind = name.partition(".inlayHints.")[2]
        assert schema["default"] is (Settings().shows(HintKind(kind)) if kind else None), name


def test_every_kind_of_inlay_hint_has_a_switch():
    switches = {name for name in SETTINGS if ".inlayHints." in name}
    assert switches == {f"ll-lsp.inlayHints.{kind}" for kind in HintKind}


def test_settings_that_name_a_program_need_trust():
    restricted = MANIFEST["capabilities"]["untrustedWorkspaces"]["restrictedConfigurations"]
    programs = {"ll-lsp.externalVerifier", "ll-lsp.server.command", "ll-lsp.server.python"}
    assert programs <= set(restricted) <= set(SETTINGS)
