#!/usr/bin/env python3
"""Packages the VS Code extension, with the server and its dependencies inside, as a .vsix.

Needs npm, and a Python with pip.
"""

import argparse
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
EXTENSION = ROOT / "editors" / "vscode"
LAUNCHER = 'import runpy\n\nrunpy.run_module("ll_lsp", run_name="__main__")\n'


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=ROOT / "dist" / "ll-lsp.vsix")
    out = parser.parse_args().out.resolve()
    try:
        package(out)
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"error: {error}")
    print(f"Install it with: code --install-extension {out}")


def package(out: Path) -> None:
    install_node_modules()
    out.parent.mkdir(parents=True, exist_ok=True)
    _npm("run", "--silent", "build")
    with tempfile.TemporaryDirectory() as scratch:
        stage = Path(scratch) / "extension"
        shutil.copytree(EXTENSION, stage, ignore=shutil.ignore_patterns("node_modules"))
        shutil.copy(ROOT / "LICENSE", stage)
        (stage / "ThirdPartyNotices.txt").write_text(_node_licences(), encoding="utf-8")
        _bundle_server(stage / "server", Path(scratch))
        vsce = EXTENSION / "node_modules" / "@vscode" / "vsce" / "vsce"
        options = ["--no-dependencies", "--allow-missing-repository", "--out", str(out)]
        _run("node", str(vsce), "package", *options, cwd=stage)


def install_node_modules() -> None:
    """Does nothing if they were installed since the lock file last changed."""
    installed = EXTENSION / "node_modules" / ".package-lock.json"
    locked = EXTENSION / "package-lock.json"
    if not installed.exists() or installed.stat().st_mtime < locked.stat().st_mtime:
        _npm("ci", "--no-audit", "--no-fund")


def _bundle_server(folder: Path, scratch: Path) -> None:
    """Makes `python FOLDER` run the server."""
    pip = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]
    _run(*pip, "wheel", "--no-deps", "--wheel-dir", str(scratch), str(ROOT))
    [wheel] = scratch.glob("*.whl")
    # One .vsix serves every platform and every supported Python, so nothing may be compiled.
    portable = ["--platform=any", "--python-version=3.11", "--only-binary=:all:", "--no-compile"]
    _run(*pip, "install", *portable, "--target", str(folder), str(wheel))
    # These hold the paths of the machine that built them.
    shutil.rmtree(folder / "bin", ignore_errors=True)
    for record in folder.glob("*.dist-info/direct_url.json"):
        record.unlink()
    (folder / "__main__.py").write_text(LAUNCHER, encoding="utf-8")


def _node_licences() -> str:
    """The licences of what esbuild bundles. Python's packages carry their own."""
    _, *packages = _npm("ls", "--omit=dev", "--all", "--parseable").splitlines()
    # Viz.js comes without a licence file.
    viz = (EXTENSION / "webview" / "NOTICE.txt").read_text(encoding="utf-8")
    return f"{viz}\n" + "\n\n".join(
        f"==== {folder.name} ====\n\n{file.read_text(encoding='utf-8')}"
        for folder in map(Path, packages)
        for file in sorted(folder.iterdir())
        if file.name.lower().startswith("licen")
    )


def _npm(*arguments: str) -> str:
    return _run("npm", *arguments, cwd=EXTENSION)


def _run(program: str, *arguments: str, cwd: Path = ROOT) -> str:
    # On Windows only `which` finds npm.cmd.
    command = [shutil.which(program) or program, *arguments]
    return subprocess.run(
        command, cwd=cwd, check=True, stdout=subprocess.PIPE, encoding="utf-8"
    ).stdout


if __name__ == "__main__":
    main()
