"""Gathers a result that may take long, without holding up other requests."""

from collections.abc import Iterable
from typing import TypeVar

from ll_lsp.pausing import one_by_one
from ll_lsp.server.open_file import OpenFile
from ll_lsp.server.work import in_slices, note_use

T = TypeVar("T")


async def gathered(file: OpenFile, items: Iterable[T]) -> list[T]:
    """For a background task, which does not run in slices by itself as a handler does.

    `items` reads the file, so an edit in the meantime raises `ContentModified`.
    """

    async def gather() -> list[T]:
        note_use(file)
        return list(one_by_one(items))

    return await in_slices(gather, may_repeat=False)
