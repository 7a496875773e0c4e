"""The LLVM releases that we judge by, and sets of them."""

OLDEST = 7
NEWEST = 22
NEXT = NEWEST + 1
"""The release whose new syntax we recognise, although we cannot judge by it."""

Releases = frozenset[int]


def between(first: int, last: int) -> Releases:
    """The releases from `first` to `last`, both included."""
    return frozenset(range(first, last + 1))


def since(first: int) -> Releases:
    return between(first, NEWEST)


def until(last: int) -> Releases:
    return between(OLDEST, last)


ALL = between(OLDEST, NEWEST)
NONE: Releases = frozenset()
UPCOMING: Releases = frozenset({NEXT})
