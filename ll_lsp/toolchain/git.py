"""Asks the user's `git` for the committed version of a file."""

from pathlib import Path

from ll_lsp.toolchain.running import ToolError, run

_ENVIRONMENT = {"GIT_NO_LAZY_FETCH": "1"}
"""A fetch, like a filter or `textconv`, would run a program that the repository chose."""


async def committed_text(path: Path) -> str:
    """The file as `HEAD` has it."""
    path = path.resolve()
    command = ["git", "-C", str(path.parent), "cat-file", "blob", f"HEAD:./{path.name}"]
    outcome = await run(command, environment=_ENVIRONMENT)
    if not outcome.succeeded:
        reason = outcome.stderr.partition("\n")[0].removeprefix("fatal: ") or outcome.ending
        raise ToolError(f"git has no committed version of {path.name}: {reason}")
    return outcome.stdout
