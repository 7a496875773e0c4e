"""Drives an Emacs daemon, whose timers run as in any session, through emacsclient."""

import json
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from tests.editors.editor import (
    ROOT,
    Diagnostic,
    Position,
    eventually,
    private_environment,
    run,
    running,
)

PACKAGE = ROOT / "editors" / "emacs" / "ll-lsp.el"


@contextmanager
def start_emacs(emacs: Path, home: Path, file: Path, init: str = "") -> Iterator["Emacs"]:
    """Installs the package as docs/editors.md says, then opens `file` in a new session."""
    environment = private_environment(home)
    run([emacs, "--batch", "--eval", f"(package-install-file {quote(PACKAGE)})"], environment)
    (home / ".emacs.d/early-init.el").write_text("(setq native-comp-jit-compilation nil)")
    (home / ".emacs.d/init.el").write_text(init)
    # A socket's path must be short.
    with tempfile.TemporaryDirectory() as folder:
        socket = Path(folder) / "emacs"
        with running([emacs, f"--fg-daemon={socket}"], environment, home / "log"):
            eventually(lambda: "Starting Emacs daemon" in (home / "log").read_text())
            eventually(socket.exists)
            editor = Emacs([emacs.with_name("emacsclient"), "-s", socket], Path(folder) / "result")
            editor.run(f"(find-file {quote(file)}) (run-hooks 'post-command-hook)")
            yield editor


class Emacs:
    def __init__(self, client: list[str | Path], result: Path) -> None:
        self._client = client
        self._result = result

    def run(self, forms: str) -> None:
        """Evaluates forms in the visible buffer."""
        run([*self._client, "--eval", f"(with-current-buffer (window-buffer) {forms} nil)"])

    def value(self, form: str) -> Any:
        self.run(f"""
            (require 'json)
            (let ((coding-system-for-write 'utf-8))
              (write-region (json-encode {form}) nil {quote(self._result)} nil 'quiet))""")
        return json.loads(self._result.read_text(encoding="utf-8"))

    def press(self, keys: str) -> None:
        self.run(f"(execute-kbd-macro (kbd {quote(keys)}))")

    def diagnostics(self) -> list[Diagnostic]:
        found = self.value("""
            (vconcat
             (mapcar (lambda (item)
                       (save-excursion
                         (goto-char (flymake-diagnostic-beg item))
                         (vector (line-number-at-pos) (1+ (- (point) (pos-bol)))
                                 (flymake-diagnostic-text item))))
                     (and (bound-and-true-p flymake-mode) (flymake-diagnostics))))""")
        return [Diagnostic(Position(line, column), message) for line, column, message in found]

    def move_to(self, position: Position) -> None:
        self.run(
            f"(goto-char 1) (forward-line {position.line - 1}) (forward-char {position.column - 1})"
        )

    def cursor_line(self) -> int:
        return int(self.value("(line-number-at-pos)"))

    def hover(self) -> str:
        self.run(
            "(setq hover nil) (eglot-hover-eldoc-function (lambda (text &rest _) (setq hover text)))"
        )
        return str(eventually(lambda: self.value("hover")))

    def go_to_definition(self) -> None:
        self.press("M-.")

    def apply_preferred_fix(self) -> None:
        self.run("""
            (eglot-execute (eglot-current-server)
                           (seq-find (lambda (action) (eq (plist-get action :isPreferred) t))
                                     (eglot-code-actions (point) (point) "quickfix")))""")

    def type(self, text: str) -> None:
        self.run(f"(execute-kbd-macro {quote(text.replace(chr(10), chr(13)))})")

    def save(self) -> None:
        self.press("C-x C-s")


def quote(text: str | Path) -> str:
    """As a string of Emacs Lisp."""
    return '"' + str(text).replace("\\", "\\\\").replace('"', '\\"') + '"'
