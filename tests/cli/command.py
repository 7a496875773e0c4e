"""Runs `ll-lsp` as a user does."""

import json
import subprocess
import sys
from typing import NamedTuple


class Run(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


def ll_lsp(*arguments, cwd=None, stdin="", prelude=None):
    """`prelude` is Python that runs first, in the same process."""
    start = "import sys; from ll_lsp.cli.main import main; sys.exit(main())"
    program = ["-c", f"{prelude}\n{start}"] if prelude else ["-m", "ll_lsp"]
    done = subprocess.run(
        [sys.executable, *program, *map(str, arguments)],
        cwd=cwd,
        input=stdin.encode("utf-8", "surrogateescape"),
        capture_output=True,
        timeout=300,
    )
    out, err = (data.decode("utf-8", "surrogateescape") for data in (done.stdout, done.stderr))
    return Run(done.returncode, out, err)


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode("utf-8", "surrogateescape"))
