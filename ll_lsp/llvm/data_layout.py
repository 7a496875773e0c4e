"""What a `target datalayout` string says of sizes, alignments and address spaces."""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

from ll_lsp import lazy

_ITEM = lazy.regex(r"([a-zA-Z]+)([0-9]{0,9})(?:\(([^)]*)\))?((?::[0-9]{1,9})*)")


class Alignments(NamedTuple):
    required: int
    preferred: int
    """What an alloca or a variable gets if it has no `align`."""


class PointerLayout(NamedTuple):
    bits: int
    alignments: Alignments
    index_bits: int


class DataLayout:
    """Alignments are in bytes. Malformed parts are passed over; a rule reports them."""

    def __init__(self) -> None:
        self.alloca_space = self.global_space = self.program_space = 0
        self.non_integral_spaces: frozenset[int] = frozenset()
        self.named_spaces: dict[str, int] = {}
        self.aggregate_alignments = Alignments(1, 8)
        self._aligns_vectors_by_element = False
        self._pointers = {0: PointerLayout(64, _natural(64), 64)}
        self._alignments = {
            "i": {bits: _natural(bits) for bits in (1, 8, 16, 32)} | {64: Alignments(4, 8)},
            "f": {},
            "v": {bits: _natural(bits) for bits in (64, 128)},
        }

    @staticmethod
    @lru_cache(maxsize=64)
    def parse(text: str) -> DataLayout:
        layout = DataLayout()
        for item in text.split("-"):
            if match := _ITEM.fullmatch(item):
                fields = [int(field) for field in match[4].split(":")[1:]]
                layout._take(match[1], int(match[2] or 0), fields)
                if match[3]:
                    layout.named_spaces[match[3]] = int(match[2] or 0)
        return layout

    def _take(self, kind: str, number: int, fields: list[int]) -> None:
        if kind == "A":
            self.alloca_space = number
        elif kind == "G":
            self.global_space = number
        elif kind == "P":
            self.program_space = number
        elif kind == "ve":
            self._aligns_vectors_by_element = True
        elif kind == "ni":
            self.non_integral_spaces |= frozenset(fields)
        elif kind == "a" and fields:
            self.aggregate_alignments = _in_bytes(fields[:2])
        elif kind in self._alignments and fields:
            self._alignments[kind][number] = _in_bytes(fields[:2])
        elif kind[0] == "p" and len(fields) >= 2:
            index_bits = fields[3] if fields[3:] else fields[0]
            self._pointers[number] = PointerLayout(fields[0], _in_bytes(fields[1:3]), index_bits)

    @property
    def symbolic_spaces(self) -> dict[str, int]:
        """What each string in `addrspace("…")` stands for."""
        letters = {"A": self.alloca_space, "G": self.global_space, "P": self.program_space}
        return self.named_spaces | letters

    def pointer(self, space: int) -> PointerLayout:
        return self._pointers.get(space, self._pointers[0])

    def integer_alignments(self, bits: int) -> Alignments:
        known = self._alignments["i"]
        return known[min((size for size in known if size >= bits), default=max(known))]

    def float_alignments(self, bits: int) -> Alignments:
        return self._alignments["f"].get(bits) or _natural(bits)

    def vector_alignments(self, bits: int, element: Alignments | None) -> Alignments:
        by_element = element if self._aligns_vectors_by_element else None
        return self._alignments["v"].get(bits) or by_element or _natural(bits)


def _in_bytes(bits: list[int]) -> Alignments:
    return Alignments(max(bits[0] // 8, 1), max(max(bits) // 8, 1))


def _natural(bits: int) -> Alignments:
    size = 1 << max((bits + 7) // 8 - 1, 0).bit_length()
    return Alignments(size, size)
