"""The few facts of a metadata node that its users ask for, taken from the text of a whole run.

This is several times quicker than reading the nodes. It knows only how LLVM prints them, and says
nothing of a node that is written otherwise.
"""

import re
import sys
from collections.abc import Iterable
from functools import lru_cache

from ll_lsp import lazy
from ll_lsp.store.module_store import ModuleStore
from ll_lsp.syntax import Chunk, per_chunk
from ll_lsp.syntax.patterns import QUOTED

Head = tuple[str, str, str, str, str, str]
"""A node's name, kind, `arg:`, `scope:`, `inlinedAt:` and `atomGroup:`; empty if it has none."""

TUPLE_KIND = "!"
DECLARATION_KIND = "!DISubprogram declaration"

_VALUE = rf"(?:{QUOTED}|[!\w| ]++)"
_OPENING = lazy.regex(
    rf"\n!(?:[0-9]++ = |)(distinct (?=!DISubprogram\((?:\w++: {_VALUE}, )*?"
    r"spFlags: (?:\w++ \| )*?DISPFlagDefinition\b)!DISubprogram"
    r"|distinct (?=!DISubprogram)|(?:distinct )?!\w*+(?=[({])|)",
    re.ASCII,
)
_NODE = "!(?:[1-9][0-9]{0,8}+|0)"
_SCOPED = lazy.regex(
    r"\n(![0-9]++) = (?:distinct )?(!DI(?:Location|LocalVariable|LexicalBlock(?:File)?))\("
    rf"(?>(?:(?:line|column): [0-9]++, |name: {QUOTED}, )*)(?:arg: ([0-9]{{1,9}}+), )?"
    rf"scope: ({_NODE})(?:, inlinedAt: ({_NODE}))?(?:, atomGroup: ([0-9]++))?"
    r"(?>(?:, (?:file|line|type|column|flags|align|discriminator|atomRank): [!\w| ]++)*)\)(?=\n)",
    re.ASCII,
)


def kinds_of(store: ModuleStore, numbered: Iterable[str]) -> dict[str, str]:
    """The kinds of those `!N` that were skimmed, where the text makes them clear."""
    runs, count = store.symbols.runs, len(store.symbols.runs)
    found = [
        (name, run.chunk, number - run.numbers.start)
        for name in (numbered if runs else ())
        if (number := int(name[1:])) < count and (run := runs[number])
    ]
    store.cache.places.update({chunk for _, chunk, _ in found})
    return {name: kind for name, chunk, index in found if (kind := kinds_in(chunk)[index])}


def heads_near(store: ModuleStore, name: str) -> dict[str, Head]:
    """The heads of a skimmed node and its neighbours."""
    run = store.symbols.run_of(name)
    if run is None:
        return {}
    store.cache.places.add(run.chunk)
    if not run.is_read:
        store.lately_read[run.chunk] = None
    return heads_in(run.chunk, run.numbers.start)


@per_chunk
def kinds_in(run: Chunk) -> list[str]:
    """Each node's kind, such as `!DIFile`. `!DISubprogram` is a definition; "" is unclear."""
    openings = _OPENING.findall("\n" + run.text)
    kinds = {opening: sys.intern(opening.removeprefix("distinct ")) for opening in set(openings)}
    kinds["!DISubprogram"] = DECLARATION_KIND
    return list(map(kinds.__getitem__, openings))


@lru_cache(maxsize=64)
def heads_in(run: Chunk, first: int) -> dict[str, Head]:
    """The heads of locations, local variables, lexical blocks and subprograms' definitions."""
    heads: list[Head] = _SCOPED.findall("\n" + run.text)
    kinds = enumerate(kinds_in(run), first)
    heads += [(f"!{n}", kind, "", "", "", "") for n, kind in kinds if kind == "!DISubprogram"]
    return {head[0]: head for head in heads}
