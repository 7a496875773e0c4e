"""Each real editor compares a file with another, or with its version in git."""

import pytest

from tests.diff.samples import ALIGNED, NEW, OLD, commit
from tests.editors.editor import Position, eventually
from tests.editors.emacs import quote
from tests.passes.support import line_of, log

pytestmark = pytest.mark.editor

FAULT = "@fault = global i32 0, align 3\n"
"""Its diagnostic shows that the server is running."""


@pytest.fixture
def older(workspace):
    """Another file, whose one difference from the committed version is a name."""
    commit(workspace / "module.ll", OLD + FAULT)
    (workspace / "an older.ll").write_text(OLD + FAULT.replace("fault", "other"))
    return workspace / "an older.ll"


def test_neovim(older, open_in_neovim):
    neovim = open_in_neovim(NEW + FAULT)
    eventually(neovim.diagnostics)
    lit = """
        return vim.tbl_map(function(window)
          return vim.api.nvim_win_call(window, function()
            return vim.iter(ipairs(vim.fn.getline(1, "$"))):map(function(number, line)
              return vim.fn.diff_hlID(number, 1) ~= 0 and line or nil
            end):totable()
          end)
        end, vim.api.nvim_tabpage_list_wins(0))"""
    before, after = ALIGNED.split("\n")[1:4:2], ["  %3 = sub i32 %0, %2"]
    neovim.press(":LlLspDiff<CR>")
    assert eventually(lambda: neovim.lua(lit), lambda sides: len(sides) == 2) == [before, after]
    neovim.press(":tabclose<CR>")
    assert neovim.lua("return vim.wo.diff") is False
    neovim.press(":LlLspDiff %:h/an\\ older.ll<CR>")
    sides = eventually(lambda: neovim.lua(lit), lambda sides: len(sides) == 2)
    assert sides[0] == [*before, "@other = global i32 0, align 3"]


def test_emacs(older, open_in_emacs):
    emacs = open_in_emacs(NEW + FAULT)
    eventually(emacs.diagnostics)
    shown = (
        '(with-current-buffer "*ll-lsp diff*" (and (eq major-mode \'diff-mode) (buffer-string)))'
    )
    emacs.press("M-x ll-lsp-diff-with-git RET")
    diff = emacs.value(shown)
    assert "\n-  %4 = sub i32 %3, %0\n+  %3 = sub i32 %0, %2\n" in diff and "@other" not in diff
    emacs.run(f"(ll-lsp-diff-with-file {quote(older)})")
    assert "\n-@other = " in emacs.value(shown)


def lit_lines(vscode, side, kind):
    """The lines that one side of the diff editor marks."""
    rows = vscode.page.locator(f".monaco-diff-editor .editor.{side}").evaluate(
        """(side, kind) => {
          const tops = [...side.querySelectorAll(`.view-overlays .line-${kind}`)].map(it => it.parentElement.style.top);
          return [...side.querySelectorAll(".lines-content > .view-lines > .view-line")]
            .filter(row => tops.includes(row.style.top))
            .sort((a, b) => a.offsetTop - b.offsetTop).map(row => row.textContent);
        }""",
        kind,
    )
    return [row.replace("\N{NO-BREAK SPACE}", " ") for row in rows]


def check_lit(vscode, title, before, after):
    vscode.page.locator(".tab.active", has_text=title).wait_for()
    eventually(lambda: lit_lines(vscode, "original", "delete"), lambda lines: lines == before)
    eventually(lambda: lit_lines(vscode, "modified", "insert"), lambda lines: lines == after)


def test_vscode(older, workspace, open_in_vscode):
    text = log("operands-swapped")
    (workspace / "opt.log").write_text(text)
    vscode = open_in_vscode(NEW + FAULT)
    eventually(vscode.diagnostics)
    before, after = ALIGNED.split("\n")[1:4:2], ["  %3 = sub i32 %0, %2"]
    vscode.command("ll-lsp: Diff with the Version in Git")
    check_lit(vscode, "module.ll (HEAD) ↔ module.ll", before, after)
    vscode.command("View: Close Editor")

    vscode.command("ll-lsp: Diff with Another File…")
    vscode.pick(r"an older\.ll")
    other = FAULT.replace("fault", "other")
    check_lit(vscode, "an older.ll ↔ module.ll", [*before, other.strip()], [*after, FAULT.strip()])

    vscode.page.locator(".explorer-item", has_text="opt.log").click()
    vscode.page.locator(".tab.active", has_text="opt.log").wait_for()
    vscode.status("status.editor.mode").get_by_text("LLVM IR").wait_for()
    vscode.move_to(Position(line_of(text, "sub", "After") + 1, 1))
    vscode.command("ll-lsp: Diff with the Previous Version")
    before = ["  %old.1 = mul i32 3, 1", "  %3 = sub i32 %1, %2"]
    check_lit(vscode, "SwapPass on @main", before, ["  %3 = sub i32 %2, %1"])
    assert vscode.page.locator(".tab", has_text="opt.log").count() == 1
