"""Running a lit test and updating its checks, in each real editor."""

import pytest

from tests.editors.editor import Position, eventually
from tests.lit_projects import NOTE, TEST, checkout, write

pytestmark = pytest.mark.editor

TEXT = NOTE + TEST
UPDATED = "; CHECK-NEXT: %r = shl i32 %x, 7"


def change_the_constant(editor):
    """8 becomes 128, and is not saved."""
    editor.move_to(Position(6, len("  %r = mul i32 %x, ") + 1))
    editor.type("12")


def see_the_failure(editor):
    (failure,) = eventually(editor.diagnostics)
    assert failure.start == Position(5, 3)
    assert "expected string not found" in failure.message
    assert "`%r = shl i32 %x, 7`" in failure.message


def test_neovim(open_in_neovim, workspace):
    checkout(workspace)
    editor = open_in_neovim(TEXT)
    eventually(lambda: editor.lua("return #vim.lsp.get_clients({ bufnr = 0 }) > 0"))
    change_the_constant(editor)
    editor.press(":LlLspTest<CR>")
    see_the_failure(editor)
    editor.press(":LlLspUpdateFunctionChecks<CR>")
    eventually(lambda: editor.lua("return vim.fn.getline(5)") == UPDATED)
    eventually(editor.diagnostics, lambda found: not found)
    editor.press("u")
    assert editor.lua("return vim.fn.getline(5, 6)") == TEXT.replace("8", "128").split("\n")[4:6]


def test_emacs(open_in_emacs, workspace):
    checkout(workspace)
    editor = open_in_emacs(TEXT, init="(setq eglot-confirm-server-initiated-edits nil)")
    eventually(lambda: editor.value("(and (featurep 'eglot) (eglot-managed-p))"))
    change_the_constant(editor)
    editor.run("(call-interactively #'ll-lsp-run-test)")
    see_the_failure(editor)
    editor.run("(undo-boundary) (call-interactively #'ll-lsp-update-function-checks)")
    eventually(lambda: UPDATED in editor.value("(buffer-string)"))
    eventually(editor.diagnostics, lambda found: not found)
    editor.run("(undo-boundary) (undo)")
    assert editor.value("(buffer-string)") == TEXT.replace("8", "128")


def test_vscode(open_in_vscode, workspace):
    checkout(workspace)
    write(workspace / "sub/passing.ll", TEST)
    write(workspace / "sub/failing.ll", TEST.replace("8", "16"))
    write(workspace / "sub/plain.ll", "@g = global i8 1\n")
    editor = open_in_vscode(TEXT)
    page, lenses = editor.page, editor.page.locator(".codelens-decoration a")
    lenses.get_by_text("Run test").wait_for()
    change_the_constant(editor)
    lenses.get_by_text("Run test").click()
    see_the_failure(editor)
    editor.command("ll-lsp: Update All Checks")
    eventually(editor.lines, lambda lines: UPDATED in lines)
    page.keyboard.press("Control+Z")
    eventually(editor.lines, lambda lines: lines[4:6] == TEXT.replace("8", "128").split("\n")[4:6])

    editor.command("Testing: Focus on Test Explorer View")
    rows = page.locator(".test-explorer .monaco-list-row")
    rows.first.wait_for()
    editor.command("Test: Run All Tests")
    page.locator(".test-explorer .result-summary", has_text="1/3").wait_for()


def test_vscode_runs_nothing_in_an_untrusted_workspace(open_in_vscode, workspace):
    editor = open_in_vscode(f"; RUN: touch {workspace}/ran\n", trusted=False)
    editor.page.locator(".codelens-decoration a").get_by_text("Run test").click()
    editor.page.locator(".notification-toast", has_text="needs a trusted workspace").wait_for()
    assert not (workspace / "ran").exists()
