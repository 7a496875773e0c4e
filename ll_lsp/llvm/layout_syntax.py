"""What is wrong with a `target datalayout` string, item by item."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ll_lsp import lazy
from ll_lsp.llvm import features
from ll_lsp.llvm.releases import ALL, Releases, since, until

_STRICT = since(20)
"""Earlier releases pass over surplus fields and numbers that are too large."""
_SIZE_LIMIT = 1 << 24
_ALIGNMENT_LIMIT = 1 << 16
_MANGLINGS = {**dict.fromkeys("emoxw", frozenset[int]()), "a": until(10), "l": until(13)}
_POINTER = lazy.regex(r"p([uezo]*)([^(]*)(?:\((.*)\))?")
_NUMBER = lazy.regex(r"[0-9]{1,20}")

_Problems = Iterator[tuple[str, Releases]]


class Fault(NamedTuple):
    start: int
    end: int
    message: str
    releases: Releases


def faults(layout: str) -> Iterator[list[Fault]]:
    """The faults of each item, likeliest cause first."""
    start = 0
    spaces: dict[str, int] = {}
    for item in layout.split("-") if layout else ():
        end = start + len(item)
        yield [Fault(start, end, *problem) for problem in _item(item, spaces)]
        start = end + 1


def newer_items(layout: str) -> Iterator[tuple[str, Releases]]:
    """The items that show a release, described, with the releases that read each."""
    for item in layout.split("-"):
        if item == "ve":
            yield "`ve` in a data layout", features.LAYOUT_ELEMENT_ALIGNMENT
        elif flag := re.match("p[ue]*([zo])", item):
            yield f"a pointer's flag `{flag[1]}` in a data layout", features.LAYOUT_NULL_BITS


def _item(item: str, spaces: dict[str, int]) -> _Problems:
    head, *fields = item.split(":")
    kind, rest = head[:1], head[1:]
    if not item:
        yield "an item is missing beside this `-`", ALL
    elif head == "ni":
        yield from _non_integral(fields)
    elif kind in ("e", "E"):
        if item != kind:
            yield f"`{kind}` stands alone", _STRICT
    elif item == "ve":
        return
    elif kind == "m":
        refusing = _MANGLINGS.get(item[2:], ALL) if head == "m" else ALL
        yield "a mangling is `m:` and one of a, e, l, m, o, w and x", refusing
    elif kind == "p":
        yield from _pointer(head, fields, spaces)
    elif kind in ("i", "f", "v", "a"):
        yield from _aligned_type(kind, rest, fields)
    elif kind == "n":
        for width in (rest, *fields):
            yield from _size(width, "a native width")
    elif kind in ("S", "F", "A", "G", "P"):
        yield from _single(kind, rest)
        if fields:
            yield f"`{kind}` takes one number", _STRICT
    elif kind != "s":
        yield f"no item of a data layout starts with `{item[0]}`", ALL


def _single(kind: str, rest: str) -> _Problems:
    if kind == "S":
        yield from _alignment(rest, "the stack's alignment", zero=_STRICT)
    elif kind == "F":
        yield "`F` was added in LLVM 9", until(8)
        if rest[:1] not in ("i", "n"):
            yield "`F` is followed by `i` or `n`, then an alignment", ALL
        yield from _alignment(rest[1:], "a function pointer's alignment", zero=_STRICT)
    else:
        if kind == "G":
            yield "`G` was added in LLVM 12", until(11)
        yield from _space(rest)


def _non_integral(fields: list[str]) -> _Problems:
    if not fields:
        yield "`ni` lists address spaces, as in `ni:1:2`", ALL
    for field in fields:
        if _number(field) == 0:
            yield "address space 0 is always integral", ALL
        yield from _space(field, too_large=_STRICT)


def _pointer(head: str, fields: list[str], spaces: dict[str, int]) -> _Problems:
    match = _POINTER.fullmatch(head)
    if match is None or len(fields) < 2:
        yield "a pointer's item is `p[SPACE]:SIZE:ALIGNMENT[:PREFERRED[:INDEX]]`", ALL
        return
    flags, digits, name = match.groups()
    yield from _space(digits or "0")
    space = _number(digits) or 0
    flags, null_bits = re.subn("[zo]", "", flags)
    if flags or name is not None:
        yield "flags and names of address spaces were added in LLVM 22", until(21)
    if null_bits > 1:
        yield "the bits of `null` are given once: `z` for all zeros, or `o` for all ones", ALL
    if flags and space == 0:
        yield f"address space 0 cannot have the flag `{flags[0]}`", ALL
    if name in ("", "A", "G", "P"):
        yield "an address space's name cannot be empty, `A`, `G` or `P`", ALL
    elif name and spaces.setdefault(name, space) != space:
        yield "another address space has this name", ALL
    yield from _size(fields[0], "a pointer's size")
    yield from _alignments(fields[1:3])
    for index in fields[3:4]:
        yield from _size(index, "an index's size")
        if (_number(index) or 0) > (_number(fields[0]) or 0):
            yield "an index cannot be wider than its pointer", since(18)
    if fields[4:]:
        yield "a pointer's item has at most four numbers after its `:`", _STRICT


def _aligned_type(kind: str, size: str, fields: list[str]) -> _Problems:
    if not fields:
        yield f"an alignment is missing, as in `{kind}{size}:32`", ALL
        return
    if kind != "a":
        yield from _size(size or "0", "a type's size", zero=_STRICT, too_large=ALL)
    elif size and _number(size) != 0:
        yield "`a` takes no size", ALL
    if kind == "a" and _number(fields[0]) == 0:
        for preferred in fields[1:2]:
            yield from _alignment(preferred, "the preferred alignment", zero=_STRICT)
    else:
        yield from _alignments(fields[:2], zero=_STRICT if kind == "a" else ALL)
    if kind == "i" and _number(size) == 8 and _number(fields[0]) != 8:
        yield "`i8` must be aligned to 8 bits", since(16)
    if fields[2:]:
        yield "a type has at most two alignments: required and preferred", _STRICT


def _alignments(fields: list[str], zero: Releases = ALL) -> _Problems:
    yield from _alignment(fields[0], "an alignment")
    for preferred in fields[1:]:
        yield from _alignment(preferred, "the preferred alignment", zero)
        if 0 < (_number(preferred) or 0) < (_number(fields[0]) or 0):
            yield "the preferred alignment cannot be less than the required one", ALL


def _alignment(text: str, what: str, zero: Releases = ALL) -> _Problems:
    bits = _number(text)
    if bits == 0:
        yield f"{what} cannot be 0", zero
    elif bits is None or bits < 8 or bits.bit_count() != 1:
        yield f"{what} is in bits: 8, 16, 32 or a higher power of two", ALL
    elif bits >= _ALIGNMENT_LIMIT:
        yield f"{what} must be below {_ALIGNMENT_LIMIT}", _STRICT


def _size(text: str, what: str, zero: Releases = ALL, too_large: Releases = _STRICT) -> _Problems:
    bits = _number(text)
    if bits is None or not 0 < bits < _SIZE_LIMIT:
        refusing = ALL if bits is None else too_large if bits else zero
        yield f"{what} is a number of bits from 1 to {_SIZE_LIMIT - 1}", refusing


def _space(text: str, too_large: Releases = ALL) -> _Problems:
    number = _number(text)
    if number is None or number >= _SIZE_LIMIT:
        refusing = ALL if number is None else too_large
        yield f"an address space is a number from 0 to {_SIZE_LIMIT - 1}", refusing


def _number(text: str) -> int | None:
    return int(text) if _NUMBER.fullmatch(text) else None
