"""Checks what other compilers wrote, and fails on any error or on a warning that is not true."""

import json
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

ARCHIVE = Path(__file__).parents[2] / "shared" / "corpus" / "producers.tar.xz"
TRUE_WARNINGS = {
    "lfortran": ("misplaced-alloca", "round the loop"),
    "numba": ("format-mismatch", "`%d` reads `i32`, but this is `i64`"),
    "jax": ("invalid-access", "is aligned only to"),
}
"""By producer, the code of the fault that it really has, and a part of the message."""


def is_true(finding: dict[str, str]) -> bool:
    code, words = TRUE_WARNINGS.get(Path(finding["path"]).parent.name, ("", ""))
    is_known = finding["code"] == code and words in finding["message"]
    return is_known and finding["severity"] == "warning"


def main() -> int:
    with tempfile.TemporaryDirectory() as folder, tarfile.open(ARCHIVE) as archive:
        archive.extractall(folder, filter="data")
        count = len(list(Path(folder).rglob("*.ll")))
        command = [sys.executable, "-m", "ll_lsp", "check", "--format", "json", "."]
        done = subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, check=False)
    failing = [each for each in json.loads(done.stdout) if each["severity"] in ("error", "warning")]
    false = [each for each in failing if not is_true(each)]
    for each in false:
        print("{path}:{line}: {severity}[{code}]: {message}".format(**each))
    print(f"{count} files: {len(failing) - len(false)} true warnings, {len(false)} false findings")
    return int(bool(false) or not count or done.returncode > 1)


if __name__ == "__main__":
    sys.exit(main())
