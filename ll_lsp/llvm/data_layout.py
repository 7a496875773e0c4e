"""What a `target datalayout` string says of sizes, alignments and address spaces."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple

_ITEM = re.compile(r"([a-zA-Z]+)([0-9]{0,9})(?:\([^)]*\))?((?::[0-9]{1,9})*)")


class PointerLayout(NamedTuple):
    bits: int
    alignment: int
    index_bits: int


class DataLayout:
    """Alignments are in bytes. Malformed parts are passed over; a rule reports them."""

    def __init__(self) -> None:
        self.alloca_space = self.global_space = self.program_space = 0
        self.non_integral_spaces: frozenset[int] = frozenset()
        self.aggregate_alignment = 1
        self._pointers = {0: PointerLayout(64, 8, 64)}
        self._alignments = {
            "i": {1: 1, 8: 1, 16: 2, 32: 4, 64: 4},
            "f": {16: 2, 32: 4, 64: 8, 128: 16},
            "v": {64: 8, 128: 16},
        }

    @staticmethod
    @lru_cache(maxsize=64)
    def parse(text: str) -> DataLayout:
        layout = DataLayout()
        for item in text.split("-"):
            if match := _ITEM.fullmatch(item):
                fields = [int(field) for field in match[3].split(":")[1:]]
                layout._take(match[1], int(match[2] or 0), fields)
        return layout

    def _take(self, kind: str, number: int, fields: list[int]) -> None:
        alignments = [max(field // 8, 1) for field in fields]
        if kind == "A":
            self.alloca_space = number
        elif kind == "G":
            self.global_space = number
        elif kind == "P":
            self.program_space = number
        elif kind == "ni":
            self.non_integral_spaces |= frozenset(fields)
        elif kind == "a" and fields:
            self.aggregate_alignment = alignments[0]
        elif kind in self._alignments and fields:
            self._alignments[kind][number] = alignments[0]
        elif kind[0] == "p" and len(fields) >= 2:
            index_bits = fields[3] if fields[3:] else fields[0]
            self._pointers[number] = PointerLayout(fields[0], alignments[1], index_bits)

    def pointer(self, space: int) -> PointerLayout:
        return self._pointers.get(space, self._pointers[0])

    def integer_alignment(self, bits: int) -> int:
        known = self._alignments["i"]
        return known[min((size for size in known if size >= bits), default=max(known))]

    def float_alignment(self, bits: int) -> int:
        return self._alignments["f"].get(bits) or _natural(bits)

    def vector_alignment(self, bits: int) -> int:
        return self._alignments["v"].get(bits) or _natural(bits)


def _natural(bits: int) -> int:
    return 1 << max((bits + 7) // 8 - 1, 0).bit_length()
