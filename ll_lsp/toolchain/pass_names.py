"""The passes that the user's `opt` knows. A plugin cannot add its own to that list."""

from pathlib import Path
from typing import NamedTuple

from ll_lsp import lazy
from ll_lsp.toolchain.finding import Tool
from ll_lsp.toolchain.running import run
from ll_lsp.workspace.files import Stamp, stamp_of

_SECONDS = 10
_HEADING = lazy.regex(r"(\w+) passes( with params)?:")


class PassName(NamedTuple):
    name: str
    """Such as `licm` or `print<loops>`."""
    unit: str
    """What it runs on: `Module`, `CGSCC`, `Function`, `LoopNest` or `Loop`."""
    parameters: tuple[str, ...]
    """What may follow the name in angle brackets, such as `O2` or `max-iterations=N`."""


_known: dict[tuple[str, Stamp | None], list[PassName]] = {}


async def pass_names(opt: Tool) -> list[PassName]:
    """Empty for an `opt` without `--print-passes`. A name comes once for each of its units."""
    key = opt.path, stamp_of(Path(opt.path))
    if key not in _known:
        outcome = await run([opt.path, "--print-passes"], seconds=_SECONDS, max_bytes=2**20)
        if not outcome.succeeded:
            return []
        _known[key] = _parsed(outcome.stdout)
    return _known[key]


def _parsed(listing: str) -> list[PassName]:
    """The listing also has analyses and machine passes, which no pipeline of IR names alone."""
    found, heading = [], None
    for line in listing.splitlines():
        if not line.startswith(" "):
            heading = _HEADING.fullmatch(line)
        elif heading:
            name, parameters = line.strip(), ""
            if heading[2] and "<" in name:
                name, _, parameters = name.removesuffix(">").rpartition("<")
            found.append(PassName(name, heading[1], tuple(filter(None, parameters.split(";")))))
    return found
