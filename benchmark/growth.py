"""How the cost of `check` grows when a file has ten times as much of one thing."""

from collections.abc import Callable, Iterator
from pathlib import Path

from benchmark.measures import Row, cost_of_check

_BASE = 10_000


def lines(count: int) -> str:
    body = "  %a = add i32 %x, 1\n  %b = mul i32 %a, %x\n  ret i32 %b\n"
    return "".join(f"define i32 @f{n}(i32 %x) {{\n{body}}}\n" for n in range(count // 5))


def blocks(count: int) -> str:
    steps = "".join(f"b{n}:\n  br i1 %c, label %b{n + 1}, label %exit\n" for n in range(count // 2))
    return f"define void @f(i1 %c) {{\n{steps}b{count // 2}:\n  ret void\nexit:\n  ret void\n}}\n"


def uses(count: int) -> str:
    stores = "  store volatile i32 0, ptr %p\n" * count
    return f"define void @f(ptr %p) {{\n{stores}  ret void\n}}\n"


def errors(count: int) -> str:
    stores = "".join(f"  store i32 %gone{n}, ptr %p\n" for n in range(count // 10))
    return f"define void @f(ptr %p) {{\n{stores}  ret void\n}}\n"


def mismatches(count: int) -> str:
    """Each has a fix for all of them, which the text format lists."""
    caller = "() {\n  call void @g()\n  ret void\n}\n"
    callers = "".join(f"define void @f{n}{caller}" for n in range(count // 10))
    return f"declare fastcc void @g()\n{callers}"


def misspellings(count: int) -> str:
    """Each has as many names that it could be a slip for."""
    pair = "  %value{0} = load i32, ptr %p\n  store i32 %valeu{0}, ptr %p\n"
    body = "".join(map(pair.format, range(count // 10)))
    return f"define void @f(ptr %p) {{\n{body}  ret void\n}}\n"


_GROWING: list[Callable[[int], str]] = [lines, blocks, uses, errors, mismatches, misspellings]


def growth(folder: Path) -> Iterator[Row]:
    path = folder / "growing.ll"
    for make in _GROWING:
        costs = []
        for count in (_BASE, 10 * _BASE):
            path.write_text(make(count), "utf-8")
            costs.append(cost_of_check(path))
        worst = max(large / small for small, large in zip(*costs, strict=True))
        yield Row(f"Ten times the {make.__name__}: time or memory", worst, 12, 10)
