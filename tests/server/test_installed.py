"""Installed as users install it, the server tells the story of a lost `fastcc`."""

import shutil
import subprocess
import sys
import venv
from pathlib import Path

import pytest
from lsprotocol import types

from tests.llvm_tools import llvm_as, tool

ROOT = Path(__file__).parents[2]
PROGRAM = """
void trace_write(long *cell);

__attribute__((noinline)) static void step(long *cell, long value) {
  trace_write(cell);
  *cell = value;
}

void kernel(long *cells, long value) {
  step(cells, value);
  step(cells + 1, value + 1);
}
"""


def run(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


def from_wheel(sources, scratch):
    run(sys.executable, "-m", "build", "--wheel", "--outdir", scratch / "dist", sources)
    (wheel,) = (scratch / "dist").glob("*.whl")
    return wheel


def from_git(sources, scratch):
    git = ["git", "-C", sources, "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    run(*git, "init", "--quiet")
    run(*git, "add", ".")
    run(*git, "commit", "--quiet", "--no-gpg-sign", "--no-verify", "--message", "Everything")
    return f"git+{sources.as_uri()}"


@pytest.fixture(params=[from_wheel, from_git])
def installed(request, tmp_path_factory):
    """The command, in a fresh environment. It comes from a copy, so uncommitted work counts."""
    scratch = tmp_path_factory.mktemp("install")
    sources = scratch / "sources"
    shutil.copytree(ROOT / "ll_lsp", sources / "ll_lsp")
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, sources)
    environment = scratch / "environment"
    venv.create(environment)
    pip = [sys.executable, "-m", "pip", "--python", environment, "--disable-pip-version-check"]
    run(*pip, "install", "--quiet", "--no-compile", request.param(sources, scratch))
    shutil.rmtree(sources)
    return environment / "bin" / "ll-lsp"


async def test_warning_hover_jump_fix_clean(installed, start):
    clang = [tool("clang"), "-O2", "-g", "-S", "-emit-llvm", "--target=x86_64-linux-gnu"]
    sound = run(*clang, "-x", "c", "-o", "-", "-", input=PROGRAM)
    broken = sound.replace("call fastcc void @step", "call void @step", 1)
    assert llvm_as(broken) == (True, "")
    session = await start(command=[str(installed), "--stdio"])
    file = session.open(broken)

    (warning,) = await file.diagnostics()
    assert warning.code == "convention-mismatch"
    assert warning.severity == types.DiagnosticSeverity.Warning
    call = file.range("call void @step")
    assert warning.range.start.line == call.start.line

    callee = types.Position(call.end.line, call.end.character - 1)
    hover = await session.request(types.TEXT_DOCUMENT_HOVER, types.HoverParams(file.id, callee))
    assert "fastcc" in hover.contents.value

    params = types.DefinitionParams(file.id, callee)
    (target,) = await session.request(types.TEXT_DOCUMENT_DEFINITION, params)
    assert target.range.start.line == file.position("define internal fastcc").line

    (fix,) = [action for action in await file.actions(warning.range) if action.is_preferred]
    file.apply(fix.edit)
    assert file.text == sound
    assert await file.diagnostics() == []
