"""Drives a headless Neovim through its own remote commands."""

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


@contextmanager
def start_neovim(nvim: Path, home: Path, file: Path, init: str = "") -> Iterator["Neovim"]:
    """Installs the plugin as docs/editors.md says, then opens `file`."""
    environment = private_environment(home)
    packages = home / ".local/share/nvim/site/pack/ll-lsp/start"
    packages.mkdir(parents=True)
    (packages / "ll-lsp").symlink_to(ROOT / "editors" / "neovim")
    (home / ".config/nvim").mkdir(parents=True)
    (home / ".config/nvim/init.lua").write_text(init)
    # A socket's path must be short.
    with tempfile.TemporaryDirectory() as folder:
        socket = Path(folder) / "nvim"
        with running(
            [nvim, "--headless", "-n", "--listen", socket, file], environment, home / "log"
        ):
            eventually(socket.exists)
            editor = Neovim([nvim, "--clean", "--headless", "--server", socket], environment)
            eventually(lambda: editor.lua("return vim.v.vim_did_enter == 1"))
            yield editor


class Neovim:
    def __init__(self, remote: list[str | Path], environment: dict[str, str]) -> None:
        self._remote = remote
        self._environment = environment

    def lua(self, body: str, argument: object = None) -> Any:
        """Runs the body of a function, in which `...` is the argument."""
        call = f"vim.json.encode((function(...) {body} end)(vim.json.decode(_A)) or false)"
        expression = f"luaeval({_quote(call)}, {_quote(json.dumps(argument))})"
        return json.loads(run([*self._remote, "--remote-expr", expression], self._environment))

    def press(self, keys: str) -> None:
        self.lua('vim.api.nvim_feedkeys(vim.keycode(...), "mtx", false)', keys)

    def diagnostics(self) -> list[Diagnostic]:
        found = self.lua("""
            return vim.tbl_map(function(item)
              local before = vim.fn.getline(item.lnum + 1):sub(1, item.col)
              return { item.lnum + 1, vim.fn.strchars(before) + 1, item.message }
            end, vim.diagnostic.get(0))""")
        return [Diagnostic(Position(line, column), message) for line, column, message in found]

    def move_to(self, position: Position) -> None:
        self.lua("vim.fn.setcursorcharpos(unpack(...))", position)

    def cursor_line(self) -> int:
        return int(self.lua('return vim.fn.line(".")'))

    def hover(self) -> str:
        self.press("K")
        read = """
            local window = vim.b.lsp_floating_preview
            return window and vim.api.nvim_buf_get_lines(vim.fn.winbufnr(window), 0, -1, true)"""
        return "\n".join(eventually(lambda: self.lua(read)))

    def go_to_definition(self) -> None:
        self.press("<C-]>")

    def apply_preferred_fix(self) -> None:
        before = self.lua("return vim.b.changedtick")
        self.lua(
            "vim.lsp.buf.code_action({ apply = true, filter = function(it) return it.isPreferred end })"
        )
        eventually(lambda: self.lua("return vim.b.changedtick") != before)

    def type(self, text: str) -> None:
        self.press(f"i{text.replace('<', '<lt>')}<Esc>")

    def save(self) -> None:
        self.press(":write<CR>")


def _quote(text: str) -> str:
    """As a string of Vim script."""
    return "'" + text.replace("'", "''") + "'"
