"""Between JSON and lsprotocol's objects."""

from enum import Enum
from typing import Any

from cattrs import Converter
from lsprotocol import types
from pygls.protocol import JsonRPCResponseMessage, default_converter

from ll_lsp.server.encoding import left_for_later


def converter() -> Converter:
    made: Converter = default_converter()  # type: ignore[no-untyped-call]
    for kind in vars(types).values():
        if isinstance(kind, type) and issubclass(kind, Enum):
            made.register_structure_hook(kind, _member_or_value)
            made.register_unstructure_hook(kind, lambda it: getattr(it, "value", it))
    # Plain lists and dictionaries go straight to JSON, which long results need.
    made.register_unstructure_hook(
        JsonRPCResponseMessage, lambda it: {"jsonrpc": it.jsonrpc, "id": it.id, "result": it.result}
    )
    made.register_unstructure_hook(types.Range, left_for_later)
    return made


def _member_or_value(value: Any, kind: type[Enum]) -> object:
    """Enumerations grow, and the protocol says to pass over a value that one does not know."""
    try:
        return kind(value)
    except ValueError:
        if isinstance(value, int | str):
            return value
        raise
