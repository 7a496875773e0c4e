"""A cache whose entries record what they read, and go when any of that changes."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import contextmanager
from functools import wraps
from itertools import compress
from operator import itemgetter, not_
from typing import Any, NamedTuple, TypeGuard, TypeVar
from weakref import WeakSet

from ll_lsp.pausing import checkpoint

T = TypeVar("T")
R = TypeVar("R", bound=Hashable)

OUTLINE = "the list of entities"
"""The place that is read by whatever goes through a module's entities."""
EVERYTHING = "all of the text"
"""The place that is read by whatever goes through a module's function bodies."""


def entities_of(kind: type) -> Hashable:
    """The part of `OUTLINE` that is read by going through the entities of one kind."""
    return OUTLINE, kind


def existence_of(type_name: str) -> str:
    """What is read by asking only whether a type is defined. It changes with the type's name."""
    return f"is there {type_name}"


def _with_existence(read: Iterable[R]) -> list[R | str]:
    given = list(read)
    return [*given, *(existence_of(each) for each in given if _is_type_name(each))]


def _is_type_name(read: object) -> TypeGuard[str]:
    return isinstance(read, str) and read.startswith("%")


_Entry = tuple[Any, tuple[str, ...], tuple[Hashable, ...]]
"""A value, and the names and places that it read. A plain tuple is the quickest to unpack."""


class _Progress(NamedTuple):
    """What a cache holds for the one piece of work that is running."""

    names: set[str]
    places: set[Hashable]
    memo: dict[Hashable, Any]
    outer_memo: dict[Hashable, Any]
    invalidations: int


class Dependencies:
    """A read is of a *name* (a definition, or its absence) or a *place* (a chunk, or the above).

    Places change on every edit, so they are indexed. Names seldom do, and are searched for.
    """

    _only_edits_invalidate = True

    def __init__(self) -> None:
        self.names: set[str] = set()
        """The names that the running computation has read."""
        self.places: set[Hashable] = set()
        self.memo: dict[Hashable, Any] = {}
        """Results that only the running computation may reuse, as it alone has their reads."""
        self.outer_memo = self.memo
        """What `memo` is while no computation runs. An edit or an eviction empties it."""
        self._entries: dict[Hashable, _Entry] = {}
        self._readers: dict[Hashable, set[Hashable]] = {}
        self._watchers: dict[Hashable, set[Any]] = {}
        self._invalidations = 0
        _CACHES.add(self)

    def get(self, key: Hashable, compute: Callable[..., T], *arguments: object) -> T:
        """The value for `key`. Its reads count as the caller's too."""
        value: T
        value, names, places = self._entries.get(key) or self._compute(key, compute, arguments)
        if self.memo is self.outer_memo:
            return value
        if names:
            self.names.update(names)
        if places:
            self.places.update(places)
        return value

    def result(self, key: Hashable, compute: Callable[..., T], *arguments: object) -> T:
        """Like `get`, for the engine, which is not itself cached."""
        value: T = (self._entries.get(key) or self._compute(key, compute, arguments))[0]
        return value

    def watch(self, key: R, lost: set[R]) -> Any:
        """The value for `key`, or None. When that value goes, the key is added to `lost`."""
        if entry := self._entries.get(key):
            self._watchers[key] = lost
        return entry and entry[0]

    @property
    def has_read_a_type(self) -> bool:
        """Whether the running computation may rest on what some named type stands for."""
        return bool(self.places) or any(map(_is_type_name, self.names))

    def _compute(
        self, key: Hashable, compute: Callable[..., object], arguments: tuple[object, ...]
    ) -> _Entry:
        checkpoint()
        outer = self.names, self.places, self.memo
        self.names, self.places, self.memo = set(), set(), {}
        try:
            entry: _Entry = compute(*arguments), tuple(self.names), tuple(self.places)
            if EVERYTHING in self.places and self._only_edits_invalidate:
                entry = entry[0], (), (EVERYTHING,)  # Each of its readers would copy the rest.
        except Exception:
            outer[0].update(self.names)
            outer[1].update(self.places)
            raise
        finally:
            self.names, self.places, self.memo = outer
        # Other work may have made it during a pause, and a function must stay one object.
        entry = self._entries.setdefault(key, entry)
        for place in entry[2]:
            self._readers.setdefault(place, set()).add(key)
        return entry

    def invalidate(self, names: set[str], places: Iterable[Hashable]) -> None:
        """Must not be called from within a computation."""
        self._invalidations += 1
        self.names.clear()
        self.places.clear()
        self.memo.clear()
        stale = [key for place in _with_existence(places) for key in self._readers.pop(place, ())]
        if names:
            unaffected = set(_with_existence(names)).isdisjoint
            reads = map(itemgetter(1), self._entries.values())
            stale += compress(self._entries, map(not_, map(unaffected, reads)))
        for key in stale:
            self.forget(key)

    def forget(self, key: Hashable) -> None:
        if (lost := self._watchers.pop(key, None)) is not None:
            lost.add(key)
        entry = self._entries.pop(key, None)
        for place in entry[2] if entry else ():
            if readers := self._readers.get(place):
                readers.discard(key)

    def take_progress(self) -> _Progress:
        taken = _Progress(self.names, self.places, self.memo, self.outer_memo, self._invalidations)
        self.names, self.places = set(), set()
        self.memo = self.outer_memo = {}
        return taken

    def put_back(self, progress: _Progress) -> None:
        self.names, self.places, self.memo, self.outer_memo, invalidations = progress
        if invalidations != self._invalidations:
            self.outer_memo.clear()


def cached_by_arguments(compute: Callable[..., T]) -> Callable[..., T]:
    """`Dependencies.get` for a function whose first argument has a store. It is written out, as a
    check calls such functions several times for each line.
    """

    @wraps(compute)
    def cached(module: Any, *arguments: Hashable) -> T:
        cache: Dependencies = module.store.cache
        key = compute, arguments
        value: T
        value, names, places = cache._entries.get(key) or cache._compute(
            key, compute, (module, *arguments)
        )
        if names and cache.memo is not cache.outer_memo:
            cache.names.update(names)
        if places and cache.memo is not cache.outer_memo:
            cache.places.update(places)
        return value

    return cached


_CACHES: WeakSet[Dependencies] = WeakSet()


def forget_memos() -> None:
    """Those of the running work, in every module."""
    for cache in _CACHES:
        cache.outer_memo.clear()


@contextmanager
def set_aside() -> Iterator[None]:
    """Around a pause: other work neither adds to this work's reads nor sees its memos.

    A memo may be half made, or rest on linked files. An exception says that the work is abandoned.
    """
    held = {cache: cache.take_progress() for cache in _CACHES}
    try:
        yield
    except BaseException:
        for progress in held.values():
            progress.outer_memo.clear()
        raise
    finally:
        for cache in list(_CACHES):
            cache.take_progress()
            if cache in held:
                cache.put_back(held[cache])
