import random
from types import SimpleNamespace

import pytest

from ll_lsp.model.dominators import DominatorTree


class Block(SimpleNamespace):
    __eq__, __hash__ = object.__eq__, object.__hash__


def graph(size, edges):
    blocks = [Block(index=index, successors=[], predecessors=[]) for index in range(size)]
    for source, target in edges:
        blocks[source].successors.append(blocks[target])
        blocks[target].predecessors.append(blocks[source])
    return blocks


def reachable(entry, without):
    found, pending = set(), [entry]
    while pending:
        block = pending.pop()
        if block is not without and block not in found:
            found.add(block)
            pending += block.successors
    return found


@pytest.mark.parametrize("seed", range(40))
def test_dominance_is_what_its_definition_says(seed):
    generator = random.Random(seed)
    blocks = graph(12, [(generator.randrange(12), generator.randrange(1, 12)) for _ in range(22)])
    tree = DominatorTree(blocks)
    for above in blocks:
        around = reachable(blocks[0], without=above)
        assert [tree.dominates(above, b) for b in blocks] == [b not in around for b in blocks]


def test_a_long_chain_needs_no_recursion():
    blocks = graph(50_000, [(index, index + 1) for index in range(49_999)])
    assert DominatorTree(blocks).parent(blocks[-1]) is blocks[-2]
