"""The one short form of a global's name, for wherever names are listed.

A short name is the entity's own name and its nearest scope, with template arguments collapsed:
`map<…>::operator[]`. A name that no compiler made up stays as it is, with its `@`.

`folding.py` makes it from the demangled name, as text with *folds* for all that it leaves out.
Where names would read the same, `telling_apart.py` opens the folds in which they differ. So a name
depends only on those that share its plain short form, and a module's are worked out as asked for:
`signs.py` says which others must be demangled to find those.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable
from itertools import islice

from ll_lsp.ide.demangling import demangled
from ll_lsp.ide.short_names.folding import short_name
from ll_lsp.ide.short_names.signs import signs_of
from ll_lsp.ide.short_names.telling_apart import told_apart
from ll_lsp.model import Module
from ll_lsp.model.module import derived

__all__ = ["ShortNames", "distinct_names", "short_name", "short_names_in", "with_short_names"]

_READ_AHEAD = 32


def distinct_names(names: Iterable[str]) -> dict[str, str]:
    """A different short name for each of these canonical names, such as `@_Z1fv`."""
    alike = defaultdict(set)
    for name in names:
        alike[short_name(name)].add(name)
    return {
        name: short
        for rivals in alike.values()
        for name, short in told_apart(frozenset(rivals)).items()
    }


def with_short_names(names: Collection[str], among: Iterable[str] = ()) -> dict[str, str]:
    """`f (@_Z1fv)` for each mangled name, for text that has no tooltip. Others stay as they are."""
    shorts = ShortNames([*names, *among])
    return {name: f"{shorts[name]} ({name})" if demangled(name) else name for name in names}


class ShortNames:
    """Like `distinct_names`, but it demangles little more than what is asked for."""

    def __init__(self, names: Iterable[str]) -> None:
        self._unread = set(names)
        self._alike: defaultdict[str, set[str]] = defaultdict(set)
        self._known: dict[str, str] = {}

    def __getitem__(self, name: str) -> str:
        """A name that is not in the collection gets its plain short form."""
        short = short_name(name)
        if short == name:
            return name
        if name not in self._known:
            self._read_those_like(name, short)
            self._known |= told_apart(frozenset(self._alike[short]))
        return self._known.get(name, short)

    def _read_those_like(self, name: str, short: str) -> None:
        candidates = self._unread
        for sign in signs_of(name, short) if candidates else ():
            candidates = set(filter(sign.search, candidates))
        # Reading some more each time keeps asking for every name from taking quadratic time.
        for other in [*candidates, *islice(self._unread, _READ_AHEAD)]:
            self._alike[short_name(other)].add(other)
            self._unread.discard(other)


@derived
def short_names_in(module: Module) -> ShortNames:
    """`short_names_in(module)[name]` is distinct among the module's globals."""
    return ShortNames(module.names("@"))
