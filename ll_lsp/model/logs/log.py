"""A buffer that is a pass log: its steps, and a module for each dump."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from functools import lru_cache, partial

from ll_lsp import lazy
from ll_lsp.lazy import cached_property
from ll_lsp.model.logs.dumps import Piece, global_name
from ll_lsp.model.logs.fragment import Fragment
from ll_lsp.model.logs.history import History
from ll_lsp.model.logs.steps import Step
from ll_lsp.model.module import Module
from ll_lsp.pausing import Resumable, checkpoint
from ll_lsp.store.fragments import FragmentStore
from ll_lsp.syntax import Buffer, Chunk, Position, banners, names

_BANNER = lazy.regex(banners.BANNER_START)
_EVIDENTLY_IR = lazy.regex(r"^(?:define |declare |target \w+ = |[@!]\w+ = |; RUN:)", re.MULTILINE)
_CRASH = lazy.regex(r"Stack dump:\n|\nLLVM ERROR: ")
_HELD_MODULES = 8


def is_log(chunks: list[Chunk]) -> bool:
    """Whether a banner comes before any IR. One alone, as a comment, is a dump that was saved."""
    for index, chunk in enumerate(chunks):
        if _BANNER.match(chunk.text):
            return (
                not chunk.text.startswith(";")
                or any(_BANNER.match(later.text) for later in chunks[index + 1 :])
                or any(_CRASH.search(each.text) for each in chunks)
            )
        if _EVIDENTLY_IR.search(chunk.text):
            return False
        if banners.BAD_MACHINE_CODE in chunk.text:
            return True
    return False


def _replayed(chunks: list[Chunk]) -> Iterator[tuple[Step, str]]:
    history = History()
    for entry in banners.entries(chunk.text for chunk in chunks):
        checkpoint()
        yield history.take(entry), entry.text


def _steps_of(buffer: Buffer) -> list[Step]:
    return [step for step, _ in _replayed(buffer.chunks)]


class Log:
    """A view of a buffer, valid until its next edit."""

    def __init__(self, buffer: Buffer, pinned: int | None) -> None:
        self.buffer = buffer
        self.pinned = pinned
        self._following = Resumable(partial(_steps_of, buffer))
        self._held: Callable[[int], list[Module]] = lru_cache(_HELD_MODULES)(lambda index: [])

    def replay(self) -> Iterator[tuple[Step, str]]:
        """Each step with its text, while its run is as it was at that step."""
        return _replayed(self.buffer.chunks)

    @cached_property
    def steps(self) -> list[Step]:
        """The log's steps, which cover every line."""
        return self._following.result()

    def index_at(self, line: int) -> int:
        return bisect_right(self.steps, line, key=lambda step: step.line) - 1

    def modules(self) -> Iterator[Module]:
        """A module for each dump of IR. Only the last few are held."""
        for index, step in enumerate(self.steps):
            if step.dump.pieces or step.dump.loop:
                yield self._module_at(index)

    def module_of(self, chunk: Chunk) -> Module | None:
        """The module of the dump that a chunk is in; None outside the dumps of IR."""
        index = self.index_at(self.buffer.first_line(chunk))
        dump = self.steps[index].dump
        return self._module_at(index) if dump.pieces or dump.loop else None

    def _module_at(self, index: int) -> Module:
        held = self._held(index)
        if not held:
            held.append(self._read_module(index))
        return held[0]  # Other work may have read it too, during a pause.

    def _read_module(self, index: int) -> Module:
        step, chunks, first_line = self.steps[index], self.buffer.chunks, self.buffer.first_line
        start, end = (
            bisect_right(chunks, line - 1, key=first_line) for line in (step.line, step.end_line)
        )

        def earlier(name: str) -> Chunk | None:
            printed = name if name[0] not in "@%$" else name[0] + global_name(names.bare(name))[1:]
            piece = None if step.dump.module_id else self.piece_before(index, printed)
            return self.buffer.locate(Position(piece.line, 0))[0] if piece else None

        return Fragment(FragmentStore(chunks[start:end], self.pinned), earlier)

    def piece_before(self, index: int, name: str) -> Piece | None:
        """The latest dump of a name in the same run, before a step."""
        run = self.steps[index].run
        for earlier in range(index - 1, -1, -1):
            step = self.steps[earlier]
            if step.run is not run:
                break
            if name in step.dump.pieces or (step.dump.module_id and not step.dump.is_cut_short):
                return step.dump.pieces.get(name)
        return None
