"""Tables of small modules, one to a line, for rules that have many cases.

`~` stands for a line end. What follows `BODY` goes in a function with some parameters.
"""

import pytest

_HEADER = "define void @f(i32 %i, i64 %l, float %x, ptr %p, <2 x i32> %v) personality ptr null {"


def module(line):
    top, marker, body = line.partition("BODY")
    text = f"{top}\n{_HEADER}\n{body}\nret void\n}}" if marker else top
    return text.replace("~", "\n") + "\n"


def each(table):
    """Runs a test with `text` set to each line's module."""
    lines = [line.strip() for line in table.strip().split("\n")]
    return pytest.mark.parametrize("text", [module(line) for line in lines], ids=lines)
