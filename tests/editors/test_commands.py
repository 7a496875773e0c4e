"""The analyses, the refactorings and the server's commands can be reached in each real editor."""

import pytest

from tests.editors.editor import Position, eventually
from tests.editors.emacs import quote
from tests.graph_samples import LOOP
from tests.passes.support import log

pytestmark = pytest.mark.editor

EDITORS = ["vscode", "neovim", "emacs"]
SINKABLE = """\
declare void @sink(i32)
define internal void @f(i32 %x, i1 %c) {
  %sum = add i32 %x, 1
  br i1 %c, label %use, label %skip
use:
  call void @sink(i32 %sum)
  ret void
skip:
  ret void
}
define void @main() {
  call void @f(i32 41, i1 true)
  ret void
}
@fault = global i32 0, align 3
"""


def choose_action(name, editor, title):
    """From the menu of code actions."""
    if name == "vscode":
        editor.show_fixes().locator(".monaco-list-row.action", has_text=title).hover(force=True)
        editor.page.mouse.down()
        editor.page.mouse.up()
    elif name == "neovim":
        choose = """
            local title = ...
            vim.lsp.buf.code_action({ apply = true, filter = function(it) return vim.startswith(it.title, title) end })"""
        editor.lua(choose, title)
    else:
        editor.run(f"""
            (eglot-execute (eglot-current-server)
                           (seq-find (lambda (it) (string-prefix-p {quote(title)} (plist-get it :title)))
                                     (eglot-code-actions (point) (point))))""")


def shown_text(name, editor):
    if name == "vscode":
        return editor.shown_text()
    if name == "neovim":
        return "\n".join(editor.lua('return vim.fn.getline(1, "$")'))
    return editor.value("(buffer-string)")


@pytest.mark.parametrize("name", EDITORS)
def test_pass_log_commands(name, request, tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path.parent))
    editor = request.getfixturevalue(f"open_in_{name}")(log("convention-dropped"), name="opt.log")
    [culprit] = eventually(editor.diagnostics)
    back = {
        "vscode": lambda: editor.command("View: Close Editor"),
        "neovim": lambda: editor.press(":buffer opt.log<CR>"),
        "emacs": lambda: editor.run('(switch-to-buffer "opt.log")'),
    }[name]
    # VS Code shows the two versions side by side.
    removed = "\n-" * (name != "vscode") + "  call fastcc void @step("
    editor.move_to(culprit.start)
    for title, is_shown in (
        ("Diff with the previous", lambda text: removed in text and "IR Dump" not in text),
        ("Extract this dump", lambda text: text and "IR Dump" not in text and "target " in text),
    ):
        choose_action(name, editor, title)
        eventually(lambda: shown_text(name, editor), is_shown)
        back()
        eventually(editor.cursor_line, lambda line: line == culprit.start.line)
    choose_action(name, editor, "Previous change")
    earlier = eventually(editor.cursor_line, lambda line: line < culprit.start.line)
    choose_action(name, editor, "Next change")
    eventually(editor.cursor_line, lambda line: line > earlier)


@pytest.mark.parametrize("name", EDITORS)
def test_refactorings_and_extraction(name, request, workspace):
    editor = request.getfixturevalue(f"open_in_{name}")(SINKABLE)
    eventually(editor.diagnostics)
    editor.move_to(Position(2, 23))
    choose_action(name, editor, "Change @f and its calls to `fastcc`")
    eventually(lambda: shown_text(name, editor), lambda text: "call fastcc void @f(" in text)
    editor.move_to(Position(2, 1))
    choose_action(name, editor, "Extract @f into a new file")
    eventually(lambda: shown_text(name, editor), lambda text: "@f(" in text and "@main" not in text)
    assert "define internal fastcc void @f(" in (workspace / "module.f.ll").read_text()


@pytest.mark.parametrize("name", EDITORS)
def test_traces_and_sinking(name, request):
    editor = request.getfixturevalue(f"open_in_{name}")(SINKABLE)
    eventually(editor.diagnostics)
    parameter, result = Position(2, 30), Position(3, 4)
    for position, method, expected in (
        (result, "implementation", "@sink(i32 %sum)"),
        (parameter, "declaration", "@f(i32 41"),
    ):
        editor.move_to(position)
        if name == "vscode":
            editor.command(f"Peek {method.title()}" + "s" * (method == "implementation"))
            editor.page.locator(".referenceMatch", has_text=expected).first.wait_for()
            editor.page.keyboard.press("Escape")
            editor.page.locator(".reference-zone-widget").wait_for(state="detached")
        elif name == "neovim":
            editor.lua(f"vim.lsp.buf.{method}()")
            eventually(
                lambda: str(editor.lua("return vim.fn.getqflist()")),
                lambda listed, expected=expected: expected in listed,
            )
            editor.press(":cclose<CR>")
        else:
            editor.run(f"(save-window-excursion (eglot-find-{method}))")
            assert expected in editor.value('(with-current-buffer "*xref*" (buffer-string))')
    editor.move_to(result)
    choose_action(name, editor, "Sink into")
    eventually(lambda: shown_text(name, editor), lambda text: "use:\n  %sum = add" in text)


@pytest.mark.parametrize("name", EDITORS)
def test_a_trace_is_stepped_through_by_route(name, request):
    editor = request.getfixturevalue(f"open_in_{name}")(SINKABLE)
    eventually(editor.diagnostics)
    editor.move_to(Position(3, 4))
    steps = ["%sum = add i32 %x, 1", "call void @sink(i32 %sum)"]
    if name == "vscode":
        editor.command("ll-lsp: Step Through Where This Value Goes")
        rows = editor.page.locator(".quick-input-list .monaco-list-row")
        rows.filter(has_text="passed to @sink").first.wait_for()
        rows.filter(has_text=steps[1]).wait_for()
        editor.page.keyboard.press("Escape")
    elif name == "neovim":
        editor.press(":LlLspTrace<CR>")
        listed = eventually(lambda: editor.lua("return vim.fn.getqflist()"))
        assert [(item["lnum"], item["text"]) for item in listed] == [
            *zip((0, 3, 6), ("passed to @sink", *steps), strict=True)
        ]
    else:
        editor.run("(save-window-excursion (ll-lsp-trace))")
        listed = editor.value('(with-current-buffer "*xref*" (buffer-string))')
        assert [line.strip() for line in listed.splitlines()] == ["1. passed to @sink", *steps]
        editor.run('(with-current-buffer "*xref*" (goto-char (point-min)) (next-error 2))')
        assert editor.value("(with-current-buffer (window-buffer) (line-number-at-pos))") == 6


def test_emacs_lists_callers_without_a_lens(open_in_emacs):
    emacs = open_in_emacs(LOOP)
    eventually(emacs.diagnostics)
    emacs.move_to(Position(5, 3))
    emacs.press("M-x ll-lsp-show-callers RET")
    listed = emacs.value('(with-current-buffer "*xref*" (buffer-string))')
    assert "call void @relay(i32 %next)" in listed
