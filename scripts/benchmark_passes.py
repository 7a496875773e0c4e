"""Compares `ll-lsp passes` on a large log with the `opt` that writes it. It takes ten minutes."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import IO

PROGRAM = Path(__file__).resolve().parent.parent / "tests" / "programs" / "search.cpp"
MAX_SHARE = 1 / 3
MAX_MEGABYTES = 1000


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        module, log = Path(folder, "search.ll"), Path(folder, "opt.log")
        unoptimised = ["-O2", "-Xclang", "-disable-llvm-passes", "-S", "-emit-llvm"]
        subprocess.run(["clang-22", *unoptimised, PROGRAM, "-o", module], check=True)
        with log.open("wb") as stream:
            opt, _ = measured(
                ["opt-22", "-O2", "-disable-output", "-print-after-all", module], stream
            )
        ours, megabytes = measured([sys.executable, "-m", "ll_lsp", "passes", log], None)
        print(f"A log of {log.stat().st_size / 1e6:.0f} MB took opt {opt:.0f} s of CPU time.")
    print(f"ll-lsp passes took {ours:.0f} s ({ours / opt:.2f} of that) in {megabytes:.0f} MB.")
    return int(ours > opt * MAX_SHARE or megabytes > MAX_MEGABYTES)


def measured(command: list[str | Path], errors: IO[bytes] | None) -> tuple[float, float]:
    """The CPU seconds and peak megabytes of a command that must succeed."""
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=errors)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise subprocess.CalledProcessError(os.waitstatus_to_exitcode(status), command)
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


if __name__ == "__main__":
    sys.exit(main())
