"""One directive of a passing test is damaged. FileCheck says what it makes of that."""

import os
import random
import shutil
import string
import subprocess
from collections import Counter

import pytest

from ll_lsp.checking.registry import all_rules, checks_for
from ll_lsp.edit import Edit
from ll_lsp.edit.printing import applied
from ll_lsp.lit import Suffix, lit_test
from ll_lsp.model import Document
from ll_lsp.workspace import checker
from tests.lit.real_lit import INPUTS, passing
from tests.llvm_tools import tool

NAMES = ("generated.ll", "by-hand.ll", "assembly.ll")
ROUNDS = int(os.environ.get("LL_LSP_DAMAGE_ROUNDS", "25"))


def slip(word, chance):
    at, letter = chance.randrange(len(word)), chance.choice(string.ascii_uppercase)
    before, here, after = word[:at], word[at], word[at + 1 :]
    slips = (after, letter + after, letter + here + after, after[:1] + here + after[1:])
    return before + chance.choice(slips)


SILENT = {
    "prefix": lambda prefix, suffix, chance: f"{slip(prefix, chance)}{suffix}:",
    "suffix": lambda prefix, suffix, chance: suffix and f"{prefix}{slip(suffix, chance)}:",
    "underscore": lambda prefix, suffix, chance: f"{prefix}{suffix}:".replace("-", "_", 1),
    "no colon": lambda prefix, suffix, chance: f"{prefix}{suffix}",
    "space": lambda prefix, suffix, chance: f"{prefix}{suffix} :",
    "stale": lambda prefix, suffix, chance: f"{chance.choice(['OLD', 'AVX2', 'SI'])}{suffix}:",
}
"""Each gives a new head. With most, FileCheck passes over the line."""


def marked_lines(text):
    document = Document(text)
    codes = frozenset(code for code in all_rules() if code.startswith("filecheck-"))
    found = checker.check(document, checks_for(codes))
    return {document.buffer.range(d.span).start.line for d in found if d.severity == "warning"}


def is_ignored(lines, number, head, runs, folder):
    """Whether FileCheck fails to object when that line is given a malformed pattern."""
    path = folder / "checks"
    path.write_text("\n".join([*lines[:number], f"; {head} {{{{", *lines[number + 1 :]]))
    for run in runs:
        command = [tool("FileCheck"), path, f"--check-prefixes={','.join(run.prefixes)}"]
        done = subprocess.run(command, input="text", capture_output=True, text=True)
        if f"checks:{number + 1}:" in done.stderr.partition("\n")[0]:
            return False
    return True


def silent_damage(texts, rounds, folder):
    """For each damaged line that FileCheck ignores: the kind, the line, and whether we mark it."""
    chance = random.Random(0)
    for kind, damage in SILENT.items():
        for _ in range(rounds):
            document = Document(chance.choice(texts))
            buffer, readers = document.buffer, lit_test(document.buffer).judged_directives
            directive = chance.choice(list(readers))
            head = damage(directive.prefix, directive.suffix_span.text, chance)
            lines, (start, end) = buffer.text.split("\n"), buffer.range(directive.head)
            if head and is_ignored(lines, start.line, head, readers[directive], folder):
                line = lines[start.line]
                lines[start.line] = line[: start.column] + head + line[end.column :]
                yield kind, lines[start.line], start.line in marked_lines("\n".join(lines))


def test_the_undamaged_tests_pass_and_are_quiet(tmp_path):
    for name in NAMES:
        shutil.copy(INPUTS / name, tmp_path)
        assert not checker.check(Document((INPUTS / name).read_text()))
    assert passing(tmp_path) == set(NAMES)


def test_a_line_that_filecheck_ignores_is_marked(tmp_path):
    cases = list(silent_damage([(INPUTS / name).read_text() for name in NAMES], ROUNDS, tmp_path))
    missed = [line for _, line, is_marked in cases if not is_marked]
    print(
        f"{len(cases) - len(missed)} of {len(cases)}", Counter(kind for kind, *_ in cases), missed
    )
    assert len(cases) > 3 * ROUNDS
    assert len(missed) <= 0.05 * len(cases)


LOUD = {
    "variable": lambda d: d.suffix is not Suffix.EMPTY and (d.pattern.after, " [[NOWHERE]]"),
    "pattern": lambda d: (d.pattern.after, " {{[0-9+}}"),
    "underscore": lambda d: d.suffix and (d.suffix_span, f"_{d.suffix_span.text[1:]}"),
}
"""Each gives a place and its new text, on which FileCheck fails."""


@pytest.mark.parametrize("name", NAMES)
def test_a_line_that_filecheck_fails_on_is_marked(name, tmp_path):
    document, chance = Document((INPUTS / name).read_text()), random.Random(name)
    directives = list(lit_test(document.buffer).readers)
    changes = [chance.choice([*filter(None, map(damage, directives))]) for damage in LOUD.values()]
    for number, (place, text) in enumerate([*changes, (directives[0].suffix_span, "-NEXT")]):
        damaged = applied(document, [Edit(place, text)])
        assert document.buffer.range(place).start.line in marked_lines(damaged)
        (tmp_path / f"{number}.ll").write_text(damaged)
    shutil.copy(INPUTS / name, tmp_path)
    assert passing(tmp_path) == {name}
