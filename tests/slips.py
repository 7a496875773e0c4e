"""Seeded slips of the kind that people and passes make."""

import re

_TOKEN = re.compile(r'[%@!#]?[-\w$.]+|"[^"\n]*"|\S')
_LOCAL = re.compile(r"%[-\w$.]+")
_TYPE = re.compile(r"\b(?:i1|i8|i32|i64|float|double|ptr|void)\b")
_OPCODE = re.compile(r"\b(?:add|sub|mul|and|shl|fadd|fmul|zext|sext|trunc|bitcast|icmp|fcmp)\b")
_ITEM = re.compile(r", (?:\[ [^\]]* \]|\w+ (?:noundef )?[%@]?[-\w.]+(?=[,)]))")


def slip(random, text):
    """`text` with one slip in it, which may by chance leave it valid."""
    lines = text.split("\n")
    code = [i for i, line in enumerate(lines) if line.strip() and not line.lstrip().startswith(";")]
    while True:
        changed = list(lines)
        random.choice(_KINDS)(random, changed, random.choice(code))
        if changed != lines:
            return "\n".join(changed)


def _delete(random, lines, at):
    del lines[at]


def _repeat(random, lines, at):
    lines.insert(at, lines[at])


def _move(random, lines, at):
    lines.insert(max(at + random.choice([-5, -2, -1, 1, 2, 5]), 0), lines.pop(at))


def _replacing(pattern, choose):
    def replace(random, lines, at):
        code = lines[at] if '"' in lines[at] else lines[at].partition(";")[0]
        if found := list(pattern.finditer(code)):
            match = random.choice(found)
            new = choose(random, match[0], "\n".join(lines[max(at - 30, 0) : at + 30]))
            lines[at] = lines[at][: match.start()] + new + lines[at][match.end() :]

    return replace


def _another(pattern):
    return _replacing(pattern, lambda random, old, nearby: random.choice(pattern.findall(nearby)))


_KINDS = [
    _delete,
    _repeat,
    _move,
    _replacing(_TOKEN, lambda random, old, nearby: ""),
    _replacing(_ITEM, lambda random, old, nearby: ""),
    _replacing(re.compile(r"[%@][a-zA-Z_][\w.]*"), lambda random, old, nearby: old + "x"),
    _replacing(re.compile(r"\b(?:fastcc|signext|zeroext) "), lambda random, old, nearby: ""),
    _another(_LOCAL),
    _another(_TYPE),
    _another(_OPCODE),
]
