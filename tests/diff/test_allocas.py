"""Repetitive code at -O0, where only their uses tell the variables apart."""

import random

from ll_lsp.diff import compare


def compiled(statements, variables):
    slots = {name: f"%{index + 1}" for index, name in enumerate(variables)}
    lines = [f"{slot} = alloca i32" for slot in slots.values()]
    lines += [f"store i32 0, ptr {slot}" for slot in slots.values()]
    for kind, a, b in statements:
        if a in slots and b in slots:
            n = len(lines) + 1
            lines.append(f"%{n} = load i32, ptr {slots[a]}")
            if kind == "call":
                lines.append(f"call void @use(i32 %{n})")
            else:
                lines += f"%{n + 1} = {kind} i32 %{n}, 2", f"store i32 %{n + 1}, ptr {slots[b]}"
    return "\n  ".join(["define void @f() {", *lines, "ret void\n}\n"])


def test_a_removed_or_added_variable_shows_few_needless_lines():
    needless = 0
    for seed in range(20):
        chance, variables = random.Random(seed), "abcdefgh"
        kinds = chance.choices(["call", "add", "mul"], k=40)
        statements = [(kind, *chance.sample(variables, 2)) for kind in kinds]
        more = compiled(statements, variables)
        fewer = compiled(statements, variables.replace(chance.choice(variables), ""))
        [removal], [addition] = compare(more, fewer).changes, compare(fewer, more).changes
        needless += len(removal.added) + len(addition.removed)
    assert needless <= 40  # Without `pair_allocas` there are 66.
