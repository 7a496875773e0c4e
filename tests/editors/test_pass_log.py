"""Each real editor takes a log for IR, and lands on the culprit."""

import pytest

from tests.editors.editor import Position, eventually
from tests.passes.support import line_of, log

pytestmark = pytest.mark.editor

WARNING = "kernel.c:3:1: warning: the compiler spoke first\n    3 | int unused;\n"
TEXT = WARNING * 400 + log("convention-dropped")
NEXT_CHANGE = {
    "vscode": lambda editor: editor.command("ll-lsp: Next Change to This Function"),
    "neovim": lambda editor: editor.lua(
        "vim.lsp.buf.code_action({ apply = true, filter = function(it) return it.title:find('^Next') end })"
    ),
    "emacs": lambda editor: editor.run("""
        (eglot-execute (eglot-current-server)
                       (seq-find (lambda (it) (string-prefix-p "Next" (plist-get it :title)))
                                 (eglot-code-actions (point) (point))))"""),
}


@pytest.mark.parametrize("name", ["vscode", "neovim", "emacs"])
def test_a_log_shows_its_culprit(name, request):
    editor = request.getfixturevalue(f"open_in_{name}")(TEXT, name="opt.log")
    [culprit] = eventually(editor.diagnostics)
    assert "introduced by RebuildCallsPass" in culprit.message
    assert culprit.start.line == line_of(TEXT, "call void @step", "RebuildCallsPass") + 1

    if name == "vscode":
        editor.command("Go to Next Problem (Error, Warning, Info)")
    else:
        editor.move_to(culprit.start)
    eventually(editor.cursor_line, lambda line: line == culprit.start.line)
    NEXT_CHANGE[name](editor)
    punished = line_of(TEXT, "store i1 true")
    eventually(editor.cursor_line, lambda line: line == punished)


def test_vscode_keeps_the_culprit_marked(workspace, open_in_vscode):
    (workspace / "opt.log").write_text(TEXT, encoding="utf-8")
    vscode = open_in_vscode("declare void @f()\n")
    page, tab = vscode.page, vscode.page.locator(".tab", has_text="opt.log")
    language = vscode.status("status.editor.mode")
    culprit = Position(line_of(TEXT, "call void @step", "RebuildCallsPass") + 1, 1)

    def is_listed():
        return ["introduced by RebuildCallsPass" in d.message for d in vscode.diagnostics()]

    def check_marked():
        page.locator(".tab.active", has_text="opt.log").wait_for()
        language.get_by_text("LLVM IR").wait_for()
        eventually(is_listed, lambda rows: rows == [True])
        vscode.move_to(culprit)
        page.locator(".editor-instance .squiggly-warning").first.wait_for()

    page.locator(".explorer-item", has_text="opt.log").click()
    check_marked()
    vscode.command("ll-lsp: Diff with the Previous Version")
    page.locator(".tab.active", has_text="RebuildCallsPass").wait_for()
    page.locator(".monaco-diff-editor").first.wait_for()
    assert is_listed() == [True]
    tab.click()
    check_marked()
    vscode.command("View: Close All Editors")
    eventually(is_listed, lambda rows: rows == [])
    page.locator(".explorer-item", has_text="opt.log").click()
    check_marked()

    vscode.command("Change Language Mode")
    page.locator(".quick-input-box input").fill("Plain Text")
    vscode.pick("Plain Text")
    eventually(is_listed, lambda rows: rows == [])
    language.get_by_text("Plain Text").wait_for()
