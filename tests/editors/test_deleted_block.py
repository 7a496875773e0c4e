"""A block is deleted from clang's output, and quick fixes alone mend the file."""

import re

import pytest

from ll_lsp.model import Document
from tests.compilers import clang
from tests.editors.editor import Position, eventually
from tests.fixture import findings_of
from tests.llvm_tools import llvm_as

pytestmark = pytest.mark.editor


def lines_of_findings(text):
    document = Document(text)
    return [document.buffer.range(found.span).start.line + 1 for found in findings_of(document)]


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

    def save(before):
        editor.save()
        return eventually(file.read_text, lambda saved: saved not in ("", before))

    def first_of(lines):
        """Waits for the findings of this text, as those of the last may be as many."""
        shown = eventually(
            editor.diagnostics, lambda found: sorted(it.start.line for it in found) == lines
        )
        return min(shown).start

    mended = save(text)
    assert not llvm_as(mended).accepted

    for _ in range(3):
        if faults := lines_of_findings(mended):
            editor.move_to(first_of(faults))
            editor.apply_preferred_fix()
            mended = save(mended)
    assert llvm_as(mended).accepted
    # What is left is the other branch, with its own calls and value.
    assert "poison" not in mended and mended.count("call i32 @step") == 2
    assert re.search(r"phi i32 \[ %[0-9]+, %[0-9]+ \]\n", mended)
