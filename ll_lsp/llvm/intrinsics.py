"""Finds intrinsics by name. A target's table is read when one of its names is first asked for.

A table is a series of groups: one line of tab-separated releases, results, parameters and
properties, then the names that share them, indented and without `llvm.` and the target.
"""

import os
from bisect import bisect_left
from functools import cache, lru_cache

from ll_lsp.llvm import features
from ll_lsp.llvm.intrinsic import Intrinsic, Match, Mismatch
from ll_lsp.llvm.mangling import demangle
from ll_lsp.llvm.releases import ALL, Releases
from ll_lsp.llvm.tables import DATA, parse_releases, read_lines
from ll_lsp.llvm.type_patterns import Pattern, parse_pattern
from ll_lsp.llvm.types import FunctionType

__all__ = [
    "PREFIX",
    "Intrinsic",
    "Match",
    "Mismatch",
    "lookup",
    "mangled_name",
    "names",
    "releases_with",
    "signature_from_name",
    "targets",
]

PREFIX = "llvm."
_GENERIC = "generic"


@lru_cache(maxsize=4096)
def lookup(name: str, release: int) -> Intrinsic | None:
    """The intrinsic that a function's name, given without `@`, stands for.

    Only an overloaded intrinsic's name may have a suffix, and that need not be the right one.
    """
    if not name.startswith(PREFIX):
        return None
    known = _sorted_names(_target_of(name), release)
    # LLVM narrows its table one dotted part at a time, and tries only the first name left.
    stem = name
    while "." in stem:
        index = bisect_left(known, stem)
        if index < len(known) and known[index].startswith(stem):
            intrinsic = _intrinsic(known[index], release)
            if name == intrinsic.name:
                return intrinsic
            has_suffix = name.startswith(f"{intrinsic.name}.")
            return intrinsic if has_suffix and intrinsic.overload_count else None
        stem = stem.rpartition(".")[0]
    return None


def releases_with(name: str) -> Releases:
    """The releases in which this name stands for an intrinsic."""
    return frozenset(release for release in ALL if lookup(name, release))


def mangled_name(name: str, signature: FunctionType, release: int) -> str | None:
    """The name that LLVM gives this intrinsic with this signature; None if they do not match."""
    intrinsic = lookup(name, release)
    if intrinsic is None:
        return None
    match = intrinsic.match(signature)
    return intrinsic.mangled_name(match.overloads) if isinstance(match, Match) else None


def signature_from_name(
    name: str, release: int, typed_pointers: bool | None = None
) -> FunctionType | None:
    """The signature that a full name such as `llvm.memcpy.p0.p0.i64` implies.

    Unless `typed_pointers` says otherwise, pointers are what the release writes by default.
    """
    intrinsic = lookup(name, release)
    if intrinsic is None:
        return None
    if typed_pointers is None:
        typed_pointers = release in features.TYPED_BY_DEFAULT
    typed_pointers &= release in features.TYPED_POINTERS
    suffix = name[len(intrinsic.name) + 1 :]
    overloads = (demangle(suffix, typed_pointers) or demangle(suffix)) if suffix else []
    return None if overloads is None else intrinsic.signature(overloads, typed_pointers)


def names(release: int, prefix: str = PREFIX) -> list[str]:
    """The names that start with `prefix`, sorted and without mangling suffixes."""
    found: list[str] = []
    for target in (_GENERIC, *targets()):
        start = PREFIX if target == _GENERIC else f"{PREFIX}{target}."
        if start.startswith(prefix) or prefix.startswith(start):
            found += [name for name in _sorted_names(target, release) if name.startswith(prefix)]
    return sorted(found)


@cache
def targets() -> frozenset[str]:
    """The words such as `x86` that follow `llvm.` in the names of a target's intrinsics."""
    files = os.listdir(os.path.join(DATA, "intrinsics"))
    return frozenset(file.removesuffix(".tsv") for file in files) - {_GENERIC}


def _target_of(name: str) -> str:
    word = name.split(".", 2)[1]
    return word if word in targets() else _GENERIC


@cache
def _groups(target: str) -> list[tuple[list[str], list[str]]]:
    """Each group's cells and its names."""
    start = PREFIX if target == _GENERIC else f"{PREFIX}{target}."
    groups: list[tuple[list[str], list[str]]] = []
    for line in read_lines("intrinsics", f"{target}.tsv"):
        if line[0] == " ":
            groups[-1][1].append(start + line[1:])
        else:
            groups.append((line.split("\t"), []))
    return groups


@cache
def _rows(target: str, release: int) -> dict[str, list[str]]:
    return {
        name: cells
        for cells, group in _groups(target)
        if release in parse_releases(cells[0])
        for name in group
    }


@cache
def _sorted_names(target: str, release: int) -> list[str]:
    return sorted(_rows(target, release))


@cache
def _intrinsic(name: str, release: int) -> Intrinsic:
    _, results, parameters, facts = _rows(_target_of(name), release)[name]
    return Intrinsic(
        name,
        release,
        _patterns(results),
        _patterns(parameters),
        parameters.endswith("..."),
        () if facts == "-" else tuple(facts.split()),
    )


def _patterns(cell: str) -> tuple[Pattern, ...]:
    return tuple(parse_pattern(word) for word in cell.split() if word not in ("-", "..."))
