"""Which memory a function or a call may read and write."""

from __future__ import annotations

from operator import and_, or_
from typing import NamedTuple

READ, WRITE = 1, 2
BOTH = READ | WRITE
MODE_WORDS = ("none", "read", "write", "readwrite")
"""How `memory(…)` spells each mode."""
POINTER_MODES = {"readnone": 0, "readonly": READ, "writeonly": WRITE}


class MemoryEffects(NamedTuple):
    """The mode in which each kind of memory may be accessed."""

    argument: int = BOTH
    inaccessible: int = BOTH
    errno: int = BOTH
    other: int = BOTH

    @property
    def anywhere(self) -> int:
        return self.argument | self.inaccessible | self.errno | self.other

    def meet(self, other: MemoryEffects) -> MemoryEffects:
        """What both allow."""
        return self if other is ANYTHING else MemoryEffects(*map(and_, self, other))

    def join(self, other: MemoryEffects) -> MemoryEffects:
        """What either allows."""
        return MemoryEffects(*map(or_, self, other))


ANYTHING = MemoryEffects()
NOTHING = MemoryEffects(0, 0, 0, 0)

OLDER_ATTRIBUTES = {
    **{name: MemoryEffects(mode, mode, mode, mode) for name, mode in POINTER_MODES.items()},
    "argmemonly": MemoryEffects(BOTH, 0, 0, 0),
    "inaccessiblememonly": MemoryEffects(0, BOTH, 0, 0),
    "inaccessiblemem_or_argmemonly": MemoryEffects(BOTH, BOTH, 0, 0),
}
"""What each function attribute from before `memory(…)` allows."""
