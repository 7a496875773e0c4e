"""Definitions that lead back to themselves."""

from collections.abc import Collection, Iterator, Mapping


def first_of_each_cycle(edges: Mapping[str, Collection[str]]) -> Iterator[str]:
    """The least name of each group in which all lead to one another. It takes linear time."""
    sources: dict[str, list[str]] = {name: [] for name in edges}
    for name, targets in edges.items():
        for target in targets:
            if target in sources:
                sources[target].append(name)
    # Kosaraju's algorithm: in this order, going backwards stays within one group.
    placed: set[str] = set()
    for root in reversed(_postorder(edges)):
        if root in placed:
            continue
        placed.add(root)
        group = [root]
        for name in group:
            fresh = set(sources[name]) - placed
            placed |= fresh
            group += fresh
        if len(group) > 1 or root in edges[root]:
            yield min(group)


def _postorder(edges: Mapping[str, Collection[str]]) -> list[str]:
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
