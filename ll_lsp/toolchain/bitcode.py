"""Reads bitcode through the user's `llvm-dis`."""

import re
import string

from ll_lsp import lazy
from ll_lsp.toolchain.finding import Toolchain
from ll_lsp.toolchain.running import ToolError, run

_SECONDS = 600
_MAX_BYTES = 2**31
_MAGIC = b"BC\xc0\xde"
_PRODUCER_BIT = 123
"""Where the record that names the producer starts, counted from the magic number."""
_UNABBREVIATED = 3
_CHAR6 = string.ascii_lowercase + string.ascii_uppercase + string.digits + "._"
_LATER_MODULE = lazy.regex(r"\n; ModuleID = .*")
"""A file can hold several. A `split-file` marker in place of this line keeps them apart."""


async def disassemble(bitcode: bytes, toolchain: Toolchain) -> str:
    """By the release that wrote it, where possible: a newer one upgrades what it reads."""
    tool = await toolchain.find("llvm-dis", producer_release(bitcode))
    outcome = await run([tool.path], bitcode, seconds=_SECONDS, max_bytes=_MAX_BYTES)
    if not outcome.succeeded:
        _, _, reason = outcome.stderr.partition("error: ")
        reason = reason.partition("\n")[0]
        raise ToolError(f"{tool.path} {f'failed: {reason}' if reason else outcome.ending}")
    if not outcome.stdout:
        raise ToolError(f"{tool.path} found no module in it")
    first, *others = _LATER_MODULE.split(outcome.stdout)
    return first + "".join(f"\n;--- module{n}.ll{text}" for n, text in enumerate(others, 2))


def producer_release(bitcode: bytes) -> int | None:
    """From the identification block, which `ModuleBitcodeWriter` writes first: `LLVM22.1.8`."""
    start = max(bitcode.find(_MAGIC, 0, 64), 0)  # Darwin puts a header before it.
    bits = int.from_bytes(bitcode[start : start + 64], "little") >> _PRODUCER_BIT
    fields = [bits >> shift & 63 for shift in range(5, 125, 6)]
    if bits & 31 == _UNABBREVIATED:  # A code, a length, and two fields for each character.
        name = "".join(chr(fields[at] & 31 | fields[at + 1] << 5) for at in _characters(fields))
    else:
        name = "".join(_CHAR6[field] for field in fields[1:])
    release = re.match(r"LLVM([0-9]+)\.", name)
    return int(release[1]) if release else None


def _characters(fields: list[int]) -> range:
    first = 3 if fields[1] & 32 else 2  # A length of 32 or more takes two fields.
    return range(first, len(fields) - 1, 2)
