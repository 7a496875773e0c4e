"""Renumbers a compiler's output, and plants changes in it. It shares no code with `diff/`."""

import re

_NUMBER = re.compile(r'"[^"\n]*"|(?P<sigil>[%!#@]|^(?=\d+:))(?P<digits>\d+)\b', re.MULTILINE)
_PARTS = re.compile(r"^(?=define )|(?<=^\}\n)", re.MULTILINE)
_VALUE = re.compile(r"(?<=[ \[(])%(?:\d+|[a-z_][\w.]*)(?=,|\)|$)")


def renumbered(text, random):
    """Every line stays where it is. LLVM 22 reads the result, since numbers may have gaps."""
    orders, shift = {}, random.randint(1, 9)
    for sigil, definition in ("!", r"^!(\d+) ="), ("#", r"^attributes #(\d+)"):
        numbers = re.findall(definition, text, re.MULTILINE)
        orders[sigil] = dict(zip(numbers, random.sample(numbers, len(numbers)), strict=True))

    def in_function(part):
        header = part.partition("\n")[0]
        # Parameters and an entry block without a label keep their numbers.
        fixed = len(re.findall(r" %\d+[,)]", header)) if header.startswith("define ") else 0

        def replace(found):
            sigil, digits = found["sigil"], found["digits"]
            if sigil is None:
                return found[0]
            if sigil in orders:
                return sigil + orders[sigil][digits]
            if sigil == "@":
                return f"@{int(digits) + 3}"
            return sigil + str(int(digits) + shift * (int(digits) > fixed))

        return _NUMBER.sub(replace, part)

    return "".join(map(in_function, _PARTS.split(text)))


def _replace_one(pattern, line, choices, random):
    places = list(re.finditer(pattern, line))
    if not places:
        return None
    place = random.choice(places)
    others = sorted(set(choices) - {place[0]})
    return others and line[: place.start()] + random.choice(others) + line[place.end() :]


def operand(line, function, random):
    if line.startswith("define") or re.search(r"label | phi |#dbg_|; preds", line):
        return None
    values = re.findall(r"^  (%\S+) = ", function, re.MULTILINE)
    return _replace_one(_VALUE, line, values, random)


def swap(line, function, random):
    found = re.search(r"= (?:\w+ )+(%[\w.]+), (%[\w.]+)", line)
    if found and found[1] != found[2]:
        return f"{line[: found.start(1)]}{found[2]}, {found[1]}{line[found.end() :]}"
    return None


def predicate(line, function, random):
    return _replace_one(r"(?<=icmp )(?:eq|ne|[su][lg][te])", line, ["eq", "ne", "slt"], random)


def flag(line, function, random):
    return _replace_one(r" (?:nsw|nuw|inbounds|exact|volatile|nneg)\b", line, [""], random)


def successor(line, function, random):
    blocks = re.findall(r"label (%[\w.]+)", function)
    return _replace_one(r"(?<=label )%[\w.]+", line, blocks, random)


def phi_entry(line, function, random):
    if " = phi " not in line:
        return None
    if random.random() < 0.5:
        return _replace_one(r"%[\w.]+(?= \])", line, re.findall(r"label (%[\w.]+)", function), random)  # fmt: skip
    values = re.findall(r"^  (%\S+) = ", function, re.MULTILINE)
    return _replace_one(r"(?<=\[ )[-%\w.]+(?=,)", line, values, random)


def attribute(line, function, random):
    if re.search(r"\) #\d+", line) and random.random() < 0.5:
        return _replace_one(r"(?<=\) )#\d+", line, re.findall(r" (#\d+)", function), random)
    return _replace_one(r" (?:noundef|nonnull|noalias|zeroext|signext)\b", line, [""], random)


def callee(line, function, random):
    if not re.search(r"\b(?:call|invoke) ", line):
        return None
    return _replace_one(r"@[\w.$]+(?=\()", line, re.findall(r"@[\w.$]+(?=\()", function), random)


KINDS = [operand, swap, predicate, flag, successor, phi_entry, attribute, callee]


def planted(text, kind, random):
    """The text with one line changed, and that line's number; None if no line suits."""
    lines = text.split("\n")
    places, first = [], 0
    for part in _PARTS.split(text):
        count = part.count("\n")
        if part.startswith("define "):
            places += [(first + index, part) for index in range(count)]
        first += count
    random.shuffle(places)
    for index, function in places:
        if changed := kind(lines[index], function, random):
            lines[index] = changed
            return "\n".join(lines), index + 1
    return None
