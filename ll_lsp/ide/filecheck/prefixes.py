"""A prefix's places in RUN lines and check lines, and renaming it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ll_lsp import lazy
from ll_lsp.edit import Edit, Refusal
from ll_lsp.edit.printing import applied
from ll_lsp.lit import LitTest, lit_test
from ll_lsp.lit.runs import PREFIX
from ll_lsp.lit.script import KEYWORDS
from ll_lsp.model import Document
from ll_lsp.syntax import Buffer, Chunk, Span

_VALID = lazy.regex(r"[A-Za-z][-\w]*", re.ASCII)


class Prefix(NamedTuple):
    name: str
    span: Span
    defines: bool
    """Whether it is in a flag."""


def prefixes_in(test: LitTest) -> list[Prefix]:
    """With those of directives that no run reads."""
    found = [Prefix(name.text, name.span, True) for run in test.runs for name in run.named]
    found += (Prefix(each.prefix, each.prefix_span, False) for each in test.readers)
    found += (Prefix(m.prefix, m.prefix_span, False) for m in test.near_misses if not m.meant)
    return list({each.span.locate(): each for each in found}.values())


def prefix_at(test: LitTest, chunk: Chunk, offset: int) -> list[Prefix]:
    """All the places of the prefix that is at one."""
    if ":" not in chunk.text[chunk.line_start(offset) : chunk.line_end(offset)]:
        return []
    everything = prefixes_in(test)
    here = (p for p in everything if p.span.chunk is chunk and p.span.start <= offset <= p.span.end)
    target = next(here, None)
    return [each for each in everything if target and each.name == target.name]


def prefix_renamed(document: Document, places: list[Prefix], wanted: str) -> list[Edit]:
    """A run that had the default prefix gets a flag."""
    test, old, wanted = lit_test(document.buffer), places[0].name, wanted.strip()
    runs = [run for run in test.runs if old in run.prefixes]
    if wanted == old:
        return []
    if not _VALID.fullmatch(wanted):
        raise Refusal("a prefix starts with a letter, and has only letters, digits, `-` and `_`")
    if f"{wanted}:".endswith(KEYWORDS) or any(wanted in run.comment_prefixes for run in test.runs):
        raise Refusal(f"`{wanted}:` has a meaning to lit or FileCheck already")
    if not test.is_understood:
        raise Refusal("this file's RUN lines do not show all the flags that FileCheck gets")
    if not all(map(test.check_file, runs)):
        raise Refusal(f"a run with `{old}` takes its check lines from another file")
    programs = [run.command.program for run in runs if run.command and not run.named]
    if any(p.span.text != old for p in places) or not all(p.is_written_whole for p in programs):
        raise Refusal(f"a RUN line puts `{old}` together from pieces")
    edits = [Edit(each.span, wanted) for each in places]
    flags = {program.span.locate(): program.span.after for program in programs}
    edits += (Edit(place, f" --check-prefix={wanted}") for place in flags.values())
    after = Buffer(applied(document, edits))
    if runs and (wanted in test.prefixes or _reading(after) != _reading(document.buffer)):
        is_taken = any(each.name == wanted for each in prefixes_in(test))
        raise Refusal(
            f"`{wanted}` is a prefix already"
            if is_taken
            else f"with `{wanted}`, FileCheck would read other lines than it does now"
        )
    return edits


def in_other_commands(test: LitTest, prefix: str) -> Iterator[Span]:
    """Where a command such as `grep` or `sed` mentions a prefix."""
    checking = [run.command for run in test.runs]
    for command in (each for each in test.commands if each not in checking):
        for word in command.arguments:
            yield from (each.span for each in word.matches(PREFIX) if each.text == prefix)


def _reading(buffer: Buffer) -> list[list[tuple[int, str, str]]]:
    test = lit_test(buffer)
    return [
        [(buffer.position(d.chunk, d.start).line, d.suffix, d.text) for d in test.read_by(run)]
        for run in test.runs
    ]
