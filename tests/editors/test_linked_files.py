"""Signatures change across linked files in real VS Code and Neovim, with one file closed."""

import pytest

from tests.compilers import clang
from tests.editors.editor import Position, eventually
from tests.editors.test_commands import choose_action, shown_text
from tests.linked_program import output_of

pytestmark = pytest.mark.editor

EDITORS = ["vscode", "neovim"]
LIBRARY = "define i32 @step(i32 %x) {\n  ret i32 %x\n}\n"
MAIN = (
    "declare i32 @step(i32)\ndefine i32 @main() {\n  %r = call i32 @step(i32 0)\n  ret i32 %r\n}\n"
)
RECORD_MESSAGES = """
    _G.shown = {}
    vim.notify = function(message) table.insert(_G.shown, message) end
"""


@pytest.fixture
def open_library(request, workspace):
    """Opens library.ll, which is linked with the closed main.ll."""

    def opened(name, library, main):
        (workspace / "ll-lsp.toml").write_text('linked = [["*.ll"]]\n')
        (workspace / "main.ll").write_text(main)
        options = {"init": RECORD_MESSAGES} if name == "neovim" else {}
        editor = request.getfixturevalue(f"open_in_{name}")(library, name="library.ll", **options)
        if name == "vscode":
            eventually(editor.status_text, lambda text: "LLVM" in text)
        else:
            eventually(lambda: editor.lua("return #vim.lsp.get_clients({ bufnr = 0 }) > 0"))
        return editor

    return opened


def save_all(name, editor):
    if name == "vscode":
        editor.command("File: Save All Files")
    else:
        editor.press(":wall<CR>")


def messages(name, editor):
    if name == "vscode":
        return editor.page.locator(".notification-list-item-message").all_text_contents()
    return list(editor.lua("return _G.shown"))


def problems(name, editor):
    """Each diagnostic that the editor lists, in any file."""
    if name == "vscode":
        return [found.message for found in editor.diagnostics()]
    return list(
        editor.lua("return vim.tbl_map(function(it) return it.message end, vim.diagnostic.get())")
    )


@pytest.mark.parametrize("name", EDITORS)
def test_a_convention_changes_in_a_closed_file(name, open_library, workspace):
    library, main = (clang(f"linked/{each}.cpp", "-O1") for each in ("library", "main"))
    expected = output_of(library, main)
    editor = open_library(name, library, main)
    line = library[: library.index("@_Z5scaleii(")].count("\n") + 1
    editor.move_to(Position(line, 1))
    choose_action(name, editor, "Change @_Z5scaleii and its calls to `fastcc`")
    eventually(lambda: shown_text(name, editor), lambda text: "fastcc" in text)
    save_all(name, editor)

    def saved():
        return [(workspace / each).read_text() for each in ("library.ll", "main.ll")]

    texts = eventually(saved, lambda texts: all("fastcc noundef" in text for text in texts))
    assert output_of(*texts) == expected == "24 36 8\n30 60 10\n"


@pytest.mark.parametrize("name", EDITORS)
def test_a_closed_file_is_reported_and_its_refusal_is_shown(name, open_library, workspace):
    main = MAIN + "@hook = global ptr @step\n"
    editor = open_library(name, LIBRARY, main)
    editor.move_to(Position(1, 1))
    choose_action(name, editor, "Change @step and its calls to `fastcc`")
    reason = "Nothing was changed: in main.ll, the address of `@step` is taken"
    eventually(lambda: messages(name, editor), lambda shown: any(reason in m for m in shown))
    assert "fastcc" not in shown_text(name, editor)

    editor.move_to(Position(1, 8))
    editor.type("coldcc ")
    (shown,) = eventually(lambda: [m for m in problems(name, editor) if "with `coldcc`" in m])
    assert "but library.ll defines it" in shown
    (workspace / "main.ll").write_text(main.replace("i32 @step", "coldcc i32 @step"))
    eventually(lambda: problems(name, editor), lambda found: not found)
