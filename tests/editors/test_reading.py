"""The reading view in each real editor; in VS Code, also dimming and source beside IR."""

import pytest

from tests.editors.editor import Position, eventually
from tests.reading_samples import NOISY, QUIET, write_sources

pytestmark = pytest.mark.editor

HEADING = 1


def line_in(text, needle):
    return text[: text.index(needle)].count("\n") + 1


def test_neovim(open_in_neovim):
    nvim = open_in_neovim(NOISY)
    eventually(lambda: nvim.lua("return #vim.lsp.get_clients({ bufnr = 0 }) > 0"))
    nvim.move_to(Position(line_in(NOISY, "%sum ="), 1))
    nvim.press(":LlLspRead<CR>")
    eventually(lambda: nvim.lua('return vim.fn.getline(".")') == "  %sum = add i32 %x, 1")
    assert not nvim.lua("return vim.bo.modifiable")
    nvim.press("jj<CR>")
    eventually(lambda: nvim.lua('return vim.fn.getline(".")') == "  ret i32 %r, !dbg !9")
    assert nvim.lua('return { vim.fn.winnr(), vim.fn.winnr("$") }') == [1, 2]


def test_emacs(open_in_emacs):
    emacs = open_in_emacs(NOISY)
    line = "(buffer-substring (pos-bol) (pos-eol))"
    eventually(lambda: emacs.value("(bound-and-true-p eglot--managed-mode)"))
    emacs.move_to(Position(line_in(NOISY, "%sum ="), 1))
    emacs.press("M-x ll-lsp-reading-view RET")
    eventually(lambda: emacs.value(line) == "  %sum = add i32 %x, 1")
    assert emacs.value("buffer-read-only")
    emacs.press("C-n C-n RET")
    eventually(lambda: emacs.value(line) == "  ret i32 %r, !dbg !9")
    assert emacs.value('(key-binding (kbd "RET"))') != "ll-lsp-show-in-file"


def test_vscode(open_in_vscode, workspace):
    write_sources(workspace)
    vscode = open_in_vscode(NOISY, look={"editor.codeLens": False})
    page, groups = vscode.page, vscode.page.locator(".editor-group-container")
    eventually(lambda: vscode.status_text().startswith("LLVM"))

    def lit(group):
        rows = groups.nth(group).locator(".view-overlays > div:has([class*=DecorationType])")
        return sorted(rows.evaluate_all("all => all.map(r => r.offsetTop / r.offsetHeight + 1)"))

    def dimmed():
        return page.locator(".view-line", has_text="add").first.evaluate(
            """line => [...line.querySelectorAll("span span")]
                .filter(word => getComputedStyle(word).opacity < 1)
                .map(word => word.textContent).join("").replace(/\\s/g, " ")"""
        )

    vscode.command("ll-lsp: Toggle Dimming of Metadata")
    eventually(dimmed, lambda text: text == ", !dbg !8")
    vscode.command("ll-lsp: Toggle Dimming of Metadata")
    eventually(dimmed, lambda text: text == "")

    vscode.move_to(Position(line_in(NOISY, "%sum ="), 1))
    vscode.command("ll-lsp: Open Source Beside")
    eventually(lambda: lit(1), lambda lines: lines == [3])
    page.keyboard.press("Control+2")
    eventually(vscode.cursor_line, lambda line: line == 3)
    page.keyboard.press("ArrowDown")
    call = line_in(NOISY, "%r =")
    eventually(lambda: lit(0), lambda lines: lines == [call, call + 1])
    vscode.command("View: Close Editor")
    eventually(lambda: lit(0), lambda lines: lines == [])

    vscode.command("ll-lsp: Open Reading View")
    eventually(vscode.cursor_line, lambda line: line == HEADING + line_in(QUIET, "%sum ="))
    groups.nth(1).locator(".view-line", has_text="shop::twice").first.wait_for()
    page.keyboard.press("ArrowDown")
    eventually(lambda: lit(0), lambda lines: lines == [call])
    page.keyboard.press("Enter")
    eventually(vscode.cursor_line, lambda line: line == call)
    assert groups.nth(1).locator(".tab").all_inner_texts() == ["module.reading.ll"]
