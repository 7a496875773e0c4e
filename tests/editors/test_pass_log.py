"""Each real editor takes a log for IR, and lands on the culprit."""

import pytest

from tests.editors.editor import eventually
from tests.passes.support import line_of, log

pytestmark = pytest.mark.editor

WARNING = "kernel.c:3:1: warning: the compiler spoke first\n    3 | int unused;\n"
TEXT = WARNING * 400 + log("convention-dropped")
NEXT_CHANGE = {
    "vscode": lambda editor: editor.command("ll-lsp: Next Change to This Function"),
    "neovim": lambda editor: editor.lua(
        "vim.lsp.buf.code_action({ apply = true, filter = function(it) return it.title:find('^Next') end })"
    ),
    "emacs": lambda editor: editor.run("""
        (eglot-execute (eglot-current-server)
                       (seq-find (lambda (it) (string-prefix-p "Next" (plist-get it :title)))
                                 (eglot-code-actions (point) (point))))"""),
}


@pytest.mark.parametrize(
    "name", [pytest.param("vscode", marks=pytest.mark.xdist_group("vscode")), "neovim", "emacs"]
)
def test_a_log_shows_its_culprit(name, request):
    editor = request.getfixturevalue(f"open_in_{name}")(TEXT, name="opt.log")
    [culprit] = eventually(editor.diagnostics)
    assert "introduced by RebuildCallsPass" in culprit.message
    assert culprit.start.line == line_of(TEXT, "call void @step", "RebuildCallsPass") + 1

    if name == "vscode":
        editor.command("Go to Next Problem (Error, Warning, Info)")
    else:
        editor.move_to(culprit.start)
    eventually(editor.cursor_line, lambda line: line == culprit.start.line)
    NEXT_CHANGE[name](editor)
    punished = line_of(TEXT, "store i1 true")
    eventually(editor.cursor_line, lambda line: line == punished)
