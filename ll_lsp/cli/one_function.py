"""`--function`, for the commands that report on just one."""

from collections.abc import Collection

from ll_lsp.cli.errors import CannotRun
from ll_lsp.ide.reading.choosing import best_called
from ll_lsp.ide.short_names import with_short_names

_MAX_LISTED = 8


def chosen(known: Collection[str], typed: str) -> str | None:
    """The function that a mangled, demangled or short name means, if there is any."""
    found = sorted(best_called(known, typed))
    if len(found) < 2:
        return found[0] if found else None
    listed = ", ".join(with_short_names(found[:_MAX_LISTED], among=known).values())
    more = ", …" * (len(found) > _MAX_LISTED)
    raise CannotRun(f"`{typed}` fits {len(found):,} functions; give one of {listed}{more}")
