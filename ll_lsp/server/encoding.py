"""Turns a result into JSON, with checkpoints, as one may run to many megabytes."""

import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from lsprotocol import types

from ll_lsp.pausing import checkpoint

_BATCH = 5_000


@dataclass(frozen=True)
class Encoded:
    """A result that is JSON already. Only a whole result, or a field of a `dict`, can be one."""

    text: str

    @staticmethod
    def array(items: Iterable[str]) -> "Encoded":
        """Each is one item as JSON, or several with commas between."""
        return Encoded(f"[{','.join(items)}]")


def left_for_later(where: types.Range) -> types.Range:
    """The converter's hook for ranges, of which every long result is full.

    The converter and then the encoder thus both come by a checkpoint, however deep the list lies.
    """
    checkpoint()
    return where


def plain_range(where: types.Range) -> dict[str, dict[str, int]]:
    checkpoint()
    start, end = where.start, where.end
    return {
        "start": {"line": start.line, "character": start.character},
        "end": {"line": end.line, "character": end.character},
    }


def encoded(result: object, make_plain: Callable[[Any], object] = plain_range) -> Encoded:
    """`make_plain` takes apart an object that JSON does not have."""
    encode = json.JSONEncoder(default=make_plain, check_circular=False).encode

    def text_of(value: object) -> str:
        if isinstance(value, Encoded):
            return value.text
        checkpoint()
        if isinstance(value, dict):
            fields = [f"{encode(str(key))}:{text_of(each)}" for key, each in value.items()]
            return f"{{{','.join(fields)}}}"
        if isinstance(value, list) and len(value) > _BATCH:
            batches = (value[start : start + _BATCH] for start in range(0, len(value), _BATCH))
            return Encoded.array(text_of(batch)[1:-1] for batch in batches).text
        return encode(value)

    return Encoded(text_of(result))
