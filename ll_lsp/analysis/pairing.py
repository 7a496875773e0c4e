"""Which of the values that a caller gives goes to which parameter of another signature."""

from collections.abc import Sequence
from typing import NamedTuple

from ll_lsp.analysis.call_mismatches import surplus_positions
from ll_lsp.analysis.interfaces import Interface, Passed
from ll_lsp.llvm.types import VOID


class Pairing(NamedTuple):
    sources: list[int | None]
    """For each parameter, the index of the value that it takes as it is, or by a cast."""
    gathered: dict[int, range]
    """The values that go into a parameter that is now `byval`."""
    scattered: dict[int, range]
    """The parameters that take the parts of a value that was `byval`."""


def pairing(old: Interface, new: Interface) -> Pairing:
    """An `sret` pointer that stands for the other side's result is paired with nothing."""
    given, wanted = old.parameters or (), new.parameters or ()
    olds, news = _besides_result(old, new), _besides_result(new, old)
    found = Pairing([None] * len(wanted), {}, {})
    if new.variadic:
        olds = olds[: len(news)]
    if in_pieces := _in_pieces(news, wanted, olds, given):
        found.gathered.update(in_pieces)
    elif in_pieces := _in_pieces(olds, given, news, wanted):
        found.scattered.update(in_pieces)
    elif len(olds) != len(news):
        longer = max(olds, news, key=len)

        def affinity(in_longer: int, in_shorter: int) -> float:
            o, n = (in_longer, in_shorter) if longer is olds else (in_shorter, in_longer)
            ours, theirs = given[olds[o]], wanted[news[n]]
            return ours.has_type_of(theirs) + ours.has_attributes_of(theirs) / 2

        for at in reversed(surplus_positions(len(longer), min(len(olds), len(news)), affinity)):
            del longer[at]
    for source, target in zip(olds, news, strict=True):
        found.sources[target] = source
    return found


def _besides_result(own: Interface, other: Interface) -> list[int]:
    returns = other.result.type is not VOID
    parameters = enumerate(own.parameters or ())
    return [index for index, each in parameters if not (returns and each.in_memory == "sret")]


def _in_pieces(
    wholes: list[int], whole_side: Sequence[Passed], pieces: list[int], piece_side: Sequence[Passed]
) -> dict[int, range]:
    """Finds a `byval` struct that the other side passes as one or more plain values.

    Takes both out of their lists, which are then equally long.
    """
    spare = len(pieces) - len(wholes)
    for at, index in enumerate(wholes if spare >= 0 else ()):
        parts = pieces[at : at + spare + 1]
        is_plain = not any(piece_side[part].in_memory for part in parts)
        is_its_address = not spare and piece_side[parts[0]].has_type_of(whole_side[index])
        if whole_side[index].in_memory == "byval" and is_plain and not is_its_address:
            del wholes[at], pieces[at : at + spare + 1]
            return {index: range(parts[0], parts[-1] + 1)}
    return {}
