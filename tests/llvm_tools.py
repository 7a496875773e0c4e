"""Runs LLVM, the judge of what is valid."""

import os
import shutil
import subprocess
from pathlib import Path
from typing import NamedTuple

import pytest

from ll_lsp.llvm.releases import DEFAULT


class Verdict(NamedTuple):
    accepted: bool
    message: str
    """Standard error. It is not empty for a module that is accepted without its debug info."""


def find_tool(name, release=DEFAULT):
    """Debian's `NAME-RELEASE`, or `$LL_LSP_LLVM_RELEASES/RELEASE/bin/NAME`; None if neither."""
    folder = os.environ.get("LL_LSP_LLVM_RELEASES")
    other = Path(folder, str(release), "bin", name) if folder else None
    return shutil.which(f"{name}-{release}") or (other and shutil.which(other))


def tool(name, release=DEFAULT):
    return find_tool(name, release) or pytest.fail(f"{name}-{release} is missing: run scripts/test")


def llvm_as(text, release=DEFAULT):
    done = subprocess.run(
        [tool("llvm-as", release), "-disable-output", "-"],
        input=text.encode("utf-8", "surrogateescape"),
        capture_output=True,
        env=os.environ | {"LLVM_DISABLE_SYMBOLIZATION": "1"},
    )
    return Verdict(done.returncode == 0, done.stderr.decode("utf-8", "replace"))
