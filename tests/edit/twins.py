"""Compiler output with something deleted, once with numbers and once with unrelated names.

It reads the IR as LLVM prints it, line by line, and shares no code with the product.
"""

import re
import string
from functools import cache
from typing import NamedTuple

_NUMBER = re.compile(r'"[^"]*"|(?<=%)[0-9]+\b|^[0-9]+(?=:)')
_ADDRESSED = re.compile(r"(blockaddress\(@\w+, %)([0-9]+)")
_LABEL = re.compile(r'(?:[-\w$.]+|"[^"]*"):')
_VALUE = re.compile(r'  %(?:[-\w$.]+|"[^"]*") = ')
_CONTINUED = re.compile(r" {10}\w|    \w|  \]")


class Deletion(NamedTuple):
    what: str
    lines: range


def bodies(lines):
    """For each function, the lines between its header and its `}`."""
    starts = [index for index, line in enumerate(lines) if line.startswith("define ")]
    return [range(start + 1, lines.index("}", start)) for start in starts]


def deletions(lines):
    """One for each instruction that defines a value, and one for each block."""
    for body in bodies(lines):
        labels = [index for index in body if _LABEL.match(lines[index])]
        starts = sorted({body.start, *labels})
        for start, stop in zip(starts, [*starts[1:], body.stop], strict=True):
            yield Deletion(f"block {lines[start].strip()}", range(start, stop))
        for start in (index for index in body if _VALUE.match(lines[index])):
            stop = next(i for i in range(start + 1, len(lines)) if not _CONTINUED.match(lines[i]))
            yield Deletion(lines[start].strip(), range(start, stop))


def with_names(lines, random):
    """Line for line: the entry's label shares a line with the first instruction."""
    # Long enough that no two resemble each other.
    name = cache(lambda number: "".join(random.choices(string.ascii_letters, k=12)))
    lines = [_ADDRESSED.sub(lambda found: found[1] + name(found[2]), line) for line in lines]
    for body in bodies(lines):
        header = body.start - 1
        entry = str(len(re.findall(r"%[0-9]+[,)]", lines[header])))
        has_label = _LABEL.match(lines[body.start])
        for index in (header, *body):
            lines[index] = _NUMBER.sub(
                lambda n: n[0] if n[0][0] == '"' else name(n[0]), lines[index]
            )
        if not has_label:
            lines[body.start] = f"{name(entry)}:\n{lines[body.start]}"
    return lines


def without(lines, deletion):
    """A value's deletion leaves the label that `with_names` put on its line."""
    first = lines[deletion.lines.start]
    label = [first.partition("\n")[0]] * ("\n" in first and not deletion.what.startswith("block"))
    return "\n".join([*lines[: deletion.lines.start], *label, *lines[deletion.lines.stop :]])
