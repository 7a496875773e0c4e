"""The few facts of a metadata node that its users ask for, taken from the text of a whole run.

This is several times quicker than reading the nodes. It knows only how LLVM prints them, and says
nothing of a node that is written otherwise.
"""

import re
import sys
from functools import lru_cache

from ll_lsp.syntax.chunks import Chunk, per_chunk

Head = tuple[str, str, str, str, str, str]
"""A node's name, kind, `arg:`, `scope:`, `inlinedAt:` and `atomGroup:`; empty if it has none."""

TUPLE_KIND = "!"
DECLARATION_KIND = "!DISubprogram declaration"

_VALUE = r'(?:"[^"\n]*+"|[!\w| ]++)'
_OPENING = re.compile(
    rf"\n!(?:[0-9]++ = |)(distinct (?=!DISubprogram\((?:\w++: {_VALUE}, )*?"
    r"spFlags: (?:\w++ \| )*?DISPFlagDefinition\b)!DISubprogram"
    r"|distinct (?=!DISubprogram)|(?:distinct )?!\w*+(?=[({])|)",
    re.ASCII,
)
_NODE = "!(?:[1-9][0-9]{0,8}+|0)"
_SCOPED = re.compile(
    r"\n(![0-9]++) = (?:distinct )?(!DI(?:Location|LocalVariable|LexicalBlock(?:File)?))\("
    r'(?:(?:line|column): [0-9]++, |name: "[^"\n]*+", )*+(?:arg: ([0-9]{1,9}+), )?'
    rf"scope: ({_NODE})(?:, inlinedAt: ({_NODE}))?(?:, atomGroup: ([0-9]++))?"
    r"(?:, (?:file|line|type|column|flags|align|discriminator|atomRank): [!\w| ]++)*+\)(?=\n)",
    re.ASCII,
)


@per_chunk
def kinds_in(run: Chunk) -> list[str]:
    """For each node in order, such as `!DIFile`. `!DISubprogram` is a definition; "" is unclear."""
    openings = _OPENING.findall("\n" + run.text)
    kinds = {opening: sys.intern(opening.removeprefix("distinct ")) for opening in set(openings)}
    kinds["!DISubprogram"] = DECLARATION_KIND
    return list(map(kinds.__getitem__, openings))


@lru_cache(maxsize=64)
def heads_in(run: Chunk, first: int) -> dict[str, Head]:
    """Of the locations, local variables, lexical blocks and subprograms' definitions, by name."""
    heads: list[Head] = _SCOPED.findall("\n" + run.text)
    kinds = enumerate(kinds_in(run), first)
    heads += [(f"!{n}", kind, "", "", "", "") for n, kind in kinds if kind == "!DISubprogram"]
    return {head[0]: head for head in heads}
