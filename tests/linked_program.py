"""Runs the program that several modules make together."""

import subprocess
import tempfile
from pathlib import Path

from tests.llvm_tools import tool


def output_of(*texts, release=22):
    """What `llvm-link | opt -O2 | lli` prints."""
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{index}.ll") for index in range(len(texts))]
        for path, text in zip(paths, texts, strict=True):
            path.write_bytes(text.encode())
        data = b""
        for name, *arguments in ("llvm-link", *paths), ("opt", "-O2"), ("lli",):
            command = [tool(name, release), *arguments]
            done = subprocess.run(command, input=data, capture_output=True, timeout=120)
            assert done.returncode == 0, f"{name}: {done.returncode} {done.stderr.decode()}"
            data = done.stdout
    return data.decode()
