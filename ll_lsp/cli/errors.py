"""How a command says that it could not do its work."""

import sys

from ll_lsp.workspace.display import printable

CANNOT_RUN = 2


class CannotRun(Exception):
    """Ends the command with its message and the status `CANNOT_RUN`."""


def complain(message: str) -> None:
    print(f"ll-lsp: {printable(message)}", file=sys.stderr)
