"""A text as a list of chunks, with edits and line arithmetic."""

from bisect import bisect_right
from itertools import accumulate, count
from typing import NamedTuple

from ll_lsp import lazy
from ll_lsp.pausing import checkpoint, joined, one_by_one
from ll_lsp.syntax import slots
from ll_lsp.syntax.chunks import Chunk, cut, has_banner, line_of, per_chunk, stays_one_function
from ll_lsp.syntax.rare_facts import Fact, RareFacts
from ll_lsp.syntax.statement import Span

LINE_END = lazy.regex(r"\r\n?|\n")


class Position(NamedTuple):
    """Counted from 0; the column is in code points."""

    line: int
    column: int


class Range(NamedTuple):
    start: Position
    end: Position


class Buffer:
    """Holds every kind of line end as `\\n`, which moves no position."""

    def __init__(self, text: str) -> None:
        self.chunks = [Chunk(piece) for piece in cut(_with_plain_line_ends(text))]
        self._rare = RareFacts()
        self._index()

    def _index(self) -> None:
        lines = list(accumulate([chunk.newlines for chunk in self.chunks], initial=0))
        self.line_count = lines.pop() + 1
        self._first_lines = lines
        self._index_of = dict(zip(self.chunks, count()))

    def _index_again(self, begin: int, gone: list[Chunk]) -> None:
        """After some chunks were replaced by as many, as at most keystrokes."""
        stop, lines = begin + len(gone), self._first_lines
        new = self.chunks[begin:stop]
        for chunk in gone:
            del self._index_of[chunk]
        self._index_of.update(zip(new, count(begin)))
        lines[begin:stop] = accumulate([c.newlines for c in new[:-1]], initial=lines[begin])
        if added := sum(c.newlines for c in new) - sum(c.newlines for c in gone):
            lines[stop:] = [line + added for line in lines[stop:]]
            self.line_count += added

    @property
    def text(self) -> str:
        return joined([chunk.text for chunk in self.chunks])

    def replace(self, where: Range | None, text: str) -> None:
        """Replaces a range, or everything. Chunks whose text stays the same stay the same."""
        text = _with_plain_line_ends(text)
        if where is None:
            self._put(0, len(self.chunks), cut(text))
            return
        start, end = sorted(where)
        first, head = self._locate(start)
        last, tail = self._locate(end)
        edited = head, head + len(text)
        text = "".join([self.chunks[first].text[:head], text, self.chunks[last].text[tail:]])
        # The edited line may no longer start an entity, so the chunk before is cut again too.
        begin, stop = max(first - 1, 0), last + 1
        nearby = [text, *(chunk.text for chunk in self.chunks[begin:stop])]
        opens = any(map(slots.may_open_comment, nearby))
        closes = any(map(slots.may_close_comment, nearby))
        is_open_before = closes and bool(self.having(_leaves_comment_open))
        if first == last and not (opens or is_open_before) and stays_one_function(text, *edited):
            self._put(first, stop, [text])
            return
        if (opens or closes) and (has_banner(text) or self.having(_has_banner)):
            begin, stop = 0, len(self.chunks)  # What opens a comment in a log depends on its start.
        elif is_open_before:
            begin = min(begin, self.index(self.having(_leaves_comment_open)[0]))
        texts = cut(self._text_of(begin, first) + text + self._text_of(last + 1, stop))
        while opens and (further := self._past_comment(texts, stop)):
            texts, stop = cut("".join([*texts, self._text_of(stop, further)])), further
        self._put(begin, stop, texts)

    def _text_of(self, begin: int, stop: int) -> str:
        return "".join([chunk.text for chunk in self.chunks[begin:stop]])

    def _past_comment(self, texts: list[str], stop: int) -> int | None:
        """If texts leave a comment open, the index after the chunk from `stop` on that ends it."""
        if not any(map(slots.unclosed_comments, texts)):
            return None
        later = enumerate(self.chunks[stop:], stop + 1)
        return next((after for after, chunk in later if _may_close_comment(chunk)), None)

    def _put(self, begin: int, stop: int, texts: list[str]) -> None:
        gone = self.chunks[begin:stop]
        old = {chunk.text: chunk for chunk in one_by_one(gone)}
        new = [old.pop(p) if p in old else Chunk(p) for p in one_by_one(texts)]
        self.chunks[begin:stop] = new
        if old:
            max(new, key=_length).succeed(max(old.values(), key=_length))
        self._rare.replace(gone, new)
        if len(new) == len(gone):
            self._index_again(begin, gone)
        else:
            self._index()

    def having(self, fact: Fact) -> list[Chunk]:
        """In order, the chunks whose text has something rare. An edit tests only its own."""
        return sorted(self._rare.having(fact, self.chunks), key=self.index)

    def locate(self, position: Position) -> tuple[Chunk, int]:
        """The chunk and offset of a position. One beyond its line or the text is moved back."""
        index, offset = self._locate(position)
        return self.chunks[index], offset

    def _locate(self, position: Position) -> tuple[int, int]:
        if position.line >= self.line_count:
            return len(self.chunks) - 1, len(self.chunks[-1].text)
        index = bisect_right(self._first_lines, position.line) - 1
        chunk = self.chunks[index]
        start = chunk.line_starts[position.line - self._first_lines[index]]
        return index, min(start + position.column, chunk.line_end(start))

    def first_line(self, chunk: Chunk) -> int:
        return self._first_lines[self._index_of[chunk]]

    def index(self, chunk: Chunk) -> int:
        return self._index_of[chunk]

    def position(self, chunk: Chunk, offset: int) -> Position:
        checkpoint()
        line = line_of(chunk, offset)
        return Position(self.first_line(chunk) + line, offset - chunk.line_starts[line])

    def range(self, span: Span) -> Range:
        return Range(self.position(span.chunk, span.start), self.position(span.chunk, span.end))

    def spans(self, where: Range) -> list[Span]:
        """A range's part in each chunk: at least one, and no empty one after the first."""
        (first, start), (last, end) = map(self._locate, where)
        parts = [
            Span(chunk, start if index == first else 0, end if index == last else len(chunk.text))
            for index, chunk in enumerate(self.chunks[first : last + 1], first)
        ]
        return [parts[0], *(part for part in parts[1:] if part.end)]

    def line(self, number: int) -> str:
        """A line without its end; empty beyond the text."""
        chunk, start = self.locate(Position(number, 0))
        return chunk.text[start : chunk.line_end(start)]


def _leaves_comment_open(chunk: Chunk) -> bool:
    return bool(slots.unclosed_comments(chunk.text))


@per_chunk
def _may_close_comment(chunk: Chunk) -> bool:
    return slots.may_close_comment(chunk.text)


def _has_banner(chunk: Chunk) -> bool:
    return has_banner(chunk.text)


def _length(chunk: Chunk) -> int:
    return len(chunk.text)


def _with_plain_line_ends(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
