"""Gathers a result that may take long, without holding up other requests."""

from collections.abc import Iterable
from typing import TypeVar

from ll_lsp.server.open_file import OpenFile
from ll_lsp.server.server import ContentModified
from ll_lsp.server.slices import Slices

T = TypeVar("T")


async def gathered(file: OpenFile, items: Iterable[T]) -> list[T]:
    """`items` reads the file, so an edit in the meantime ends the request."""
    version, document, slices = file.version, file.document, Slices()
    found = []
    for item in items:
        found.append(item)
        if slices.is_over():
            await slices.pause()
            if file.is_closed or file.version != version or file.document is not document:
                raise ContentModified
    return found
