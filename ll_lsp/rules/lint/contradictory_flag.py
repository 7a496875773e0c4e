"""Tests for NaN or infinity under a fast-math flag that says there is none."""

from collections.abc import Iterator
from functools import partial

from ll_lsp.analysis.producers import is_compiled
from ll_lsp.analysis.values import is_same_value, original
from ll_lsp.checking import (
    Finding,
    Findings,
    Fix,
    Related,
    Rule,
    Severity,
    instruction_check,
    intrinsic_check,
)
from ll_lsp.checking.when_run import when_run
from ll_lsp.edit import Edit, edits
from ll_lsp.llvm.float_values import non_finite_class
from ll_lsp.model import Instruction
from ll_lsp.model.intrinsic_calls import IntrinsicCall
from ll_lsp.syntax import ast

_EXAMPLE = """
    define i1 @is_nan(double %x) {
      %nan = fcmp uno double %x, %x
      ret i1 %nan
    }
"""

CONTRADICTORY_FLAG = Rule(
    "contradictory-flag",
    Severity.WARNING,
    "Reports a test for NaN or infinity that `nnan`, `ninf` or `fast` defeats.",
    why="These flags make the result `poison` whenever an operand or the result is such a value, "
    "so the optimiser folds the test to a constant. That holds for a flag on the comparison, and "
    "for one on the instruction whose result it tests. The latter is a hint in a compiler's "
    "output, where inlining brings the two together. A front end's fast-math option, such as "
    "numba's `fastmath`, defeats the program's own tests in this way.",
    bad=_EXAMPLE.replace("fcmp", "fcmp nnan"),
    good=_EXAMPLE,
    fix="Removes the flag, and spells out the rest of `fast`. Safe: it only promises less.",
)

_FAST = ("reassoc", "nnan", "ninf", "nsz", "arcp", "contract", "afn")
_NOUNS = {"nnan": "NaN", "ninf": "infinity"}
_CLASS_MASKS = {"nnan": 0b11, "ninf": 0b10_0000_0100}
_ALL_CLASSES = 0b11_1111_1111


@instruction_check(CONTRADICTORY_FLAG, on=ast.Compare, opcodes=("fcmp",))
def comparisons(compare: Instruction[ast.Compare]) -> Findings:
    node = compare.node
    flag = _defeating_flag(compare)
    if flag is None:
        return
    if word := _word(node, flag):
        yield _finding(compare, word, compare, flag)
        return
    tested = [value for value in (node.left, node.right) if isinstance(value, ast.LocalRef)]
    if tested and is_same_value(compare, tested[0], tested[-1]):
        yield from _of_operand(compare, tested[0], flag)


@intrinsic_check(CONTRADICTORY_FLAG, name=r"is\.fpclass")
def class_tests(call: IntrinsicCall) -> Findings:
    mask = call.integer(1) or 0
    for tested in (mask, _ALL_CLASSES & ~mask):
        flags = [flag for flag, classes in _CLASS_MASKS.items() if tested & classes]
        if flags and not tested & ~sum(_CLASS_MASKS.values()):
            found = [list(_of_operand(call.statement, call.value(0), flag)) for flag in flags]
            yield from found[0] if all(found) else ()


def _defeating_flag(compare: Instruction[ast.Compare]) -> str | None:
    """The flag that rules out what a comparison tests for, if it is such a test."""
    node, predicate = compare.node, compare.node.predicate.text
    if predicate in ("uno", "ord"):
        return "nnan"
    if predicate in ("une", "oeq") and is_same_value(compare, node.left, node.right):
        return "nnan"
    for value in (node.left, node.right):
        literal = value.element if isinstance(value, ast.Splat) else value
        lanes = literal.elements if isinstance(literal, ast.Aggregate) else (literal,)
        for lane in lanes:
            if isinstance(lane, ast.Float) and (found := non_finite_class(lane.text, lane.type)):
                return f"n{found}"
    return None


def _word(node: ast.Node, flag: str) -> ast.Word | None:
    flags = node.flags if isinstance(node, ast.Instruction) else ()
    return next((word for word in flags if word.text in (flag, "fast")), None)


def _of_operand(test: Instruction, value: ast.Value, flag: str) -> Iterator[Finding]:
    """The flag on the instruction that gives the tested value, or the one behind `llvm.fabs`."""
    source = test.function.definition(*original(test, value))
    if isinstance(source, Instruction) and not _word(source.node, flag):
        node = source.node
        if isinstance(node, ast.Call) and source.callee_name.startswith("@llvm.fabs."):
            arguments = (original(source, argument.value) for argument in node.arguments)
            source = next((test.function.definition(*each) for each in arguments), None)
    if isinstance(source, Instruction) and _word(source.node, flag):
        yield _finding(test, value, source, flag)


def _finding(test: Instruction, place: ast.Node, flagged: Instruction, flag: str) -> Finding:
    word = _word(flagged.node, flag)
    assert word is not None
    subject = "its operands are" if flagged is test else f"`{flagged.name}` is"
    return when_run(
        CONTRADICTORY_FLAG,
        test,
        place,
        f"this tests for {_NOUNS[flag]}, but `{word.text}` promises that {subject} never "
        f"{_NOUNS[flag]}, so the optimiser may fold the test to a constant",
        hint=flagged is not test and is_compiled(test.function),
        left_by_compilers=False,
        related=[] if flagged is test else [Related(flagged.span(word), "the flag is here")],
        fixes=partial(_without, flagged, word, flag),
    )


def _without(flagged: Instruction, word: ast.Word, flag: str) -> Iterator[Fix]:
    span = flagged.span(word)
    if word.text == flag:
        yield Fix(f"Remove `{flag}`", [edits.remove_word(span)], safe=True)
    else:
        rest = " ".join(each for each in _FAST if each != flag)
        yield Fix(f"Change `fast` to all of its flags but `{flag}`", [Edit(span, rest)], safe=True)
