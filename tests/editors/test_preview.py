"""Previews, blame and bitcode in each real editor."""

import json
import re
import subprocess

import pytest

from tests.editors.editor import Position, eventually
from tests.editors.emacs import quote
from tests.fake_tools import fake_tool
from tests.llvm_tools import tool

pytestmark = pytest.mark.editor
each_editor = pytest.mark.parametrize("name", ["vscode", "neovim", "emacs"])

SAVED = "define i32 @f(i32 %x) {\n  %r = mul i32 %x, 6\n  ret i32 %r\n}\n"
CALLER = "define i32 @g() {\n  %c = call i32 @f(i32 1)\n  ret i32 %c\n}\n"


def assemble(text, path):
    subprocess.run([tool("llvm-as"), "-o", path], input=text.encode(), check=True)


class InVSCode:
    def __init__(self, editor):
        self.editor, self.page = editor, editor.page
        eventually(lambda: editor.status_text("ll-lsp.ll-lsp.opt"))

    def run_passes(self, typed, completed):
        self.editor.command("ll-lsp: Run Passes…")
        self.page.get_by_placeholder("A pipeline").fill(typed)
        self.editor.pick(completed)

    def result(self):
        return self.editor.shown_text(group=1)

    def text(self):
        return self.editor.shown_text(group=0)

    def append_to_line(self, line, text):
        self.editor.move_to(Position(line, 1))
        self.page.keyboard.press("End")
        self.editor.type(text)

    def open(self, path):
        self.page.locator(".explorer-item", has_text=path.name).click()

    def try_to_overwrite(self):
        self.editor.type("x")
        self.page.locator(".monaco-editor-overlaymessage", has_text="read-only").wait_for()

    def reload(self):
        """It watches the file."""


class InNeovim:
    def __init__(self, editor):
        self.editor = editor
        eventually(lambda: editor.lua("return #vim.lsp.get_clients({ bufnr = 0 }) > 0"))

    def run_passes(self, typed, completed):
        self.editor.press(f":LlLspPasses {typed}<Tab><CR>")

    def result(self):
        return self.editor.lua(
            'return vim.fn.join(vim.fn.getbufline(vim.fn.winbufnr(2), 1, "$"), "\\n")'
        )

    def text(self):
        return self.editor.lua('return vim.fn.join(vim.fn.getline(1, "$"), "\\n")')

    def append_to_line(self, line, text):
        self.editor.press(f"{line}GA{text}<Esc>")

    def open(self, path):
        self.editor.lua("vim.cmd.edit(vim.fn.fnameescape(...))", str(path))

    def try_to_overwrite(self):
        assert not self.editor.lua("return vim.bo.modifiable")
        assert not self.editor.lua('return (pcall(vim.cmd, "write!"))')

    def reload(self):
        self.editor.press(":edit<CR>")


class InEmacs:
    def __init__(self, editor):
        self.editor = editor
        eventually(lambda: editor.value("(bound-and-true-p eglot--managed-mode)"))

    def run_passes(self, typed, completed):
        self.editor.press(f"M-x ll-lsp-run-passes RET {typed} TAB RET")

    def result(self):
        return self.editor.value(
            "(with-current-buffer (window-buffer (next-window)) (buffer-string))"
        )

    def text(self):
        return self.editor.value("(buffer-string)")

    def append_to_line(self, line, text):
        self.editor.move_to(Position(line, 1))
        self.editor.press(f"C-e {text}")

    def open(self, path):
        self.editor.run(f"(find-file {quote(path)}) (run-hooks 'post-command-hook)")

    def try_to_overwrite(self):
        assert self.editor.value("buffer-read-only")
        assert not self.editor.value("(ignore-errors (set-buffer-modified-p t) (save-buffer) t)")

    def reload(self):
        self.editor.run("(revert-buffer)")


@pytest.fixture
def user(name, request):
    kind = {"vscode": InVSCode, "neovim": InNeovim, "emacs": InEmacs}[name]
    return lambda text: kind(request.getfixturevalue(f"open_in_{name}")(text))


@each_editor
def test_a_preview_of_an_unsaved_function_follows_edits(user, workspace):
    user = user(SAVED)
    user.append_to_line(2, "4")
    user.run_passes("instcomb", "instcombine")
    eventually(user.result, lambda text: "shl i32 %x, 6" in text)
    user.append_to_line(2, "0")
    eventually(user.result, lambda text: "mul i32 %x, 640" in text)
    assert (workspace / "module.ll").read_text() == SAVED


@each_editor
def test_bitcode_opens_as_read_only_ir(user, workspace):
    path = workspace / "my module.bc"
    assemble(SAVED + CALLER, path)
    bitcode = path.read_bytes()
    user = user("; Something else\n")
    user.open(path)
    eventually(user.text, lambda text: "call i32 @f" in text)
    user.editor.move_to(Position(10, 18))
    assert "@f(i32 %x)" in user.editor.hover()
    user.editor.go_to_definition()
    eventually(user.editor.cursor_line, lambda line: line == 4)
    user.try_to_overwrite()
    assert path.read_bytes() == bitcode

    assemble(SAVED.replace("@f", "@rebuilt"), path)
    user.reload()
    eventually(user.text, lambda text: "@rebuilt" in text)


def test_a_workspace_names_no_program_or_plugin_until_it_is_trusted(open_in_vscode, workspace):
    record = workspace / "ran"
    fake = workspace / "llvm" / "opt"
    fake_tool(fake.parent, "opt", "print('; arguments:', *sys.argv)", release=17)
    fake.write_text(
        fake.read_text().replace("import sys", f"import sys; open({str(record)!r}, 'w')")
    )
    (workspace / ".vscode").mkdir()
    settings = {"ll-lsp.llvmPath": "llvm", "ll-lsp.passPlugins": ["theirs.so"]}
    (workspace / ".vscode/settings.json").write_text(json.dumps(settings))
    user = InVSCode(open_in_vscode(SAVED, trusted=False))
    vscode = user.editor
    user.run_passes("dce", "dce")
    # The real `opt` would complain of the plugin, which does not exist.
    assert "theirs" not in eventually(
        user.result, lambda text: "define" in text or "theirs" in text
    )
    assert re.fullmatch(r"opt 2\d", vscode.status_text("ll-lsp.ll-lsp.opt"))
    assert not record.exists()

    vscode.command("Workspaces: Manage Workspace Trust")
    vscode.page.locator(".workspace-trust-editor .monaco-button", has_text="Trust").first.click()
    eventually(user.result, lambda text: "theirs.so" in text)


@pytest.mark.parametrize("name", ["neovim", "emacs"])
def test_the_pipeline_is_served_as_a_log_and_blame_names_a_crash(user, name):
    user = user(SAVED.replace("6", "8"))
    editor = user.editor
    keys = {
        "neovim": (":LlLspPipeline instcombine<CR>", "<C-W>l", ":q<CR>", ":LlLspBlame {}<CR>"),
        "emacs": (
            "M-x ll-lsp-show-pipeline RET instcombine RET",
            "C-x o",
            "q",
            "M-x ll-lsp-blame RET {} RET",
        ),
    }
    show, enter, close, blame = keys[name]
    editor.press(show)
    log = eventually(user.result, lambda text: "shl" in text).split("\n")
    editor.press(enter)
    last = max(index for index, line in enumerate(log, 1) if "ret i32 %r" in line)
    editor.move_to(Position(last, 12))
    if name == "emacs":
        editor.run("(eglot--signal-textDocument/didChange)")
    assert "shl" in editor.hover()
    editor.press(close)
    editor.press(blame.format("dce,trigger-crash-function"))
    eventually(user.result, lambda text: "on @f crashes" in text)
