"""What the user asks `blame` to look into."""

import shlex
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from ll_lsp import lazy
from ll_lsp.toolchain import Toolchain, ToolError

SECONDS = 30

Progress = Callable[[str], None]
"""Takes a short description of the present step."""

_LEVEL = lazy.regex(r"--?O[0-3sz]")


@dataclass(frozen=True)
class Request:
    path: str
    """Only for messages and for the command that reproduces the failure."""
    text: str
    passes: str
    """What `-passes=` takes, or a legacy list such as `-sroa -licm`."""
    toolchain: Toolchain
    plugins: tuple[str, ...] = ()
    arguments: tuple[str, ...] = ()
    """Further arguments for `opt`."""
    runs: bool = False
    """Whether to compare what the program does under `lli`."""
    test: tuple[str, ...] = ()
    """A command that succeeds on good IR."""
    seconds: float = SECONDS
    """The longest that one pass, or one run of the program or the test, may take."""
    pinned: int | None = None
    bitcode: bytes | None = None
    """What `text` is the disassembly of. It also has the order of uses, which passes can see."""
    cwd: Path | None = None

    @property
    def pass_arguments(self) -> list[str]:
        if not self.passes.lstrip().startswith("-"):
            return [f"-passes={self.passes.strip()}"]
        try:
            return shlex.split(self.passes)
        except ValueError as error:
            raise ToolError(f"cannot read the list of passes: {error}") from error

    @property
    def is_legacy_list(self) -> bool:
        """Whether only an old `opt` takes it. Every release takes `-O2`."""
        words = self.pass_arguments
        return not any(w.lstrip("-").startswith("passes=") for w in words) and not (
            len(words) == 1 and _LEVEL.fullmatch(words[0])
        )
