"""Definitions that lead back to themselves."""

from collections.abc import Collection, Hashable, Iterator, Mapping
from typing import TypeVar

T = TypeVar("T", bound=Hashable)


def first_of_each_cycle(edges: Mapping[str, Collection[str]]) -> Iterator[str]:
    """The least name of each group in which all lead to one another. It takes linear time."""
    return (min(group) for group in groups(edges) if group[1:] or group[0] in edges[group[0]])


def groups(edges: Mapping[T, Collection[T]]) -> Iterator[list[T]]:
    """The strongly connected components, each before those that it leads to."""
    sources: dict[T, list[T]] = {name: [] for name in edges}
    for name, targets in edges.items():
        for target in targets:
            if target in sources:
                sources[target].append(name)
    # Kosaraju's algorithm: in this order, going backwards stays within one group.
    placed: set[T] = set()
    for root in reversed(_postorder(edges)):
        if root in placed:
            continue
        placed.add(root)
        group = [root]
        for name in group:
            fresh = [source for source in dict.fromkeys(sources[name]) if source not in placed]
            placed.update(fresh)
            group += fresh
        yield group


def _postorder(edges: Mapping[T, Collection[T]]) -> list[T]:
    order, seen = [], set()
    pending = [(name, False) for name in edges]
    while pending:
        name, is_finished = pending.pop()
        if is_finished:
            order.append(name)
        elif name in edges and name not in seen:
            seen.add(name)
            pending += [(name, True), *((target, False) for target in edges[name])]
    return order
