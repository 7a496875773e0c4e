import json

import pytest

from tests.compilers import clang
from tests.editors.editor import eventually
from tests.editors.samples import CLEAN

pytestmark = pytest.mark.editor


def search(vscode, query):
    """Waits for the first result to have the query's word, and gives the labels in sight."""
    box = vscode.page.locator(".quick-input-box input")
    labels = vscode.page.locator(".quick-input-list .label-name")
    vscode.page.keyboard.press("F1")
    box.fill(query)
    found = eventually(labels.all_text_contents, lambda shown: query[1:] in "".join(shown[:1]))
    vscode.page.keyboard.press("Escape")
    return [label.strip() for label in found]


def test_both_symbol_searches_find_functions_of_long_templates(open_in_vscode):
    vscode = open_in_vscode(clang("search.cpp"))
    eventually(vscode.status_text, lambda text: text.startswith("LLVM"))
    for scope in "@#":
        for own in ("_M_dfs", "_M_handle_repeat"):
            assert set(search(vscode, scope + own)[:2]) == {
                f"_Executor<…, false>::{own}",
                f"_Executor<…, true>::{own}",
            }
    mangled = "_ZNSt8__detail8_ScannerIcE10_M_advanceEv"
    assert search(vscode, f"#{mangled}")[0] == f"@{mangled}"


def test_the_status_item_explains_itself_and_chooses_for_the_workspace(open_in_vscode, workspace):
    project = workspace / "ll-lsp.toml"
    project.write_text("llvm-version = 19\n")
    vscode = open_in_vscode(CLEAN)
    item = vscode.status("ll-lsp.ll-lsp.status")

    def wait_for(text, reason):
        eventually(vscode.status_text, lambda shown: shown == text)
        eventually(lambda: item.get_attribute("aria-label"), lambda tooltip: reason in tooltip)

    wait_for("LLVM 19", "Set by ll-lsp.toml")
    item.click()
    vscode.pick("LLVM 17")
    wait_for("LLVM 17", "Set by the workspace setting")
    saved = eventually((workspace / ".vscode/settings.json").read_text)
    assert json.loads(saved) == {"ll-lsp.llvmVersion": 17}
    project.write_text("")
    item.click()
    vscode.pick("Unset")
    wait_for("LLVM 22 (auto)", "From this file")
    project.write_text('exclude = ["*.ll"]\n')
    wait_for("ll-lsp: excluded", "excluded by ll-lsp.toml")
    item.click()
    vscode.page.locator(".tab.active", has_text="ll-lsp.toml").wait_for()
