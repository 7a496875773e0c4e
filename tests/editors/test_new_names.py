"""Enter after a name that is not defined yet keeps that name, though a list is showing."""

import pytest

from tests.editors.editor import Position, eventually

pytestmark = pytest.mark.editor

LOOP = """\
define void @f(i32 %index) {
entry:
  br label %loop
loop:

}
"""


def test_enter_keeps_a_new_name(open_in_vscode):
    editor = open_in_vscode(LOOP)
    keyboard = editor.page.keyboard

    def wait_for_row(label):
        editor.page.locator(".suggest-widget .monaco-list-row", has_text=label).wait_for()

    def written(count):
        return [line.strip() for line in editor.lines()[4 : 4 + count]]

    def wait_for_lines(*expected):
        eventually(lambda: written(len(expected)), lambda lines: lines == list(expected))

    eventually(editor.diagnostics)
    editor.move_to(Position(5, 1))
    editor.type("br label %lo")
    wait_for_row("%loop")
    wait_for_row("new block")
    keyboard.press("Enter")
    wait_for_lines("br label %lo", "", "}")

    # The list is still the one for `%` when Enter comes.
    editor.type("br label %")
    wait_for_row("%loop")
    editor.type("l\n")
    wait_for_lines("br label %lo", "br label %l", "", "}")

    def choose_the_second():
        """If VS Code renews the list between the two keys, the first row is chosen again."""
        editor.page.locator(".suggest-widget .focused", has_text="%loonew block").wait_for()
        keyboard.press("ArrowDown")
        keyboard.press("Enter")
        last = eventually(lambda: written(4)[2:], lambda lines: lines != ["br label %loo", "}"])
        if last == ["br label %loo", ""]:
            keyboard.press("Backspace")
            wait_for_lines("br label %lo", "br label %l", "br label %loo", "}")
            keyboard.press("Control+Space")
        return last[0]

    editor.type("br label %loo")
    eventually(choose_the_second, lambda line: line != "br label %loo")
    wait_for_lines("br label %lo", "br label %l", "br label %loop", "}")
