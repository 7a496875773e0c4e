"""Picks what `print<scalar-evolution>` says of one value and its loops."""

import re
from collections.abc import Iterator

from ll_lsp import lazy
from ll_lsp.model import Function, Instruction
from ll_lsp.syntax import ast, names
from ll_lsp.syntax.patterns import LOOSE_NAME

PASS = "print<scalar-evolution>"

_OPTNONE = lazy.regex(r"^([ \t]*(?:attributes|define) .*?[{\s])optnone\b", re.MULTILINE)
_LOCAL = lazy.regex(rf"%{LOOSE_NAME}")
_VALUE = lazy.regex(rf"^  (%{LOOSE_NAME}) = .*\n(?:[ ]{{3,}}.*\n)*  -->  (.*)", re.MULTILINE)
_LOOP = lazy.regex(rf"^Loop (%{LOOSE_NAME}): (.*(?:\n .*)*)", re.MULTILINE)
_FIELD = lazy.regex(r"\s+(U:|S:|-->|Exits:|LoopDispositions:) ")
_LABELS = {
    "U:": "unsigned range",
    "S:": "signed range",
    "-->": "at its use",
    "Exits:": "after the loop",
    "LoopDispositions:": "in loops",
}


def analysable(text: str) -> str:
    """An old `opt` prints nothing for a function that is `optnone`."""
    return _OPTNONE.sub(r"\1", text)


def answer(printed: str, function: Function, value: str | None) -> str:
    """Without a value that LLVM describes, it has all of the function's loops."""
    printed = _in_source_numbers(printed, function)
    described = dict(_VALUE.findall(printed)).get(value, "")
    loops: dict[str, list[str]] = {}
    for header, fact in _LOOP.findall(printed):
        loops.setdefault(header, []).extend(fact.strip().split("\n"))
    around = [header for header in loops if header in {value, *_LOCAL.findall(described)}]
    sections = []
    if value and value not in loops:
        sections.append("\n".join(_about(function, value, described)))
    for header in around or loops:
        sections.append("\n  ".join([f"Loop {header}", *loops[header]]))
    if not loops:
        sections.append(f"{function.name} has no loop.")
    elif function.all(ast.Alloca) and "Unpredictable backedge-taken" in "".join(sections):
        sections.append("LLVM does not look into allocas. Run `sroa`, and ask in its result.")
    return "\n\n".join(sections) + "\n"


def _about(function: Function, value: str, described: str) -> Iterator[str]:
    local = function.locals.get(value)
    if not described or not isinstance(local, Instruction):
        yield f"LLVM describes only instructions that give an integer or a pointer, not {value}."
        return
    expression, *fields = _FIELD.split(described)
    yield local.text()
    yield f"  {'expression':16}{expression}"
    for label, text in zip(fields[::2], fields[1::2], strict=True):
        yield f"  {_LABELS[label]:16}{text.strip()}"


def _in_source_numbers(printed: str, function: Function) -> str:
    """LLVM closes any gaps in the numbers."""
    numbered = sorted(filter(names.is_numbered, function.locals), key=lambda name: int(name[1:]))
    written = {f"%{index}": name for index, name in enumerate(numbered)}
    return _LOCAL.sub(lambda name: written.get(name[0], name[0]), printed)
