"""A block is deleted from clang's output, and quick fixes alone mend the file."""

import re

import pytest

from tests.compilers import clang
from tests.editors.editor import Position, eventually
from tests.fixture import findings
from tests.llvm_tools import llvm_as

pytestmark = pytest.mark.editor


@pytest.mark.parametrize("name", ["vscode", "neovim"])
def test_quick_fixes_mend_a_deleted_numbered_block(name, request, workspace):
    whole = clang("pick.c", "-O1")
    text = whole[whole.index("define ") :]
    lines = text.split("\n")
    label = next(index for index, line in enumerate(lines) if re.match(r"[0-9]+:", line))
    editor, file = request.getfixturevalue(f"open_in_{name}")(text), workspace / "module.ll"

    editor.move_to(Position(label + 1, 1))
    for _ in range(lines.index("", label) - label + 1):
        editor.press("dd") if name == "neovim" else editor.page.keyboard.press("Control+Shift+K")
    eventually(editor.diagnostics)
    editor.save()
    assert not llvm_as(file.read_text()).accepted

    for _ in range(3):
        if faults := findings(file.read_text()):
            count = len(faults)
            shown = eventually(editor.diagnostics, lambda found, count=count: len(found) == count)
            editor.move_to(min(shown).start)
            editor.apply_preferred_fix()
            editor.save()
    mended = file.read_text()
    assert llvm_as(mended).accepted
    # What is left is the other branch, with its own calls and value.
    assert "poison" not in mended and mended.count("call i32 @step") == 2
    assert re.search(r"phi i32 \[ %[0-9]+, %[0-9]+ \]\n", mended)
