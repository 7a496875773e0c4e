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


def stale_phi_entries(count: int) -> str:
    sources = range(count // 10)
    dead = "".join(f"b{n}:\n  ret i32 0\n" for n in sources)
    entries = "".join(f", [ {n}, %b{n} ]" for n in sources)
    join = f"join:\n  %r = phi i32 [ 0, %entry ]{entries}\n  ret i32 %r\n"
    return f"define i32 @f() {{\nentry:\n  br label %join\n{dead}{join}}}\n"


def uses_after_lifetimes(count: int) -> str:
    """Each is of an object of its own, and in the block after that object's `lifetime.end`."""
    objects, edges = range(count // 10), ("start", "end")
    slots = "".join(f"  %x{n} = alloca i32\n" for n in objects)
    markers = "".join(f"  call void @llvm.lifetime.{edge}.p0(ptr %x{{0}})\n" for edge in edges)
    use = markers + "  br label %b{0}\nb{0}:\n  store i32 0, ptr %x{0}\n"
    declarations = "".join(f"declare void @llvm.lifetime.{edge}.p0(ptr)\n" for edge in edges)
    body = slots + "".join(map(use.format, objects))
    return f"define void @f() {{\n{body}  ret void\n}}\n{declarations}"


def undominated_values(count: int) -> str:
    """Each is defined on one side of a branch of its own, and all are in one loop."""
    step = (
        "b{0}:\n  br i1 %c, label %t{0}, label %j{0}\nt{0}:\n  %v{0} = load i32, ptr %p\n"
        "  br label %j{0}\nj{0}:\n  store i32 %v{0}, ptr %p\n  br label %b{1}\n"
    )
    last = count // 30
    body = "".join(step.format(n, (n + 1) % last) for n in range(last))
    return f"define void @f(i1 %c, ptr %p) {{\nentry:\n  br label %b0\n{body}}}\n"


def tbaa_types(count: int) -> str:
    """Each is the parent of the next, and has an access."""
    types = range(2, count // 5, 2)
    stores = "".join(f"  store i32 0, ptr %p, !tbaa !{n + 1}\n" for n in types)
    pair = '!{0} = !{{!"t{0}", !{1}, i64 0}}\n!{2} = !{{!{0}, !{0}, i64 0}}\n'
    nodes = "".join(pair.format(n, n - 2, n + 1) for n in types)
    return f'define void @f(ptr %p) {{\n{stores}  ret void\n}}\n!0 = !{{!"root"}}\n{nodes}'


_GROWING: list[Callable[[int], str]] = [
    *(lines, blocks, uses, errors, mismatches, misspellings),
    *(stale_phi_entries, uses_after_lifetimes, undominated_values, tbaa_types),
]


def growth(folder: Path) -> Iterator[Row]:
    path = folder / "growing.ll"
    for make in _GROWING:
        costs = []
        for count in (_BASE, 10 * _BASE):
            path.write_text(make(count), "utf-8")
            costs.append(cost_of_check(path))
        worst = max(large / small for small, large in zip(*costs, strict=True))
        yield Row(f"Ten times the {make.__name__.replace('_', ' ')}: time or memory", worst, 12, 10)
