import fcntl
import os
import subprocess
import sys
import sysconfig
from contextlib import ExitStack

import pytest

from tests.editors.editor import ROOT
from tests.editors.emacs import start_emacs
from tests.editors.neovim import start_neovim
from tests.editors.programs import MissingProgramError, find_program
from tests.editors.vscode import install_extension, start_vscode


@pytest.fixture(scope="session")
def program():
    """Finds a program. Only a developer's own run of pytest may go without it."""

    def find(name):
        try:
            return find_program(name)
        except MissingProgramError as error:
            if os.environ.get("CI") or os.environ.get("LL_LSP_REQUIRE_EDITORS"):
                raise
            pytest.skip(str(error))

    return find


@pytest.fixture(scope="session")
def vsix(program, tmp_path_factory):
    """All of pytest's workers share it, as they would share the folder that it is built in."""
    own = tmp_path_factory.getbasetemp()
    path = (own.parent if "PYTEST_XDIST_WORKER" in os.environ else own) / "ll-lsp.vsix"
    search_path = os.pathsep.join([os.environ["PATH"], str(program("npm").parent)])
    command = [sys.executable, ROOT / "scripts" / "package_vscode.py", "--out", path]
    with path.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not path.exists():
            subprocess.run(command, env=os.environ | {"PATH": search_path}, check=True)
    return path


@pytest.fixture(scope="session")
def extensions(program, vsix, tmp_path_factory):
    """The .vsix is installed once, so that its Python is compiled once, as it is for a user."""
    return install_extension(program("code-server"), vsix, tmp_path_factory.mktemp("installed"))


@pytest.fixture
def workspace(tmp_path):
    folder = tmp_path / "workspace"
    folder.mkdir()
    return folder


@pytest.fixture
def _launch(tmp_path, workspace):
    with ExitStack() as stack:

        def launch(start, programs, text, options):
            file = workspace / options.pop("name", "module.ll")
            file.write_text(text, encoding="utf-8")
            return stack.enter_context(start(*programs, tmp_path / "home", file, **options))

        yield launch


@pytest.fixture
def _server_on_path(monkeypatch):
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)


@pytest.fixture
def open_in_vscode(program, extensions, _launch):
    programs = [program("code-server"), program("chromium"), extensions]
    return lambda text, **options: _launch(start_vscode, programs, text, options)


@pytest.fixture
def open_in_neovim(program, _server_on_path, _launch):
    programs = [program("nvim")]
    return lambda text, **options: _launch(start_neovim, programs, text, options)


@pytest.fixture
def open_in_emacs(program, _server_on_path, _launch):
    programs = [program("emacs")]
    return lambda text, **options: _launch(start_emacs, programs, text, options)
