"""The main job, from end to end, in each real editor."""

import pytest

from tests.editors.editor import Position, eventually
from tests.editors.samples import CLEAN, LOST_CONVENTION, position_of

pytestmark = pytest.mark.editor


@pytest.mark.parametrize("name", ["vscode", "neovim", "emacs"])
def test_a_lost_convention_is_shown_explained_and_fixed(name, request, workspace):
    editor = request.getfixturevalue(f"open_in_{name}")(LOST_CONVENTION)
    callee = position_of("@double(i32 %count)", LOST_CONVENTION)

    [warning] = eventually(editor.diagnostics)
    assert "fastcc" in warning.message
    assert warning.start == callee

    editor.move_to(Position(callee.line, callee.column + 1))
    assert "fastcc i32 @double(i32 %value)" in editor.hover()

    editor.go_to_definition()
    eventually(editor.cursor_line, lambda line: line == 1)
    assert editor.diagnostics() == [warning]

    editor.move_to(warning.start)
    editor.apply_preferred_fix()
    eventually(editor.diagnostics, lambda found: not found)
    editor.save()
    eventually((workspace / "module.ll").read_bytes, lambda saved: saved == CLEAN.encode())

    argument = position_of("%count)\n", CLEAN)
    editor.move_to(Position(argument.line, argument.column + len("%count")))
    editor.type("er")
    [error] = eventually(
        editor.diagnostics, lambda found: any("%counter" in it.message for it in found)
    )
    assert error.start == argument
