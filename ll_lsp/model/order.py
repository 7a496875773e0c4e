"""Which of two statements LLVM reads first."""

from ll_lsp.model.module import Module
from ll_lsp.syntax import Statement


def is_below(module: Module, one: Statement, other: Statement) -> bool:
    chunks = module.all_chunks()
    if one.chunk is not other.chunk:
        return chunks.index(one.chunk) > chunks.index(other.chunk)
    return one.at + one.node.start > other.at + other.node.start
