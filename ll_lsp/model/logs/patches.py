"""The entries of `-print-changed=diff` and `=cdiff`.

Such an entry has every line of a function's body, marked as kept, removed or added, so both
versions can be rebuilt. It has no header, and a pass over several functions does not name them.
"""

from collections.abc import Iterator
from typing import NamedTuple

from ll_lsp import lazy
from ll_lsp.model.logs.dumps import Piece, Version, without_numbers
from ll_lsp.model.logs.machine_code import FOOTER

UNNAMED = ""
"""The name of a function that the log does not identify."""

_SECTION = "*** IR for function "
_START = lazy.regex(r"\n+(?:\*\*\* IR for function |(?:\x1b\[3[12]m)?[-+ ](?:[\n\x1b]|# Machine ))")
_COLOUR = lazy.regex(r"\x1b\[(?:3[12]|0)m")


class Body(Version):
    """A function's blocks, each after an empty line."""

    @property
    def is_loop(self) -> bool:
        return False

    @property
    def is_code(self) -> bool:
        return True


class Side(NamedTuple):
    """One version of a function in a diff."""

    text: str
    rows: list[int]
    """For each line of `text`, its row in the entry."""


class Patch(NamedTuple):
    before: Side
    after: Side
    first: int
    last: int
    """The rows of the entry that it takes up."""


def is_patch(text: str) -> bool:
    return _START.match(text) is not None


def uncoloured(text: str) -> str:
    return _COLOUR.sub("", text)


def read_patches(text: str) -> Iterator[Patch]:
    """One for each function of an entry. One that the log breaks off is left out."""
    lines = uncoloured(text).split("\n")[:-1]
    first = 1
    for row in range(1, len(lines)):
        line = lines[row]
        if line.startswith(_SECTION):
            first = row + 1
        elif not line or line[0] not in " +-":
            if row > first and not line:
                yield _patch(lines, first, row - 1)
            if line or not "".join(lines[row + 1 : row + 2]).startswith(_SECTION):
                return


def _patch(lines: list[str], first: int, last: int) -> Patch:
    return Patch(_side(lines, first, last, "+"), _side(lines, first, last, "-"), first, last)


def _side(lines: list[str], first: int, last: int, other: str) -> Side:
    """LLVM compares a block that one side lacks with an empty line, which is dropped here."""
    texts: list[str] = []
    rows: list[int] = []
    for row in range(first, last + 1):
        line = lines[row]
        if line[0] == other or len(line) == 1:
            continue
        if not texts or line[1] != " ":
            texts.append("")
            rows.append(row)
        texts.append(line[1:])
        rows.append(row)
    return Side("\n".join(texts), rows)


def machine_sides(text: str) -> tuple[str, str]:
    """The machine function of an entry, before and after."""
    lines = uncoloured(text[: text.find("\n", text.find(FOOTER[1:]))]).split("\n")[1:]
    before, after = ([line[1:] for line in lines if line[:1] != other] for other in "+-")
    return "\n".join(before), "\n".join(after)


def body_piece(name: str, side: Side, line: int) -> Piece | None:
    """None if the function does not exist on that side. `line` is where its diff starts."""
    if not side.text:
        return None
    return Piece(Body(name, side.text, "", without_numbers(side.text)), line - 1, side.text)


def body_key(definition: Version) -> str:
    """The key that its `Body` would have."""
    return definition.key[definition.key.find("\n") : -len("\n}")]


def names_of(found: list[Patch], known: dict[str, str], named: list[str]) -> list[str]:
    """Recognises a module's functions by the keys of their bodies, which `known` has by name.

    `named` are those that the pass ran on. Functions with one body are taken in `known`'s order.
    """
    by_key: dict[str, list[str]] = {}
    for name, key in reversed(known.items()):
        if key:
            by_key.setdefault(key, []).append(name)
    alike = (by_key.get(without_numbers(patch.before.text)) for patch in found)
    names = [each.pop() if each else UNNAMED for each in alike]
    missing = [name for name in named if name not in names]
    rewritten = [
        index
        for index, (before, after, *_) in enumerate(found)
        if not names[index] and before.text and after.text and before.text != after.text
    ]
    if len(missing) == len(rewritten) == 1:
        names[rewritten[0]] = missing[0]
    return names
