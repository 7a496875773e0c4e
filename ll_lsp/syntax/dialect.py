"""What a statement's types depend on beyond its own text."""

from typing import NamedTuple

from ll_lsp.llvm.types import Type


class Dialect(NamedTuple):
    """The default reads every type as it is written, which serves all but unusual modules."""

    opaque: bool = False
    """Whether `i8*` is read as `ptr`."""
    aliases: tuple[tuple[str, Type], ...] = ()
    """The named types that are not structs, as in `%byte = type i8`."""
    spaces: tuple[tuple[str, int], ...] = ()
    """What the data layout makes of `addrspace("A")`, `("G")`, `("P")` and its own names."""
