"""How messages name things."""

from ll_lsp.llvm.types import Type

_LONGEST = 70


def show(type_: Type | None) -> str:
    """A type in backticks, cut short if it is long."""
    text = str(type_)
    return f"`{text}`" if len(text) <= _LONGEST else f"`{text[:_LONGEST]}…`"


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"
