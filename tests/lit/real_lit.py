"""Runs tests under the `lit` package, with LLVM's tools on the path."""

import re
import subprocess
import sys
from pathlib import Path

from tests.cli.command import write
from tests.llvm_tools import tool

INPUTS = Path(__file__).parent / "inputs"
_CONFIGURATION = """\
import lit.formats
config.name = "tests"
config.suffixes = [".ll"]
config.test_format = lit.formats.ShTest()
config.environment["PATH"] = {tools!r} + ":" + config.environment["PATH"]
"""


def passing(folder):
    """The names of the tests in a folder that pass."""
    tools = str(Path(tool("FileCheck")).resolve().parent)
    write(folder, {"lit.cfg": _CONFIGURATION.format(tools=tools)})
    lit = [sys.executable, "-c", "import lit.main; lit.main.main()"]
    done = subprocess.run([*lit, "-j1", "--show-pass", folder], capture_output=True, text=True)
    return set(re.findall(r"^PASS: tests :: (\S+)", done.stdout, re.MULTILINE))
