"""Completion, rename and formatting in each real editor."""

import pytest

from tests.editors.editor import Position, eventually
from tests.editors.test_commands import EDITORS, shown_text

pytestmark = pytest.mark.editor

HALF_TYPED = """\
define i32 @f(i32 %n) {
  %bits = call i32 @llvm.ctpo
  ret i32   %bits
}
"""


@pytest.mark.parametrize("name", EDITORS)
def test_completes_renames_and_formats(name, request):
    editor = request.getfixturevalue(f"open_in_{name}")(HALF_TYPED)

    def wait_for(expected):
        eventually(lambda: shown_text(name, editor), lambda text: expected in text)

    eventually(editor.diagnostics)
    editor.move_to(Position(2, 30))
    if name == "vscode":
        editor.page.keyboard.press("Control+Space")
        editor.page.locator(".suggest-widget .focused", has_text="@llvm.ctpop").wait_for()
        editor.page.keyboard.press("Enter")
    elif name == "neovim":
        editor.lua("vim.api.nvim_input(...)", "A<C-x><C-o>")
        wait_for("@llvm.ctpop")
        editor.lua("vim.api.nvim_input(...)", "<C-y>")
    else:
        editor.press("C-M-i")
        editor.press("M-<down> M-RET")
    wait_for("  %bits = call i32 @llvm.ctpop.i32(i32 %n)\n")
    wait_for("}\n\ndeclare i32 @llvm.ctpop.i32(i32)")

    if name == "neovim":
        editor.lua("vim.api.nvim_input(...)", "<Esc>")
        eventually(lambda: editor.lua("return vim.fn.mode()") == "n")
    editor.move_to(Position(1, 20))
    if name == "vscode":
        editor.page.keyboard.press("F2")
        editor.page.locator(".rename-input").fill("word")
        editor.page.keyboard.press("Enter")
    elif name == "neovim":
        editor.lua('vim.lsp.buf.rename("word")')
    else:
        editor.run('(eglot-rename "word")')
    wait_for("@llvm.ctpop.i32(i32 %word)")

    if name == "vscode":
        editor.command("Format Document")
    elif name == "neovim":
        editor.press("gggqG")
    else:
        editor.press("M-x eglot-format RET")
    wait_for("  ret i32 %bits\n")
