"""One installed LLVM release, and the questions that its tools answer."""

import json
import subprocess
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Record = dict[str, Any]
CRASHED = "crashed"


@dataclass(frozen=True)
class Toolchain:
    release: int
    prefix: Path

    def records(self, file: str) -> dict[str, Any]:
        """The records of a TableGen file in `llvm/IR`."""
        include = self.prefix / "include"
        tool = self.prefix / "bin" / "llvm-tblgen"
        command = [str(tool), "--dump-json", f"-I{include}", str(include / "llvm" / "IR" / file)]
        output = subprocess.run(command, capture_output=True, check=True).stdout
        records: dict[str, Any] = json.loads(output)
        return records

    def complaints(self, module: str) -> str:
        """What `llvm-as` says about a module: nothing if it is valid."""
        command = [str(self.prefix / "bin" / "llvm-as"), "-disable-output"]
        done = subprocess.run(command, input=module, capture_output=True, text=True, check=False)
        if done.returncode < 0:
            return CRASHED
        return done.stderr if done.returncode else ""


def find_toolchain(release: int, patterns: Iterable[str]) -> Toolchain:
    for pattern in patterns:
        prefix = Path(pattern.format(release))
        if (prefix / "bin" / "llvm-tblgen").exists() and (prefix / "include" / "llvm").exists():
            return Toolchain(release, prefix)
    raise SystemExit(f"LLVM {release} with its headers was not found; name it with --prefix")
