"""The LLVM releases that we judge by, and sets of them."""

OLDEST = 7
DEFAULT = 22
"""The release that judges a module, unless another is pinned or the syntax shows another."""
NEWEST = 23

Releases = frozenset[int]


def between(first: int, last: int) -> Releases:
    """The releases from `first` to `last`, both included."""
    return frozenset(range(first, last + 1))


def since(first: int) -> Releases:
    return between(first, NEWEST)


def until(last: int) -> Releases:
    return between(OLDEST, last)


def is_newer(releases: Releases) -> bool:
    """Whether all of them came after the default release."""
    return min(releases, default=DEFAULT) > DEFAULT


ALL = between(OLDEST, NEWEST)
NONE: Releases = frozenset()
