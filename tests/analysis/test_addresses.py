"""Seeded address arithmetic in narrow types: no value of an index contradicts "apart"."""

import os
import random
from itertools import product

from ll_lsp.analysis.effects.addresses import are_apart, linear
from ll_lsp.model import Document, all_functions
from ll_lsp.model.constants import signed

PAIRS = 400 * int(os.environ.get("LL_LSP_SEEDS", "1"))
NARROW, WIDE = 4, 8
OPERATIONS = {
    "add": lambda a, b: a + b,
    "sub": lambda a, b: a - b,
    "mul": lambda a, b: a * b,
    "shl": lambda a, b: a << b,
    "or": lambda a, b: a | b,
    "and": lambda a, b: a & b,
    "lshr": lambda a, b: a >> b,
    "urem": lambda a, b: a % b,
}


def fits(number, bits):
    return signed(number % 2**bits, bits) == number


def arithmetic(chance, bits):
    """An instruction's text, and what it makes of an unsigned value: None for poison."""
    opcode = chance.choice(list(OPERATIONS))
    number = chance.choice([1, 2, 3] if opcode in ("shl", "lshr") else [1, 1, 2, 3, 4, 2**bits - 1])
    flags = ["", "nsw", "nuw"] if opcode in ("add", "sub", "mul", "shl") else [""]
    flag = chance.choice(["", "disjoint"] if opcode == "or" else flags)

    def run(value):
        result = OPERATIONS[opcode](value, number)
        is_poison = {
            "": False,
            "nuw": not 0 <= result < 2**bits,
            "nsw": flag == "nsw"
            and not fits(OPERATIONS[opcode](signed(value, bits), signed(number, bits)), bits),
            "disjoint": value & number,
        }[flag]
        return None if is_poison else result % 2**bits

    return f"{opcode} {flag} i{bits} {{}}, {number}", run


def address(chance, name, source, stride):
    """The lines that compute `name`, and its offsets from `%p` for each value of the source."""
    steps, bits = [arithmetic(chance, NARROW) for _ in range(chance.randrange(2))], NARROW
    extensions = {
        "sext": lambda value: signed(value, NARROW) % 2**WIDE,
        "zext": lambda value: value,
        "zext nneg": lambda value: value if fits(value, NARROW) else None,
    }
    if extension := chance.choice([None, *extensions]):
        steps.append((f"{extension} i{NARROW} {{}} to i{WIDE}", extensions[extension]))
        steps += [arithmetic(chance, WIDE) for _ in range(chance.randrange(2))]
        bits = WIDE
    lines, values = [], list(range(2**NARROW))
    for index, (text, run) in enumerate(steps):
        lines.append(f"{name}{index} = {text.format(source)}")
        source, values = f"{name}{index}", [None if v is None else run(v) for v in values]
    flags, field = chance.choice(["", "inbounds", "inbounds nuw"]), chance.randrange(stride)
    lines.append(
        f"{name} = getelementptr {flags} [{stride} x i8], ptr %p, i{bits} {source}, i8 {field}"
    )

    def offset(value):
        scaled = signed(value, bits) * stride
        is_poison = flags and not (fits(scaled, WIDE) and fits(scaled + field, WIDE))
        return None if is_poison or ("nuw" in flags and scaled < 0) else scaled + field, flags

    return lines, [offset(value) if value is not None else (None, flags) for value in values]


def can_meet(one, other):
    """An `inbounds` address does not wrap, so two of them meet only at equal offsets."""
    (ours, our_flags), (theirs, their_flags) = one, other
    if ours is None or theirs is None:
        return False
    return ours == theirs if our_flags and their_flags else (ours - theirs) % 2**WIDE == 0


def test_addresses_that_are_apart_never_meet():
    chance, text, meet = random.Random(0), f'target datalayout = "p:{WIDE}:8"\n', []
    for index in range(PAIRS):
        second, stride = chance.choice(["%i", "%i", "%j"]), chance.choice([1, 2, 3, 4, 6, 24])
        ours, offsets = address(chance, "%a", "%i", stride)
        theirs, others = address(chance, "%b", second, chance.choice([stride, stride, 2]))
        pairs = zip(offsets, others, strict=True) if second == "%i" else product(offsets, others)
        meet.append(any(can_meet(*pair) for pair in pairs))
        body = "\n".join([*ours, *theirs, "%c = icmp eq ptr %a, %b", "ret void"])
        text += f"define void @f{index}(ptr %p, i{NARROW} %i, i{NARROW} %j) {{\n{body}\n}}\n"
    proofs = 0
    for function, can in zip(all_functions(Document(text).modules[0]), meet, strict=True):
        one, other = (linear(*operand) for operand in function.locals["%c"].operands)
        if are_apart(one, 1, other, 1):
            proofs += 1
            assert not can, function.span.text
    assert proofs > PAIRS // 4
